package rank

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"memorize/internal/model"
	"memorize/internal/passage"
	"memorize/internal/record"
	"memorize/internal/removed"
	"memorize/internal/terms"
	"memorize/internal/text"
	"memorize/internal/view"
	"memorize/store"
)

const (
	topicBonus     = 0.05
	foreignPenalty = 0.05
	maxTerms       = 200
	// MaxQueryBytes is how much of a query counts.
	MaxQueryBytes = 1200
	// DefaultDepth is how many candidates each index proposes.
	DefaultDepth = 32
)

// Query is what is searched for, and by whom.
type Query struct {
	view.Caller
	view.Filter
	Text   string
	Favour string // words that favour a topic
	Depth  int    // how many candidates each index proposes
	// Unasked is for a hook. Of other projects it takes only answers.
	Unasked bool
	// Asking is the id of the conversation that asks. It is left out, but for its first Lost turns, which a compaction has taken.
	Asking string
	Lost   int
	// Removed makes a text that has one of its names rank lower.
	Removed *removed.Index
}

// Search is a query whose words are being looked up, so that its caller can embed Text meanwhile.
type Search struct {
	Query
	model  *model.Spec
	stores []view.Store
	scopes []map[int64]store.Scope // by store
	vector record.Vector

	parts   []part        // of answers and notes
	turns   []*turnSearch // for each store that has conversations
	keys    keywords
	byWords errgroup.Group
	matches []*Match
	loaded  map[candidateKey]bool
}

type candidateKey struct {
	store int
	n     int64
}

// Begin starts a search among the vectors of a model. The caller must go on with Rank.
func Begin(stores []view.Store, spec *model.Spec, q Query) (*Search, error) {
	s := &Search{Query: q, model: spec, stores: stores, loaded: map[candidateKey]bool{}}
	s.Text = text.Ends(s.Text, MaxQueryBytes)
	s.keys.terms = terms.Of(s.Text)
	s.keys.terms = s.keys.terms[:min(len(s.keys.terms), maxTerms)]
	for i := range stores {
		if err := s.divide(i); err != nil {
			return nil, err
		}
	}
	for _, t := range s.turns {
		s.byWords.Go(t.lookedUp)
	}
	if len(s.parts) > 0 {
		s.byWords.Go(s.loadByWords)
	}
	return s, nil
}

// IsEmpty reports whether no record passes the query's filter, so that Rank needs no vector.
func (s *Search) IsEmpty() bool { return len(s.parts)+len(s.turns) == 0 }

// A part is the records of one store that get candidates of their own.
type part struct {
	store  int
	filter store.Filter
}

// divide sorts a store's scopes into parts. In a hook, other projects'
// answers have their own, so that they cannot crowd this project's out.
func (s *Search) divide(at int) error {
	src := s.stores[at]
	scopes, err := src.DB.Scopes()
	if err != nil {
		return err
	}
	s.scopes = append(s.scopes, map[int64]store.Scope{})
	var own, foreign, turns []int64
	for _, scope := range scopes {
		s.scopes[at][scope.N] = scope
		if scope.Kind != record.Session {
			s.keys.records += scope.Live
		}
		switch {
		case !s.Takes(s.Caller, src, scope):
		case s.Unasked && scope.Kind == record.Rule: // those are delivered, and not ranked
		case s.Unasked && !s.Owns(src, scope):
			if scope.Kind.Traits().Answers {
				foreign = append(foreign, scope.N)
			}
		case scope.Kind == record.Session:
			turns = append(turns, scope.N)
		default:
			own = append(own, scope.N)
		}
	}
	partOf := func(numbers []int64) part {
		return part{at, store.Filter{Topic: strings.TrimSpace(s.Topic), Narrowing: s.NarrowingIn(s.Caller, s.stores[at]), Scopes: numbers}}
	}
	for _, numbers := range [][]int64{own, foreign} {
		switch len(numbers) {
		case 0:
		case len(scopes):
			s.parts = append(s.parts, partOf(nil)) // the indexes are faster with no filter
		default:
			s.parts = append(s.parts, partOf(numbers))
		}
	}
	if turns != nil {
		s.turns = append(s.turns, newTurnSearch(s, partOf(turns)))
	}
	return nil
}

func (s *Search) loadByWords() error {
	if err := s.keys.lookUp(s.stores, s.scopes); err != nil {
		return err
	}
	for _, p := range s.parts {
		best, err := s.keys.best(s.stores[p.store].DB, p, s.Depth)
		if err != nil {
			return err
		}
		if err := s.load(p, best); err != nil {
			return err
		}
	}
	return nil
}

// load adds the numbered records to the matches, unless they are there.
func (s *Search) load(p part, numbers []int64) error {
	numbers = slices.DeleteFunc(numbers, func(n int64) bool {
		had := s.loaded[candidateKey{p.store, n}]
		s.loaded[candidateKey{p.store, n}] = true
		return had
	})
	candidates, err := s.stores[p.store].DB.Search().Candidates(s.model.ID, numbers)
	for _, c := range candidates {
		s.matches = append(s.matches, s.newMatch(p, c))
	}
	return err
}

