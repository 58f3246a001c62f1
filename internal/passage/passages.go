// Package passage cuts notes and turns into the parts that get a vector, and picks the part to show.
package passage

import (
	"crypto/sha256"
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"

	"memorize/internal/terms"
)

// Sizes are in estimated tokens, so that cutting needs no model. The model reads 256.
const (
	maxPassage = 200
	minPassage = 48
)

// Span is a range of bytes in a text.
type Span struct{ Start, Stop int }

// Cut cuts a long text where paragraphs end, and inside a long paragraph
// where a sentence ends. A change to one paragraph leaves most passages as they were.
func Cut(s string) []Span {
	starts := tokenStarts(s)
	if len(starts) <= maxPassage {
		return []Span{{0, len(s)}}
	}
	var spans []Span
	first, sentence := 0, 0
	for i := 1; i < len(starts); i++ {
		before := strings.TrimRightFunc(s[:starts[i]], unicode.IsSpace)
		gap := s[len(before):starts[i]]
		last, _ := utf8.DecodeLastRuneInString(before)
		fullStop := gap != "" && strings.ContainsRune(".!?", last) || strings.ContainsRune("。！？", last)
		if fullStop || strings.Contains(gap, "\n") {
			sentence = i
		}
		endsParagraph := strings.Count(gap, "\n") >= 2
		cut := i
		switch {
		case i-first >= minPassage && endsParagraph:
		case i-first < maxPassage:
			continue
		case sentence-first >= maxPassage/2:
			cut = sentence
		}
		spans = append(spans, Span{starts[first], len(strings.TrimRightFunc(s[:starts[cut]], unicode.IsSpace))})
		first = cut
	}
	return append(spans, Span{starts[first], len(s)})
}

// tokenStarts counts up to eight ASCII letters or digits, or any other visible character, as a token.
func tokenStarts(s string) []int {
	var starts []int
	run := 0
	for i, r := range s {
		if r < utf8.RuneSelf && terms.IsWordRune(r) {
			run++
		} else {
			run = 0
		}
		withinToken := run > 0 && run%8 != 1
		if !withinToken && !unicode.IsSpace(r) {
			starts = append(starts, i)
		}
	}
	return starts
}

// Hash names the text of a passage in a store, so that none is embedded twice.
func Hash(s string) int64 {
	sum := sha256.Sum256([]byte(strings.TrimSpace(s)))
	return int64(binary.LittleEndian.Uint64(sum[:]))
}
