package passage

import (
	"strings"
	"unicode/utf8"

	"memorize/internal/terms"
	"memorize/internal/text"
)

// Excerpt returns at most limit bytes of s. It shows the span best, or, if that
// is too long or is empty, the part of it or of s that has the most of the terms.
func Excerpt(s string, best Span, query []terms.Term, limit int) string {
	start := excerptStart(s, best, query, limit)
	if start == 0 {
		return text.Clip(s, limit)
	}
	return text.Clip("…"+s[start:], limit)
}

func excerptStart(s string, best Span, query []terms.Term, limit int) int {
	if len(s) <= limit {
		return 0
	}
	if best.Stop <= best.Start || best.Stop > len(s) {
		best = Span{0, len(s)}
	}
	start := best.Start
	if best.Stop-best.Start > limit {
		start += densest(s[best.Start:best.Stop], query, limit)
	}
	// Near the end, there is room for what leads up to it.
	if earliest := len(s) - limit + len("…"); start > earliest {
		start = min(start, earliest+nextSentence(s[earliest:], limit/8))
	}
	return start
}

// densest returns the start of the sentence from which limit bytes hold the most terms.
func densest(s string, query []terms.Term, limit int) int {
	wanted := map[string]bool{}
	for _, t := range query {
		wanted[t.Key] = true
	}
	best, most := 0, 0
	for start := 0; start < len(s) && len(query) > 0; {
		window := s[start:min(len(s), start+limit)]
		count := 0
		for _, t := range terms.Of(text.Clip(window, limit-len("……"))) {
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

// Around returns the limit bytes of a line that have the most of a query's terms. It is for a few words, where Excerpt is for sentences.
func Around(line string, query []terms.Term, limit int) string {
	if len(line) <= limit {
		return line
	}
	var words []string
	lower := strings.ToLower(line)
	for _, term := range query {
		if word := strings.ToLower(term.Word); strings.Contains(lower, word) {
			words = append(words, word)
		}
	}
	best, most := 0, 0
	for start := range line {
		// Where words have spaces, it starts at one.
		if start > 0 && line[start-1] != ' ' && line[start-1] < utf8.RuneSelf || start > len(line)-limit/2 {
			continue
		}
		window := strings.ToLower(line[start:min(start+limit, len(line))])
		shared := 0
		for _, word := range words {
			if strings.Contains(window, word) {
				shared += len(word)
			}
		}
		if shared > most {
			best = start
			most = shared
		}
	}
	if best == 0 {
		return text.Clip(line, limit)
	}
	return text.Clip("…"+line[best:], limit)
}
