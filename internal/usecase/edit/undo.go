package edit

import (
	"cmp"
	"errors"
	"slices"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/workspace"
	"memorize/store"
)

// Undo reverses the latest change that stands: to a record, or to any if ref has no id. It returns that change.
func Undo(w *workspace.Workspace, ref workspace.Ref) (Change, error) {
	change, err := NextUndo(w, ref)
	if err != nil {
		return change, err
	}
	if change.Total == 0 {
		return change, errors.New("there is nothing to undo")
	}
	return change, Reverse(w, change.ID)
}

// NextUndo returns the change that Undo would reverse. Its Total is 0 if there is none.
func NextUndo(w *workspace.Workspace, ref workspace.Ref) (Change, error) {
	versions, err := w.Versions(ref)
	if err != nil {
		return Change{}, err
	}
	changes, err := changesTo(w, workspace.IDs(versions), true, 1)
	if err != nil || len(changes) == 0 {
		return Change{}, err
	}
	return Describe(w, changes[0], nil)
}

// Redo takes back the latest undo, and returns what that does.
func Redo(w *workspace.Workspace) (Change, error) {
	var latest int64
	for _, s := range w.Stores {
		change, err := s.DB.History().LastUndo()
		if err != nil {
			return Change{}, err
		}
		latest = max(latest, change)
	}
	if latest == 0 {
		return Change{}, errors.New("there is nothing to redo")
	}
	if err := Reverse(w, latest); err != nil {
		return Change{}, err
	}
	return Describe(w, w.Change, nil)
}

var (
	errUndone      = errors.New("that change has been taken back already")
	errOtherBranch = errors.New("that change belongs to another git branch, so nothing was changed; check that out first, " +
		"or name a record of this one with `memorize undo ID`")
)

// Reverse undoes one change, or redoes one undo. It does so once, and only if its records are still as it left them.
func Reverse(w *workspace.Workspace, change int64) error {
	what := workspace.Write{Action: "undo"}
	for _, s := range w.Stores {
		events, err := s.DB.History().Events(change)
		if err != nil {
			return err
		}
		if len(events) > 0 && events[0].Action == "undo" {
			what.Action = "redo"
		}
		// After a crash between two stores, one may have been reversed already.
		if len(events) > 0 && !events[0].Undone {
			if err := checkBranch(w, s, events); err != nil {
				return err
			}
			what.Stores = append(what.Stores, s)
			what.Rows = append(what.Rows, asLeft(s, events)...)
		}
	}
	if what.Stores == nil {
		return errUndone
	}
	return w.Write(what, func(changes workspace.Changes) error {
		for _, undo := range changes {
			if err := reverse(undo, change); err != nil {
				return err
			}
		}
		return nil
	})
}

// checkBranch refuses a change that was made to another branch's records, or that only another branch has.
func checkBranch(w *workspace.Workspace, s *replica.Store, events []store.Event) error {
	var removed []record.Version
	isBack := true
	for _, e := range events {
		now, err := s.DB.Get(e.ID)
		if err != nil {
			return err
		}
		if now != nil && now.Present == e.IsOnNoBranch() {
			return errOtherBranch
		}
		if !e.Live {
			removed = append(removed, record.Version{ID: e.ID, Rev: e.Before.Rev})
		}
		isBack = isBack && !e.Live && now != nil && now.Live && now.Rev <= e.Before.Rev
	}
	elsewhere, err := s.Elsewhere(w.Ctx, removed)
	if isBack || len(elsewhere) > 0 {
		return errOtherBranch
	}
	return err
}

// asLeft returns the records that a change left live, each as it left them.
func asLeft(s *replica.Store, events []store.Event) (rows []workspace.Row) {
	isListed := map[string]bool{}
	for _, e := range slices.Backward(events) {
		if e.Live && !isListed[e.ID] && e.ID != store.TurnsEvent {
			row := &store.Row{Live: true}
			row.ID = e.ID
			rows = append(rows, workspace.Row{Row: row, Store: s, Seen: e.After})
		}
		isListed[e.ID] = true
	}
	return rows
}

// reasonToUndo is, by the action that made a record live, why an undo deletes it. After any other, it is replaced.
var reasonToUndo = map[string]record.Reason{
	"add":           record.Retracted,
	"import":        record.Retracted,
	"learn":         record.Retracted,
	store.AutoLearn: record.Retracted,
	"redo":          record.Retracted,
	"restore":       record.Forgotten,
	"undo":          record.Forgotten,
}

func reverse(undo *replica.Change, change int64) error {
	events, err := undo.History().Events(change) // again, since another process may have been first
	if err != nil {
		return err
	}
	if len(events) == 0 || events[0].Undone {
		return errUndone
	}
	undo.MarkUndone(change)
	for _, e := range slices.Backward(events) {
		switch {
		case e.ID == store.TurnsEvent:
			err = cmp.Or(undo.LogTurns(), undo.ReverseLearned(change))
		case e.IsOnNoBranch():
			undo.SetDismissed(e.Before, e.After == store.Undismissed)
		case e.Before == nil:
			err = undo.Delete(e.ID, reasonToUndo[e.Action])
		case e.Live:
			_, err = undo.Put(e.Before, replica.Revised)
		default:
			err = bringBack(undo, e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// bringBack restores what an event removed. That is one more edit if a teammate's is still there, so that the two are disputed.
func bringBack(undo *replica.Change, removal store.Event) error {
	now, err := undo.Get(removal.ID)
	if err != nil || now == nil || now.Live {
		return err // it is back already
	}
	// A record that was restored and then corrected is as dead as the event left it.
	wasRestored, err := undo.History().ChangedAfter(removal.Change, removal.ID)
	if err != nil {
		return err
	}
	if wasRestored {
		return workspace.Changed{ID: removal.ID}
	}
	r := removal.Before
	r.DerivedFrom = nil // it is stated anew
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
