package files

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"
)

// readerPatience is how long a file on Windows may be kept from being replaced.
const readerPatience = 2 * time.Second

// Replace gives path the content of r, durably and whole or not at all. An
// existing file keeps its mode, and a symlink stays one.
func Replace(path string, mode fs.FileMode, r io.Reader) error {
	return ReplaceIf(path, mode, r, func() error { return nil })
}

// ReplaceIf is Replace, with a check that can call it off at the last moment.
func ReplaceIf(path string, mode fs.FileMode, r io.Reader, check func() error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := CreateBeside(path)
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = io.Copy(f, r)
	if err := cmp.Or(err, f.Chmod(mode), f.Sync(), f.Close()); err != nil {
		return err
	}
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		if err := check(); err != nil {
			return err
		}
		err := os.Rename(f.Name(), path)
		// Windows refuses while any program has the file open.
		if runtime.GOOS != "windows" || !robustio.IsEphemeralError(err) || time.Since(start) > readerPatience {
			return err
		}
	}
}

// ReplaceProgram is Replace for a program or a library that may be running. Windows lets such a file
// be renamed, but not replaced or deleted, so it stays beside the new one until the next time.
func ReplaceProgram(path string, r io.Reader) error {
	if runtime.GOOS != "windows" {
		return Replace(path, 0o755, r)
	}
	RemoveLeftovers(path)
	aside := fmt.Sprint(path, ".tmp", time.Now().UnixNano())
	defer os.Remove(aside)
	return ReplaceIf(path, 0o755, r, func() error {
		if !Exists(path) {
			return nil
		}
		return robustio.Rename(path, aside)
	})
}

// CreateBeside makes a file that is to be renamed to path.
func CreateBeside(path string) (*os.File, error) {
	return os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".tmp*")
}

// RemoveLeftovers deletes what killed processes left of CreateBeside(path). No other process may be at that work.
func RemoveLeftovers(path string) {
	dir := filepath.Dir(path)
	entries, _ := os.ReadDir(dir) // no folder, no leftovers
	for _, entry := range entries {
		random, ok := strings.CutPrefix(strings.TrimSuffix(entry.Name(), "-journal"), filepath.Base(path)+".tmp")
		if ok && len(random) > 4 && strings.Trim(random, "0123456789") == "" {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// Copy replaces the file at to with the one at from.
func Copy(from, to string, mode fs.FileMode) error {
	f, err := os.Open(from)
	if err != nil {
		return err
	}
	defer f.Close()
	return Replace(to, mode, f)
}
