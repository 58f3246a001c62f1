package text

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// DiffLine is a line of one of two texts.
// Its Sign is "-" if only the first has it, "+" if only the second, and else a space.
type DiffLine struct {
	Sign string `json:"sign"`
	Text string `json:"text"`
}

// Diff returns all the lines of both texts.
func Diff(before, after string) (lines []DiffLine) {
	add := func(sign, s string) {
		for line := range strings.Lines(s) {
			lines = append(lines, DiffLine{sign, strings.TrimSuffix(line, "\n")})
		}
	}
	before, after = ended(before), ended(after)
	done := 0
	for _, edit := range udiff.Lines(before, after) {
		add(" ", before[done:edit.Start])
		add("-", before[edit.Start:edit.End])
		add("+", edit.New)
		done = edit.End
	}
	add(" ", before[done:])
	return lines
}

func ended(s string) string {
	if s == "" {
		return ""
	}
	return s + "\n"
}
