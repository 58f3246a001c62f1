package recall

import (
	"cmp"
	"slices"

	"memorize/internal/model"
	"memorize/internal/text"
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

	turns         map[int64]*turn
	conversations map[string]*stretch
	pieces        int
	sayers        [][]store.PieceID // by term
	weights       []float64         // by term
	// known and all sum the weights of the terms that some piece has, and of every term.
	known, all float64
}

// A stretch is a turn or a conversation, as BM25 sees it: its length is in pieces, and so is a term's frequency.
type stretch struct {
	pieces, frequency int
	words             float64 // its BM25, over the weight of the query
}

type turn struct {
	stretch
	n            int64
	conversation *stretch
	held         []float64 // by piece, the weight of the query's terms that it has
}

// A match is a piece of a turn, with its score.
type match struct {
	text.Piece
	id                       store.PieceID
	row                      *store.Row
	cosine, closeness, score float64
}

func (m *match) text() string { return m.row.Text[m.Start:m.Stop] }

// lookUp scores every turn by its words.
func (t *turnSearch) lookUp() error {
	all, err := t.db.Turns(t.filter)
	if err != nil {
		return err
	}
	t.turns = make(map[int64]*turn, len(all))
	t.conversations = map[string]*stretch{}
	for _, row := range all {
		if row.Conversation == t.Own {
			continue
		}
		conversation := t.conversations[row.Conversation]
		if conversation == nil {
			conversation = &stretch{}
			t.conversations[row.Conversation] = conversation
		}
		conversation.pieces += row.Pieces
		t.pieces += row.Pieces
		t.turns[row.N] = &turn{stretch: stretch{pieces: row.Pieces}, n: row.N, conversation: conversation}
	}
	for _, term := range t.keys.terms {
		sayers, err := t.db.Sayers(term.Key)
		if err != nil {
			return err
		}
		t.weigh(term, slices.DeleteFunc(sayers, func(id store.PieceID) bool {
			turn := t.turns[id.Record()]
			return turn == nil || id.Index() >= turn.pieces
		}))
	}
	return nil
}

func (t *turnSearch) weigh(term text.Term, sayers []store.PieceID) {
	w := weight(len(sayers), t.pieces) * term.Worth()
	t.sayers = append(t.sayers, sayers)
	t.weights = append(t.weights, w)
	t.all += w
	if len(sayers) > 0 {
		t.known += w
	}
	var turns []*turn
	for _, id := range sayers {
		turn := t.turns[id.Record()]
		if turn.held == nil {
			turn.held = make([]float64, turn.pieces)
		}
		if turn.frequency == 0 {
			turns = append(turns, turn)
		}
		turn.held[id.Index()] += w
		turn.frequency++
		turn.conversation.frequency++
	}
	for _, turn := range turns {
		turn.count(w, t.pieces, len(t.turns))
		turn.conversation.count(w, t.pieces, len(t.conversations))
	}
}

// count adds a term's part to the BM25 of one of so many stretches, once.
func (s *stretch) count(weight float64, pieces, stretches int) {
	const k1, b = 1.2, 0.75
	frequency := float64(s.frequency)
	length := float64(s.pieces) * float64(stretches) / float64(pieces)
	s.words += weight * frequency * (k1 + 1) / (frequency + k1*(1-b+b*length))
	s.frequency = 0
}

// byWords is all of a piece's score but its closeness.
func (t *turnSearch) byWords(turn *turn, held float64) float64 {
	if t.known == 0 {
		return 0
	}
	return (keywordWeight*held + turnWeight*turn.words + conversationWeight*turn.conversation.words) / t.known
}

// spread returns the first turns among numbers, up to want, with only a few from each conversation.
func (t *turnSearch) spread(numbers []int64, want int) (kept []int64) {
	taken := map[*stretch]int{}
	for _, n := range numbers {
		if len(kept) == want {
			break
		}
		if turn := t.turns[n]; turn != nil && taken[turn.conversation] < turnsEach && !slices.Contains(kept, n) {
			taken[turn.conversation]++
			kept = append(kept, n)
		}
	}
	return kept
}

func (t *turnSearch) candidates() ([]int64, error) {
	var numbers []int64
	scores := map[int64]float64{}
	for n, turn := range t.turns {
		if turn.held != nil {
			numbers = append(numbers, n)
			scores[n] = t.byWords(turn, slices.Max(turn.held))
		}
	}
	slices.SortFunc(numbers, func(a, b int64) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(b, a))
	})
	numbers = t.spread(numbers, t.Depth)
	if t.vector.Read <= 0 || len(t.turns) == 0 {
		return numbers, nil
	}
	want := t.Depth / 2
	near, err := t.near(t.lane, 2*t.Depth, func(near []int64) bool { return len(t.spread(near, want)) == want })
	return slices.Compact(slices.Sorted(slices.Values(append(numbers, t.spread(near, want)...)))), err
}

// rank returns a hit for each conversation, which is its best turn.
func (t *turnSearch) rank() ([]*Hit, error) {
	numbers, err := t.candidates()
	if err != nil {
		return nil, err
	}
	rows, err := t.db.Among(numbers)
	if err != nil {
		return nil, err
	}
	loaded, err := t.db.Candidates(t.Model, numbers)
	if err != nil {
		return nil, err
	}
	candidates := map[int64]store.Candidate{}
	for _, c := range loaded {
		candidates[c.N] = c
	}
	var matches []*match
	for _, row := range rows {
		matches = append(matches, t.match(row, candidates[row.N].Passages)...)
	}
	slices.SortStableFunc(matches, func(a, b *match) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.row.Created, a.row.Created))
	})

	var hits []*Hit
	evidence := t.evidence(matches)
	talks := map[*stretch]*talk{}
	for _, m := range matches {
		conversation := t.turns[m.row.N].conversation
		if talks[conversation] == nil {
			talks[conversation] = &talk{evidence: evidence, best: matches[0].score}
			hits = append(hits, t.hit(m, candidates[m.row.N], talks[conversation]))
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
		terms:     t.keys.terms,
		talk:      talk,
	}
	for j, term := range t.keys.terms {
		if t.has(best, j) {
			h.Words = append(h.Words, term.Word)
		}
	}
	t.markForeign(h)
	h.Score /= 1 + keywordWeight + turnWeight + conversationWeight
	return h
}

func (t *turnSearch) has(m *match, term int) bool {
	_, has := slices.BinarySearch(t.sayers[term], m.id)
	return has
}

// match scores the pieces of a turn. One that the first release embedded has longer passages, which each cover several.
func (t *turnSearch) match(row *store.Row, passages []store.Passage) (matches []*match) {
	turn := t.turns[row.N]
	for i, piece := range text.Pieces(row.Text) {
		m := &match{Piece: piece, id: store.NewPieceID(row.N, i, piece.User), row: row}
		held := 0.0
		if i < len(turn.held) {
			held = turn.held[i]
		}
		m.closeness = closenessOf(held / (t.all + spareWords*weight(1, t.pieces)))
		middle := (piece.Start + piece.Stop) / 2
		if at := slices.IndexFunc(passages, func(p store.Passage) bool { return p.Span.Stop > middle }); at >= 0 {
			m.cosine = t.vector.Cosine(passages[at].Vector)
			read := float64(min(t.vector.Read, passages[at].Vector.Read))
			m.closeness = read*model.Closeness(t.vector, passages[at].Vector) + (1-read)*m.closeness
		}
		m.score = m.closeness + t.byWords(turn, held)
		matches = append(matches, m)
	}
	return matches
}
