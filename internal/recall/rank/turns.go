package rank

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"memorize/internal/passage"
	"memorize/internal/record"
	"memorize/store"
)

// A piece scores by its closeness and its turn's best, by its share of the query's words, and by the BM25 of its turn and of its conversation.
const (
	pieceWeight   = 0.2
	contextWeight = 0.3
	// lengthWeight is what a piece loses as its turn gets longer, since any of a long turn's pieces is less likely the point.
	lengthWeight = 0.05
	// turnsEach is how many candidates an index may propose from one conversation.
	turnsEach = 3
	// followingTurns is how many after the best turn are read, since a correction seldom has the query's words.
	followingTurns = 6
)

const conversationScale = 1 + pieceWeight + 2*contextWeight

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
	evidence := t.evidence(pieces)
	var matches []*Match
	byConversation := map[*textStats]*Match{}
	for _, p := range pieces {
		m := byConversation[p.stats.conversation]
		if m == nil {
			m = t.match(p, candidates[p.stats.n])
			m.Evidence = evidence
			m.Evidence.Share = p.stats.words / cmp.Or(t.words.known, 1)
			m.Place = len(matches)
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
	m.setScore(best.Score, conversationScale)
	return m
}

// score returns the pieces of a turn. A summary of 0.1 has fewer passages than pieces, so each covers several.
func (t *turnSearch) score(c store.Candidate, passages []likeness) []*Piece {
	turn := t.words.turn(c.N)
	rareWord := weight(1, t.words.pieces)
	pieces := make([]*Piece, turn.pieces)
	best := 0.0
	for i, shared := range turn.shared {
		p := &Piece{stats: turn, index: i, created: c.Created}
		p.closeness = closenessOf(shared / (t.words.all + spareWords*rareWord))
		if len(passages) > 0 {
			like := passages[(2*i+1)*len(passages)/(2*turn.pieces)]
			p.cosine = like.cosine
			p.closeness = like.blend(p.closeness)
		}
		best = max(best, p.closeness)
		pieces[i] = p
	}
	for i, p := range pieces {
		if p.Score = (p.closeness+best)/2 + t.words.byWords(turn, turn.shared[i]); p.Score > 0 {
			p.Score = max(p.Score-lengthWeight*math.Log(max(float64(turn.pieces)/4, 1)), p.Score/2)
		}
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
func (s *Search) readConversation(db *store.Store, m *Match) (*store.Row, error) {
	pieces, rows, err := readPieces(db, m.Pieces)
	if err != nil || m.Pieces[0].Turn == nil {
		return nil, err
	}
	for _, p := range pieces {
		p.Score *= p.substance()
	}
	byScore := func(a, b *Piece) int { return cmp.Compare(b.Score, a.Score) }
	best := slices.MinFunc(pieces, byScore).Score
	for _, p := range pieces {
		if p.Score >= outdatedShare*best && s.isOutdated(m, &rows[p.stats.n].Record, p.Said()) {
			p.Score *= outdatedShare
		}
	}
	slices.SortStableFunc(pieces, byScore)
	m.Pieces = pieces
	m.Score *= pieces[0].Score / best
	following, err := db.TurnsAfter(pieces[0].stats.n, followingTurns)
	for _, row := range following {
		m.Following = append(m.Following, NewTurn(&row.Record, row.N))
	}
	return rows[pieces[0].stats.n], err
}

// substance is what is left of a piece's score for being short, or late in its message. Such a piece seldom carries the point.
func (p *Piece) substance() float64 {
	const usual = 300.0 // bytes
	at := slices.IndexFunc(p.Turn.Messages, func(m passage.Piece) bool { return p.Start < m.Stop })
	offset := float64(p.Start - p.Turn.Messages[at].Start)
	return max(1+0.1*math.Log(min(float64(p.Stop-p.Start)/usual, 1))-0.04*math.Log1p(offset/usual), 0.5)
}
