package inject

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/cite"
	"memorize/internal/config"
	"memorize/internal/record"
	"memorize/internal/replica"
)

// A citedList is a file that says which paths a store's records cite, so that the hook after each read
// need not open the store. Between two copies of the store's state, it has a line of a key and an id for each.
// The key is a path's hash, or a rule's pattern.
type citedList struct {
	path, state string
	lines       string
	isCurrent   bool
}

const patternMark = "\n*"

func citedListOf(r *replica.Replica) citedList {
	l := citedList{path: config.StateDir("cited/" + record.Hash(r.Database)), state: record.Hash(r.State())}
	text, _ := os.ReadFile(l.path) // without it, the store is asked
	l.lines = string(text)
	l.isCurrent = strings.HasPrefix(l.lines, l.state+"\n") && strings.HasSuffix(l.lines, "\n"+l.state)
	return l
}

// idsFor returns the records that cite a path.
func (l citedList) idsFor(path string) (ids []string) {
	for _, rest := range strings.Split(l.lines, "\n"+record.Hash(path)+"\t")[1:] {
		id, _, _ := strings.Cut(rest, "\n")
		ids = append(ids, id)
	}
	for _, rest := range strings.Split(l.lines, patternMark)[1:] {
		line, _, _ := strings.Cut(rest, "\n")
		if pattern, id, _ := strings.Cut(line, "\t"); record.Covers(pattern, path) {
			ids = append(ids, id)
		}
	}
	return ids
}

// mayConcern reports whether the store has to be asked about a file.
func (l citedList) mayConcern(file cite.Touch, shown []string) bool {
	isNew := func(id string) bool {
		return file.Changed || !slices.Contains(shown, id) && (file.Last > 0 || !slices.Contains(shown, countedKey(id)))
	}
	return !l.isCurrent || slices.ContainsFunc(l.idsFor(file.Path), isNew)
}

// renew writes the list anew if the store has changed. It only saves time, so it ignores a failure to write.
func (l citedList) renew(s *replica.Store) error {
	if l.isCurrent {
		return nil
	}
	var text strings.Builder
	text.WriteString(l.state)
	err := s.DB.Search().Citations(func(id, path string, isPattern bool) {
		if isPattern {
			text.WriteString(patternMark + path + "\t" + id)
		} else {
			text.WriteString("\n" + record.Hash(path) + "\t" + id)
		}
	})
	if err != nil {
		return err
	}
	_ = os.MkdirAll(filepath.Dir(l.path), 0o700)
	_ = os.WriteFile(l.path, []byte(text.String()+"\n"+l.state), 0o600)
	return nil
}
