// Package cite ties a memory to lines of a project's files, and tells when they have changed.
package cite

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"memorize/internal/project"
	"memorize/internal/record"
)

// MaxFiles is how many a record can cite.
const MaxFiles = 20

const maxPathBytes = 1024

// Parse reads "path", "path:10" or "path:10-30". It checks only the form.
func Parse(spec string) (record.Citation, error) {
	c := record.Citation{Path: strings.TrimSpace(spec)}
	if i := strings.LastIndexByte(c.Path, ':'); i > 0 && strings.Trim(c.Path[i+1:], "0123456789-") == "" {
		c.Path, c.Lines = c.Path[:i], c.Path[i+1:]
		if _, ok := spanOf(c.Lines); !ok {
			return c, fmt.Errorf("%q has no valid lines; write path:10-30", spec)
		}
	}
	return c, nil
}

// A span is lines of a file, counted from 1.
type span struct{ first, last int }

func spanOf(lines string) (s span, ok bool) {
	from, to, isRange := strings.Cut(lines, "-")
	if !isRange {
		to = from
	}
	s.first, _ = strconv.Atoi(from)
	s.last, _ = strconv.Atoi(to)
	return s, s.first >= 1 && s.last >= s.first && s.last <= maxFileBytes
}

func (s span) size() int { return s.last - s.first + 1 }

func (s span) String() string {
	if s.first == s.last {
		return fmt.Sprint(s.first)
	}
	return fmt.Sprint(s.first, "-", s.last)
}

// Pin gives c its hash and its landmarks, and its path as seen from the project's root,
// from where a relative path is read.
func (k *Checker) Pin(c record.Citation) (record.Cited, error) {
	path := filepath.FromSlash(c.Path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(k.project.Root, path)
	}
	path = project.Resolve(path)
	if tree := k.project.TreeOf(path); tree.Root != k.project.Root {
		return NewChecker(tree).Pin(record.Citation{Path: path, Lines: c.Lines})
	}
	rel, inside := k.project.Rel(path)
	if !inside {
		return record.Cited{}, fmt.Errorf("%s is outside the project; cite a file under %s", c.Path, k.project.Root)
	}
	f := k.file(rel)
	if errors.Is(f.err, fs.ErrNotExist) {
		return record.Cited{}, fmt.Errorf("the project has no file %s", rel)
	}
	if f.err != nil {
		return record.Cited{}, fmt.Errorf("cannot cite %s: %w", rel, f.err)
	}
	pinned := record.Cited{Citation: record.Citation{Path: rel, Lines: c.Lines}}
	sums := f.sums()
	if s, ok := spanOf(c.Lines); ok {
		if s.last > len(sums) {
			return pinned, fmt.Errorf("%s has %d lines, so it has no line %d", rel, len(sums), s.last)
		}
		sums = sums[s.first-1 : s.last]
		pinned.Landmarks = f.landmarks(s)
	}
	pinned.Hash = fmt.Sprintf("%016x", fold(sums))
	return pinned, nil
}

// CheckName is for a file that is on another machine.
func CheckName(c record.Citation) error {
	if !filepath.IsLocal(c.Path) || len(c.Path) > maxPathBytes {
		return fmt.Errorf("%.80q is not a path inside the project; give it from the project's root", c.Path)
	}
	return nil
}
