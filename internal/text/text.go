// Package text has small tools for strings: shortening them, and making them safe to show.
package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// FairShare returns the size to which the longest texts must be cut for all to
// fit into room. Short ones leave their part to them.
func FairShare(sizes []int, room int) int {
	left := room
	for i, size := range slices.Sorted(slices.Values(sizes)) {
		if share := left / (len(sizes) - i); size > share {
			return share
		}
		left -= size
	}
	return room
}

// Clip returns at most limit bytes of s, with an ellipsis if that is not all.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:max(limit-len("…"), 0)], "") + "…"
}

// Tail is Clip from the other end.
func Tail(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return "…" + strings.ToValidUTF8(s[len(s)-limit+len("…"):], "")
}

// Ends cuts the middle out of a long prompt, which is mostly pasted material with the request at one end.
func Ends(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit/2]+"\n"+s[len(s)-limit/2:], "")
}

// Printable replaces what could move a terminal's cursor or reorder its text.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if drivesTerminal(r) {
			return utf8.RuneError
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

func drivesTerminal(r rune) bool {
	if r > unicode.MaxLatin1 {
		return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	return unicode.IsControl(r) && r != '\n' && r != '\t'
}

// OneLine joins the lines of s with single spaces.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// Tidy drops what an editor or a pipe adds around a text. A first line keeps its indent.
func Tidy(s string) string {
	s = strings.TrimRight(strings.ReplaceAll(s, "\r\n", "\n"), " \t\r\n")
	if !strings.Contains(s, "\n") {
		return strings.TrimSpace(s)
	}
	return strings.TrimLeft(s, "\r\n")
}
