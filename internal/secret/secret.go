// Package secret finds what may reach no file, and replaces it: credentials, and text between <private> tags.
package secret

import (
	"cmp"
	"slices"
	"strings"

	"memorize/internal/text"
)

const redacted = "[REDACTED]"

// A span is the place of a secret.
type span struct {
	start, stop int
	kind        string
}

// Redact replaces each secret in text, and names the kinds that it found.
func Redact(text string) (string, []string) {
	spans := find(text)
	if plain := unescape(text); plain != text {
		spans = append(spans, find(plain)...)
	}
	if len(spans) == 0 {
		return text, nil
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	var kinds []string
	done := 0
	for i, s := range spans {
		if i == 0 || s.start > done {
			out.WriteString(text[done:s.start] + redacted)
			if !slices.Contains(kinds, s.kind) {
				kinds = append(kinds, s.kind)
			}
		}
		done = max(done, s.stop)
	}
	return out.String() + text[done:], kinds
}

func find(text string) []span {
	lower := lowerASCII(text)
	var spans []span
	for _, s := range shapes {
		spans = append(spans, s.find(text, lower)...)
	}
	return slices.Concat(spans, findNamed(text, lower), findInSentences(text), findChosen(text, lower), findBare(text))
}

// lowerASCII keeps every byte in its place, as strings.ToLower does not.
func lowerASCII(s string) string {
	lower := []byte(s)
	for i, c := range lower {
		if c >= 'A' && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return string(lower)
}

var escape = text.Pattern(`(?:\x1b|\\(?:e|033|x1[bB]|u001[bB])|\^\[)\[[0-9;]*[A-Za-z]|\\+["nrt]|\\u00[0-9a-fA-F]{2}|` +
	`%(?:25)?(?:2[026cCfF]|3[aAdDfF]|0[aAdD])|&quot;`)

// unescape undoes colour codes and the escapes of JSON, URLs and HTML, and keeps every other byte in its place.
func unescape(text string) string {
	if !strings.ContainsAny(text, "\x1b\\%^") && !strings.Contains(text, "&quot;") {
		return text
	}
	return escape().ReplaceAllStringFunc(text, func(code string) string {
		plain := " "
		switch last := strings.ToLower(code[len(code)-2:]); {
		case strings.Contains(code, "["):
		case last == `\"` || last == "22" || last == "t;":
			plain = `"`
		case last == `\n` || last == "0a":
			plain = "\n"
		default:
			plain = cmp.Or(map[string]string{"26": "&", "3a": ":", "3d": "=", "3f": "?"}[last], " ")
		}
		return strings.Repeat(" ", len(code)-1) + plain
	})
}

// RedactValue is Redact for a value in JSON, whose key can mark it as a secret that does not look like one.
func RedactValue(key, value string) (string, []string) {
	value, found := Redact(value)
	if len(found) == 0 && !strings.Contains(value, "\n") && meaningOf(key).takesLiteral(value) {
		return redacted, []string{"password"}
	}
	return value, found
}

func containsAny(s string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
