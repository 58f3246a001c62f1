package passage

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"memorize/internal/text"
)

// Plain drops what costs bytes and says nothing: drawn boxes, rules, fences, bold marks, padding and empty lines.
func Plain(s string) string {
	var lines []string
	for line := range strings.Lines(s) {
		line = text.OneLine(strings.Map(undraw, line))
		if strings.HasPrefix(line, "```") || strings.Trim(line, "-=_*|:+#~ ") == "" {
			continue
		}
		if rest := strings.TrimLeft(line, "#"); len(line)-len(rest) > 1 && strings.HasPrefix(rest, " ") {
			line = rest[1:] // a heading; one mark alone may start a comment
		}
		if strings.HasPrefix(line, "|") && strings.HasSuffix(line, "|") {
			line = strings.Trim(line, "| ")
		}
		lines = append(lines, unbold(line))
	}
	return strings.Join(lines, "\n")
}

func undraw(r rune) rune {
	switch {
	case r == '│' || r == '┃' || r == '║':
		return '|'
	case r >= '─' && r <= '▟':
		return ' '
	}
	return r
}

// unbold leaves alone the stars of 2**8, **kwargs and src/**/*.go.
func unbold(line string) string {
	before, rest, _ := strings.Cut(line, "**")
	bold, after, isClosed := strings.Cut(rest, "**")
	startsWord := before == "" || strings.HasSuffix(before, " ")
	if !isClosed || !startsWord || strings.Trim(bold, " /,") != bold || strings.Count(before, "`")%2 == 1 {
		return line
	}
	return before + bold + unbold(after)
}

var patter = sync.OnceValue(func() *regexp.Regexp {
	const (
		plan   = `(?:(?:Now|First|Next),? l|L)et(?: me|'s) [^\n]*?(?:[.:]$|\. )`
		praise = `(?:You're (?:absolutely )?right|(?:Good|Great) (?:catch|question|point)|Great|Perfect|Excellent)[.!](?:$| )`
	)
	return regexp.MustCompile(`(?m)(^|[.!] )(?:` + plan + `|` + praise + `)+`)
})

// Every match of patter has one of these, which are much faster to look for.
var patterMarks = []string{"et me ", "et's ", "You're ", "Good ", "Great", "Perfect", "Excellent"}

// WithoutPatter drops the sentences in which an agent says what it does next, or praises the user.
func WithoutPatter(s string) string {
	if slices.ContainsFunc(patterMarks, func(mark string) bool { return strings.Contains(s, mark) }) {
		s = patter().ReplaceAllString(s, "$1")
	}
	return strings.TrimSpace(strings.ReplaceAll(s, "\n\n", "\n"))
}
