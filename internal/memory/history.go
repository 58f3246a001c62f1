package memory

import (
	"context"
	"errors"
	"fmt"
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
	Title    string `json:"-"`
}

const maxTouched = 20

// versionsOf returns the ids of a record and its other versions, or nil, which is all, for an empty id.
func (c *call) versionsOf(id string) ([]string, error) {
	if id == "" {
		return nil, nil
	}
	rows, err := c.named(id)
	if err != nil {
		return nil, err
	}
	rows, err = c.lineage(rows, true)
	return idsOf(rows), err
}

// changes lists, latest first, those that touched one of ids.
func (c *call) changes(ids []string, undoable bool, limit int) (all []int64, err error) {
	for _, s := range c.stores {
		more, err := s.DB.Changes(ids, undoable, limit)
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	slices.Sort(all)
	slices.Reverse(all)
	all = slices.Compact(all)
	return all[:min(len(all), limit)], nil
}

// describe shows only the records in ids, unless that is nil.
func (c *call) describe(change int64, ids []string) (Change, error) {
	out := Change{Time: time.Unix(0, change).UTC().Truncate(time.Second)}
	for _, s := range c.stores {
		events, err := s.DB.Events(change)
		if err != nil {
			return out, err
		}
		for _, e := range events {
			out.Action = e.Action
			out.Author = e.Author
			out.Undone = e.Undone
			if ids != nil && !slices.Contains(ids, e.ID) {
				continue
			}
			out.Total++
			if out.Total > maxTouched {
				continue
			}
			touched, err := effectOf(s.DB, e)
			if err != nil {
				return out, err
			}
			out.Records = append(out.Records, touched)
		}
	}
	return out, nil
}

func effectOf(db *store.Store, e store.Event) (Touched, error) {
	touched := func(effect string, r *record.Record) Touched {
		return Touched{effect, e.ID, r.Question, r.Text, r.Title()}
	}
	if !e.Live {
		return touched("removed", e.Before), nil
	}
	if e.Before != nil {
		return touched("changed", e.Before), nil
	}
	row, err := db.Get(e.ID)
	if row == nil {
		return Touched{Effect: "added", ID: e.ID}, err
	}
	return touched("added", &row.Record), nil
}

// History returns this machine's latest changes to one record and its other versions, or to all if id is empty.
func (m *Memory) History(ctx context.Context, id string, limit int) ([]Change, error) {
	return with(ctx, m, func(c *call) ([]Change, error) {
		ids, err := c.versionsOf(id)
		if err != nil {
			return nil, err
		}
		changes, err := c.changes(ids, false, limit)
		if err != nil {
			return nil, err
		}
		history := make([]Change, len(changes))
		for i, change := range changes {
			history[i], err = c.describe(change, ids)
			if err != nil {
				return nil, err
			}
		}
		return history, nil
	})
}

// Undo reverses the latest change that is not yet undone: to the record id, or to any if id is empty.
// It returns that change.
func (m *Memory) Undo(ctx context.Context, id string) (Change, error) {
	return with(ctx, m, func(c *call) (undone Change, err error) {
		ids, err := c.versionsOf(id)
		if err != nil {
			return undone, err
		}
		changes, err := c.changes(ids, true, 1)
		if err != nil {
			return undone, err
		}
		if len(changes) == 0 {
			return undone, errors.New("there is nothing to undo")
		}
		undone, err = c.describe(changes[0], nil)
		if err != nil {
			return undone, err
		}
		return undone, c.reverse(changes[0], c.event("undo"))
	})
}

// Redo takes back the latest undo, and returns what that does.
func (m *Memory) Redo(ctx context.Context) (Change, error) {
	return with(ctx, m, func(c *call) (redone Change, err error) {
		var latest int64
		for _, s := range c.stores {
			change, err := s.DB.LastUndo()
			if err != nil {
				return redone, err
			}
			latest = max(latest, change)
		}
		if latest == 0 {
			return redone, errors.New("there is nothing to redo")
		}
		if err := c.checkUntouched(latest); err != nil {
			return redone, err
		}
		event := c.event("redo")
		if err := c.reverse(latest, event); err != nil {
			return redone, err
		}
		return c.describe(event.Change, nil)
	})
}

// checkUntouched fails if a record of a change has been edited, deleted or restored since.
func (c *call) checkUntouched(change int64) error {
	for _, s := range c.stores {
		events, err := s.DB.Events(change)
		if err != nil {
			return err
		}
		seen := map[string]bool{}
		for _, e := range slices.Backward(events) {
			now, err := s.DB.Get(e.ID)
			if err != nil {
				return err
			}
			if !seen[e.ID] && now != nil && now.Live != e.Live {
				return fmt.Errorf("%q has changed since, so nothing was changed; `memorize history %s` shows how",
					now.Title(), e.ID)
			}
			seen[e.ID] = true
		}
	}
	return nil
}

func (c *call) reverse(change int64, event store.Event) error {
	restores := func(e store.Event) bool { return e.Before != nil }
	// Restoring comes first in every store, so that a crash while undoing a move loses nothing.
	for _, restoring := range []bool{true, false} {
		for _, s := range c.stores {
			events, err := s.DB.Events(change)
			if err != nil {
				return err
			}
			if len(events) == 0 || slices.ContainsFunc(events, restores) != restoring {
				continue
			}
			if err := c.write(s, event, func(undo *replica.Change) error { return reverse(undo, events) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func reverse(undo *replica.Change, events []store.Event) error {
	undo.MarkUndone(events[0].Change)
	for _, e := range slices.Backward(events) {
		now, err := undo.Get(e.ID)
		switch {
		case err != nil || now == nil:
		case e.Before == nil:
			err = undo.Delete(e.ID)
		case !e.Live || now.Live: // taking a pin back must not revive what was deleted since
			_, err = undo.Put(e.Before, replica.Revised)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
