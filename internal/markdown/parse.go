package markdown

import (
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const (
	// MaxBytes is the size of the largest document that is read.
	MaxBytes       = 8 << 20
	maxDepth       = 100
	maxInlineBytes = 2000
)

func check(name, doc string) error {
	if len(doc) > MaxBytes {
		return fmt.Errorf("%s is larger than the limit of %d MB", name, MaxBytes>>20)
	}
	if line := tooDeep(doc); line > 0 {
		return fmt.Errorf("%s:%d: lists and quotes are nested deeper than the limit of %d", name, line, maxDepth)
	}
	return nil
}

// OwnStart and OwnEnd enclose what `install` writes into a file of instructions.
const (
	OwnStart = "<!-- memorize:start -->"
	OwnEnd   = "<!-- memorize:end -->"
)

func withoutOwnSection(doc string) string {
	before, rest, _ := strings.Cut(doc, OwnStart)
	own, after, found := strings.Cut(rest, OwnEnd)
	if !found {
		return doc
	}
	return before + emptied(own) + after
}

// emptied leaves of s only its line ends, so that the lines after it keep their numbers.
func emptied(s string) string { return strings.Repeat("\n", strings.Count(s, "\n")) }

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

// startOf returns the offset of the line on which a block begins, or of the end for none.
func startOf(doc string, n ast.Node) int {
	if n == nil {
		return len(doc)
	}
	return strings.LastIndexByte(doc[:max(n.Pos(), 0)], '\n') + 1
}

// isNoText reports whether a block with this source is a rule or a comment.
func isNoText(block ast.Node, src string) bool {
	isComment := strings.HasPrefix(src, "<!--") && strings.HasSuffix(strings.TrimSpace(src), "-->")
	return block.Kind() == ast.KindThematicBreak || block.Kind() == ast.KindHTMLBlock && isComment
}

// lineCounter returns a function that gives the line of an offset in doc. The offsets must not decrease.
func lineCounter(doc string) func(offset int) int {
	line := 1
	counted := 0
	return func(offset int) int {
		line += strings.Count(doc[counted:offset], "\n")
		counted = offset
		return line
	}
}

// tooDeep returns the first line at which lists and quotes are nested deeper than maxDepth, or 0.
func tooDeep(s string) (line int) {
	for said := range strings.Lines(s) {
		line++
		rest := strings.TrimLeft(said, " \t>-*+.)0123456789")
		lead := said[:len(said)-len(rest)]
		if len(lead) <= maxDepth {
			continue
		}
		markers := strings.TrimLeft(lead, " \t")
		depth := strings.Count(markers, ">")
		for _, bullet := range []string{"-", "*", "+", ".", ")"} {
			depth += strings.Count(markers, bullet+" ") + strings.Count(markers, bullet+"\t")
		}
		if depth > 0 {
			depth += (len(lead) - len(markers)) / 4
		}
		if depth > maxDepth {
			return line
		}
	}
	return 0
}
