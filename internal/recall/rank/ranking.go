package rank

import (
	"cmp"

	"memorize/internal/passage"
	"memorize/internal/record"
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
// It returns nil for one that has gone or has been given already.
func (r *Ranking) Read() (*Match, error) {
	if err := r.search.newerFirst(r.waiting); err != nil {
		return nil, err
	}
	m := r.Peek()
	r.Skip()
	row, err := r.search.rowOf(m)
	if err != nil || row == nil {
		return nil, err
	}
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
		return readConversation(db, m)
	}
	row, err := db.At(m.candidate.N)
	if err != nil || row == nil || !row.Merged || !s.Wants(record.Knowledge) {
		return row, err
	}
	knowledge, err := db.Covering(row)
	if knowledge != nil {
		m.Span = passage.Span{}
	}
	return cmp.Or(knowledge, row), err
}
