package clean

import (
	"strings"

	"memorize/internal/secret"
)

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
