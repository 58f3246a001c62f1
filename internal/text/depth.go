package text

import "strings"

// MaxDepth is how deep JSON or TOML from outside may be nested. It is encoding/json's limit too.
const MaxDepth = 10_000

// TooDeep returns the first line of s at which brackets are nested deeper than limit, or 0.
// Parsers that recurse without a limit must not be given such a text.
func TooDeep(s string, limit int) (line int) {
	depth := 0
	quoted := false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\n':
			quoted = false // a comment may have a lone quote
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == ']' || c == '}':
			depth = max(depth-1, 0)
		case c == '[' || c == '{':
			depth++
			if depth > limit {
				return 1 + strings.Count(s[:i], "\n")
			}
		}
	}
	return 0
}
