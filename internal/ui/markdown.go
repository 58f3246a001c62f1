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
	blocks := slices.DeleteFunc(parser.DefaultBlockParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewHTMLBlockParser() })
	inlines := slices.DeleteFunc(parser.DefaultInlineParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewRawHTMLParser() })
	md := goldmark.New(
		goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))),
		goldmark.WithRendererOptions(markup.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(ownNodes{}, 0))))
	var out strings.Builder
	_ = md.Convert([]byte(markdown), &out) // a Builder never fails
	return out.String()
}

type ownNodes struct{}

func (ownNodes) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindParagraph, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		lines := strings.Split(strings.TrimSpace(string(n.Lines().Value(source))), "\n")
		text, status := map[bool]string{true: "<p>", false: "</p>\n"}[entering], ast.WalkContinue
		if len(lines) > 1 && strings.Contains(lines[1], "|") && strings.Contains(lines[1], "-") && strings.Trim(lines[1], "|-: ") == "" {
			if text, status = "", ast.WalkSkipChildren; entering {
				text = table(slices.Delete(lines, 1, 2))
			}
		}
		_, err := w.WriteString(text)
		return status, err
	})
	r.Register(ast.KindImage, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		text := "!["
		if !entering {
			text = "](" + html.EscapeString(string(n.(*ast.Image).Destination)) + ")"
		}
		_, err := w.WriteString(text)
		return ast.WalkContinue, err
	})
}

// table stands in for goldmark's extension, whose mere import adds 2 ms to the start of every hook.
func table(rows []string) string {
	var out strings.Builder
	tag := "th"
	for _, row := range rows {
		out.WriteString("<tr>")
		for cell := range strings.SplitSeq(strings.ReplaceAll(strings.Trim(strings.TrimSpace(row), "|"), `\|`, "\x00"), "|") {
			out.WriteString("<" + tag + ">" + render(strings.ReplaceAll(strings.TrimSpace(cell), "\x00", "|")) + "</" + tag + ">")
		}
		out.WriteString("</tr>\n")
		tag = "td"
	}
	return "<table>" + out.String() + "</table>\n"
}
