package rank

import (
	"math"
	"slices"
	"strings"

	"memorize/internal/model"
	"memorize/store"
)

// A cosine cannot tell when conversations help: "review this branch" is closer to the last review
// than any task is to its answer. What tells is how many words of a subject
// the agent's best pieces share with the prompt.
const (
	enoughEvidence = 2.0 // in words that only one piece has
	evidencePieces = 5
)

// evidence returns 1 where it is just enough.
func (t *turnSearch) evidence(all []*Piece) (float64, error) {
	var best, agents []*Piece
	for next := range slices.Chunk(all, 2*evidencePieces) {
		next, _, err := readPieces(t.db, next)
		if err != nil {
			return 0, err
		}
		best = append(best, next...)
		agents = append(agents, slices.DeleteFunc(next, func(p *Piece) bool { return p.User })...)
		if len(agents) >= evidencePieces {
			break
		}
	}
	shared := make([]bool, len(t.words.postings))
	closeness := 0.0
	for _, p := range agents[:min(len(agents), evidencePieces)] {
		closeness = max(closeness, p.closeness)
		for term := range shared {
			shared[term] = shared[term] || t.words.has(p, term)
		}
	}
	words := 0.0
	// The words of a question that was asked before count too, and for more.
	isQuestion := len(best) > 0 && strings.ContainsAny(t.search.Text, "?？")
	isAskedAgain := isQuestion && best[0].User && best[0].closeness >= model.AskedAgain
	for term, isShared := range shared {
		isShared = isShared || isAskedAgain && t.words.has(best[0], term)
		if isShared && !isScrap(t.search.keys.terms[term].Key) {
			words += t.words.weights[term] / weight(1, t.words.pieces) * t.words.subjectness(t.words.postings[term])
		}
	}
	if isAskedAgain {
		words *= 1.5
	}
	// Among a handful of pieces, little is shared by chance.
	enough := enoughEvidence * float64(t.words.pieces+10) / float64(t.words.pieces+15)
	return words * math.Pow(min(closeness/model.Evidence, 1), 3) / enough, nil
}

// isScrap is for the numbers of a list and the parts of a hash, which are everywhere.
func isScrap(key string) bool { return len(key) < 3 }

// subjectness is above 1 for a word that fills the conversations that it is in, as a subject's do,
// and near 0 for one that is in the user's requests wherever it occurs, as "commit" is.
func (t *turnWords) subjectness(postings []store.PieceID) float64 {
	having := map[*textStats]bool{}
	asking := map[*textStats]bool{}
	var last *textStats
	for _, id := range postings {
		conversation := t.turn(id.Record()).conversation
		if conversation != last {
			having[conversation] = true
			last = conversation
		}
		if id.User() && id.Index() == 0 {
			asking[conversation] = true
		}
	}
	// The added counts keep a few cases from deciding. A question that was asked once is no habit.
	density := float64(len(postings)+4) / float64(len(having)+4)
	habit := float64(max(len(asking)-1, 0)) / float64(len(having)+1)
	return math.Sqrt(density) * (1 - habit) * (1 - habit)
}
