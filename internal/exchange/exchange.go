// Package exchange finds and reads the files that `memorize import` takes, and writes
// those of `memorize export` and `memorize backup`. docs/import.md has the formats.
package exchange

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"memorize/internal/files"
	"memorize/internal/markdown"
	"memorize/internal/record"
	"memorize/internal/snapshot"
	"memorize/internal/text"
)

const accepted = "import takes Markdown and rules files, plain text, CSV, TSV or .xlsx with a header, " +
	"memorize's own JSON Lines, snapshots and backups, " +
	"and the files of engram, the MCP memory server, mcp-memory-service and OpenMemory"

// File is what one file holds.
type File struct {
	Name string // as the user gave it
	Path string // with links resolved; "" for stdin
	// Scope is where it goes if the user names none: "personal", "global", or "" for the project.
	Scope string
	// InFolder marks a file that was not named itself, and Strays one that is a link out of that folder.
	InFolder, Strays bool
	Items            []Item
	// Problems are the entries that could not be taken.
	Problems  []string
	Notices   []string
	Relations []Relation
	// IsIncomplete marks a workbook with a sheet that may be a table, and was left out.
	IsIncomplete bool
	// IfKnown marks a decision that was not named, and is read only because one that was supersedes it.
	IfKnown bool
	// Tool names the format, if its entries have a Part and it is not Markdown.
	Tool string
	// Partial marks an export, which may hold only some of its tool's entries, under any name.
	Partial    bool
	IsDocument bool // it is Markdown
	Backup     *Backup

	folders markdown.Folders
	parts   map[string]int // how often the rows of its tables have had each
	sheets  int            // that are tables
}

// A Relation is a tool's latest word on whether one entry supersedes another. They go by their Part.
type Relation struct {
	Old, New   string
	Supersedes bool
	At         time.Time
}

// Item is a record from a file.
type Item struct {
	record.Record
	HasFileDate bool   // it has no date of its own
	Place       string // file and line
	Versioned   bool   // it has an id and a rev, and may be a tombstone
	Placed      bool   // its Project counts, even if it is empty
	Undated     bool
	// Part names it among its file's or its tool's entries, so that a later import can replace it.
	Part         string
	Key          string    // see record.Provenance
	Updated      time.Time // of two entries for one Part, the later counts
	Removed      bool      // its tool has deleted it
	Personal     bool
	SupersededBy string // its tool's later entry
	Of           string // its tool's name for its project
}

// IsTracked reports whether a later import of f can replace its records.
func (f *File) IsTracked() bool {
	return f.Partial || f.Path != "" && (f.Tool != "" || f.IsDocument)
}

// parse goes by the content, unless the name says Markdown.
func (f *File) parse(content string) error {
	ext := strings.ToLower(filepath.Ext(strings.TrimSuffix(f.Name, ".gz")))
	if strings.ContainsRune(content, 0) {
		return fmt.Errorf("%s is no text, since it has a NUL byte; %s", f.Name, accepted)
	}
	if !utf8.ValidString(content) {
		return fmt.Errorf("%s is not UTF-8 text; save it as UTF-8, or if it is no text: %s", f.Name, accepted)
	}
	content = files.Unix(content)
	isText := f.Path == "" || ext == ".txt"
	isLines := ext == ".jsonl" || ext == ".ndjson"
	switch {
	case isMarkdown(f.Name) || isMarkdown(f.Path):
		return f.readMarkdown(cmp.Or(content, "\n"))
	case strings.TrimSpace(content) == "" && (isLines || f.Path == ""):
		return nil // the export of an empty store
	case strings.TrimSpace(content) == "":
		return fmt.Errorf("%s is empty; %s", f.Name, accepted)
	case ext == ".csv" || ext == ".tsv":
		return f.readTable(content, "")
	case isLines || ext == ".json" || startsAsJSON(content):
		return f.readJSON(content, isLines)
	case startsAsTable(content):
		return f.readTable(content, "")
	case isText:
		return f.readMarkdown(content)
	}
	return f.unknown()
}

func (f *File) unknown() error { return fmt.Errorf("%s is of no known format; %s", f.Name, accepted) }

func startsAsJSON(content string) bool {
	content = strings.TrimSpace(content)
	inList := strings.TrimSpace(strings.TrimPrefix(content, "["))
	inObject, isObject := strings.CutPrefix(inList, "{")
	return isObject && strings.IndexAny(strings.TrimSpace(inObject), `"}`) == 0 || inList == "]"
}

func (f *File) readJSON(content string, isLines bool) error {
	first, rest, _ := strings.Cut(strings.TrimSpace(content), "\n")
	if text.TooDeep(content, text.MaxDepth) > 0 {
		return snapshot.SyntaxError(f.Name, content)
	}
	top := gjson.Parse(content)
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return top.Get(key).Exists() })
	}
	isSeveral := rest != "" && json.Valid([]byte(first))
	switch {
	case has(backupKey):
		return f.readBackup(content)
	case isGraphLine(top):
		return f.readGraphLines(content)
	case has("content") && has("state", "categories") && !has("text", "answer"):
		return f.readOpenMemory(content)
	case !isSeveral && has("qa_records", "knowledge"):
		return f.readSnapshot(content)
	case isSeveral || json.Valid([]byte(first)) && has("text", "question", "answer"):
		return f.readLines(content)
	}
	if err := snapshot.SyntaxError(f.Name, content); err != nil {
		return f.readInvalid(content, isLines)
	}
	switch {
	case has("observations.0.content", "mutations.0.entity"), has("observations") && has("sessions"):
		f.readEngram(top)
	case has("export_metadata", "export_meta", "export_date", "memories.0.content_hash") && top.Get("memories").IsArray():
		f.readMemories(top)
	case top.Get("entities").IsArray():
		f.readGraph(top)
	case top.IsArray() && has("0.text", "0.question"):
		return f.readList(top)
	default:
		return f.unknown()
	}
	return nil
}

// readInvalid lets the likely format name the fault. A snapshot may only have conflict markers.
func (f *File) readInvalid(content string, isLines bool) error {
	if isLines {
		return f.readLines(content)
	}
	return f.readSnapshot(content)
}

func (f *File) readList(list gjson.Result) error {
	for i, element := range list.Array() {
		item, err := fromLine(element.Raw)
		item.Place = f.entry(i)
		if err != nil {
			return fmt.Errorf("%s: %w", item.Place, err)
		}
		f.Items = append(f.Items, item)
	}
	return nil
}

func (f *File) entry(index int) string { return fmt.Sprint(f.Name, ", entry ", index+1) }

func (f *File) readSnapshot(content string) error {
	file, err := snapshot.Parse(f.Name, content)
	if err != nil {
		return err
	}
	for e := range file.Entries() {
		f.Items = append(f.Items, Item{
			Record:    *e.Record(),
			Place:     fmt.Sprint(f.Name, ":", e.Number),
			Versioned: true,
			Placed:    true,
		})
	}
	for _, problem := range file.Problems {
		f.Problems = append(f.Problems, problem.Error())
	}
	return nil
}
