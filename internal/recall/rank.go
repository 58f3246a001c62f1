package recall

import (
	"cmp"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/store"
)

const (
	keywordWeight  = 0.35 // of holding all of the query's terms, against a cosine
	topicBonus     = 0.05
	foreignPenalty = 0.05
	maxQueryBytes  = 1200
	maxTerms       = 200
)

// DefaultDepth is how many candidates each index proposes.
const DefaultDepth = 32

// Search returns the best matches, however weak.
func Search(sources []Source, q Query, limit int) ([]*Hit, error) {
	q.Depth = max(cmp.Or(q.Depth, DefaultDepth), 2*limit)
	s, err := newSearch(sources, q, func(Source, store.Scope) int { return 1 })
	if err != nil {
		return nil, err
	}
	var hits []*Hit
	err = s.each(func(h *Hit) bool {
		hits = append(hits, h)
		return len(hits) < limit
	})
	return hits, err
}

// A lane is the part of one store that gets candidates of its own.
type lane struct {
	source int
	filter store.Filter
}

type search struct {
	Query
	sources []Source
	lanes   []lane
	scopes  []map[int64]store.Scope // by source
	keys    keywords
	vector  record.Vector
	// worthLoading, if set, passes over hits by their scores alone.
	worthLoading func(*Hit) bool
}

// newSearch sorts the scopes into lanes by laneOf, which gives 0 for those that are left out.
func newSearch(sources []Source, q Query, laneOf func(Source, store.Scope) int) (*search, error) {
	s := &search{Query: q, sources: sources}
	s.Text = text.Ends(s.Text, maxQueryBytes)
	s.keys.terms = text.Terms(s.Text)
	s.keys.terms = s.keys.terms[:min(len(s.keys.terms), maxTerms)]
	for i, src := range sources {
		scopes, err := src.DB.Scopes()
		if err != nil {
			return nil, err
		}
		s.scopes = append(s.scopes, map[int64]store.Scope{})
		var lanes [3][]int64
		for _, scope := range scopes {
			s.scopes[i][scope.N] = scope
			s.keys.records += scope.Live
			if q.MaySee(scope.Kind, scope.Author) && (q.Kinds == nil || slices.Contains(q.Kinds, scope.Kind)) && src.Has(scope, q.Project) {
				n := laneOf(src, scope)
				lanes[n] = append(lanes[n], scope.N)
			}
		}
		for _, numbers := range lanes[1:] {
			if len(numbers) == len(scopes) && len(scopes) > 0 {
				s.lanes = append(s.lanes, lane{i, store.Filter{Topic: q.Topic}})
			} else if len(numbers) > 0 {
				s.lanes = append(s.lanes, lane{i, store.Filter{Topic: q.Topic, Scopes: numbers}})
			}
		}
	}
	return s, nil
}

// rank takes candidates from both indexes, and scores each in full.
func (s *search) rank() ([]*Hit, error) {
	if len(s.lanes) == 0 {
		return nil, nil
	}
	var hits []*Hit
	loaded := map[[2]int64]bool{}
	load := func(l lane, numbers []int64) error {
		numbers = slices.DeleteFunc(numbers, func(n int64) bool {
			key := [2]int64{int64(l.source), n}
			had := loaded[key]
			loaded[key] = true
			return had
		})
		candidates, err := s.sources[l.source].DB.Candidates(s.Model, numbers)
		for _, c := range candidates {
			hits = append(hits, &Hit{Source: l.source, candidate: c, terms: s.keys.terms})
		}
		return err
	}
	// The keywords are done while the model runs.
	var byWords errgroup.Group
	byWords.Go(func() error {
		err := s.keys.lookUp(s.sources, s.scopes)
		for _, l := range s.lanes {
			var best []int64
			if err == nil {
				best, err = s.keys.best(s.sources[l.source].DB, l, s.Depth)
			}
			if err == nil {
				err = load(l, best)
			}
		}
		return err
	})
	near, err := s.nearest()
	if err := cmp.Or(byWords.Wait(), err); err != nil {
		return nil, err
	}
	for i, l := range s.lanes {
		if err := load(l, near[i]); err != nil {
			return nil, err
		}
	}
	favour := text.Terms(s.Favour)
	for _, h := range hits {
		s.score(h, favour)
	}
	slices.SortFunc(hits, func(a, b *Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.candidate.Terms, b.candidate.Terms), cmp.Compare(b.candidate.N, a.candidate.N))
	})
	return hits, nil
}

// nearest embeds the query, and returns each lane's candidates.
func (s *search) nearest() (near [][]int64, err error) {
	if near = make([][]int64, len(s.lanes)); s.Model != "" {
		s.vector = s.Embed(s.Text)
	}
	for i, l := range s.lanes {
		if s.vector.Read > 0 && err == nil {
			near[i], err = s.sources[l.source].DB.Nearest(s.Model, s.vector, s.Depth, l.filter)
		}
	}
	return near, err
}

func (s *search) score(h *Hit, favour []text.Term) {
	share, overlap := s.keys.match(h)
	byWords := min(1, overlap*floor/keywordFloor)
	h.Closeness = byWords
	question, first := math.Inf(-1), true
	for _, p := range h.candidate.Passages {
		cosine, read := s.vector.Cosine(p.Vector), float64(min(s.vector.Read, p.Vector.Read))
		closeness := read*cosine + (1-read)*byWords
		if p.Question {
			question = closeness
		} else if first || closeness > h.Closeness {
			h.Cosine, h.Closeness, first = cosine, closeness, false
			if h.span = p.Span; read < 0.5 {
				h.span = text.Span{} // let the words pick the excerpt
			}
		}
	}
	// A long answer dilutes a pair's vector, and its question alone matches too much.
	h.Closeness = max(h.Closeness, (h.Closeness+question)/2)
	if h.Score = h.Closeness + keywordWeight*share; h.Score <= 0 {
		return
	}
	if len(favour) > 0 {
		h.Score += topicBonus * shared(favour, text.Terms(h.candidate.Topic))
	}
	if h.Foreign = s.Foreign(s.sources[h.Source], s.scopes[h.Source][h.candidate.Scope].Project); h.Foreign != "" {
		h.Score = max(h.Score-foreignPenalty, h.Score/2)
	}
	h.Score /= 1 + keywordWeight
}

// each loads the hits in order, for as long as more returns true. A merged pair
// counts for its knowledge, so merging makes nothing harder to find.
func (s *search) each(more func(*Hit) bool) error {
	hits, err := s.rank()
	given := map[string]bool{}
	for _, h := range hits {
		db := s.sources[h.Source].DB
		if h.Score <= 0 || s.worthLoading != nil && !s.worthLoading(h) {
			continue
		}
		row, err := db.At(h.candidate.N)
		if row != nil && row.Merged && (s.Kinds == nil || slices.Contains(s.Kinds, record.Knowledge)) {
			var knowledge *store.Row
			if knowledge, err = db.Covering(row); knowledge != nil {
				row, h.span = knowledge, text.Span{}
			}
		}
		if err != nil {
			return err
		}
		if row != nil && !given[row.ID] {
			h.Record, h.Score, given[row.ID] = row.Record, min(h.Score, 1), true
			if !more(h) {
				break
			}
		}
	}
	return err
}
