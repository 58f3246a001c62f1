package rank

import (
	"cmp"
	"slices"
	"sync"

	"memorize/internal/model"
	"memorize/internal/record"
	"memorize/store"
)

// A piece scores as a record does, and gains by the BM25 of its turn and of its conversation.
const (
	turnWeight         = 0.25
	conversationWeight = 0.15
	// turnsEach is how many candidates an index may propose from one conversation.
	turnsEach = 3
	// followingTurns is how many after the best turn are read, since a correction seldom has the query's words.
	followingTurns = 6
)

// A turnSearch ranks the conversations of one store.
type turnSearch struct {
	search *Search
	part   part
	db     *store.Store
	// lookedUp sets the two below, once.
	lookedUp   func() error
	words      *turnWords
	byKeywords []int64
}

func newTurnSearch(s *Search, p part) *turnSearch {
	t := &turnSearch{search: s, part: p, db: s.stores[p.store].DB}
	t.lookedUp = sync.OnceValue(t.lookUp)
	return t
}

func (t *turnSearch) lookUp() error {
	rows, err := t.db.Turns(t.part.filter, t.search.Asking, t.search.Lost)
	if err != nil {
		return err
	}
	t.words = newTurnWords(rows)
	for _, term := range t.search.keys.terms {
		postings, err := t.db.Search().PiecePostings(term.Key)
		if err != nil {
			return err
		}
		t.words.weigh(term, postings)
	}
	t.byKeywords = t.words.best(t.search.Depth)
	return nil
}

func (t *turnSearch) candidates() ([]int64, error) {
	want := t.search.Depth / 2
	near, err := t.search.near(t.part, 2*t.search.Depth, func(near []int64) bool {
		return t.lookedUp() != nil || len(t.words.turns) == 0 || len(t.words.spread(near, want)) == want
	})
	if err := cmp.Or(t.lookedUp(), err); err != nil {
		return nil, err
	}
	numbers := slices.Concat(t.byKeywords, t.words.spread(near, want))
	slices.Sort(numbers)
	return slices.Compact(numbers), nil
}

// rank returns a match for each conversation, which is its best turn.
func (t *turnSearch) rank() ([]*Match, error) {
	numbers, err := t.candidates()
	if err != nil {
		return nil, err
	}
	likenesses := map[int64][]likeness{}
	err = t.db.Search().Vectors(t.search.model.ID, numbers, func(n int64, v record.Vector) {
		likenesses[n] = append(likenesses[n], t.search.likeness(v))
	})
	if err != nil {
		return nil, err
	}
	loaded, err := t.db.Search().Candidates("", numbers)
	if err != nil {
		return nil, err
	}
	candidates := map[int64]store.Candidate{}
	var pieces []*Piece
	for _, c := range loaded {
		candidates[c.N] = c
		pieces = append(pieces, t.score(c, likenesses[c.N])...)
	}
	slices.SortFunc(pieces, func(a, b *Piece) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return cmp.Or(cmp.Compare(b.created, a.created), cmp.Compare(a.stats.n, b.stats.n), a.index-b.index)
	})
	evidence := 0.0
	if t.search.Unasked {
		evidence, err = t.evidence(pieces)
		if err != nil {
			return nil, err
		}
	}
	var matches []*Match
	byConversation := map[*textStats]*Match{}
	for _, p := range pieces {
		m := byConversation[p.stats.conversation]
		if m == nil {
			m = t.match(p, candidates[p.stats.n])
			m.Evidence = evidence
			m.OfBest = p.Score / pieces[0].Score
			byConversation[p.stats.conversation] = m
			matches = append(matches, m)
		}
		m.Pieces = append(m.Pieces, p)
	}
	return matches, nil
}

// match gives a conversation the features of its best piece.
func (t *turnSearch) match(best *Piece, c store.Candidate) *Match {
	m := t.search.newMatch(t.part, c)
	m.Cosine = best.cosine
	m.Closeness = best.closeness
	for j, term := range m.Terms {
		if t.words.has(best, j) {
			m.Words = append(m.Words, term.Word)
		}
	}
	m.setScore(best.Score, 1+model.Keywords+turnWeight+conversationWeight)
	return m
}

// score returns the pieces of a turn. A summary of 0.1 has fewer passages than pieces, so each covers several.
func (t *turnSearch) score(c store.Candidate, passages []likeness) []*Piece {
	turn := t.words.turn(c.N)
	rareWord := weight(1, t.words.pieces)
	pieces := make([]*Piece, turn.pieces)
	for i, shared := range turn.shared {
		p := &Piece{stats: turn, index: i, created: c.Created}
		p.closeness = closenessOf(shared / (t.words.all + spareWords*rareWord))
		if len(passages) > 0 {
			like := passages[(2*i+1)*len(passages)/(2*turn.pieces)]
			p.cosine = like.cosine
			p.closeness = like.blend(p.closeness)
		}
		p.Score = p.closeness + t.words.byWords(turn, shared)
		pieces[i] = p
	}
	return pieces
}

// readPieces gives pieces their text. It returns those that are still there, and their rows by number.
func readPieces(db *store.Store, pieces []*Piece) ([]*Piece, map[int64]*store.Row, error) {
	var numbers []int64
	for _, p := range pieces {
		p.Turn = nil
		if !slices.Contains(numbers, p.stats.n) {
			numbers = append(numbers, p.stats.n)
		}
	}
	rows, err := db.Among(numbers)
	byNumber := map[int64]*store.Row{}
	for _, row := range rows {
		byNumber[row.N] = row
		turn := NewTurn(&row.Record, row.N)
		cut := turn.Pieces()
		for _, p := range pieces {
			if p.stats.n == row.N && p.index < len(cut) {
				p.Piece = cut[p.index]
				p.Turn = turn
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(pieces), func(p *Piece) bool { return p.Turn == nil }), byNumber, err
}

// readConversation reads what m has to quote from, and returns its best turn, or nil if that has gone.
func readConversation(db *store.Store, m *Match) (*store.Row, error) {
	pieces, rows, err := readPieces(db, m.Pieces)
	if err != nil || m.Pieces[0].Turn == nil {
		return nil, err
	}
	m.Pieces = pieces
	following, err := db.TurnsAfter(m.candidate.N, followingTurns)
	for _, row := range following {
		m.Following = append(m.Following, NewTurn(&row.Record, row.N))
	}
	return rows[m.candidate.N], err
}
