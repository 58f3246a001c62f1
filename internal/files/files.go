// Package files reads text files and replaces files atomically.
package files

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads text that may start with a byte order mark, UTF-16's included.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadText returns a regular file's text, unless it is larger than limit bytes.
func ReadText(path string, limit int64) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	if info.Size() > limit {
		return "", fmt.Errorf("%s is larger than the limit of %d MB", path, limit>>20)
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	var text strings.Builder
	text.Grow(int(info.Size()))
	_, err = io.Copy(&text, Decode(f))
	return text.String(), err
}

// Unix gives a text Unix line endings.
func Unix(text string) string { return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text) }

// EachLine calls fn for each line of r. Of a line over limit bytes, fn gets only the start. The bytes are reused.
func EachLine(r io.Reader, limit int, fn func(line []byte, whole bool)) error {
	var line []byte
	for reader := bufio.NewReaderSize(r, 64<<10); ; {
		part, err := reader.ReadSlice('\n')
		if len(line) <= limit+len("\r\n") {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if text := bytes.TrimRight(line, "\r\n"); len(line) > 0 {
			fn(text, len(text) <= limit)
		}
		if line = line[:0]; errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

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
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".tmp*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = io.Copy(f, r)
	if err := cmp.Or(err, f.Chmod(mode), f.Sync(), f.Close(), check()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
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

// Exists reports whether anything is at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// RefuseLinks fails if any of the paths is a symlink. A repository can carry
// one that points anywhere.
func RefuseLinks(paths ...string) error {
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a symlink, and a project's files may not lead elsewhere; replace it with the real thing", path)
		}
	}
	return nil
}

// AddLines appends the lines that a file such as .gitignore does not have yet.
func AddLines(path string, lines ...string) error {
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text := string(old)
	for _, line := range lines {
		if strings.Contains("\n"+strings.ReplaceAll(text, "\r", "")+"\n", "\n"+line+"\n") {
			continue
		}
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		text += line + "\n"
	}
	if text == string(old) {
		return nil
	}
	return Replace(path, 0o644, strings.NewReader(text))
}
