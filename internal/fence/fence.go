// Package fence marks off stored text in a prompt, so that the text cannot leave its block and is not stored again.
package fence

import (
	"strings"
	"unicode"

	"memorize/internal/text"
)

const (
	opening = "[Memory Recall]"
	// Header starts a block's first line. Its words tell a block from a mention of one.
	Header = opening + " Stored notes"
	// RulesHeader starts a block that has rules first.
	RulesHeader = opening + " Stored rules"
	// Aside starts a line of ours between a block's entries.
	Aside = "-- "
	// Closing is a block's last line.
	Closing = "[End of Memory Recall]"
	// Indent starts each line of an entry but the first.
	Indent = "   | "
)

// tagLike leaves alone the brackets of a redirection or a comparison, which an agent may copy.
var tagLike = text.Pattern(`<(?:/|[\pL|!?])(?:[^<>\n]*>)?`)

// Inert keeps stored text from ending the block, ending a client's own tags, or starting an entry.
func Inert(s string) string {
	if strings.Contains(s, "<") {
		s = tagLike().ReplaceAllStringFunc(s, strings.NewReplacer("<", "‹", ">", "›").Replace)
	}
	s = strings.ReplaceAll(text.Printable(s), "\n", "\n"+Indent)
	parts := strings.Split(s, "[")
	for i, part := range parts[1:] {
		letters := strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, part)
		bracket := "["
		if strings.HasPrefix(strings.TrimPrefix(letters, "endof"), "memoryrecall") {
			bracket = "("
		}
		parts[i+1] = bracket + part
	}
	return strings.Join(parts, "")
}

// Strip removes injected blocks from a prompt or a message, so that recalled
// text is neither searched for nor stored again.
func Strip(s string) string {
	var kept strings.Builder
	for {
		before, rest, found := strings.Cut(s, opening)
		if !found {
			return kept.String() + s
		}
		kept.WriteString(before)
		// A quoted block may have lost its end, so go by the shape of its lines.
		_, s, _ = strings.Cut(rest, "\n")
		startsLine := strings.Trim(before[strings.LastIndexByte(before, '\n')+1:], "> ") == ""
		isHeader := strings.HasPrefix(rest, Header[len(opening):]) || strings.HasPrefix(rest, RulesHeader[len(opening):])
		if !isHeader && (!startsLine || !isBlockLine(s)) {
			kept.WriteString("(Memory Recall)") // only a mention
			s = rest
			continue
		}
		for isBlockLine(s) {
			_, s, _ = strings.Cut(s, "\n")
		}
		s = strings.TrimPrefix(strings.TrimLeft(s, "> "), Closing)
	}
}

func isBlockLine(s string) bool {
	s = strings.TrimLeft(s, "> ")
	afterNumber := strings.TrimLeft(s, "0123456789")
	return strings.HasPrefix(s, "|") || strings.HasPrefix(s, Aside) || afterNumber != s && strings.HasPrefix(afterNumber, ". ")
}
