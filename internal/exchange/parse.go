package exchange

import (
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"memorize/internal/text"
)

const (
	maxMarkdownBytes = 8 << 20
	maxMarkdownDepth = 100
	maxInlineBytes   = 2000
)

func checkMarkdown(name, doc string) error {
	if line := text.QuotedTooDeep(doc, maxMarkdownDepth); line > 0 {
		return fmt.Errorf("%s:%d: lists and quotes are nested deeper than the limit of %d", name, line, maxMarkdownDepth)
	}
	return nil
}

// A reader parses a document's blocks, and the text inside only a few short ones. For some
// texts, that part of Markdown takes a time that grows with the square of their length.
type reader struct {
	inline  parser.Parser
	context parser.Context // has the link references
}

func newReader() reader {
	paragraph := util.Prioritized(parser.NewParagraphParser(), 0)
	return reader{
		inline: parser.NewParser(
			parser.WithBlockParsers(paragraph),
			parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		),
		context: parser.NewContext(),
	}
}

func (r reader) blocks(src []byte) ast.Node {
	blocks := parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	)
	return blocks.Parse(source.NewReader(src), parser.WithContext(r.context))
}

// plainText returns a heading or a paragraph without its markup.
func (r reader) plainText(block ast.Node, src []byte) string {
	own := block.Lines().Value(src)
	if len(own) > maxInlineBytes {
		return strings.TrimSpace(string(own))
	}
	return textOf(r.inline.Parse(source.NewReader(own), parser.WithContext(r.context)), own)
}

func textOf(n ast.Node, src []byte) string {
	if t, ok := n.(*ast.Text); ok {
		return string(t.Value(src))
	}
	var s strings.Builder
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		s.WriteString(textOf(child, src))
	}
	return s.String()
}

// introduces reports whether a block ends as "Before a release:" does.
func (r reader) introduces(block ast.Node, src []byte) bool {
	if block == nil || block.Kind() != ast.KindParagraph {
		return false
	}
	s := r.plainText(block, src)
	return strings.HasSuffix(s, ":") || strings.HasSuffix(s, "：")
}
