package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/text"
	"memorize/store"
)

// Changed refuses a write, since a record is no longer as its caller saw it.
type Changed struct {
	ID  string         // that the caller gave
	Now *record.Record // nil if it is no longer live
}

func (e Changed) Error() string {
	if e.Now == nil {
		return fmt.Sprintf("%s has changed since, so nothing was changed; `memorize history %[1]s` shows how", e.ID)
	}
	return fmt.Sprintf("the record has changed since that version, so nothing was changed; version %s says:\n%s",
		e.Now.Seen(), text.Clip(e.Now.Describe(), 6000))
}

// reread gives row the state that it has inside a write, and fails if that is not what its caller saw.
func (row Row) reread(change *replica.Change) error {
	now, err := change.Get(row.ID)
	if err != nil {
		return err
	}
	named, _, _ := strings.Cut(cmp.Or(row.Seen, row.ID), ".")
	switch {
	case now == nil || now.Live != row.Live:
		return Changed{ID: named}
	case !now.IsAsSeen(row.Seen):
		return Changed{named, &now.Record}
	}
	*row.Row = *now
	return nil
}

// A Write says what a change is about.
type Write struct {
	// Action names it in the history. With none, it has no history and cannot be undone.
	Action string
	// Rows are read again once their stores are locked. If one has changed since its caller saw it, nothing is written.
	Rows []Row
	// Stores are those that it changes besides the rows' own.
	Stores []*replica.Store
}

// Changes has the open change of each store of a Write.
type Changes map[*replica.Store]*replica.Change

// Write commits what fn does to all its stores, or to none. The snapshots and the vectors follow when the call ends.
func (w *Workspace) Write(what Write, fn func(Changes) error) error {
	stores := slices.DeleteFunc(slices.Clone(w.Stores), func(s *replica.Store) bool {
		hasRow := slices.ContainsFunc(what.Rows, func(row Row) bool { return row.Store == s })
		return !hasRow && !slices.Contains(what.Stores, s)
	})
	event := store.Event{Action: what.Action}
	if what.Action != "" {
		w.Change = cmp.Or(w.Change, time.Now().UnixNano())
		event.Author = w.Author()
	}
	event.Change = w.Change
	err := replica.WriteAll(w.Ctx, event, stores, func(open []*replica.Change) error {
		changes := Changes{}
		for i, s := range stores {
			changes[s] = open[i]
		}
		for _, row := range what.Rows {
			if err := row.reread(changes[row.Store]); err != nil {
				return err
			}
		}
		if err := fn(changes); err != nil || w.BeforeCommit == nil || what.Action == "" {
			return err
		}
		return w.BeforeCommit(changes)
	})
	if err == nil {
		w.written = record.Union(w.written, stores)
	}
	return err
}

// WriteTo is Write for one store.
func (w *Workspace) WriteTo(s *replica.Store, action string, fn func(*replica.Change) error) error {
	return w.Write(Write{Action: action, Stores: []*replica.Store{s}}, func(changes Changes) error { return fn(changes[s]) })
}

// WriteEach is a Write that calls fn for each row.
func (w *Workspace) WriteEach(action string, rows []Row, fn func(*replica.Change, Row) error) error {
	return w.Write(Write{Action: action, Rows: rows}, func(changes Changes) error { return changes.Each(rows, fn) })
}

// Each calls fn for each row with its store's change, and stops at the first error.
func (changes Changes) Each(rows []Row, fn func(*replica.Change, Row) error) error {
	for _, row := range rows {
		if err := fn(changes[row.Store], row); err != nil {
			return err
		}
	}
	return nil
}
