// Package cite ties a memory to lines of a project's files, and tells when they have changed.
package cite

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"memorize/internal/files"
	"memorize/internal/project"
	"memorize/internal/record"
)

const (
	maxFileBytes = 16 << 20
	maxPathBytes = 1024
)

// Parse reads "path", "path:10" or "path:10-30". It checks only the form.
func Parse(spec string) (record.Citation, error) {
	c := record.Citation{Path: strings.TrimSpace(spec)}
	if i := strings.LastIndexByte(c.Path, ':'); i > 0 && strings.Trim(c.Path[i+1:], "0123456789-") == "" {
		c.Path, c.Lines = c.Path[:i], c.Path[i+1:]
		if _, _, ok := lineRange(c.Lines); !ok {
			return c, fmt.Errorf("%q has no valid lines; write path:10-30", spec)
		}
	}
	return c, nil
}

func lineRange(lines string) (first, last int, ok bool) {
	from, to, isRange := strings.Cut(lines, "-")
	if !isRange {
		to = from
	}
	first, _ = strconv.Atoi(from)
	last, _ = strconv.Atoi(to)
	return first, last, first >= 1 && last >= first
}

// Pin gives c its hash, and its path as seen from the project's root, from where a relative path is read.
func Pin(p project.Project, c record.Citation) (record.Citation, error) {
	path := filepath.FromSlash(c.Path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Root, path)
	}
	rel, inside := p.Rel(project.Resolve(path))
	if !inside {
		return c, fmt.Errorf("%s is outside the project; cite a file under %s", c.Path, p.Root)
	}
	lines, err := readLines(p, rel)
	if errors.Is(err, fs.ErrNotExist) {
		return c, fmt.Errorf("the project has no file %s", rel)
	}
	if err != nil {
		return c, fmt.Errorf("cannot cite %s: %w", rel, err)
	}
	if first, last, ok := lineRange(c.Lines); ok {
		if last > len(lines) {
			return c, fmt.Errorf("%s has %d lines, so it has no line %d", rel, len(lines), last)
		}
		lines = lines[first-1 : last]
	}
	return record.Citation{Path: rel, Lines: c.Lines, Hash: fmt.Sprintf("%016x", fold(lines))}, nil
}

// Check returns "" if the cited lines are still in the file, wherever, and otherwise what happened.
func Check(p project.Project, c record.Citation) string {
	want, err := strconv.ParseUint(c.Hash, 16, 64)
	if err != nil {
		return "" // never pinned
	}
	lines, err := readLines(p, c.Path)
	if err != nil {
		return c.Path + " is gone"
	}
	size := len(lines)
	if first, last, ok := lineRange(c.Lines); ok {
		size = last - first + 1
	}
	if size <= len(lines) {
		// The hash is a polynomial, so that it can roll over every window of that size.
		sum := fold(lines[:size])
		weight := fold(append([]uint64{1}, slices.Repeat([]uint64{0}, size)...))
		for i := size; sum != want && i < len(lines); i++ {
			sum = sum*multiplier + lines[i] - lines[i-size]*weight
		}
		if sum == want {
			return ""
		}
	}
	return c.String() + " has changed"
}

const multiplier = 0x9E3779B97F4A7C15

func fold(lines []uint64) (sum uint64) {
	for _, line := range lines {
		sum = sum*multiplier + line
	}
	return sum
}

// CheckName is for a file that is on another machine.
func CheckName(c record.Citation) error {
	if !filepath.IsLocal(c.Path) || len(c.Path) > maxPathBytes {
		return fmt.Errorf("%.80q is not a path inside the project; give it from the project's root", c.Path)
	}
	return nil
}

// Read returns a file of the project. The path may come from a stranger's
// snapshot; os.Root keeps it and its symlinks inside the project.
func Read(p project.Project, path string) (string, error) {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return "", err
	}
	defer root.Close()
	info, err := root.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return "", fmt.Errorf("it is not a file of at most %d MB", maxFileBytes>>20)
	}
	f, err := root.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	content, err := io.ReadAll(files.Decode(f))
	return string(content), err
}

// readLines returns a hash of each line, without its ending.
func readLines(p project.Project, path string) (lines []uint64, err error) {
	content, err := Read(p, path)
	for line := range strings.Lines(content) {
		sum := sha256.Sum256([]byte(strings.TrimRight(line, "\r\n")))
		lines = append(lines, binary.BigEndian.Uint64(sum[:]))
	}
	return lines, err
}
