package recall

import (
	"fmt"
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
	// nearBest is the part of the best conversation's score that another needs to come along.
	nearBest = 0.8
)

// evidence is 1 where it is just enough.
func (t *turnSearch) evidence(all []*match) (float64, error) {
	var matches, agents []*match
	for next := range slices.Chunk(all, 2*evidencePieces) {
		next, err := read(t.db, next)
		if err != nil {
			return 0, err
		}
		matches = append(matches, next...)
		agents = append(agents, slices.DeleteFunc(next, func(m *match) bool { return m.User })...)
		if len(agents) >= evidencePieces {
			break
		}
	}
	shared := make([]bool, len(t.sayers))
	closeness := 0.0
	for _, m := range agents[:min(len(agents), evidencePieces)] {
		closeness = max(closeness, m.closeness)
		for term := range shared {
			shared[term] = shared[term] || t.has(m, term)
		}
	}
	words := 0.0
	// The words of a question that was asked before count too, and for more.
	isQuestion := len(matches) > 0 && strings.ContainsAny(t.Text, "?？")
	isAskedAgain := isQuestion && matches[0].User && matches[0].closeness >= model.AskedAgain
	for term, isShared := range shared {
		isShared = isShared || isAskedAgain && t.has(matches[0], term)
		if isShared && !isScrap(t.keys.wanted[term].Key) {
			words += t.weights[term] / weight(1, t.pieces) * t.subjectness(t.sayers[term])
		}
	}
	if isAskedAgain {
		words *= 1.5
	}
	// Among a handful of pieces, little is shared by chance.
	enough := enoughEvidence * float64(t.pieces+10) / float64(t.pieces+15)
	return words * math.Pow(min(closeness/model.Evidence, 1), 3) / enough, nil
}

// isScrap is for the numbers of a list and the parts of a hash, which are everywhere.
func isScrap(key string) bool { return len(key) < 3 }

// subjectness is above 1 for a word that fills the conversations that it is in, as a subject's do,
// and near 0 for one that is in the user's requests wherever it occurs, as "commit" is.
func (t *turnWords) subjectness(sayers []store.PieceID) float64 {
	having := map[*stretch]bool{}
	asking := map[*stretch]bool{}
	var last *stretch
	for _, id := range sayers {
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
	density := float64(len(sayers)+4) / float64(len(having)+4)
	habit := float64(max(len(asking)-1, 0)) / float64(len(having)+1)
	return math.Sqrt(density) * (1 - habit) * (1 - habit)
}

// verdict says why a conversation is not injected, or is "".
func (t *talk) verdict() string {
	switch {
	case t.evidence < 1:
		return fmt.Sprintf("conversations give %.0f%% of the evidence that is needed", math.Floor(100*t.evidence))
	case t.matches[0].score < nearBest*t.best:
		return "well below the best conversation"
	}
	return ""
}
