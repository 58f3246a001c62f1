package passage

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"memorize/internal/terms"
)

// maxAside is the length of what an agent says between two tools, such as "Now I understand the flow".
const maxAside = 90

// Gists returns the text to embed for each of t's Pieces. A model's time goes by tokens, and two fifths of a turn's say
// nothing to it. The middle of a listing repeats the gist before it, and an aside has none, so they cost no vector of their own.
func (t Turn) Gists() (all []string) {
	conclusion := t.Conclusion()
	for _, message := range t.Messages {
		gist := ""
		fences := 0
		for piece := range t.PiecesOf(message) {
			own := strings.Count(t.Said(piece), "```")
			if own > 0 || fences%2 == 0 {
				gist = cmp.Or(gistOf(t.Said(piece), piece.User), gist)
			}
			if piece == message && !piece.User && piece.Start < conclusion && len(gist) < maxAside {
				gist = ""
			}
			fences += own
			all = append(all, gist)
		}
	}
	return all
}

// gistOf drops punctuation, numbers and hashes, which the keyword index has. Dropping short or repeated words too cost answers.
func gistOf(said string, isUsers bool) string {
	said = Plain(said)
	if !isUsers {
		said = WithoutPatter(said)
	}
	words := strings.FieldsFunc(said, func(r rune) bool { return !isWritten(r) })
	gist := strings.Join(slices.DeleteFunc(words, isNumber), " ")
	if terms.MayBeForeign(said) || terms.MayBeForeign(gist) { // the choice of a model must not change
		return said
	}
	return gist
}

// isNumber is false of a name such as S3 or k8s.
func isNumber(word string) bool {
	return !strings.ContainsFunc(word, unicode.IsLetter) || len(word) > 3 && strings.ContainsFunc(word, unicode.IsDigit)
}
