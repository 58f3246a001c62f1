package snapshot

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A marker is the character that a conflict marker repeats. It also names the side that follows.
type marker byte

const (
	noMarker     marker = 0
	oursMarker   marker = '<'
	baseMarker   marker = '|'
	theirsMarker marker = '='
	endMarker    marker = '>'
)

// markerOf can go by the start of a line, since no line of JSON starts like a marker.
func markerOf(line string) marker {
	const width = 7
	if len(line) >= width && strings.IndexByte("<|=>", line[0]) >= 0 && strings.Count(line[:width], line[:1]) == width {
		return marker(line[0])
	}
	return noMarker
}

func firstMarker(text string) int {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if markerOf(line) != noMarker {
			return number
		}
	}
	return 0
}

// maxNesting is more conflicts within each other than any merge makes. Further markers count as one.
const maxNesting = 32

// keepSides blanks the markers, diff3's base, and the side that drop names. Line numbers stay as they were.
func keepSides(text string, drop marker) string {
	var kept strings.Builder
	var within []marker // a merge of merges nests its conflicts
	for line := range strings.Lines(text) {
		m := markerOf(line)
		switch {
		case m == oursMarker && len(within) < maxNesting:
			within = append(within, m)
		case m == endMarker && len(within) > 0:
			within = within[:len(within)-1]
		case m != noMarker && len(within) > 0:
			within[len(within)-1] = m
		}
		if m != noMarker || slices.Contains(within, baseMarker) || slices.Contains(within, drop) {
			line = "\n"
		}
		kept.WriteString(line)
	}
	return kept.String()
}

// readConflicted joins both sides of every conflict.
func (p *parser) readConflicted(text string) error {
	conflict := p.Conflict
	err := p.readLines(keepSides(text, noMarker))
	if err == nil {
		return nil
	}
	// A side that is not in our layout may still be whole JSON.
	*p = parser{File: New(), name: p.name}
	p.Conflict = conflict
	if p.readDocument(keepSides(text, theirsMarker)) != nil || p.readDocument(keepSides(text, oursMarker)) != nil {
		return err
	}
	return nil
}

// readLines reads our layout without regard to commas and brackets, which a conflict upsets.
func (p *parser) readLines(text string) error {
	in := pairs
	number := 0
	last := ""
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSuffix(strings.TrimSpace(line), ",")
		if line == "" {
			continue
		}
		last = line
		name, opens := strings.CutSuffix(line, `": [`)
		s := slices.Index(sectionNames[:], strings.TrimPrefix(name, `"`))
		switch {
		case line == "]" || line == "]}":
		case opens && s >= 0:
			in = section(s)
		case line[0] == '{' && SyntaxError("", line) == nil:
			p.readElement(gjson.Parse(line), in, number)
		case strings.HasPrefix(line, `{"version"`) && SyntaxError("", line+"}") == nil:
			for key, value := range gjson.Parse(line + "}").ForEach {
				if err := p.readMember(key, value, number); err != nil {
					return err
				}
			}
		default:
			return p.problem(number,
				"the file has conflict markers, and this line is not one whole record; resolve the conflict by hand")
		}
	}
	if last != "]}" {
		return p.problem(number, "the file has conflict markers, and ends too early")
	}
	return nil
}

// Resolve reads a text with conflict markers as the merge driver would have merged it. Unlike Parse it knows
// the base, and so tells a line that one side has removed from one that the other has added.
func Resolve(name, text string, base *File) (*File, error) {
	var sides []*File
	for _, other := range []marker{theirsMarker, oursMarker} {
		p := &parser{File: New(), name: name}
		p.Conflict = firstMarker(text)
		if err := p.readLines(keepSides(text, other)); err != nil {
			return nil, err
		}
		p.settle()
		sides = append(sides, p.File)
	}
	sides[0].Merge(base, sides[1], "merge")
	return sides[0], nil
}
