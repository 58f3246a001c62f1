package text

import (
	"regexp"
	"sync"
)

// Pattern compiles on first use, since every hook would pay for it at its start.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
