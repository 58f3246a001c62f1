// Package spool notes what agents are given, in a file that costs a hook one write and no lock.
// Whoever next reads the log moves that into the database.
package spool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/store"
)

const (
	// A spool is worth draining from fullBytes. At maxBytes, which only a read-only store's reaches, it takes no more.
	fullBytes = 128 << 10
	maxBytes  = 16 << 20
)

// Spool is the path of such a file.
type Spool string

// Of returns the spool for the database at path.
func Of(database string) Spool { return Spool(config.StateDir("uses/" + record.Hash(database))) }

// Add reports no failure, since none is worth failing a hook or a search.
func (s Spool) Add(uses []store.Use) {
	line, err := json.Marshal(uses)
	if err != nil || len(uses) == 0 || os.MkdirAll(filepath.Dir(string(s)), 0o700) != nil {
		return
	}
	line = append([]byte("\n"), line...) // a torn line then spoils no other
	for again := true; again; {
		again = s.appendLine(line) // the log takes no use twice
	}
}

// appendLine reports whether the file was drained meanwhile, and so perhaps without the line.
func (s Spool) appendLine(line []byte) (wasDrained bool) {
	f, err := os.OpenFile(string(s), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return false
	}
	defer f.Close()
	opened, err := f.Stat()
	if err != nil || opened.Size() > maxBytes {
		return false
	}
	_, _ = f.Write(line)
	now, err := os.Stat(string(s))
	return err != nil || !os.SameFile(opened, now)
}

// IsFull reports whether s has grown enough to be drained unasked.
func (s Spool) IsFull() bool {
	info, err := os.Stat(string(s))
	return err == nil && info.Size() > fullBytes
}

// Drain moves what the spool has into db. Its file goes only once that has committed.
func (s Spool) Drain(ctx context.Context, db *store.Store) error {
	taken := string(s) + ".taken"
	// 0.2 moved a full spool to a file of the second name.
	paths := slices.DeleteFunc([]string{taken, string(s) + ".1", string(s)}, func(p string) bool { return !files.Exists(p) })
	if len(paths) == 0 {
		return nil
	}
	lock := flock.New(string(s) + ".lock")
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	for _, path := range record.Union([]string{taken}, paths) {
		err := os.Rename(path, taken)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		if err := keep(ctx, db, taken); err != nil {
			return err
		}
		if err := os.RemoveAll(taken); err != nil {
			return err
		}
	}
	return nil
}

func keep(ctx context.Context, db *store.Store, path string) error {
	content, _ := files.Read(path, 2*maxBytes) // what is no file has no uses
	return db.WriteContext(ctx, func(tx *store.Tx) error {
		var all []store.Use
		for line := range bytes.Lines(content) {
			var uses []store.Use
			if json.Unmarshal(line, &uses) == nil {
				all = append(all, uses...)
			}
		}
		tx.AddUses(all)
		return nil
	})
}
