package snapshot

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/record"
)

const (
	// Name is the file's name in a store.
	Name = "memorize_data.json"
	// MaxBytes is the size of the largest file that is read.
	MaxBytes = 512 << 20

	version = 1
)

type section uint8

const (
	topics section = iota
	pairs
	knowledge
	deleted
)

var sectionNames = [...]string{"topics", "qa_records", "knowledge", "deleted"}

// Entry is one element of one of the file's arrays.
type Entry struct {
	record.Version        // the ID is empty if the element cannot be taken
	Line           string // the element as it is written
	Number         int    // the line that it was read from
	section        section
	sum            int64 // 0 until it is asked for
}

// NewEntry returns the entry for a record or tombstone.
func NewEntry(r *record.Record) *Entry {
	return &Entry{Version: r.Version, Line: Encode(r), section: sectionOf(r)}
}

func sectionOf(r *record.Record) section {
	switch {
	case r.Deleted():
		return deleted
	case r.Kind == record.QA:
		return pairs
	}
	return knowledge
}

// Record decodes e.
func (e *Entry) Record() *record.Record {
	r, _ := decode(gjson.Parse(e.Line)) // Encode wrote the line
	r.Version = e.Version
	return &r
}

// Sum is a checksum of the line, which tells two edits at one version apart.
func (e *Entry) Sum() int64 {
	if e.sum == 0 {
		e.sum = sumOf(e.Line)
	}
	return e.sum
}

// Same reports whether two entries are there, and have one line.
func (e *Entry) Same(other *Entry) bool { return e != nil && other != nil && e.Line == other.Line }

// beats orders the entries for one id that have equal standing.
func (e *Entry) beats(other *Entry) bool {
	return cmp.Or(e.Compare(other.Version), strings.Compare(e.Line, other.Line)) > 0
}

// Problem is something wrong at a line of a file.
type Problem struct {
	File    string
	Line    int
	Message string
}

func (p Problem) Error() string { return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message) }

// File is a snapshot in memory. It has one entry for each id, in the order read.
type File struct {
	// Problems are the elements that were not taken, or not all of them. They stay in the file.
	Problems []Problem
	// Conflict is the line of the first conflict marker, or 0.
	Conflict int
	// Untidy means that reading repaired something, so writing would change the content.
	Untidy bool
	// Bare means that no record had an id, as when qa-memorize-mcp has written the file.
	Bare bool

	exportedAt string   // JSON
	unknown    []string // other top-level members
	sections   [len(sectionNames)][]*Entry
	byID       map[string]*Entry
	topics     map[string]bool
}

// New returns an empty snapshot.
func New() *File { return &File{byID: map[string]*Entry{}, topics: map[string]bool{}} }

// Get returns the entry for id, or nil.
func (f *File) Get(id string) *Entry { return f.byID[id] }

// Len counts the records and tombstones.
func (f *File) Len() int { return len(f.byID) }

// Entries yields the records and tombstones in the file's order.
func (f *File) Entries() iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		for _, entries := range f.sections[pairs:] {
			for _, e := range entries {
				if e.ID != "" && !yield(e) {
					return
				}
			}
		}
	}
}

// Elements yields every element: topics and those that were not taken too.
func (f *File) Elements() iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		for _, entries := range f.sections {
			for _, e := range entries {
				if !yield(e) {
					return
				}
			}
		}
	}
}
