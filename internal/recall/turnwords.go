package recall

import (
	"container/heap"
	"slices"

	"memorize/internal/terms"
	"memorize/store"
)

// turnWords scores every turn of a lane by a query's words.
type turnWords struct {
	turns  []turn
	places []int32 // by a record's number, 1 + its place in turns
	// These count what the lane has.
	conversations, pieces int

	sayers  [][]store.PieceID // by term
	weights []float64         // by term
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

// newTurnWords leaves out the conversation own.
func newTurnWords(rows []store.Turn, own string) *turnWords {
	t := &turnWords{turns: make([]turn, 0, len(rows))}
	var last int64
	pieces := 0
	for _, row := range rows {
		last = max(last, row.N)
		pieces += row.Pieces
	}
	t.places = make([]int32, last+1)
	held := make([]float64, pieces)
	conversations := map[string]*stretch{}
	for _, row := range rows {
		if row.Conversation == own {
			continue
		}
		conversation := conversations[row.Conversation]
		if conversation == nil {
			conversation = &stretch{}
			conversations[row.Conversation] = conversation
		}
		conversation.pieces += row.Pieces
		t.turns = append(t.turns, turn{stretch{pieces: row.Pieces}, row.N, conversation, held[t.pieces:][:row.Pieces]})
		t.places[row.N] = int32(len(t.turns))
		t.pieces += row.Pieces
	}
	t.conversations = len(conversations)
	return t
}

// turn returns the one with a record's number, or nil.
func (t *turnWords) turn(n int64) *turn {
	if n >= int64(len(t.places)) || t.places[n] == 0 {
		return nil
	}
	return &t.turns[t.places[n]-1]
}

// weigh adds the query's next term, which these pieces have.
func (t *turnWords) weigh(term terms.Term, sayers []store.PieceID) {
	sayers = slices.DeleteFunc(sayers, func(id store.PieceID) bool {
		turn := t.turn(id.Record())
		return turn == nil || id.Index() >= turn.pieces
	})
	w := weight(len(sayers), t.pieces) * term.Worth()
	t.sayers = append(t.sayers, sayers)
	t.weights = append(t.weights, w)
	t.all += w
	if len(sayers) > 0 {
		t.known += w
	}
	for _, id := range sayers {
		turn := t.turn(id.Record())
		turn.held[id.Index()] += w
		turn.frequency++
		turn.conversation.frequency++
	}
	for _, id := range sayers {
		turn := t.turn(id.Record())
		turn.count(w, t.pieces, len(t.turns))
		turn.conversation.count(w, t.pieces, t.conversations)
	}
}

// count adds a term's part to the BM25 of one of so many stretches, once.
func (s *stretch) count(weight float64, pieces, stretches int) {
	const k1, b = 1.2, 0.75
	if s.frequency == 0 {
		return
	}
	frequency := float64(s.frequency)
	length := float64(s.pieces) * float64(stretches) / float64(pieces)
	s.words += weight * frequency * (k1 + 1) / (frequency + k1*(1-b+b*length))
	s.frequency = 0
}

// byWords is all of a piece's score but its closeness.
func (t *turnWords) byWords(turn *turn, held float64) float64 {
	if t.known == 0 {
		return 0
	}
	return (keywordWeight*held + turnWeight*turn.words + conversationWeight*turn.conversation.words) / t.known
}

// best returns the numbers of up to want turns, with only a few from each conversation.
func (t *turnWords) best(want int) []int64 {
	ranked := make(ranking, 0, len(t.turns))
	for i := range t.turns {
		if turn := &t.turns[i]; turn.words > 0 {
			ranked = append(ranked, scored{turn.n, t.byWords(turn, slices.Max(turn.held))})
		}
	}
	heap.Init(&ranked)
	var first, kept []int64
	for len(kept) < want && len(ranked) > 0 {
		first = append(first, ranked.take(want+len(first))...)
		kept = t.spread(first, want)
	}
	return kept
}

// spread returns the first turns among numbers, up to want, with only a few from each conversation.
func (t *turnWords) spread(numbers []int64, want int) (kept []int64) {
	taken := map[*stretch]int{}
	for _, n := range numbers {
		if len(kept) == want {
			break
		}
		if turn := t.turn(n); turn != nil && taken[turn.conversation] < turnsEach && !slices.Contains(kept, n) {
			taken[turn.conversation]++
			kept = append(kept, n)
		}
	}
	return kept
}

// has reports whether a piece has the query's term with that place.
func (t *turnWords) has(m *match, term int) bool {
	first := store.NewPieceID(m.turn.n, m.index, false)
	at, _ := slices.BinarySearch(t.sayers[term], first)
	return at < len(t.sayers[term]) && t.sayers[term][at] <= store.NewPieceID(m.turn.n, m.index, true)
}
