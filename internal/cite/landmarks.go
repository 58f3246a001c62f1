package cite

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Landmarks find lines again that have both moved and changed. They are the marks of
// the lines around the start and the end of a span, and tell nothing of the code.
const (
	outside = 3 // lines on each side
	inside  = 6 // lines at each end
	digits  = 5 // of a mark, in hex
)

// A mark stands for a line, whatever its indent.
type mark uint32

const (
	noMark   mark = iota // the line is blank, only brackets, or like another
	fileEdge             // the line before the first, or after the last
)

func markOf(line string) mark {
	if !strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return noMark
	}
	return max(mark(crc32.ChecksumIEEE([]byte(strings.TrimSpace(line))))%(1<<(4*digits)), fileEdge+1)
}

func (f *file) uniqueLines() map[mark]int {
	numbers := map[mark]int{noMark: 0}
	for i, line := range f.lines {
		m := markOf(line)
		_, isRepeated := numbers[m]
		numbers[m] = i + 1
		if isRepeated {
			numbers[m] = 0
		}
	}
	return numbers
}

// offsets are those of the marked lines, from the first of a span of that size.
func offsets(size int) (all []int) {
	for offset := -outside; offset < size+outside; offset++ {
		if offset == inside {
			offset = max(offset, size-inside)
		}
		all = append(all, offset)
	}
	return all
}

func (f *file) landmarks(s span) string {
	var marks strings.Builder
	for _, offset := range offsets(s.size()) {
		m := noMark
		switch number := s.first + offset; {
		case number == 0 || number == len(f.lines)+1:
			m = fileEdge
		case number > 0 && number <= len(f.lines) && f.unique()[markOf(f.lines[number-1])] == number:
			m = markOf(f.lines[number-1])
		}
		fmt.Fprintf(&marks, "%0*x", digits, m)
	}
	return marks.String()
}

// An anchor is a marked line that is still there.
type anchor struct{ offset, number int }

func (a anchor) start() int { return a.number - a.offset }

// anchors also counts the marked lines inside the span, found or not.
func (f *file) anchors(landmarks string, size int) (found []anchor, marked int) {
	all := offsets(size)
	if len(landmarks) != digits*len(all) {
		return nil, 0
	}
	for i, offset := range all {
		value, _ := strconv.ParseUint(landmarks[i*digits:][:digits], 16, 32) // anything else is no mark
		switch m := mark(value); {
		case m == fileEdge && offset < 0:
			found = append(found, anchor{offset, 0})
		case m == fileEdge:
			found = append(found, anchor{offset, len(f.lines) + 1})
		case f.unique()[m] > 0:
			found = append(found, anchor{offset, f.unique()[m]})
		}
		if mark(value) > fileEdge && offset >= 0 && offset < size {
			marked++
		}
	}
	return found, marked
}

// roughly finds a span by a third of its own lines, or else between the lines that were on both its sides.
func (f *file) roughly(landmarks string, size int) (span, bool) {
	all, marked := f.anchors(landmarks, size)
	before := slices.DeleteFunc(slices.Clone(all), func(a anchor) bool { return a.offset >= 0 })
	after := slices.DeleteFunc(slices.Clone(all), func(a anchor) bool { return a.offset < size })
	own := all[len(before) : len(all)-len(after)]
	slices.Reverse(before) // the nearest first
	var s span
	switch {
	case len(own) > 0 && len(own)*3 >= marked:
		first, last := own[0], own[len(own)-1]
		s = span{first.start(), last.start() + size - 1}
		// Lines that were cut from its ends must not be made up for by its neighbours.
		if len(before) > 0 && before[0].start() <= first.number {
			s.first = max(s.first, before[0].start())
		}
		if len(after) > 0 && after[0].start()+size > last.number {
			s.last = min(s.last, after[0].start()+size-1)
		}
	case len(own) == 0 && len(before) > 0 && len(after) > 0:
		s = span{before[0].start(), after[0].start() + size - 1}
	default:
		return s, false
	}
	s = span{max(s.first, 1), min(s.last, len(f.lines))}
	inOrder := slices.IsSortedFunc(own, func(a, b anchor) int { return a.number - b.number })
	return s, inOrder && s.size() > 0 && s.size() <= 2*size+outside
}
