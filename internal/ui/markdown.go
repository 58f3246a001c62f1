package ui

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"memorize/internal/text"
)

// A node is an element of the page. Its children are nodes and strings, so no stored text is ever read as HTML.
type node struct {
	Tag      string `json:"tag"`
	Class    string `json:"class,omitempty"`
	Href     string `json:"href,omitempty"`
	Children []any  `json:"children,omitempty"`
}

const maxDepth = 20

// render reads only the Markdown that cannot be mistaken, since records are full of paths, names and numbers.
// There are no escapes, entities, HTML, pictures or link definitions, and a list shows its own markers.
func render(markdown string) []any {
	if text.QuotedTooDeep(markdown, maxDepth) > 0 {
		return []any{node{Tag: "pre", Children: []any{markdown}}}
	}
	src := []byte(markdown + "\n") // or goldmark cuts a last fence's language short
	blocks := parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewThematicBreakParser(), 1),
		util.Prioritized(parser.NewListParser(), 2),
		util.Prioritized(parser.NewListItemParser(), 3),
		util.Prioritized(parser.NewCodeBlockParser(), 4),
		util.Prioritized(parser.NewATXHeadingParser(), 5),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 6),
		util.Prioritized(spacedQuote{parser.NewBlockquoteParser()}, 7),
		util.Prioritized(parser.NewParagraphParser(), 8),
	))
	return children(blocks.Parse(source.NewReader(src)), src)
}

// spacedQuote leaves ">= 5" and ">out.txt" as they are.
type spacedQuote struct{ parser.BlockParser }

func (q spacedQuote) Open(parent ast.Node, reader source.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("> ")) {
		return nil, parser.NoChildren
	}
	return q.BlockParser.Open(parent, reader, pc)
}

func children(parent ast.Node, src []byte) []any {
	all := []any{}
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		all = append(all, renderBlock(n, src)...)
	}
	return all
}

func renderBlock(n ast.Node, src []byte) []any {
	own := strings.TrimRight(string(n.Lines().Value(src)), "\n")
	switch n := n.(type) {
	case *ast.Heading:
		return []any{node{Tag: "p", Class: "heading", Children: inline(own)}}
	case *ast.ThematicBreak:
		return []any{node{Tag: "hr"}}
	case *ast.Blockquote:
		return []any{node{Tag: "blockquote", Children: children(n, src)}}
	case *ast.List:
		return []any{node{Tag: "ul", Children: children(n, src)}}
	case *ast.ListItem:
		marker := strings.Fields(string(src[n.Pos():min(n.Pos()+16, len(src))]) + " -")[0]
		return []any{node{Tag: "li", Children: []any{
			node{Tag: "span", Class: "marker", Children: []any{marker}},
			node{Tag: "div", Children: children(n, src)},
		}}}
	case *ast.FencedCodeBlock:
		code := node{Tag: "pre", Children: []any{own}}
		if n.Info == nil {
			return []any{code}
		}
		return []any{node{Tag: "small", Children: []any{string(n.Info.Value(src))}}, code}
	case *ast.CodeBlock:
		return []any{node{Tag: "pre", Children: []any{own}}}
	}
	return paragraph(indented(n.Lines(), src))
}

// indented gives each line back the blanks by which it stands to the right of the first.
func indented(lines *source.Segments, src []byte) (all []string) {
	before := func(i int) []byte {
		start := lines.At(i).Start
		return src[bytes.LastIndexByte(src[:start], '\n')+1 : start]
	}
	for i := range lines.Len() {
		margin := before(i)
		margin = margin[min(len(before(0)), len(margin)):]
		blanks := margin[len(bytes.TrimRight(margin, " \t")):]
		line := lines.At(i)
		all = append(all, string(blanks)+strings.TrimRight(string(line.Value(src)), "\n"))
	}
	return all
}

// paragraph stands in for goldmark's tables, whose mere import adds 2 ms to the start of every hook.
func paragraph(lines []string) (all []any) {
	for len(lines) > 0 {
		start := 0
		for start < len(lines) && (start+1 == len(lines) || !isDelimiterRow(lines[start+1])) {
			start++
		}
		if start > 0 {
			all = append(all, node{Tag: "p", Children: inline(strings.Join(lines[:start], "\n"))})
		}
		if start == len(lines) {
			break
		}
		rows := []any{tableRow("th", lines[start])}
		for lines = lines[start+2:]; len(lines) > 0 && strings.Contains(lines[0], "|"); lines = lines[1:] {
			rows = append(rows, tableRow("td", lines[0]))
		}
		all = append(all, node{Tag: "table", Children: rows})
	}
	return all
}

func isDelimiterRow(line string) bool {
	return strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "|-: ") == ""
}

// tableRow does not cut at a bar that is escaped, or in code. The backslash stays, since it may end a path.
func tableRow(tag, line string) node {
	line = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(line), "|"), "|") + " |"
	row := node{Tag: "tr"}
	start := 0
	for i, c := range line {
		if c != '|' || strings.HasSuffix(line[:i], `\`) {
			continue
		}
		if inCode := strings.Count(line[start:i], "`")%2 == 1 && strings.Contains(line[i:], "`"); inCode {
			continue
		}
		cell := strings.TrimSpace(line[start:i])
		start = i + 1
		if cell == "" {
			row.Children = append(row.Children, node{Tag: "td"}) // an empty one heads nothing
			continue
		}
		row.Children = append(row.Children, node{Tag: tag, Children: inline(cell)})
	}
	return row
}
