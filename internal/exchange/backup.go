package exchange

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"memorize/internal/privacy"
	"memorize/internal/record"
	"memorize/internal/snapshot"
	"memorize/store"
)

const (
	backupKey     = "memorize_backup"
	backupVersion = 2 // in version 1, record.Lift has work to do
)

// Backup is the stores that one folder sees. As a file it is JSON Lines in gzip: itself, and then its Entries.
type Backup struct {
	Version int    `json:"memorize_backup"`
	User    string `json:"user"`
	Home    string `json:"home"`
	// Names has, for every name that the user's projects have had, the one that they have now.
	Names map[string]string `json:"names,omitempty"`
	// Project has the names of the project that it was made in, and Roots that one's first commits.
	Project []string `json:"project"`
	Folder  string   `json:"folder"`
	Roots   []string `json:"roots,omitempty"`
	// Branch and Commit are where that project was. Version 1 has neither.
	Branch  string  `json:"branch,omitempty"`
	Commit  string  `json:"commit,omitempty"`
	Count   int     `json:"entries"`
	Entries []Entry `json:"-"`
}

// Entry is one thing that a store had.
type Entry struct {
	// Store is "personal", or a project's store as its folder from the project's root.
	Store  string         `json:"store"`
	Record *record.Record `json:"record,omitempty"` // one that is deleted keeps its text
	Absent bool           `json:"absent,omitempty"` // the record was on another branch, or on none
	Event  *store.Event   `json:"event,omitempty"`
	Usage  *store.Usage   `json:"usage,omitempty"`
	// Local and Path are one of the files that only this user has; see record.Provenance.
	Local   string        `json:"local,omitempty"`
	Path    string        `json:"path,omitempty"`
	KeptOut *privacy.List `json:"kept_out,omitempty"`
}

// Personal is the Store of an Entry that was not shared.
const Personal = "personal"

// Write fails if the backup would be too large to import.
func (b *Backup) Write(w io.Writer) error {
	b.Version = backupVersion
	b.Count = len(b.Entries)
	packed := gzip.NewWriter(w)
	size := 0
	for i := -1; i < len(b.Entries); i++ {
		var value any = b
		if i >= 0 {
			value = b.Entries[i]
		}
		line, err := json.Marshal(value)
		if err != nil {
			return err
		}
		size += len(line) + 1
		if size > snapshot.MaxBytes {
			return errors.New("the stores have more than the limit of 512 MB; stop memorize, and copy their folders")
		}
		if _, err := packed.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return packed.Close()
}

// IsBackup reports whether the file at path begins as one does.
func IsBackup(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	content, err := gzip.NewReader(f)
	if err != nil {
		return false
	}
	start, _ := io.ReadAll(io.LimitReader(content, 32)) // what was read is enough
	return strings.Contains(string(start), backupKey)
}

func (f *File) readBackup(content string) error {
	err := eachLine(f.Name, content, func(_, line string) error {
		if f.Backup == nil {
			f.Backup = new(Backup)
			return f.Backup.readHeader(line)
		}
		var e Entry
		err := json.Unmarshal([]byte(line), &e)
		if e.Record != nil {
			e.Record.Lift()
		}
		if e.Event != nil && e.Event.Before != nil {
			e.Event.Before.Lift()
		}
		f.Backup.Entries = append(f.Backup.Entries, e)
		return err
	})
	if err == nil && len(f.Backup.Entries) != f.Backup.Count {
		return fmt.Errorf("%s is not whole: it has %d of %d entries", f.Name, len(f.Backup.Entries), f.Backup.Count)
	}
	return err
}

func (b *Backup) readHeader(line string) error {
	err := json.Unmarshal([]byte(line), b)
	switch {
	case b.Version > backupVersion:
		return errors.New("a newer memorize wrote this backup; upgrade memorize")
	case err == nil && len(b.Project) == 0:
		return errors.New("the backup names no project")
	}
	return err
}

// Live counts what a search can find.
func (b *Backup) Live() (records, conversations int) {
	seen := map[string]bool{}
	for _, e := range b.Entries {
		switch {
		case e.Record == nil || e.Absent || e.Record.Deleted():
		case e.Record.Kind == record.Session:
			seen[e.Record.Conversation()] = true
		default:
			records++
		}
	}
	return records, len(seen)
}
