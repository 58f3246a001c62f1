package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/workspace"
	"memorize/store"
)

// Delete removes records as one change, or none if any ref is wrong. It returns their full ids.
// It settles a dispute for the edits that it leaves, which then outlast a teammate who settles it the other way.
func Delete(w *workspace.Workspace, refs []workspace.Ref) ([]string, error) {
	w.EmbedLater() // it brings no text
	rows, err := workspace.Gather(refs, w.Reachable)
	if err != nil {
		return nil, err
	}
	return workspace.Names(rows), w.WriteEach("delete", rows, func(change *replica.Change, row workspace.Row) error {
		if err := remove(change, row); err != nil || row.Replaces == "" {
			return err
		}
		edits, err := change.Edits(row.Family())
		for _, edit := range edits {
			if row.Disputes(&edit.Record) {
				change.Restate(edit)
			}
		}
		return err
	})
}

func remove(change *replica.Change, row workspace.Row) error {
	return change.Forget(row.Row, row.PartOf != "")
}

// Restore makes records live again that were deleted, or that this branch lacks. It returns their ids.
func Restore(w *workspace.Workspace, refs []workspace.Ref) (restored []string, err error) {
	rows, err := workspace.Gather(refs, func(ref workspace.Ref) ([]workspace.Row, error) { return Restorable(w, ref) })
	if err != nil {
		return nil, err
	}
	err = w.WriteEach("restore", rows, func(change *replica.Change, row workspace.Row) error {
		if row.Text == "" && slices.ContainsFunc(rows, func(turn workspace.Row) bool { return turn.PartOf == row.ID }) {
			return nil // a conversation's own tombstone
		}
		if row.Body() == "" {
			return fmt.Errorf("%s was purged, so its text is gone", row.ID)
		}
		row.DerivedFrom = nil // it is stated anew
		if _, err := change.Put(&row.Record, replica.Revised); err != nil {
			return err
		}
		restored = record.Union(restored, []string{row.Name()})
		return change.MarkSources(row.Sources)
	})
	return restored, err
}

// Revive restores a record that no branch holds, as e makes it.
func Revive(w *workspace.Workspace, ref workspace.Ref, e Edit) (saved Saved, err error) {
	rows, err := w.Reachable(ref)
	if err != nil {
		return saved, err
	}
	err = w.WriteEach("restore", rows, func(change *replica.Change, row workspace.Row) error {
		change.Dismiss(row.ID) // or with a new text, the old one would still be listed
		row.DerivedFrom = nil
		saved, err = revise(w, change, row, e)
		return cmp.Or(err, change.MarkSources(row.Sources))
	})
	return saved, err
}

// Restorable returns what Restore would bring back. Of a conversation, that is the turns that were deleted last,
// and none that had been deleted before.
func Restorable(w *workspace.Workspace, ref workspace.Ref) ([]workspace.Row, error) {
	rows, err := everKnown(w, ref)
	if err != nil || rows[0].PartOf == "" || rows[0].Live {
		return rows, err
	}
	history := rows[0].Store.DB.History()
	changes, err := history.Changes(workspace.IDs(rows), false, 1)
	if err != nil || len(changes) == 0 {
		return rows, err
	}
	events, err := history.Events(changes[0])
	return slices.DeleteFunc(rows, func(row workspace.Row) bool {
		return !slices.ContainsFunc(events, func(e store.Event) bool { return e.ID == row.ID })
	}), err
}

// everKnown is Workspace.Named, but also looks in git's history, which takes long.
func everKnown(w *workspace.Workspace, ref workspace.Ref) ([]workspace.Row, error) {
	rows, err := w.Named(ref)
	if err == nil || len(ref.ID) < 4 {
		return rows, err
	}
	for _, s := range w.Stores {
		if err := s.RecoverCommitted(w.Ctx, strings.ToLower(ref.ID)); err != nil {
			return nil, err
		}
	}
	return w.Named(ref)
}
