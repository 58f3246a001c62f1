// Package recall ranks records for a query, decides which may be injected
// unasked, and words the block that an agent sees. docs/recall.md has the reasons.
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

// DefaultDepth is how many passages the sign index proposes.
const DefaultDepth = 100

// Source is one store.
type Source struct {
	DB *store.Store
	// Owner is the project of the records that name none. If it is empty too, they belong to all.
	Owner string
}

// NoProject stands for the records that belong to every project.
const NoProject = "(all projects)"

// ProjectOf names the project of a scope in s.
func (s Source) ProjectOf(scope store.Scope) string { return cmp.Or(scope.Project, s.Owner, NoProject) }

// Has reports whether a scope in s is of a project, or true if that is "".
func (s Source) Has(scope store.Scope, project string) bool {
	return project == "" || project == s.ProjectOf(scope)
}

// Asker is who wants to know.
type Asker struct {
	User     string
	Projects []string // the names of the project; new records take the first
	Remote   bool     // one of many users of a shared server
}

// Foreign returns the project of a record in src that names project, if that is not the asker's.
func (a Asker) Foreign(src Source, project string) string {
	if project = cmp.Or(project, src.Owner); slices.Contains(a.Projects, project) {
		return ""
	}
	return project
}

// MaySee keeps sessions private on a shared server.
func (a Asker) MaySee(kind record.Kind, author string) bool {
	return kind != record.Session || !a.Remote || author == a.User
}

// Query is a search. Only Text is required.
type Query struct {
	Asker
	Text    string
	Kinds   []record.Kind
	Topic   string // only this topic
	Favour  string // words that favour a topic
	Project string // only this one, or NoProject
	Depth   int
	// Model is the ID of the model that Embed uses, or "" for keywords alone.
	Model string
	Embed func(text string) record.Vector
}

// Hit is a record and how well it matches.
type Hit struct {
	record.Record
	Source  int
	Foreign string   // the record's project, if it is not the asker's
	Stale   []string // what has happened to the files that it cites
	// Cosine is that of the best passage. Closeness is on the same scale, and
	// also covers text that the model cannot read. Score ranks, from 0 to 1.
	Cosine, Closeness, Score float64
	Words                    []string // the query's words that it has
	Verdict                  string   // why it is not injected, or ""

	rare      string // a rare exact string that it shares with the query
	candidate store.Candidate
	span      text.Span
	terms     []text.Term
}

// Excerpt returns the record's text if it has at most limit bytes, and otherwise the part that matched.
func (h *Hit) Excerpt(limit int) string { return text.Excerpt(h.Text, h.span, h.terms, limit) }

// Distance is the score on the scale of 2 − 2·cosine.
func (h *Hit) Distance() float64 { return Round(2 - 2*h.Score) }

// Round keeps the digits of a score that mean something.
func Round(x float64) float64 { return math.Round(x*1e4) / 1e4 }

// Search returns the best matches, however weak.
func Search(sources []Source, q Query, limit int) ([]*Hit, error) {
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
	near := make([][]int64, len(s.lanes))
	var vectors errgroup.Group
	vectors.Go(func() (err error) {
		if s.Model != "" {
			s.vector = s.Embed(s.Text)
		}
		for i, l := range s.lanes {
			if s.vector.Read > 0 && err == nil {
				near[i], err = s.sources[l.source].DB.Nearest(s.Model, s.vector, cmp.Or(s.Depth, DefaultDepth), l.filter)
			}
		}
		return err
	})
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
	err := s.keys.lookUp(s.sources)
	for _, l := range s.lanes {
		var best []int64
		if err == nil {
			best, err = s.keys.best(s.sources[l.source].DB, l, cmp.Or(s.Depth, DefaultDepth)/2)
		}
		if err == nil {
			err = load(l, best)
		}
	}
	if err := cmp.Or(vectors.Wait(), err); err != nil {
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
