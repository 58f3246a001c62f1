package recall

import (
	"cmp"
	"slices"
	"sync"

	"memorize/internal/model"
	"memorize/internal/passage"
	"memorize/internal/record"
	"memorize/store"
)

// A piece scores as a record does, and gains by the BM25 of its turn and of its conversation.
const (
	turnWeight         = 0.25
	conversationWeight = 0.15
	// turnsEach is how many candidates an index may propose from one conversation.
	turnsEach = 3
)

// A turnSearch ranks the conversations of one store.
type turnSearch struct {
	*search
	lane
	db *store.Store
	// lookedUp sets the two below, once.
	lookedUp func() error
	*turnWords
	byKeywords []int64
}

func newTurnSearch(s *search, l lane) *turnSearch {
	t := &turnSearch{search: s, lane: l, db: s.stores[l.store].DB}
	t.lookedUp = sync.OnceValue(t.lookUp)
	return t
}

// A match is a piece of a turn, with its score. Most are never shown, so read sets Piece and row later.
type match struct {
	turn                     *turn
	index                    int
	created                  int64
	cosine, closeness, score float64

	passage.Piece
	row *store.Row
}

func (m *match) text() string { return m.row.Text[m.Start:m.Stop] }

func (t *turnSearch) lookUp() error {
	rows, err := t.db.Turns(t.filter)
	if err != nil {
		return err
	}
	t.turnWords = newTurnWords(rows, t.Own)
	for _, term := range t.keys.wanted {
		sayers, err := t.db.PiecePostings(term.Key)
		if err != nil {
			return err
		}
		t.weigh(term, sayers)
	}
	t.byKeywords = t.best(t.Depth)
	return nil
}

func (t *turnSearch) candidates() ([]int64, error) {
	want := t.Depth / 2
	var near []int64
	var err error
	if t.vector.Read > 0 {
		near, err = t.near(t.lane, 2*t.Depth, func(near []int64) bool {
			return t.lookedUp() != nil || len(t.turns) == 0 || len(t.spread(near, want)) == want
		})
	}
	if err := cmp.Or(t.lookedUp(), err); err != nil {
		return nil, err
	}
	numbers := slices.Concat(t.byKeywords, t.spread(near, want))
	slices.Sort(numbers)
	return slices.Compact(numbers), nil
}

// rank returns a hit for each conversation, which is its best turn.
func (t *turnSearch) rank() ([]*Hit, error) {
	numbers, err := t.candidates()
	if err != nil {
		return nil, err
	}
	likenesses := map[int64][]likeness{}
	err = t.db.Vectors(t.Model, numbers, func(n int64, v record.Vector) {
		likenesses[n] = append(likenesses[n], t.likeness(v))
	})
	if err != nil {
		return nil, err
	}
	loaded, err := t.db.Candidates("", numbers)
	if err != nil {
		return nil, err
	}
	candidates := map[int64]store.Candidate{}
	var matches []*match
	for _, c := range loaded {
		candidates[c.N] = c
		matches = append(matches, t.match(c, likenesses[c.N])...)
	}
	slices.SortFunc(matches, func(a, b *match) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Or(cmp.Compare(b.created, a.created), cmp.Compare(a.turn.n, b.turn.n), a.index-b.index)
	})
	evidence := 0.0
	if t.isUnasked {
		evidence, err = t.evidence(matches)
		if err != nil {
			return nil, err
		}
	}

	var hits []*Hit
	talks := map[*stretch]*talk{}
	for _, m := range matches {
		conversation := m.turn.conversation
		if talks[conversation] == nil {
			talks[conversation] = &talk{evidence: evidence, best: matches[0].score}
			hits = append(hits, t.hit(m, candidates[m.turn.n], talks[conversation]))
		}
		talks[conversation].matches = append(talks[conversation].matches, m)
	}
	return hits, nil
}

func (t *turnSearch) hit(best *match, c store.Candidate, talk *talk) *Hit {
	h := &Hit{
		Store:     t.store,
		Cosine:    best.cosine,
		Closeness: best.closeness,
		Score:     best.score,
		candidate: c,
		wanted:    t.keys.wanted,
		talk:      talk,
	}
	for j, term := range t.keys.wanted {
		if t.has(best, j) {
			h.Words = append(h.Words, term.Word)
		}
	}
	t.markForeign(h)
	h.Score /= 1 + keywordWeight + turnWeight + conversationWeight
	return h
}

// A likeness is that of a passage to the query. read is how far it counts.
type likeness struct{ cosine, closeness, read float64 }

func (t *turnSearch) likeness(passage record.Vector) likeness {
	cosine := t.vector.Cosine(passage)
	return likeness{cosine, model.English.Closeness(cosine, t.vector, passage), float64(min(t.vector.Read, passage.Read))}
}

// match scores the pieces of a turn. One that the first release embedded has fewer passages, which each cover several.
func (t *turnSearch) match(c store.Candidate, passages []likeness) []*match {
	turn := t.turn(c.N)
	rareWord := weight(1, t.pieces)
	matches := make([]*match, turn.pieces)
	for i, held := range turn.held {
		m := &match{turn: turn, index: i, created: c.Created}
		m.closeness = closenessOf(held / (t.all + spareWords*rareWord))
		if len(passages) > 0 {
			p := passages[(2*i+1)*len(passages)/(2*turn.pieces)]
			m.cosine = p.cosine
			m.closeness = p.read*p.closeness + (1-p.read)*m.closeness
		}
		m.score = m.closeness + t.byWords(turn, held)
		matches[i] = m
	}
	return matches
}

// read gives matches their text, and returns those that are still there.
func read(db *store.Store, matches []*match) ([]*match, error) {
	var numbers []int64
	for _, m := range matches {
		if !slices.Contains(numbers, m.turn.n) {
			numbers = append(numbers, m.turn.n)
		}
	}
	rows, err := db.Among(numbers)
	if err != nil {
		return nil, err
	}
	for _, m := range matches {
		m.row = nil
	}
	for _, row := range rows {
		pieces := passage.ParseTurn(row.Text).Pieces()
		for _, m := range matches {
			if m.turn.n == row.N && m.index < len(pieces) {
				m.Piece = pieces[m.index]
				m.row = row
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(matches), func(m *match) bool { return m.row == nil }), nil
}

// load reads what t has to quote from, and returns its best turn, or nil if that has gone.
func (t *talk) load(db *store.Store) (*store.Row, error) {
	matches, err := read(db, t.matches)
	if err != nil || t.matches[0].row == nil {
		return nil, err
	}
	t.matches = matches
	t.following, err = db.TurnsAfter(matches[0].row.N, followingTurns)
	return matches[0].row, err
}