func (s *Search) newMatch(p part, c store.Candidate) *Match {
	m := &Match{Terms: s.keys.terms, Passages: c.Passages, candidate: c}
	m.Store = p.store
	m.In = s.stores[p.store].Sharing()
	m.Foreign = s.Foreign(s.stores[p.store], s.scopes[p.store][c.Scope].Project)
	return m
}

// Rank adds the candidates that are near the query's vector, which may be missing, and scores them all.
func (s *Search) Rank(query record.Vector) (*Ranking, error) {
	s.vector = query
	near, conversations, err := s.byVector()
	if err := cmp.Or(s.byWords.Wait(), err); err != nil {
		return nil, err
	}
	for i, p := range s.parts {
		if err := s.load(p, near[i]); err != nil {
			return nil, err
		}
	}
	favour := terms.Of(s.Favour)
	for _, m := range s.matches {
		s.score(m, favour)
	}
	countCrowd(s.matches, conversations)
	matches := slices.DeleteFunc(append(s.matches, conversations...), func(m *Match) bool { return m.Score <= 0 })
	slices.SortFunc(matches, func(a, b *Match) int {
		return cmp.Or(
			cmp.Compare(b.Score, a.Score),
			cmp.Compare(a.candidate.Terms, b.candidate.Terms),
			cmp.Compare(b.candidate.N, a.candidate.N),
		)
	})
	return &Ranking{search: s, waiting: matches, given: map[givenKey]bool{}}, nil
}

// byVector returns the candidates of each part, and a scored match for each conversation.
func (s *Search) byVector() (near [][]int64, conversations []*Match, err error) {
	for _, p := range s.parts {
		numbers, err := s.near(p, s.Depth, func(numbers []int64) bool {
			return len(slices.Compact(slices.Sorted(slices.Values(numbers)))) >= s.Depth/2
		})
		if err != nil {
			return nil, nil, err
		}
		near = append(near, numbers)
	}
	for _, t := range s.turns {
		more, err := t.rank()
		if err != nil {
			return nil, nil, err
		}
		conversations = append(conversations, more...)
	}
	return near, conversations, nil
}

// near returns the records of a part's closest passages. It looks at more of those until
// it has enough, since one long record or conversation can have hundreds.
func (s *Search) near(p part, passages int, enough func(records []int64) bool) ([]int64, error) {
	for ; s.vector.Read > 0; passages *= 8 {
		numbers, err := s.stores[p.store].DB.Search().Nearest(s.model.ID, s.vector, passages, p.filter)
		if err != nil || len(numbers) < passages || enough(numbers) {
			return numbers, err
		}
	}
	return nil, nil
}

// score sets the features of an answer or a note.
func (s *Search) score(m *Match, favour []terms.Term) {
	shared := s.keys.match(m)
	byWords := closenessOf(s.keys.overlap(shared, m.candidate.Terms))
	m.Closeness = byWords
	question := math.Inf(-1)
	first := true
	for _, p := range m.Passages {
		like := s.likeness(p.Vector)
		closeness := like.blend(byWords)
		switch {
		case p.Question:
			question = closeness
		case first || closeness > m.Closeness:
			first = false
			m.Cosine = like.cosine
			m.Closeness = closeness
			m.Vector = p.Vector
			m.Span = p.Span
			if like.read < 0.5 {
				m.Span = passage.Span{} // let the words pick the excerpt
			}
		}
	}
	// A long answer dilutes a pair's vector, and its question alone matches too much.
	m.Closeness = max(m.Closeness, (m.Closeness+question)/2)
	m.Lift = model.Lift(s.vector, m.Vector, s.keys.beyondChance(shared))
	m.Evidence = Evidence{Closeness: m.Closeness * (1 + m.Lift), Words: shared / weight(1, s.keys.records), Texts: s.keys.records}
	score := m.Closeness + s.keys.gain(shared, s.vector, m.Vector)
	if score > 0 && len(favour) > 0 {
		score += topicBonus * terms.Shared(favour, terms.Of(m.candidate.Topic))
	}
	m.setScore(score, 1+model.Keywords)
}

// A likeness is that of a passage to the query. read is the part of the two texts that the model could read.
type likeness struct{ cosine, closeness, read float64 }

func (s *Search) likeness(v record.Vector) likeness {
	cosine := s.vector.Cosine(v)
	return likeness{cosine, s.model.Closeness(cosine, s.vector, v), float64(min(s.vector.Read, v.Read))}
}

// blend takes the closeness by words for the part that the model could not read.
func (l likeness) blend(byWords float64) float64 { return l.read*l.closeness + (1-l.read)*byWords }
