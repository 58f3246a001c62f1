package cite

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"memorize/internal/files"
	"memorize/internal/project"
)

const maxFileBytes = 16 << 20

// A file works out what is asked of it once.
type file struct {
	content string
	err     error
	lines   []string
	sums    func() []uint64     // of each line, without its ending
	unique  func() map[mark]int // the number of each line that no other is like
}

func newFile(content string, err error) *file {
	f := &file{content: content, err: err, lines: slices.Collect(strings.Lines(content))}
	f.sums = sync.OnceValue(func() (sums []uint64) {
		for _, line := range f.lines {
			sum := sha256.Sum256([]byte(strings.TrimRight(line, "\r\n")))
			sums = append(sums, binary.BigEndian.Uint64(sum[:]))
		}
		return sums
	})
	f.unique = sync.OnceValue(f.uniqueLines)
	return f
}

// read takes a path that may come from a stranger's snapshot; os.Root keeps it and its symlinks inside the project.
func read(p project.Project, path string) (string, error) {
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

const multiplier = 0x9E3779B97F4A7C15

func fold(lines []uint64) (sum uint64) {
	for _, line := range lines {
		sum = sum*multiplier + line
	}
	return sum
}

// exactly finds the lines that have a hash, as near as may be to where they were.
func (f *file) exactly(want uint64, was span) (found span, ok bool) {
	sums := f.sums()
	size := was.size()
	if size > len(sums) {
		return found, false
	}
	if was.first >= 1 && was.last <= len(sums) && fold(sums[was.first-1:was.last]) == want {
		return was, true
	}
	// The hash is a polynomial, so that it can roll over every window of that size.
	sum := fold(sums[:size])
	weight := fold(append([]uint64{1}, make([]uint64, size)...))
	for last := size; ; last++ {
		if sum == want && (!ok || abs(last-was.last) < abs(found.last-was.last)) {
			found = span{last - size + 1, last}
			ok = true
		}
		if last == len(sums) {
			return found, ok
		}
		sum = sum*multiplier + sums[last] - sums[last-size]*weight
	}
}

func abs(n int) int { return max(n, -n) }
