package snapshot

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// marker returns the character of the conflict marker that line is, or 0.
// No line of JSON starts like one.
func marker(line string) byte {
	if len(line) >= 7 && strings.IndexByte("<|=>", line[0]) >= 0 && strings.Count(line[:7], line[:1]) == 7 {
		return line[0]
	}
	return 0
}

func firstMarker(text string) int {
	number := 0
	for line := range strings.Lines(text) {
		if number++; marker(line) != 0 {
			return number
		}
	}
	return 0
}

// keepSides blanks the markers, diff3's base, and the side that drop names:
// '<' for ours, '=' for theirs. Line numbers stay as they were.
func keepSides(text string, drop byte) string {
	var kept strings.Builder
	var within []byte // a merge of merges nests its conflicts
	for line := range strings.Lines(text) {
		m := marker(line)
		switch {
		case m == '<':
			within = append(within, m)
		case m == '>' && len(within) > 0:
			within = within[:len(within)-1]
		case m != 0 && len(within) > 0:
			within[len(within)-1] = m
		}
		if m != 0 || slices.Contains(within, '|') || slices.Contains(within, drop) {
			line = "\n"
		}
		kept.WriteString(line)
	}
	return kept.String()
}

// readConflicted joins both sides of every conflict.
func (p *parser) readConflicted(text string) error {
	conflict := p.Conflict
	err := p.readLines(keepSides(text, 0))
	if err == nil {
		return nil
	}
	// A side that is not in our layout may still be whole JSON.
	*p = parser{File: New(), name: p.name}
	p.Conflict = conflict
	if p.readDocument(keepSides(text, '=')) != nil || p.readDocument(keepSides(text, '<')) != nil {
		return err
	}
	return nil
}

// readLines reads our layout without regard to commas and brackets, which a conflict upsets.
func (p *parser) readLines(text string) error {
	in, number, last := pairs, 0, ""
	for line := range strings.Lines(text) {
		number++
		if line = strings.TrimSuffix(strings.TrimSpace(line), ","); line == "" {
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
			return p.problem(number, "the file has conflict markers, and this line is not one whole record; resolve the conflict by hand")
		}
	}
	if last != "]}" {
		return p.problem(number, "the file has conflict markers, and ends too early")
	}
	return nil
}

// Merge brings into f what theirs changed since base. Where both changed a
// record, the versions are joined. A line that one side removed by hand stays
// removed, and a cherry-pick brings only its own records, as with plain git.
func (f *File) Merge(base, theirs *File, writer string) {
	same := func(a, b *Entry) bool { return a != nil && b != nil && a.Line == b.Line }
	var changes []*Entry
	for e := range theirs.Entries() {
		old, ours := base.Get(e.ID), f.Get(e.ID)
		if !same(e, old) && (ours == nil || same(ours, old) || e.beats(ours)) {
			changes = append(changes, e)
		}
	}
	for old := range base.Entries() {
		if theirs.Get(old.ID) == nil && same(f.Get(old.ID), old) && !old.Deleted() {
			delete(f.byID, old.ID)
		}
	}
	had := map[string]bool{}
	for _, file := range []*File{base, f} {
		for e := range file.Elements() {
			had[e.Line] = had[e.Line] || e.ID == ""
		}
	}
	for e := range theirs.Elements() {
		if e.ID == "" && !had[e.Line] {
			changes = append(changes, e)
		}
	}
	for _, member := range theirs.unknown {
		name, _, _ := strings.Cut(member, `": `)
		i := slices.IndexFunc(f.unknown, func(m string) bool { return strings.HasPrefix(m, name+`": `) })
		if i < 0 {
			f.unknown = append(f.unknown, member)
		} else if slices.Contains(base.unknown, f.unknown[i]) {
			f.unknown[i] = member
		}
	}
	f.Apply(changes, writer)
}
