package review

import (
	"errors"
	"slices"

	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/edit"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// A Choice is what a user decides about the records of a case.
type Choice string

// The choices.
const (
	// Keep says that they are all true. One record alone is confirmed if it is stale or a new rule,
	// restored if no branch holds it, and stays personal if it was offered for sharing.
	Keep   Choice = "keep"
	Forget Choice = "forget"
	// Rewrite edits one record, and keeps it.
	Rewrite Choice = "rewrite"
	Share   Choice = "share"
	// Combine makes one record of them all, with a new text.
	Combine Choice = "combine"
)

// Answer settles a case. Its Refs are the records that the Choice is about, as the user saw them.
type Answer struct {
	Reason Reason
	Choice Choice
	Refs   []workspace.Ref
	// Edit is for Rewrite and Combine. Its CodeSeen is for a stale record.
	Edit edit.Edit
}

// Settle carries out an answer as one change, unless a record has changed since the user saw it.
func Settle(w *workspace.Workspace, a Answer) (saved edit.Saved, err error) {
	switch {
	case len(a.Refs) == 0:
		return saved, errors.New("name the records to settle")
	case a.Choice == Forget:
		_, err = edit.Delete(w, a.Refs)
		return saved, err
	case a.Choice == Combine:
		return edit.Combine(w, a.Refs, a.Edit)
	case a.Choice == Share:
		ids, err := edit.Move(w, a.Refs, view.Team)
		if err != nil {
			return saved, err
		}
		return edit.Saved{Status: "shared", ID: ids[0]}, nil
	case a.Choice == Keep && !slices.Contains([]Reason{Changed, NoBranch, NewRule, Useful}, a.Reason):
		_, err = edit.Keep(w, a.Refs)
		return saved, err
	}
	e := a.Edit
	e.Confirm = a.Reason == Changed
	e.Approve = a.Reason == NewRule
	e.KeepPersonal = a.Reason == Useful && a.Choice == Keep
	if a.Reason == NoBranch {
		return edit.Revive(w, a.Refs[0], e)
	}
	return edit.Update(w, a.Refs[0], e)
}

// IsOpen reports whether a case's records are still there, which an earlier answer may have ended.
// If so, it gives them the attributes that they have now.
func IsOpen(w *workspace.Workspace, k Case) (bool, error) {
	for _, it := range k.Records {
		now, err := browse.Get(w, workspace.RefTo(it))
		if err != nil || now.ID != it.ID {
			return false, w.Ctx.Err()
		}
		*it = *now
	}
	return true, nil
}
