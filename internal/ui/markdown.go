package ui

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A node is an element of the page. Its children are nodes and strings, so no stored text is ever read as HTML.
type node struct {
	Tag      string `json:"tag"`
	Class    string `json:"class,omitempty"`
	Href     string `json:"href,omitempty"`
	Match    bool   `json:"match,omitempty"` // a search has led to this line
	Children []any  `json:"children,omitempty"`
}

func element(tag, class string, children ...any) node {
	return node{Tag: tag, Class: class, Children: children}
}

type line struct {
	text    string
	isMatch bool
}

// render styles Markdown line by line, and keeps its marks in sight: a record may as well be a crontab, a configuration
// or SQL. Only the fences of code and the bars of a table go. The line with the byte at match is marked.
func render(markdown string, match int) []any {
	var lines []line
	for text := range strings.Lines(markdown) {
		lines = append(lines, line{strings.TrimSuffix(text, "\n"), match >= 0 && match < len(text)})
		match -= len(text)
	}
	all := []any{}
	for len(lines) > 0 {
		block, size := fenced(lines)
		if size == 0 {
			block, size = table(lines)
		}
		if size == 0 {
			block, size = prose(lines[0]), 1
		}
		all = append(all, block)
		lines = lines[size:]
	}
	return all
}

// fenced returns the code that lines begin with, and how many of them it takes.
func fenced(lines []line) (node, int) {
	opening := strings.TrimSpace(lines[0].text)
	language := strings.TrimLeft(opening, "`")
	fence := strings.TrimSuffix(opening, language)
	if len(fence) < 3 || strings.Contains(language, "`") {
		return node{}, 0
	}
	size := slices.IndexFunc(lines[1:], func(l line) bool { return strings.TrimSpace(l.text) == fence })
	if size < 0 {
		return node{}, 0
	}
	code := element("pre", "", element("small", "", language))
	for _, l := range lines[1 : 1+size] {
		code.Children = append(code.Children, node{Tag: "div", Match: l.isMatch, Children: []any{l.text + "\n"}})
	}
	return code, size + 2
}

var leadingMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(?:#{1,6}|>|[-*+]|\d{1,9}[.)]) +`) })

func prose(l line) node {
	mark := leadingMark().FindString(l.text)
	n := element("p", "", inline(l.text[len(mark):])...)
	if mark != "" {
		n = element("p", "item", element("span", "mark", mark), element("span", "", n.Children...))
	}
	if strings.HasPrefix(mark, "#") {
		n.Class = "item heading"
	}
	n.Match = l.isMatch
	return n
}

// table returns the one that lines begin with, and how many of them it takes.
func table(lines []line) (node, int) {
	isRow := func(i int) bool { return i < len(lines) && strings.HasPrefix(strings.TrimSpace(lines[i].text), "|") }
	if !isRow(0) || !isRow(1) || strings.Trim(lines[1].text, "|-: ") != "" || !strings.Contains(lines[1].text, "-") {
		return node{}, 0
	}
	n := element("table", "", tableRow("th", lines[0]))
	size := 2
	for ; isRow(size); size++ {
		n.Children = append(n.Children, tableRow("td", lines[size]))
	}
	return n, size
}

// tableRow does not cut at a bar that is escaped, or in code. The backslash stays, since it may end a path.
func tableRow(tag string, l line) node {
	cells := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(l.text), "|"), "|") + " |"
	row := node{Tag: "tr", Match: l.isMatch}
	start := 0
	for i, c := range cells {
		if c != '|' || strings.HasSuffix(cells[:i], `\`) {
			continue
		}
		if inCode := strings.Count(cells[start:i], "`")%2 == 1 && strings.Contains(cells[i:], "`"); inCode {
			continue
		}
		cell := element(tag, "", inline(strings.TrimSpace(cells[start:i]))...)
		if strings.TrimSpace(cells[start:i]) == "" {
			cell.Tag = "td" // an empty one heads nothing
		}
		row.Children = append(row.Children, cell)
		start = i + 1
	}
	return row
}

// An address ends at a blank, and at a script that has no blanks between its words.
var spans = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("`[^`]+`" +
		`|\B\*\*[\pL\pN` + "`" + `](?:[^*]*[^*\s/,])?\*\*\B` +
		`|https?://[\w\p{Latin}\p{Cyrillic}\p{Greek}\-.~:/?#\[\]@!$&'|()*+,;=%]+`)
})

func inline(s string) (all []any) {
	for {
		at := spans().FindStringIndex(s)
		if at == nil {
			return append(all, s)
		}
		found := s[at[0]:at[1]]
		var n node
		switch found[0] {
		case '`':
			n = marked("code", "`", found[1:len(found)-1])
		case '*':
			n = marked("strong", "**", inline(found[2:len(found)-2])...)
		default:
			found = address(found)
			n = node{Tag: "a", Href: found, Children: []any{found}}
			next, _ := utf8.DecodeRuneInString(s[at[0]+len(found):])
			if unicode.IsLetter(next) && strings.ContainsAny(found[len(found)-1:], "/=#_-") {
				n = element("span", "", found) // those letters may be the rest of the address, or the sentence
			}
		}
		all = append(all, s[:at[0]], n)
		s = s[at[0]+len(found):]
	}
}

func marked(tag, mark string, children ...any) node {
	edge := []any{element("span", "mark", mark)}
	return element(tag, "", slices.Concat(edge, children, edge)...)
}

// address leaves to the sentence its punctuation, and a bracket that the address has not opened.
func address(found string) string {
	depth := 0
	end := strings.IndexFunc(found, func(c rune) bool {
		switch c {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		return depth < 0
	})
	if end >= 0 {
		found = found[:end]
	}
	return strings.TrimRight(found, ".,;:!?*'|")
}
