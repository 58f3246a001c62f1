package ui

import (
	"html"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	markup "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// render shows HTML in a record as the text that it is, and a picture as its address, so that nothing runs or loads.
func render(markdown string) string {
	blocks := slices.DeleteFunc(parser.DefaultBlockParsers(), func(p util.PrioritizedValue) bool {
		return p.Value == parser.NewHTMLBlockParser()
	})
	inlines := slices.DeleteFunc(parser.DefaultInlineParsers(), func(p util.PrioritizedValue) bool {
		return p.Value == parser.NewRawHTMLParser()
	})
	md := goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(blocks...),
			parser.WithInlineParsers(inlines...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		)),
		goldmark.WithRendererOptions(
			markup.WithHardWraps(),
			renderer.WithNodeRenderers(util.Prioritized(ownNodes{}, 0)),
		),
	)
	var out strings.Builder
	_ = md.Convert([]byte(markdown), &out) // a Builder never fails
	return out.String()
}

type ownNodes struct{}

func (ownNodes) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindParagraph, renderParagraph)
	r.Register(ast.KindImage, renderImage)
}

func renderParagraph(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
	lines := strings.Split(strings.TrimSpace(string(n.Lines().Value(source))), "\n")
	if len(lines) > 1 && isDelimiterRow(lines[1]) {
		if !entering {
			return ast.WalkSkipChildren, nil
		}
		_, err := w.WriteString(table(slices.Delete(lines, 1, 2)))
		return ast.WalkSkipChildren, err
	}
	tag := "<p>"
	if !entering {
		tag = "</p>\n"
	}
	_, err := w.WriteString(tag)
	return ast.WalkContinue, err
}

func isDelimiterRow(line string) bool {
	return strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "|-: ") == ""
}

func renderImage(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
	text := "!["
	if !entering {
		text = "](" + html.EscapeString(string(n.(*ast.Image).Destination)) + ")"
	}
	_, err := w.WriteString(text)
	return ast.WalkContinue, err
}

// table stands in for goldmark's extension, whose mere import adds 2 ms to the start of every hook.
func table(rows []string) string {
	const escapedPipe = "\x00"
	var out strings.Builder
	tag := "th"
	for _, row := range rows {
		out.WriteString("<tr>")
		row = strings.Trim(strings.TrimSpace(row), "|")
		row = strings.ReplaceAll(row, `\|`, escapedPipe)
		for cell := range strings.SplitSeq(row, "|") {
			cell = strings.ReplaceAll(strings.TrimSpace(cell), escapedPipe, "|")
			out.WriteString("<" + tag + ">" + render(cell) + "</" + tag + ">")
		}
		out.WriteString("</tr>\n")
		tag = "td"
	}
	return "<table>" + out.String() + "</table>\n"
}
