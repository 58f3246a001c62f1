package memory

import (
	"errors"
	"slices"
	"time"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// Change is one entry of the history.
type Change struct {
	Time    time.Time `json:"time"`
	Action  string    `json:"action"`
	Author  string    `json:"author"`
	Undone  bool      `json:"undone,omitempty"`
	Total   int       `json:"total"`   // how many records it touched
	Records []Touched `json:"records"` // the first of them
}

// Touched is what a change did to one record.
type Touched struct {
	Effect   string `json:"effect"` // added, removed or changed
	ID       string `json:"id"`
	Question string `json:"question,omitempty"`
	Text     string `json:"text"`
}

const maxTouched = 20

// changes lists, latest first, the changes to the record id and its other versions, or all if id is empty.
func (m *Memory) changes(sites []*site, id string, undoable bool, limit int) (all []int64, ids []string, err error) {
	if id != "" {
		rows, err := m.named(sites, id)
		if err == nil {
			rows, err = m.lineage(sites, rows, true)
		}
		if err != nil {
			return nil, nil, err
		}
		ids = idsOf(rows)
	}
	sources, err := m.sources(sites)
	for _, src := range sources {
		more, err := src.DB.Changes(ids, undoable, limit)
		if err != nil {
			return nil, nil, err
		}
		all = append(all, more...)
	}
	slices.Sort(all)
	slices.Reverse(all)
	all = slices.Compact(all)
	return all[:min(len(all), limit)], ids, err
}

// describe shows only the records in ids, unless that is nil.
func (m *Memory) describe(sites []*site, change int64, ids []string) (Change, error) {
	c := Change{Time: time.Unix(0, change).UTC().Truncate(time.Second)}
	sources, err := m.sources(sites)
	for _, src := range sources {
		events, err := src.DB.Events(change)
		if err != nil {
			return c, err
		}
		for _, e := range events {
			if c.Action, c.Author, c.Undone = e.Action, e.Author, e.Undone; ids != nil && !slices.Contains(ids, e.ID) {
				continue
			}
			if c.Total++; c.Total > maxTouched {
				continue
			}
			effect, r := "changed", e.Before
			if !e.Live {
				effect = "removed"
			} else if r == nil {
				row, err := src.DB.Get(e.ID)
				if err != nil {
					return c, err
				}
				if effect, r = "added", new(record.Record); row != nil {
					r = &row.Record
				}
			}
			c.Records = append(c.Records, Touched{effect, e.ID, r.Question, r.Text})
		}
	}
	return c, err
}

// History returns this machine's latest changes to one record and its other versions, or to all if id is empty.
func (m *Memory) History(id string, limit int) (history []Change, err error) {
	err = m.with(func(sites []*site) error {
		changes, ids, err := m.changes(sites, id, false, limit)
		history = make([]Change, len(changes))
		for i := 0; i < len(changes) && err == nil; i++ {
			history[i], err = m.describe(sites, changes[i], ids)
		}
		return err
	})
	return history, err
}

// Undo reverses the latest change that is not yet undone: to the record id, or to any if id is empty. It returns that change.
func (m *Memory) Undo(id string) (undone Change, err error) {
	err = m.with(func(sites []*site) error {
		changes, _, err := m.changes(sites, id, true, 1)
		if err != nil {
			return err
		} else if len(changes) == 0 {
			return errors.New("there is nothing to undo")
		}
		if undone, err = m.describe(sites, changes[0], nil); err != nil {
			return err
		}
		event := m.event("undo")
		// Restoring comes first in every store, so that a crash while undoing a move loses nothing.
		for _, restoring := range []bool{true, false} {
			for _, s := range sites {
				if err := m.undoIn(s, event, changes[0], restoring); err != nil {
					return err
				}
			}
		}
		m.afterChange(sites)
		return nil
	})
	return undone, err
}

// undoIn acts only if the store's part of the change has something to restore, or, without restoring, has nothing.
func (m *Memory) undoIn(s *site, event store.Event, change int64, restoring bool) error {
	db, err := s.Current()
	if err != nil {
		return err
	}
	events, err := db.Events(change)
	if len(events) == 0 || slices.ContainsFunc(events, func(e store.Event) bool { return e.Before != nil }) != restoring {
		return err
	}
	return m.write(s, event, func(c *replica.Change) error {
		c.MarkUndone(change)
		for _, e := range slices.Backward(events) {
			now, err := c.Get(e.ID)
			switch {
			case err != nil || now == nil:
			case e.Before == nil:
				err = c.Delete(e.ID)
			case !e.Live || now.Live: // taking a pin back must not revive what was deleted since
				_, err = c.Save(e.Before)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
