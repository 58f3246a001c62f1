package passage

import (
	"slices"
	"strings"

	"memorize/internal/terms"
	"memorize/internal/text"
)

// An imported note is Markdown. Its first paragraph, the head, says what it is part of.

// Head splits a note after its first paragraph.
func Head(note string) (head, body string) {
	head, body, _ = strings.Cut(note, "\n\n")
	return head, body
}

// Heading is the last of the headings that a note's first line names.
func Heading(note string) string {
	first, _, _ := strings.Cut(note, "\n")
	headings := strings.Split(first, " › ")
	return headings[len(headings)-1]
}

var itemStart = text.Pattern(`^(?:[-*+•]|\d{1,9}[.)])[ \t]`)

// IsLeadIn reports whether a text ends as "Before a release:" does.
func IsLeadIn(s string) bool {
	s = strings.TrimRight(s, "*_ \t\n")
	return strings.HasSuffix(s, ":") || strings.HasSuffix(s, "：")
}

// A lineKind says how a line stands to those below it.
type lineKind int

const (
	headingLine lineKind = iota
	proseLine
	rowLine
	itemLine
	innerLine // it continues an item, or is code
)

type outlineLine struct {
	text  string
	start int
	kind  lineKind
	depth int // a heading's level, or an item's indent
}

// outline returns the lines that are not blank.
func outline(s string) (lines []outlineLine) {
	inCode := false
	start := 0
	for raw := range strings.Lines(s) {
		trimmed := strings.TrimSpace(raw)
		line := outlineLine{text: trimmed, start: start, kind: proseLine, depth: strings.Index(raw, trimmed)}
		start += len(raw)
		afterHashes := strings.TrimLeft(raw, "#")
		switch {
		case trimmed == "":
			continue
		case strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~"):
			inCode = !inCode
			line.kind = innerLine
		case inCode:
			line.kind = innerLine
		case afterHashes != raw && strings.HasPrefix(afterHashes, " "):
			line.kind = headingLine
			line.depth = len(raw) - len(afterHashes)
		case itemStart().MatchString(trimmed):
			line.kind = itemLine
		case strings.HasPrefix(trimmed, "|"):
			line.kind = rowLine
		case line.depth > 0:
			line.kind = innerLine
		}
		lines = append(lines, line)
	}
	return lines
}

// Above returns the lines without which the one at offset may be misread:
// its headings, the sentence that introduces its list, the items that it is under, and its table's header.
func Above(s string, offset int) []string {
	var open []outlineLine
	for _, line := range outline(s) {
		if line.start > offset {
			break
		}
		open = slices.DeleteFunc(open, line.closes)
		isLaterRow := line.kind == rowLine && len(open) > 0 && open[len(open)-1].kind == rowLine
		if line.kind != innerLine && !isLaterRow {
			open = append(open, line)
		}
	}
	var lines []string
	for _, line := range open {
		if line.start+len(line.text) <= offset {
			lines = append(lines, line.text)
		}
	}
	return lines
}

func (l outlineLine) closes(earlier outlineLine) bool {
	switch l.kind {
	case headingLine:
		return earlier.kind != headingLine || earlier.depth >= l.depth
	case proseLine:
		return earlier.kind != headingLine
	case itemLine:
		return earlier.kind == rowLine || earlier.kind == itemLine && earlier.depth >= l.depth
	}
	return false
}

// Items returns the spans of the list items and table rows of s, each without the items below it.
func Items(s string) (spans []Span) {
	lines := outline(s)
	for i, line := range lines {
		if line.kind != itemLine && line.kind != rowLine {
			continue
		}
		stop := len(s)
		if next := slices.IndexFunc(lines[i+1:], func(l outlineLine) bool { return l.kind != innerLine }); next >= 0 {
			stop = lines[i+1+next].start
		}
		spans = append(spans, Span{line.start, stop})
	}
	return spans
}

// HeadedExcerpt is Excerpt for an imported note. It keeps the head, and what stands Above the part that it shows.
func HeadedExcerpt(note string, best Span, query []terms.Term, limit int) string {
	const least, maxAbove = 60, 120
	head, body := Head(note)
	if len(note) <= limit || body == "" {
		return Excerpt(note, best, query, limit)
	}
	offset := len(note) - len(body)
	title, _, _ := strings.Cut(head, "\n")
	shown := text.Clip(head, max(limit/2, min(len(title)+len("…"), limit-least)))
	if best.Stop > 0 {
		best = Span{max(best.Start-offset, 0), max(best.Stop-offset, 1)}
	}
	room := max(limit-len(shown), least)
	start := wholeFrom(body, excerptStart(body, best, query, room), room/2)
	if start == 0 {
		return text.Clip(note, limit)
	}
	for _, line := range Above(body, start) {
		if IsLeadIn(line) {
			line = text.Tail(line, maxAbove)
		}
		shown += "\n" + text.Clip(line, maxAbove)
	}
	return text.Clip(shown+"\n…"+body[start:], limit)
}

// wholeFrom moves an offset back by up to reach, to the start of its item or its line.
func wholeFrom(s string, offset, reach int) int {
	for _, line := range slices.Backward(outline(s[:min(offset+len("1. x"), len(s))])) {
		if line.start <= offset && offset-line.start <= reach && line.kind != innerLine {
			return line.start
		}
	}
	return offset
}
