package rank

import (
	"container/heap"
	"slices"

	"memorize/internal/terms"
	"memorize/store"
)

// turnWords scores every turn of a store by a query's words.
type turnWords struct {
	turns  []turnStats
	places []int32 // by a record's number, 1 + its place in turns
	// These count what it has.
	conversations, pieces int

	postings [][]store.PieceID // by term
	weights  []float64         // by term
	// known and all sum the weights of the terms that some piece has, and of every term.
	known, all float64
}

// textStats is a turn or a conversation as BM25 sees it: its length is in pieces, and so is a term's frequency.
type textStats struct {
	pieces, frequency int
	words             float64 // its BM25, over the weight of the query
}

type turnStats struct {
	textStats
	n            int64
	conversation *textStats
	shared       []float64 // by piece, the weight of the query's terms that it has
}

func newTurnWords(rows []store.Turn) *turnWords {
	t := &turnWords{turns: make([]turnStats, 0, len(rows))}
	var last int64
	pieces := 0
	for _, row := range rows {
		last = max(last, row.N)
		pieces += row.Pieces
	}
	t.places = make([]int32, last+1)
	shared := make([]float64, pieces)
	conversations := map[string]*textStats{}
	for _, row := range rows {
		conversation := conversations[row.Conversation]
		if conversation == nil {
			conversation = &textStats{}
			conversations[row.Conversation] = conversation
		}
		conversation.pieces += row.Pieces
		t.turns = append(t.turns, turnStats{textStats{pieces: row.Pieces}, row.N, conversation, shared[t.pieces:][:row.Pieces]})
		t.places[row.N] = int32(len(t.turns))
		t.pieces += row.Pieces
	}
	t.conversations = len(conversations)
	return t
}

// turn returns the one with a record's number, or nil.
func (t *turnWords) turn(n int64) *turnStats {
	if n >= int64(len(t.places)) || t.places[n] == 0 {
		return nil
	}
	return &t.turns[t.places[n]-1]
}

// weigh adds the query's next term, which these pieces have.
func (t *turnWords) weigh(term terms.Term, postings []store.PieceID) {
	postings = slices.DeleteFunc(postings, func(id store.PieceID) bool {
		turn := t.turn(id.Record())
		return turn == nil || id.Index() >= turn.pieces
	})
	w := weight(len(postings), t.pieces) * term.Worth()
	t.postings = append(t.postings, postings)
	t.weights = append(t.weights, w)
	t.all += w
	if len(postings) > 0 {
		t.known += w
	}
	for _, id := range postings {
		turn := t.turn(id.Record())
		turn.shared[id.Index()] += w
		turn.frequency++
		turn.conversation.frequency++
	}
	for _, id := range postings {
		turn := t.turn(id.Record())
		turn.count(w, t.pieces, len(t.turns))
		turn.conversation.count(w, t.pieces, t.conversations)
	}
}

// count adds a term's part to the BM25 of one of so many texts, once.
func (s *textStats) count(weight float64, pieces, texts int) {
	const k1, b = 1.2, 0.75
	if s.frequency == 0 {
		return
	}
	frequency := float64(s.frequency)
	length := float64(s.pieces) * float64(texts) / float64(pieces)
	s.words += weight * frequency * (k1 + 1) / (frequency + k1*(1-b+b*length))
	s.frequency = 0
}

// byWords is all of a piece's score but its closeness.
func (t *turnWords) byWords(turn *turnStats, shared float64) float64 {
	if t.known == 0 {
		return 0
	}
	return (pieceWeight*shared + contextWeight*(turn.words+turn.conversation.words)) / t.known
}

// best returns the numbers of up to want turns, with only a few from each conversation.
func (t *turnWords) best(want int) []int64 {
	ranked := make(queue, 0, len(t.turns))
	for i := range t.turns {
		if turn := &t.turns[i]; turn.words > 0 {
			ranked = append(ranked, scored{turn.n, t.byWords(turn, slices.Max(turn.shared))})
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
	taken := map[*textStats]int{}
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
func (t *turnWords) has(p *Piece, term int) bool {
	first := store.NewPieceID(p.stats.n, p.index, false)
	at, _ := slices.BinarySearch(t.postings[term], first)
	return at < len(t.postings[term]) && t.postings[term][at] <= store.NewPieceID(p.stats.n, p.index, true)
}
