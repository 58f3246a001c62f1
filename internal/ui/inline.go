package ui

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"memorize/internal/text"
)

// Stars count only around whole words, so that 2**8, **/*.go and *args stay. Underscores never do.
var spans = sync.OnceValue(func() *regexp.Regexp {
	const (
		before = `(?:^|[\s("“，。：])`
		word   = "[\\pL\\pN`]"
	)
	return regexp.MustCompile("```(.+?)```|``(.+?)``|`([^`\\n]+)`" +
		`|` + before + `(\*\*` + word + `(?:[^*\n]*[^*\s/,])?\*\*)` +
		`|` + before + `(\*\pL[\pL ]*\pL\*)` +
		`|(?:^|[^!])(\[[^\[\]\n]+\]\(https?://[^\s()]+\))` +
		`|(https?://[^\s<>()"]*[^\s<>()".,;:!?*'` + "`" + `])`)
})

// The groups of spans, after the three for code.
const (
	strong = 4 + iota
	emphasis
	link
	address
)

func inline(s string) (all []any) {
	done := 0
	for _, match := range spans().FindAllStringSubmatchIndex(s, -1) {
		group := 1
		for match[2*group] < 0 {
			group++
		}
		start, stop := match[2*group], match[2*group+1]
		found := s[start:stop]
		var n node
		switch group {
		case strong, emphasis:
			if !endsWord(s[stop:]) {
				continue
			}
			n = node{Tag: map[int]string{strong: "strong", emphasis: "em"}[group],
				Children: inline(strings.Trim(found, "*"))}
		case link:
			label, href, _ := strings.Cut(found[1:len(found)-1], "](")
			n = node{Tag: "a", Href: href,
				Children: []any{label, node{Tag: "small", Children: []any{" (" + href + ")"}}}}
		case address:
			n = node{Tag: "a", Href: found, Children: []any{found}}
		default:
			n = node{Tag: "code", Children: []any{found}}
			start, stop = match[0], match[1]
		}
		all = append(all, s[done:start], n)
		done = stop
	}
	return append(all, s[done:])
}

func endsWord(rest string) bool {
	next, size := utf8.DecodeRuneInString(rest)
	isExtension := next == '.' && strings.IndexFunc(rest[size:], unicode.IsLetter) == 0
	return size == 0 || !isExtension && (next >= utf8.RuneSelf || strings.ContainsRune(" \n.,:;!?)\"'", next))
}

// plain is s on one line, without the marks that inline would read.
func plain(s string) string {
	var out strings.Builder
	var write func([]any)
	write = func(all []any) {
		for _, child := range all {
			if n, isNode := child.(node); isNode {
				write(n.Children)
			} else {
				out.WriteString(child.(string))
			}
		}
	}
	write(inline(s))
	return text.OneLine(out.String())
}
