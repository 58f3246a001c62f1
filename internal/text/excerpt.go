package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// FairShare returns the size to which the longest texts must be cut for all to
// fit into room. Short ones leave their part to them.
func FairShare(sizes []int, room int) int {
	left := room
	for i, size := range slices.Sorted(slices.Values(sizes)) {
		if share := left / (len(sizes) - i); size > share {
			return share
		}
		left -= size
	}
	return room
}

// Clip returns at most limit bytes of s, with an ellipsis if that is not all.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:max(limit-len("…"), 0)], "") + "…"
}

// Tail is Clip from the other end.
func Tail(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return "…" + strings.ToValidUTF8(s[len(s)-limit+len("…"):], "")
}

// Ends cuts the middle out of a long prompt, which is mostly pasted material with the request at one end.
func Ends(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit/2]+"\n"+s[len(s)-limit/2:], "")
}

// Excerpt returns at most limit bytes of s. It shows the span best, or, if that
// is too long or is empty, the part of it or of s that has the most of the terms.
func Excerpt(s string, best Span, terms []Term, limit int) string {
	start := excerptStart(s, best, terms, limit)
	if start == 0 {
		return Clip(s, limit)
	}
	return Clip("…"+s[start:], limit)
}

func excerptStart(s string, best Span, terms []Term, limit int) int {
	if len(s) <= limit {
		return 0
	}
	if best.Stop <= best.Start || best.Stop > len(s) {
		best = Span{0, len(s)}
	}
	start := best.Start
	if best.Stop-best.Start > limit {
		start += densest(s[best.Start:best.Stop], terms, limit)
	}
	// Near the end, there is room for what leads up to it.
	if earliest := len(s) - limit + len("…"); start > earliest {
		start = min(start, earliest+nextSentence(s[earliest:], limit/8))
	}
	return start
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
	end := step + 1
	for end < len(s) && !utf8.RuneStart(s[end]) {
		end++
	}
	return end
}

// Printable replaces what could move a terminal's cursor or reorder its text.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if drivesTerminal(r) {
			return utf8.RuneError
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

func drivesTerminal(r rune) bool {
	if r > unicode.MaxLatin1 {
		return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	return unicode.IsControl(r) && r != '\n' && r != '\t'
}

// OneLine joins the lines of s with single spaces.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// Tidy drops what an editor or a pipe adds around a text. A first line keeps its indent.
func Tidy(s string) string {
	s = strings.TrimRight(strings.ReplaceAll(s, "\r\n", "\n"), " \t\r\n")
	if !strings.Contains(s, "\n") {
		return strings.TrimSpace(s)
	}
	return strings.TrimLeft(s, "\r\n")
}
