// Package files reads text files and replaces files atomically.
package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSettings is the size of the largest small file, such as memorize.conf or .gitignore, that is read.
const MaxSettings = 1 << 20

// Decode reads text that may start with a byte order mark, UTF-16's included.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadText returns a regular file's text, unless it is larger than limit bytes.
func ReadText(path string, limit int64) (string, error) {
	f, size, err := Open(path, limit)
	if err != nil {
		return "", err
	}
	defer f.Close()
	var text strings.Builder
	text.Grow(int(size))
	_, err = io.Copy(&text, Decode(f))
	return text.String(), err
}

// Read is ReadText for a file whose bytes must stay as they are.
func Read(path string, limit int64) ([]byte, error) {
	f, _, err := Open(path, limit)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(f)
}

// Open opens a regular file of at most limit bytes. It does not wait for a pipe's writer, or read a device.
func Open(path string, limit int64) (f *os.File, size int64, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a regular file", path)
	}
	if info.Size() > limit {
		return nil, 0, fmt.Errorf("%s is larger than the limit of %d MB", path, limit>>20)
	}
	f, err = os.Open(path)
	return f, info.Size(), err
}

// Unix gives a text Unix line endings.
func Unix(text string) string { return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text) }

// Line is one line of a text.
type Line struct {
	Text  []byte // without its ending; the bytes are reused
	Whole bool   // otherwise Text is only its start
	Size  int64  // in the text, with its ending
}

// EachLine calls fn for each line of r. Of a line over limit bytes, fn gets only the start.
func EachLine(r io.Reader, limit int, fn func(Line)) error {
	var line []byte
	var size int64
	reader := bufio.NewReaderSize(r, 64<<10)
	for {
		part, err := reader.ReadSlice('\n')
		size += int64(len(part))
		if len(line) <= limit+len("\r\n") {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(line) > 0 {
			text := bytes.TrimRight(line, "\r\n")
			fn(Line{text, len(text) <= limit, size})
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		line = line[:0]
		size = 0
	}
}

// Exists reports whether anything is at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Size is 0 for a file that is not there.
func Size(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// RefuseLinks fails if any of the paths is a symlink. A repository can carry
// one that points anywhere.
func RefuseLinks(paths ...string) error {
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a symlink, and a project's files may not lead elsewhere; "+
				"replace it with the real thing", path)
		}
	}
	return nil
}

// AddLines appends the lines that a file such as .gitignore does not have yet.
func AddLines(path string, lines ...string) error {
	old, err := Read(path, MaxSettings)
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

// IsWithin reports whether path is dir, or lies in it.
func IsWithin(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// IsPath reports whether name is an absolute path on any platform.
func IsPath(name string) bool { return len(name) > 1 && (name[0] == '/' || name[1] == ':') }

// Tail returns the end of a regular file, or nothing if it cannot be read.
func Tail(path string, limit int64) []byte {
	f, size, err := Open(path, math.MaxInt64)
	if err != nil {
		return nil
	}
	defer f.Close()
	tail := make([]byte, min(size, limit))
	n, _ := f.ReadAt(tail, size-int64(len(tail)))
	return tail[:n]
}

// Slashed spells a path with slashes, whichever system it is from.
func Slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }
