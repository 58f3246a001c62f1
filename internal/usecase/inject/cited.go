package inject

import (
	"slices"
	"strings"

	"memorize/internal/cite"
	"memorize/internal/record"
	"memorize/internal/replica"
)

// A citedList says which paths a store's records cite. It has a line of a key and an id for each.
// The key is a path's hash, or an imported note's glob.
type citedList struct{ digest }

const patternMark = "\n*"

func citedListOf(r *replica.Replica) citedList { return citedList{digestOf(r, "")} }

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

// renew writes the list anew if the store has changed.
func (l citedList) renew(s *replica.Store) error {
	if l.isCurrent {
		return nil
	}
	var text strings.Builder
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
	l.write(text.String())
	return nil
}
