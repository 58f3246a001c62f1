package rank

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"memorize/internal/passage"
	"memorize/internal/record"
	"memorize/internal/removed"
	"memorize/internal/view"
	"memorize/store"
)

// Ranking hands out a search's matches, the best first. It reads a record's text only when that is asked for.
type Ranking struct {
	search  *Search
	waiting []*Match
	given   map[givenKey]bool
}

type givenKey struct {
	id string
	in view.Sharing
}

// Peek returns the next match with its features but no text, or nil at the end.
func (r *Ranking) Peek() *Match {
	if len(r.waiting) == 0 {
		return nil
	}
	return r.waiting[0]
}

// Skip passes over the match that Peek has returned.
func (r *Ranking) Skip() { r.waiting = r.waiting[1:] }

// Read returns the match that Peek has returned, or a newer one that may correct it.
// It returns nil for one that has gone, has been given already, or turns out to belong further down.
func (r *Ranking) Read() (*Match, error) {
	if err := r.search.newerFirst(r.waiting); err != nil {
		return nil, err
	}
	m := r.Peek()
	r.Skip()
	if m.row == nil {
		was := m.Score
		var err error
		if m.row, err = r.search.rowOf(m); err != nil || m.row == nil {
			return nil, err
		}
		if m.Score < was {
			at, _ := slices.BinarySearchFunc(r.waiting, m.Score, func(other *Match, score float64) int { return cmp.Compare(score, other.Score) })
			r.waiting = slices.Insert(slices.Clip(r.waiting), at, m)
			return nil, nil
		}
	}
	row := m.row
	key := givenKey{id: row.ID}
	if row.Origin.TurnID != "" { // earlier releases stored a fork's copy of a turn
		key.id = record.Hash(row.Project, row.Origin.TurnID, row.Text)
	}
	if r.search.Copies {
		key.in = m.In
	}
	if r.given[key] {
		return nil, nil
	}
	r.given[key] = true
	m.Record = row.Record
	m.IsOwn = m.Pieces != nil && row.Conversation() == r.search.Asking
	m.Score = min(m.Score, 1)
	return m, nil
}

// Best reads up to limit matches, however weak.
func (r *Ranking) Best(limit int) (matches []*Match, err error) {
	for len(matches) < limit && r.Peek() != nil {
		m, err := r.Read()
		if err != nil {
			return nil, err
		}
		if m != nil {
			matches = append(matches, m)
		}
	}
	return matches, nil
}

// rowOf gives for a merged pair its knowledge, so that merging makes nothing harder to find.
func (s *Search) rowOf(m *Match) (*store.Row, error) {
	db := s.stores[m.Store].DB
	if m.Pieces != nil {
		return s.readConversation(db, m)
	}
	row, err := db.At(m.candidate.N)
	if row != nil && s.isOutdated(m, &row.Record, row.Body()) {
		m.Score *= outdatedShare
	}
	if err != nil || row == nil || !row.Merged || !s.Wants(record.Knowledge) {
		return row, err
	}
	knowledge, err := db.Covering(row)
	if knowledge != nil {
		m.Span = passage.Span{}
	}
	return cmp.Or(knowledge, row), err
}

// outdatedShare is what is left of the score of a text that names what has since been removed.
const outdatedShare = 0.75

// isOutdated does not count a name that the query asks for.
func (s *Search) isOutdated(m *Match, r *record.Record, text string) bool {
	return m.Foreign == "" && slices.ContainsFunc(s.Removed.In(text), func(n removed.Name) bool {
		isKept := slices.Contains(r.KeptPairs, view.KeptDespite(n))
		return !r.When().After(n.At) && !isKept && !strings.Contains(strings.ToLower(s.Text), strings.ToLower(path.Base(n.Name)))
	})
}
