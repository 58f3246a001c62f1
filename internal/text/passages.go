package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Sizes are in estimated tokens, so that cutting needs no model. The model reads 256.
const (
	maxPassage = 200
	minPassage = 48
)

// Span is a range of bytes in a text.
type Span struct{ Start, Stop int }

// Passages cuts a long text where paragraphs end, and inside a long paragraph
// where a sentence ends. A change to one paragraph leaves most passages as they were.
func Passages(s string) []Span {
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
		if strings.Contains(gap, "\n") || gap != "" && strings.ContainsRune(".!?", last) || strings.ContainsRune("。！？", last) {
			sentence = i
		}
		cut := i
		switch {
		case i-first >= minPassage && strings.Count(gap, "\n") >= 2:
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
		if r >= utf8.RuneSelf || !isWordRune(r) {
			run = 0
		} else if run++; run%8 != 1 {
			continue
		}
		if !unicode.IsSpace(r) {
			starts = append(starts, i)
		}
	}
	return starts
}

// Clip returns at most limit bytes of s, with an ellipsis if that is not all.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:max(limit-len("…"), 0)], "") + "…"
}

// Excerpt returns at most limit bytes of s. It shows the span best, or, if that
// is too long or is empty, the part of it or of s that has the most of the terms.
func Excerpt(s string, best Span, terms []Term, limit int) string {
	if len(s) <= limit {
		return s
	}
	if best.Stop <= best.Start || best.Stop > len(s) {
		best = Span{0, len(s)}
	}
	start := best.Start
	if best.Stop-best.Start > limit {
		start += densest(s[best.Start:best.Stop], terms, limit)
	}
	if start == 0 {
		return Clip(s, limit)
	}
	return Clip("…"+s[start:], limit)
}

// densest returns the start of the sentence from which limit bytes hold the most terms.
func densest(s string, terms []Term, limit int) int {
	wanted := map[string]bool{}
	for _, t := range terms {
		wanted[t.Key] = true
	}
	best, most := 0, 0
	for start := 0; start < len(s) && len(terms) > 0; {
		window := s[start:min(len(s), start+limit)]
		count := 0
		for _, t := range Terms(Clip(window, limit-len("……"))) {
			if wanted[t.Key] {
				count++
			}
		}
		if count > most {
			best, most = start, count
		}
		if start+limit >= len(s)+limit/2 {
			break
		}
		start += nextSentence(s[start:], limit/3)
	}
	return best
}

// nextSentence finds a break between step and twice step bytes into s.
func nextSentence(s string, step int) int {
	if len(s) <= 2*step {
		return len(s)
	}
	for _, mark := range []string{"\n", ". ", "。", " "} {
		if i := strings.Index(s[step:2*step], mark); i >= 0 {
			return step + i + len(mark)
		}
	}
	for step++; step < len(s) && !utf8.RuneStart(s[step]); step++ {
	}
	return step
}

// Printable replaces what could move a terminal's cursor or reorder its text.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return utf8.RuneError
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

// OneLine joins the lines of s with single spaces.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
