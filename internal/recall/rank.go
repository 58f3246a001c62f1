package recall

import (
	"cmp"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"memorize/internal/model"
	"memorize/internal/passage"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/store"
)

const (
	keywordWeight  = model.Keywords
	topicBonus     = 0.05
	foreignPenalty = 0.05
	maxQueryBytes  = 1200
	maxTerms       = 200
)

// DefaultDepth is how many candidates each index proposes.
const DefaultDepth = 32

// Search returns the best matches, however weak.
func Search(stores []Store, q Query, limit int) ([]*Hit, error) {
	q.Depth = max(cmp.Or(q.Depth, DefaultDepth), 2*limit)
	s, err := newSearch(stores, q, func(Store, store.Scope) laneKind { return mainLane })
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

type search struct {
	Query
	stores    []Store
	lanes     []lane
	turnLanes []*turnSearch
	scopes    []map[int64]store.Scope // by store
	keys      keywords
	vector    record.Vector
	isUnasked bool
	// worthLoading, if set, passes over hits by their scores alone.
	worthLoading func(*Hit) bool
}

// rank takes candidates from both indexes, and scores each in full.
func (s *search) rank() ([]*Hit, error) {
	if len(s.lanes)+len(s.turnLanes) == 0 {
		return nil, nil
	}
	var hits []*Hit
	loaded := map[[2]int64]bool{}
	load := func(l lane, numbers []int64) error {
		numbers = slices.DeleteFunc(numbers, func(n int64) bool {
			key := [2]int64{int64(l.store), n}
			had := loaded[key]
			loaded[key] = true
			return had
		})
		candidates, err := s.stores[l.store].DB.Candidates(s.Model, numbers)
		if err != nil {
			return err
		}
		for _, c := range candidates {
			hits = append(hits, &Hit{Store: l.store, candidate: c, wanted: s.keys.wanted})
		}
		return nil
	}
	// The keywords are done while the model runs.
	var byWords errgroup.Group
	for _, t := range s.turnLanes {
		byWords.Go(t.lookedUp)
	}
	byWords.Go(func() error {
		if len(s.lanes) == 0 {
			return nil
		}
		if err := s.keys.lookUp(s.stores, s.scopes); err != nil {
			return err
		}
		for _, l := range s.lanes {
			best, err := s.keys.best(s.stores[l.store].DB, l, s.Depth)
			if err != nil {
				return err
			}
			if err := load(l, best); err != nil {
				return err
			}
		}
		return nil
	})
	near, err := s.nearest()
	var talks []*Hit
	if err == nil {
		talks, err = s.rankTurns()
	}
	if err := cmp.Or(byWords.Wait(), err); err != nil {
		return nil, err
	}
	for i, l := range s.lanes {
		if err := load(l, near[i]); err != nil {
			return nil, err
		}
	}
	favour := terms.Of(s.Favour)
	for _, h := range hits {
		s.score(h, favour)
	}
	hits = append(hits, talks...)
	slices.SortFunc(hits, func(a, b *Hit) int {
		return cmp.Or(
			cmp.Compare(b.Score, a.Score),
			cmp.Compare(a.candidate.Terms, b.candidate.Terms),
			cmp.Compare(b.candidate.N, a.candidate.N),
		)
	})
	return hits, nil
}

func (s *search) rankTurns() (hits []*Hit, err error) {
	for _, t := range s.turnLanes {
		more, err := t.rank()
		if err != nil {
			return nil, err
		}
		hits = append(hits, more...)
	}
	return hits, nil
}

// nearest embeds the query, and returns each lane's candidates.
func (s *search) nearest() ([][]int64, error) {
	if s.Model != "" {
		s.vector = s.Embed(s.Text)
	}
	near := make([][]int64, len(s.lanes))
	if s.vector.Read <= 0 {
		return near, nil
	}
	for i, l := range s.lanes {
		numbers, err := s.near(l, s.Depth, func(numbers []int64) bool {
			return len(slices.Compact(slices.Sorted(slices.Values(numbers)))) >= s.Depth/2
		})
		if err != nil {
			return nil, err
		}
		near[i] = numbers
	}
	return near, nil
}

// near returns the records of a lane's closest passages. It looks at more of those until
// it has enough, since one long record or conversation can have hundreds.
func (s *search) near(l lane, passages int, enough func(records []int64) bool) ([]int64, error) {
	for ; ; passages *= 8 {
		numbers, err := s.stores[l.store].DB.Nearest(s.Model, s.vector, passages, l.filter)
		if err != nil || len(numbers) < passages || enough(numbers) {
			return numbers, err
		}
	}
}

func (s *search) score(h *Hit, favour []terms.Term) {
	held := s.keys.match(h)
	byWords := closenessOf(s.keys.overlap(held, h.candidate.Terms))
	h.Closeness = byWords
	question := math.Inf(-1)
	first := true
	for _, p := range h.candidate.Passages {
		cosine := s.vector.Cosine(p.Vector)
		read := float64(min(s.vector.Read, p.Vector.Read))
		closeness := read*model.English.Closeness(cosine, s.vector, p.Vector) + (1-read)*byWords
		switch {
		case p.Question:
			question = closeness
		case first || closeness > h.Closeness:
			first = false
			h.Cosine = cosine
			h.vector = p.Vector
			h.Closeness = closeness
			h.span = p.Span
			if read < 0.5 {
				h.span = passage.Span{} // let the words pick the excerpt
			}
		}
	}
	// A long answer dilutes a pair's vector, and its question alone matches too much.
	h.Closeness = max(h.Closeness, (h.Closeness+question)/2)
	h.lift = model.Lift(s.vector, h.vector, s.keys.beyondChance(held))
	h.Score = h.Closeness + s.keys.gain(held, s.vector, h.vector)
	if h.Score <= 0 {
		return
	}
	if len(favour) > 0 {
		h.Score += topicBonus * terms.Shared(favour, terms.Of(h.candidate.Topic))
	}
	s.markForeign(h)
	h.Score /= 1 + keywordWeight
}

func (s *search) markForeign(h *Hit) {
	h.Foreign = s.Foreign(s.stores[h.Store], s.scopes[h.Store][h.candidate.Scope].Project)
	if h.Foreign != "" {
		h.Score = max(h.Score-foreignPenalty, h.Score/2)
	}
}

// each loads the hits in order, for as long as more returns true. A merged pair
// counts for its knowledge, so merging makes nothing harder to find.
func (s *search) each(more func(*Hit) bool) error {
	hits, err := s.rank()
	if err != nil {
		return err
	}
	given := map[string]bool{}
	for i := range hits {
		if hits[i].Score <= 0 || s.worthLoading != nil && !s.worthLoading(hits[i]) {
			continue
		}
		if err := s.newerFirst(hits[i:]); err != nil {
			return err
		}
		h := hits[i]
		db := s.stores[h.Store].DB
		row, err := h.load(db)
		if err != nil {
			return err
		}
		if row == nil {
			continue
		}
		if row.Merged && s.wants(record.Knowledge) {
			knowledge, err := db.Covering(row)
			if err != nil {
				return err
			}
			if knowledge != nil {
				row = knowledge
				h.span = passage.Span{}
			}
		}
		name := row.ID
		if s.Apart {
			name += string(s.stores[h.Store].Sharing())
		}
		if given[name] {
			continue
		}
		given[name] = true
		h.Record = row.Record
		h.Shared = s.stores[h.Store].Owner != ""
		h.Score = min(h.Score, 1)
		if !more(h) {
			break
		}
	}
	return nil
}

func (h *Hit) load(db *store.Store) (*store.Row, error) {
	if h.talk != nil {
		return h.talk.load(db)
	}
	return db.At(h.candidate.N)
}
