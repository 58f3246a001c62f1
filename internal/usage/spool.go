// Package usage notes what agents are given, in a file that costs a hook one write and no lock.
// Whoever next reads the log moves that into the database.
package usage

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"memorize/internal/files"
	"memorize/store"
)

// maxBytes is the size at which a spool takes the place of the one before it.
const maxBytes = 2 << 20

// Spool is the path of such a file.
type Spool string

func (s Spool) older() string { return string(s) + ".1" }
func (s Spool) taken() string { return string(s) + ".taken" }

// Add reports no failure, since none is worth failing a hook or a search.
func (s Spool) Add(uses []store.Use) {
	line, err := json.Marshal(uses)
	if err != nil || len(uses) == 0 || os.MkdirAll(filepath.Dir(string(s)), 0o700) != nil {
		return
	}
	if info, err := os.Stat(string(s)); err == nil && (info.Size() > maxBytes || !info.Mode().IsRegular()) {
		_ = os.Rename(string(s), s.older())
	}
	f, err := os.OpenFile(string(s), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return
	}
	defer f.Close()
	_, _ = f.Write(append([]byte("\n"), line...)) // a torn line then spoils no other
}

// IsEmpty reports whether Drain would have nothing to give.
func (s Spool) IsEmpty() bool {
	return !files.Exists(string(s)) && !files.Exists(s.older()) && !files.Exists(s.taken())
}

// IsFilling reports whether s should be drained before it drops anything.
func (s Spool) IsFilling() bool {
	info, err := os.Stat(string(s))
	return err == nil && info.Size() > maxBytes/16
}

// Drain gives keep what the spool has, and removes that if it succeeds. After a crash, some may come twice.
// Callers must take turns.
func (s Spool) Drain(keep func([]store.Use) error) error {
	for _, path := range []string{s.taken(), s.older(), string(s)} {
		err := os.Rename(path, s.taken())
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		content, _ := files.Read(s.taken(), 2*maxBytes) // what cannot be read is dropped
		var all []store.Use
		for line := range strings.Lines(string(content)) {
			var uses []store.Use
			if json.Unmarshal([]byte(line), &uses) == nil {
				all = append(all, uses...)
			}
		}
		if err := keep(all); err != nil {
			return err
		}
		if err := os.RemoveAll(s.taken()); err != nil {
			return err
		}
	}
	return nil
}
