package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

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

// Describe returns a change, or for 0 the one that Undo would reverse. Its Total is 0 if there is none.
func (m *Memory) Describe(ctx context.Context, change int64) (Change, error) {
	return with(ctx, m, func(c *call) (Change, error) {
		if change != 0 {
			return c.describe(change, nil)
		}
		latest, err := c.changes(nil, true, 1)
		if err != nil || len(latest) == 0 {
			return Change{}, err
		}
		return c.describe(latest[0], nil)
	})
}

// Reverse undoes one change, or redoes one undo. It does so once, and only if no later change rests on it.
func (m *Memory) Reverse(ctx context.Context, change int64) error {
	return m.do(ctx, func(c *call) error {
		described, err := c.describe(change, nil)
		if err != nil {
			return err
		}
		if described.Undone || described.Total == 0 {
			return errUndone
		}
		if err := c.checkUntouched(change); err != nil {
			return err
		}
		if described.Action == "undo" {
			return c.reverse(change, c.event("redo"))
		}
		return c.reverse(change, c.event("undo"))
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
			if seen[e.ID] {
				continue
			}
			now, err := s.DB.Get(e.ID)
			if err != nil {
				return err
			}
			isLater, err := s.DB.ChangedAfter(change, e.ID)
			if err != nil {
				return err
			}
			if now != nil && (now.Live != e.Live || isLater) {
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
			if err := c.write(s, event, func(undo *replica.Change) error { return reverse(undo, change) }); err != nil {
				return err
			}
		}
	}
	return nil
}

var errUndone = errors.New("that change has been taken back already")

func reverse(undo *replica.Change, change int64) error {
	events, err := undo.Events(change) // again, since another process may have been first
	if err != nil {
		return err
	}
	if len(events) == 0 || events[0].Undone {
		return errUndone
	}
	undo.MarkUndone(change)
	for _, e := range slices.Backward(events) {
		now, err := undo.Get(e.ID)
		switch {
		case err != nil || now == nil:
		case e.Before == nil:
			err = undo.Delete(e.ID)
		case !e.Live:
			err = bringBack(undo, e.Before)
		case now.Live: // taking a pin back must not revive what was deleted since
			_, err = undo.Put(e.Before, replica.Revised)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// bringBack makes r one more edit if a teammate's is still there, so that the two are marked as disputed.
func bringBack(undo *replica.Change, r *record.Record) error {
	edits, err := undo.Edits(r.Family())
	if err != nil {
		return err
	}
	if len(edits) > 0 && r.Replaces == "" && edits[0].ID != r.ID {
		r.Succeed(&edits[0].Record)
	}
	_, err = undo.Put(r, replica.Revised)
	return err
}
