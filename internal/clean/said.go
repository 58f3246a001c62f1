package clean

import (
	"strings"

	"memorize/internal/secret"
	"memorize/internal/text"
)

var privateTag = text.Pattern(`(?i)</?private\s*>`)

// Public drops what stands between <private> and </private>. Without its end, that is the rest of s.
// An opening tag alone between backticks is a mention.
func Public(s string) string {
	if !strings.Contains(s, "<") {
		return s
	}
	var kept strings.Builder
	depth, done := 0, 0
	for _, tag := range privateTag().FindAllStringIndex(s, -1) {
		opens := s[tag[0]+1] != '/'
		isMention := strings.HasSuffix(s[:tag[0]], "`") && strings.HasPrefix(s[tag[1]:], "`")
		switch {
		case opens && isMention:
		case opens:
			if depth == 0 {
				kept.WriteString(s[done:tag[0]])
			}
			depth++
		case depth > 0:
			depth--
			done = tag[1]
		}
	}
	if depth > 0 {
		return kept.String()
	}
	return kept.String() + s[done:]
}

// Shorten keeps the two ends of a text that has more than limit bytes.
// It redacts first, since a secret that is cut in two is no longer recognised.
func Shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	s, _ = secret.Redact(ends(s, 2*limit))
	return ends(s, limit)
}

func ends(s string, limit int) string {
	const gap = "\n[…]\n"
	if len(s) <= limit {
		return s
	}
	half := (limit - len(gap)) / 2
	return strings.ToValidUTF8(s[:half]+gap+s[len(s)-half:], "")
}
