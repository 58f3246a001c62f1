package snapshot

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"memorize/internal/files"
	"memorize/internal/record"
	texts "memorize/internal/text"
)

// Load reads the snapshot at path.
func Load(path string) (*File, error) {
	text, err := files.ReadText(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse reads a snapshot in any layout, with or without conflict markers. Errors use name.
func Parse(name, text string) (*File, error) {
	p := &parser{File: New(), name: name}
	if err := p.parse(text); err != nil {
		return nil, err
	}
	return p.File, nil
}

func (p *parser) parse(text string) error {
	text = strings.TrimPrefix(text, "\uFEFF")
	if !utf8.ValidString(text) {
		valid := strings.IndexRune(text, utf8.RuneError)
		return p.problem(1+strings.Count(text[:valid], "\n"), "the text is not UTF-8; save the file as UTF-8")
	}
	p.Conflict = firstMarker(text)
	var err error
	switch {
	case p.Conflict > 0:
		err = p.readConflicted(text)
	case strings.TrimSpace(text) == "":
		err = p.problem(1, "the file is empty; restore it, or delete it to have it written again")
	default:
		err = p.readDocument(text)
	}
	if err != nil {
		return err
	}
	p.settle()
	p.endDerived()
	return nil
}

type parser struct {
	*File
	name   string
	buf    []byte
	byHand []handLine
	aside  []Entry // the known lines that are still to come
}

// A handLine's id was missing or wrong: a person or the predecessor wrote it.
type handLine struct {
	entry  *Entry
	record record.Record
	named  record.Version
}

func (p *parser) problem(line int, format string, args ...any) Problem {
	return Problem{File: p.name, Line: line, Message: fmt.Sprintf(format, args...)}
}

// SyntaxError says where text stops being JSON, or returns nil.
func SyntaxError(name, text string) error {
	if line := texts.TooDeep(text, texts.MaxDepth); line > 0 {
		return Problem{File: name, Line: line, Message: "it is nested deeper than the limit of 10,000 levels"}
	}
	if gjson.Valid(text) { // much faster, but it does not say where
		return nil
	}
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal([]byte(text), new(json.RawMessage)), &syntax) {
		return nil
	}
	line := 1 + strings.Count(strings.TrimRight(text[:syntax.Offset], " \r\n"), "\n")
	return Problem{File: name, Line: line, Message: "not valid JSON: " + syntax.Error()}
}

func (p *parser) readDocument(text string) error {
	if err := SyntaxError(p.name, text); err != nil {
		return err
	}
	root := gjson.Parse(text)
	if !root.IsObject() {
		return p.problem(1, "not a snapshot: it must be one JSON object")
	}
	line, counted := 1, 0
	lineAt := func(offset int) int {
		line += strings.Count(text[counted:offset], "\n")
		counted = offset
		return line
	}
	hasRecords := false
	for key, value := range root.ForEach {
		s := slices.Index(sectionNames[:], key.Str)
		hasRecords = hasRecords || s == int(pairs) || s == int(knowledge)
		switch {
		case s < 0:
			if err := p.readMember(key, value, lineAt(value.Index)); err != nil {
				return err
			}
		case value.IsArray():
			for _, element := range value.ForEach {
				p.readElement(element, section(s), lineAt(element.Index))
			}
		case value.Type != gjson.Null:
			return p.problem(lineAt(value.Index), "%q must be an array", key.Str)
		}
	}
	if !hasRecords && len(p.unknown) > 0 {
		return p.problem(1, `not a snapshot: it has no "qa_records" or "knowledge"`)
	}
	return nil
}

const maxUnknown = 1000

func (p *parser) readMember(key, value gjson.Result, line int) error {
	label := oneLine(key) + ": "
	switch {
	case key.Str == "version":
		if value.Float() > version {
			return p.problem(line, "the file has version %s and this program reads %d; upgrade memorize",
				value.Raw, version)
		}
	case key.Str == "exported_at":
		if p.exportedAt == "" {
			p.exportedAt = oneLine(value)
		}
	case len(p.unknown) >= maxUnknown:
		return p.problem(line, "not a snapshot: it has more than %d keys at its top", maxUnknown)
	case !slices.ContainsFunc(p.unknown, func(m string) bool { return strings.HasPrefix(m, label) }):
		p.unknown = append(p.unknown, label+oneLine(value))
	}
	return nil
}

// readElement goes by an element's keys. The array that it stands in only holds what cannot be taken.
func (p *parser) readElement(v gjson.Result, in section, line int) {
	if len(p.aside) > 0 && p.aside[0].Number == line {
		e := &p.aside[0]
		p.aside = p.aside[1:]
		p.sections[e.section] = append(p.sections[e.section], e)
		return
	}
	e := &Entry{Number: line, section: in}
	r, err := decode(v)
	switch {
	case err != nil && v.Get("topic_name").Type == gjson.String:
		name := v.Get("topic_name").Str
		if p.topics[name] {
			return
		}
		p.topics[name] = true
		e.Line = oneLine(v)
		e.section = topics
	case err != nil:
		e.Line = oneLine(v)
		p.Problems = append(p.Problems, p.problem(line, "this entry is not in use, and stays in the file: %v", err))
	default:
		if date := r.Unknown["created_at"]; date != "" {
			p.Problems = append(p.Problems,
				p.problem(line, "the date %.40s is not ISO 8601, so the record counts as undated", date))
		}
		if r.Kind != "" {
			if id := r.TrueID(); id != r.ID || r.Rev == 0 {
				named := r.Version
				r.Version = record.Version{ID: id, Rev: 1}
				p.byHand = append(p.byHand, handLine{e, r, named})
			}
		}
		e.Version = r.Version
		e.section = sectionOf(&r)
		e.Line = v.Raw
		p.buf = appendLine(p.buf[:0], &r)
		if string(p.buf) != v.Raw {
			e.Line = string(p.buf)
		}
	}
	p.sections[e.section] = append(p.sections[e.section], e)
}

// settle joins the entries, so that one is left for each id.
func (p *parser) settle() {
	byHand := make(map[*Entry]bool, len(p.byHand))
	for _, h := range p.byHand {
		byHand[h.entry] = true
	}
	p.byID = make(map[string]*Entry, len(p.sections[pairs])+len(p.sections[knowledge])+len(p.sections[deleted]))
	entries := 0
	for e := range p.Entries() {
		entries++
		if !byHand[e] {
			p.offer(e)
		}
	}
	p.Bare = len(p.byID) == 0 && len(p.byHand) > 0
	for _, h := range p.byHand {
		p.Bare = p.Bare && h.named.ID == ""
		p.adopt(h)
	}
	for _, h := range p.byHand {
		p.offer(h.entry)
	}
	p.Untidy = entries != len(p.byID) || p.Conflict > 0 || len(p.byHand) > 0
	if p.Untidy {
		overruled := p.overruled()
		p.sweep()
		p.repair(overruled)
	}
}

// overruled is for a record and its tombstone that a merge without the driver has both left in the file.
// It returns an entry wherever the one with the lower rev is to win.
func (p *parser) overruled() (changes []*Entry) {
	for _, e := range slices.Concat(p.sections[pairs], p.sections[knowledge], p.sections[deleted]) {
		winner := p.byID[e.ID]
		if winner == nil || winner == e {
			continue
		}
		if ended := Ended(e, winner); ended != nil {
			changes = append(changes, ended)
		} else if e.Rev == 1 && p.Conflict == 0 && winner.Deleted() && winner.AttrRev == record.Retracted {
			changes = append(changes, revived(e, winner)) // one branch has added it, and another added it and took that back
		}
	}
	return changes
}

// adopt gives a hand-written line its rev, and deletes the id that it names.
func (p *parser) adopt(h handLine) {
	if own := p.byID[h.record.ID]; own != nil && own.Deleted() && p.Conflict == 0 {
		h.record.Rev = own.Rev + 1
	}
	// If the named record is still there, the line was copied as a pattern for a new one.
	original := p.byID[h.named.ID]
	copied := original != nil && !original.Deleted() && p.Conflict == 0
	if isID(h.named.ID) && h.named.ID != h.record.ID && !copied {
		h.record.Replaces = h.named.ID
		h.record.DerivedFrom = nil
		rev := record.NextRev(max(h.named.Rev, 1), true)
		tombstone := NewEntry(&record.Record{Version: record.Version{ID: h.named.ID, Rev: rev, AttrRev: record.Edited}})
		p.sections[deleted] = append(p.sections[deleted], tombstone)
		p.offer(tombstone)
	}
	if copied { // its history is the pattern's
		h.record = h.record.Public()
		h.record.Replaces = ""
		h.record.EditedBy = ""
		h.record.EditedAt = ""
	}
	h.entry.Version = h.record.Version
	h.entry.Line = Encode(&h.record)
}

func isID(s string) bool { return len(s) == 16 && strings.Trim(s, "0123456789abcdef") == "" }

func (f *File) offer(e *Entry) {
	if old := f.byID[e.ID]; old == nil || e.beats(old) {
		f.byID[e.ID] = e
	}
}

// sweep drops the entries that lost to another.
func (f *File) sweep() {
	for s, entries := range f.sections {
		f.sections[s] = slices.DeleteFunc(entries, func(e *Entry) bool { return e.ID != "" && f.byID[e.ID] != e })
	}
}
