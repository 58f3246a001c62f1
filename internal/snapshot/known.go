package snapshot

import (
	"hash/crc64"
	"strconv"
	"strings"

	"memorize/internal/record"
)

func sumOf(line string) int64 {
	return int64(crc64.Checksum([]byte(line), crc64.MakeTable(crc64.ECMA)))
}

// ParseBesides is Parse for a reader who has the entries with these Sums. Their lines are
// not decoded or checked again, which is nearly all the work after a pull.
func ParseBesides(name, text string, known map[int64]bool) (*File, error) {
	if len(known) == 0 {
		return Parse(name, text)
	}
	p := &parser{File: New(), name: name}
	err := p.parse(p.setAside(text, known))
	if err != nil || p.Conflict > 0 || len(p.aside) > 0 { // such a line may be no element of its own
		return Parse(name, text)
	}
	return p.File, nil
}

// setAside returns text with a 0 in place of each known line.
func (p *parser) setAside(text string, known map[int64]bool) string {
	var rest strings.Builder
	p.aside = make([]Entry, 0, len(known))
	number := 0
	for line := range strings.Lines(text) {
		number++
		end := strings.LastIndexByte(line, '}') + 1
		e := Entry{Line: line[:end], Number: number, sum: sumOf(line[:end])}
		if known[e.sum] && strings.Trim(line[end:], ",\r\n") == "" && e.skim() {
			p.aside = append(p.aside, e)
			rest.WriteByte('0')
			line = line[end:]
		}
		rest.WriteString(line)
	}
	return rest.String()
}

// skim reads the version and the section of a line that Encode wrote. Texts come before the id, with their quotes escaped.
func (e *Entry) skim() bool {
	_, rest, _ := strings.Cut(e.Line, `"id": "`)
	id, rest, _ := strings.Cut(rest, `", "rev": `)
	e.Version = record.Version{ID: id}
	e.Rev, rest = cutNumber(rest)
	if rest, ok := strings.CutPrefix(rest, `, "attr_rev": `); ok {
		e.AttrRev, _ = cutNumber(rest)
	}
	switch {
	case e.Deleted():
		e.section = deleted
	case strings.HasPrefix(e.Line, `{"question"`):
		e.section = pairs
	default:
		e.section = knowledge
	}
	return isID(id) && e.Rev > 0
}

func cutNumber(s string) (n int, rest string) {
	end := max(strings.IndexAny(s, ",}"), 0)
	n, _ = strconv.Atoi(s[:end]) // 0 is no rev
	return n, s[end:]
}
