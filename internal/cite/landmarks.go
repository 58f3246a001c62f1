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

// A bearing is the anchors of a span. Those outside it have the nearest first.
type bearing struct {
	before, own, after []anchor
	marked             int // of its own lines, found or not
	size               int
}

func (f *file) bearing(landmarks string, size int) bearing {
	all, marked := f.anchors(landmarks, size)
	b := bearing{marked: marked, size: size}
	for _, a := range all {
		switch {
		case a.offset < 0:
			b.before = slices.Insert(b.before, 0, a)
		case a.offset < size:
			b.own = append(b.own, a)
		default:
			b.after = append(b.after, a)
		}
	}
	return b
}

func (b bearing) fits(s span) bool { return s.size() > 0 && s.size() <= 2*b.size+outside }

// between is what now lies between the span's neighbours.
func (b bearing) between() (s span, ok bool) {
	if len(b.before) == 0 || len(b.after) == 0 {
		return s, false
	}
	s = span{b.before[0].start(), b.after[0].start() + b.size - 1} // both lie within the file
	return s, b.fits(s)
}

// isKnown asks for half of the span's own lines. A third will do if there are two, or its neighbours are around it.
func (b bearing) isKnown() bool {
	if len(b.own) == 0 || !slices.IsSortedFunc(b.own, func(x, y anchor) int { return x.number - y.number }) {
		return false
	}
	around, ok := b.between()
	isInPlace := ok && around.first <= b.own[0].number && b.own[0].number <= around.last
	return isInPlace || len(b.own)*2 >= b.marked || len(b.own) > 1 && len(b.own)*3 >= b.marked
}

// roughly finds lines that have changed. Its neighbours alone tell only of a line or two: more may be other code.
func (f *file) roughly(landmarks string, size int) (span, bool) {
	b := f.bearing(landmarks, size)
	if !b.isKnown() {
		s, ok := b.between()
		return s, ok && (size <= 2 || b.marked == 0 && size == s.size())
	}
	first, last := b.own[0], b.own[len(b.own)-1]
	s := span{max(first.start(), 1), min(last.start()+size-1, len(f.lines))}
	// Lines that were cut from its ends must not be made up for by its neighbours.
	if len(b.before) > 0 && b.before[0].start() <= first.number {
		s.first = max(s.first, b.before[0].start())
	}
	if len(b.after) > 0 && b.after[0].start()+size > last.number {
		s.last = min(s.last, b.after[0].start()+size-1)
	}
	return s, b.fits(s)
}
