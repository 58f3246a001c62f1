package purge

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/replica"
	"memorize/internal/text"
	"memorize/store"
)

// pieceBytes of a text, in a row, show that a file has it.
const pieceBytes = 32

// removeCopies deletes the files that memorize has made beside its stores, and that have one of the records:
// drafts, what an editor or a killed process has left, and damaged databases that were kept aside.
func removeCopies(loc replica.Location, rows []*store.Row) (err error) {
	places := slices.Concat(
		[]string{config.StateDir("drafts"), config.StateDir("cited")},
		within(os.TempDir(), `^memorize\d+$`),
		within(loc.Dir(), `^\Q`+filepath.Base(loc.Database)+`\E\.(?:damaged-|tmp)`),
		within(loc.Dir(), `^\Q`+filepath.Base(loc.Snapshot)+`\E\.tmp\d+$`),
	)
	wanted := piecesOf(rows)
	for _, place := range places {
		_ = filepath.WalkDir(place, func(path string, entry fs.DirEntry, unreadable error) error { // such are not ours
			if unreadable == nil && entry.Type().IsRegular() && wanted.areIn(path) {
				err = errors.Join(err, os.Remove(path))
			}
			return nil
		})
	}
	return err
}

// within lists what a folder has under names that match.
func within(dir, pattern string) (paths []string) {
	matches := text.Pattern(pattern)
	entries, _ := os.ReadDir(dir) // no folder, no files
	for _, entry := range entries {
		if matches().MatchString(entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// pieces are the ids of records and the parts of their texts, by length.
type pieces map[int]map[string]bool

func piecesOf(rows []*store.Row) pieces {
	all := pieces{}
	add := func(piece string) {
		if all[len(piece)] == nil {
			all[len(piece)] = map[string]bool{}
		}
		all[len(piece)][piece] = true
	}
	for _, row := range rows {
		add(row.ID)
		for line := range strings.Lines(row.Body()) { // JSON spells a line's end otherwise
			line = strings.TrimSpace(line)
			if len(line) >= pieceBytes {
				add(line[:pieceBytes])
				add(line[len(line)-pieceBytes:])
			} else if line != "" && line == row.Text {
				add(line)
			}
		}
	}
	return all
}

func (all pieces) areIn(path string) bool {
	content, _ := files.Read(path, math.MaxInt64) // another user's is not ours
	for size, wanted := range all {
		for at := 0; at+size <= len(content); at++ {
			if wanted[string(content[at:at+size])] {
				return true
			}
		}
	}
	return false
}
