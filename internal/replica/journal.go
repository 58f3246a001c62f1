package replica

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/files"
	"memorize/internal/project"
	"memorize/internal/record"
)

// A journal keeps a clone's own writes to one store in git's folder, where no checkout, clean or removal of a
// work tree reaches them. Each work tree has a file of its pending writes, and one file has all that are past.
type journal struct {
	git project.Project
	dir string
}

const (
	pendingPrefix = "pending-"
	extension     = ".jsonl"
	// maxLineBytes has room for a record whose every byte is escaped.
	maxLineBytes = 8 << 20
)

// A line is one write, or the place in the reflog up to which the others have been compared with commits.
type line struct {
	Record *record.Record `json:"record,omitempty"`
	Reflog string         `json:"reflog,omitempty"`
}

func newJournal(git project.Project, snapshot string) *journal {
	return &journal{git: git, dir: git.GitPath("memorize", "writes", record.Hash(snapshot))}
}

func (j *journal) pendingFile() string {
	return filepath.Join(j.dir, pendingPrefix+j.git.Tree()+extension)
}

func (j *journal) pastFile() string { return filepath.Join(j.dir, "past"+extension) }

func (j *journal) locked(ctx context.Context, fn func() error) error {
	if err := os.MkdirAll(j.dir, 0o700); err != nil {
		return err
	}
	return withLock(context.WithoutCancel(ctx), filepath.Join(j.dir, "journal"), fn)
}

// add does not wait for the disk: against a power cut there is the database, from which the next sync copies.
func (j *journal) add(ctx context.Context, records []*record.Record) error {
	return j.locked(ctx, func() error { return appendTo(j.pendingFile(), records) })
}

// leftFiles lists the pending files of removed work trees, if they fall to this one.
func (j *journal) leftFiles() (paths []string) {
	entries, _ := os.ReadDir(j.dir) // no folder, no writes
	for _, entry := range entries {
		name, isJournal := strings.CutSuffix(entry.Name(), extension)
		tree, isPending := strings.CutPrefix(name, pendingPrefix)
		if isJournal && isPending && j.git.Inherits() && tree != "" && !j.git.HasTree(tree) {
			paths = append(paths, filepath.Join(j.dir, entry.Name()))
		}
	}
	return paths
}

// HasPending reports whether uncommitted records are waiting for a store whose folder git may have removed.
func (l Location) HasPending(git project.Project) bool {
	path := l.inGit(git)
	if path == "" {
		return false
	}
	j := newJournal(git, path)
	records, _ := readJournal(append(j.leftFiles(), j.pendingFile())...)
	latest, _ := newest(records)
	return slices.ContainsFunc(latest, func(r *record.Record) bool { return !r.Deleted() })
}

// erase takes ids out of every file, but for their versions among pending.
func (j *journal) erase(ctx context.Context, ids []string, pending []*record.Record) error {
	if !files.Exists(j.dir) {
		return nil
	}
	erased := record.Set(ids)
	hasText := func(r *record.Record) bool { return erased[r.ID] && !r.Deleted() }
	return j.locked(ctx, func() error {
		entries, err := os.ReadDir(j.dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			path := filepath.Join(j.dir, entry.Name())
			if filepath.Ext(path) != extension {
				continue
			}
			files.RemoveLeftovers(path)
			records, mark := readJournal(path)
			if err := rewrite(path, slices.DeleteFunc(records, hasText), mark); err != nil {
				return err
			}
		}
		return appendTo(j.pendingFile(), slices.DeleteFunc(pending, func(r *record.Record) bool { return !erased[r.ID] }))
	})
}

// readJournal passes over what it cannot read, such as the line that a killed process left half written.
func readJournal(paths ...string) (records []*record.Record, mark string) {
	return readLines(func([]byte) bool { return true }, paths...)
}

// readLines is readJournal, and decodes only the lines that are wanted.
func readLines(isWanted func(text []byte) bool, paths ...string) (records []*record.Record, mark string) {
	for _, path := range paths {
		f, err := os.Open(path)
		if err != nil {
			continue
		}
		_ = files.EachLine(f, maxLineBytes, func(read files.Line) {
			var l line
			if !isWanted(read.Text) || json.Unmarshal(read.Text, &l) != nil {
				return
			}
			mark = cmp.Or(l.Reflog, mark)
			if l.Record != nil {
				l.Record.Lift() // for a line that 0.2 wrote
				records = append(records, l.Record)
			}
		})
		f.Close()
	}
	return records, mark
}

// newest sorts out the highest version of each id. Both lists keep their order.
func newest(records []*record.Record) (latest, earlier []*record.Record) {
	best := map[string]*record.Record{}
	for _, r := range records {
		if b := best[r.ID]; b == nil || r.Compare(b.Version) > 0 {
			best[r.ID] = r
		}
	}
	for _, r := range records {
		if best[r.ID] == r {
			latest = append(latest, r)
		} else if best[r.ID].Version != r.Version {
			earlier = append(earlier, r)
		}
	}
	return latest, earlier
}

// encode starts each line with its line break, so that none continues a half-written one.
func encode(records []*record.Record) *bytes.Buffer {
	var text bytes.Buffer
	for _, r := range records {
		encoded, _ := json.Marshal(line{Record: r}) // it has been stored as JSON
		text.WriteByte('\n')
		text.Write(encoded)
	}
	return &text
}

func appendTo(path string, records []*record.Record) error {
	if len(records) == 0 {
		return nil
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = encode(records).WriteTo(f)
	return errors.Join(err, f.Close())
}

func rewrite(path string, records []*record.Record, mark string) error {
	text := encode(records)
	text.WriteByte('\n')
	if err := json.NewEncoder(text).Encode(line{Reflog: mark}); err != nil {
		return err
	}
	return files.Replace(path, 0o600, text)
}

// update leaves pending as this work tree's writes, adds to the past ones, and removes the files that were taken over.
func (j *journal) update(pending, past []*record.Record, mark string, taken []string) error {
	if err := appendTo(j.pastFile(), past); err != nil {
		return err
	}
	if err := rewrite(j.pendingFile(), pending, mark); err != nil {
		return err
	}
	for _, path := range taken {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
