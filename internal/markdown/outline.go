package markdown

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"

	"memorize/internal/files"
	"memorize/internal/passage"
	"memorize/internal/text"
)

var (
	link       = text.Pattern(`!?\[([^\[\]]*)\]\([^()\s]*(?:\([^()]*\)[^()\s]*)?(?: "[^"]*")?\)`)
	anchor     = text.Pattern(`\s*\{#[\w-]+\}$|<a [^>]*></a>|<!--.*?-->`)
	blankLines = text.Pattern(`\n{3,}`)
	// Decoration says nothing: pictures, a table of contents, and the sentence with which Claude begins its file.
	decoration = text.Pattern(`(?m)^(?:(?:\[?!\[[^\]]*\]\([^)]*\)(?:\]\([^)]*\))?` +
		`|</?(?:p|a|div|img|br|picture|source)\b[^>]*>|[ \t])+` +
		`|[ \t]*(?:[-*+]|\d+\.) \[[^\]]*\]\(#[^)]*\)[ \t]*` +
		`|This file provides guidance to .* in this repository\.[ \t]*)$`)
	indexLine = text.Pattern(`(?m)^[ \t]*[-*+] \**\[[^\]]*\]\(([^):]*\.md)\).*\n?`)
	reference = text.Pattern(`\[\[[^\]]*\]\]|<?https?://\S+|(?:^|\s)@\S+\.md|^\s*\[[^\]]+\]: \S+$`)
	date      = text.Pattern(`(?i)\d{4}[-/.年]\d{1,2}[-/.月]\d{1,2}日?(?:[T ][\d:.]+Z?)?|\d{1,2}[/.]\d{1,2}[/.]\d{4}` +
		`|(?:\d{1,2} )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? ` +
		`(?:\d{1,2}(?:st|nd|rd|th)?,? )?\d{4}`)
)

// A section is a heading and all that stands under it. A document is one too.
type section struct {
	heading  string
	level    int
	line     int
	body     string // what comes before its children
	opening  string // the start of that, without code
	children []*section
}

// outline returns the sections of the document at path.
func outline(path, doc string) *section {
	src := []byte(doc)
	lineAt := lineCounter(doc)
	open := []*section{{line: 1}}
	var body, prose strings.Builder
	finish := func() {
		s := open[len(open)-1]
		s.body = text.Tidy(body.String())
		s.opening = text.Clip(strings.TrimSpace(prose.String()), 1000)
		body.Reset()
		prose.Reset()
	}
	for block := newReader().blocks(src).FirstChild(); block != nil; block = block.NextSibling() {
		from := startOf(doc, block)
		source := doc[from:max(from, startOf(doc, block.NextSibling()))]
		heading, _ := block.(*ast.Heading)
		switch {
		case heading != nil:
			finish()
			open = slices.DeleteFunc(open, func(s *section) bool { return s.level >= heading.Level })
			s := &section{heading: label(string(block.Lines().Value(src))), level: heading.Level, line: lineAt(from)}
			parent := open[len(open)-1]
			parent.children = append(parent.children, s)
			open = append(open, s)
		case isNoText(block, source):
		case block.Kind() == ast.KindFencedCodeBlock || block.Kind() == ast.KindCodeBlock:
			body.WriteString(source)
		default:
			source = undecorated(path, source)
			body.WriteString(source)
			prose.WriteString(source)
		}
	}
	finish()
	return open[0]
}

func undecorated(path, block string) string {
	// An agent's index repeats its other files. Where one is missing, its line is all that is left of it.
	if strings.EqualFold(filepath.Base(path), "memory.md") {
		block = indexLine().ReplaceAllStringFunc(block, func(line string) string {
			if files.Exists(filepath.Join(filepath.Dir(path), indexLine().FindStringSubmatch(line)[1])) {
				return ""
			}
			return link().ReplaceAllString(line, "$1")
		})
	}
	if strings.TrimSpace(decoration().ReplaceAllString(block, "")) == "" {
		return ""
	}
	return blankLines().ReplaceAllString(block, "\n\n")
}

// label is a line without its links' targets and its emphasis. Names such as __init__ stay whole.
func label(line string) string {
	line = text.OneLine(link().ReplaceAllString(anchor().ReplaceAllString(line, ""), "$1"))
	if strings.HasPrefix(line, "**") && strings.Count(line, "**") == 2 && !strings.HasPrefix(line, "**/") {
		line = strings.ReplaceAll(line, "**", "")
	}
	return text.Clip(line, 300)
}

// source is s as Markdown.
func (s *section) source() string {
	return paragraphs(strings.Repeat("#", s.level)+" "+s.heading, s.content())
}

// content is source without the heading.
func (s *section) content() string {
	parts := []string{s.body}
	for _, child := range s.children {
		parts = append(parts, child.source())
	}
	return paragraphs(parts...)
}

func paragraphs(parts ...string) string { return joined("\n\n", parts...) }

func joined(between string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), between)
}

// words counts two characters of a script that has no spaces as one.
func words(s string) (n int) {
	for word := range strings.FieldsSeq(s) {
		if strings.ContainsFunc(word, unicode.IsLetter) {
			n++
		}
	}
	unspaced := 0
	for _, r := range s {
		if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
			unspaced++
		}
	}
	return n + unspaced/2
}

// isScrap reports whether a text is only dates, links, or a lead-in to nothing.
func isScrap(body string) bool {
	for line := range strings.Lines(body) {
		if !passage.IsLeadIn(line) && saysSomething(strings.TrimSpace(line)) {
			return false
		}
	}
	return true
}

func saysSomething(line string) bool {
	rest := link().ReplaceAllString(line, " ")
	rest = reference().ReplaceAllString(rest, " ")
	rest = date().ReplaceAllString(rest, " ")
	if rest != line {
		return words(rest) >= 4
	}
	return strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}
