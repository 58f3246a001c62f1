package rank

import (
	"slices"

	"memorize/internal/model"
)

// evidence takes the pieces of all candidates. A cosine alone cannot tell when conversations help: "review this branch"
// is closer to the last review than any task is to its answer. It takes a turn's first piece for the user's, and reads no text.
func (t *turnSearch) evidence(pieces []*Piece) Evidence {
	e := Evidence{Texts: t.words.pieces}
	asking := map[*textStats]bool{}
	var replies []float64
	for _, p := range pieces {
		e.Words = max(e.Words, p.stats.conversation.words/weight(1, t.words.pieces))
		if p.index > 0 || p.stats.pieces == 1 {
			replies = append(replies, p.closeness)
		}
		if p.index == 0 && p.closeness >= model.SameRequest {
			asking[p.stats.conversation] = true
		}
	}
	e.Crowd = max(len(asking)-1, 0) // what was said once is no habit
	// The best few are steadier than the best, where there are enough to have a few on one subject.
	slices.Sort(replies)
	best := replies[max(len(replies)-min(5, 1+t.words.pieces/100), 0):]
	for _, closeness := range best {
		e.Closeness += closeness / float64(len(best))
	}
	return e
}

// countCrowd adds to the evidence of answers and notes what only all the matches together show.
func countCrowd(records, conversations []*Match) {
	crowd := -1
	for _, m := range records {
		if m.Closeness >= model.Related {
			crowd++
		}
	}
	if len(conversations) > 0 {
		crowd += conversations[0].Evidence.Crowd
	}
	for _, m := range records {
		m.Evidence.Crowd = max(crowd, 0)
	}
}
