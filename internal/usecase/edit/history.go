package edit

import (
	"slices"
	"time"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/workspace"
	"memorize/store"
)

// Change is one entry of the history.
type Change struct {
	ID      int64     `json:"-"`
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
	Foreign  string `json:"-"` // its project, if that is another
}

const maxTouched = 20

// changesTo lists, latest first, the changes that touched one of ids, or any record if that is nil.
func changesTo(w *workspace.Workspace, ids []string, undoable bool, limit int) (all []int64, err error) {
	for _, s := range w.Stores {
		more, err := s.DB.History().Changes(ids, undoable, limit)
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

// Describe returns a change, with only the records in ids unless that is nil. Its Total is 0 if it changed nothing.
func Describe(w *workspace.Workspace, change int64, ids []string) (Change, error) {
	out := Change{ID: change, Time: time.Unix(0, change).UTC().Truncate(time.Second)}
	for _, s := range w.Stores {
		events, err := s.DB.History().Events(change)
		if err != nil {
			return out, err
		}
		for _, e := range events {
			out.Action = e.Action
			out.Author = e.Author
			out.Undone = e.Undone
			if ids != nil && !slices.Contains(ids, e.ID) || e.ID == store.TurnsEvent && len(events) > 1 {
				continue
			}
			out.Total++
			if out.Total > maxTouched {
				continue
			}
			touched, err := effectOf(w, s, e)
			if err != nil {
				return out, err
			}
			out.Records = append(out.Records, touched)
		}
	}
	return out, nil
}

func effectOf(w *workspace.Workspace, s *replica.Store, e store.Event) (Touched, error) {
	touched := func(effect string, r *record.Record) Touched {
		return Touched{effect, e.ID, r.Question, r.Text, r.Title(), w.Caller.Foreign(w.View(s), r.Project)}
	}
	if e.ID == store.TurnsEvent {
		const what = "which conversations wait to be learned from"
		return Touched{Effect: "changed", Text: what, Title: what}, nil
	}
	if e.After == store.Undismissed {
		return touched("added", e.Before), nil
	}
	if !e.Live {
		return touched("removed", e.Before), nil
	}
	if e.Before != nil {
		return touched("changed", e.Before), nil
	}
	row, err := s.DB.Get(e.ID)
	if row == nil {
		return Touched{Effect: "added", ID: e.ID}, err
	}
	return touched("added", &row.Record), nil
}

// History returns this machine's latest changes to a record and its other versions, or to all if ref has no id.
func History(w *workspace.Workspace, ref workspace.Ref, limit int) ([]Change, error) {
	versions, err := w.Versions(ref)
	if err != nil {
		return nil, err
	}
	ids := workspace.IDs(versions)
	changes, err := changesTo(w, ids, false, limit)
	if err != nil {
		return nil, err
	}
	history := make([]Change, len(changes))
	for i, change := range changes {
		history[i], err = Describe(w, change, ids)
		if err != nil {
			return nil, err
		}
	}
	return history, nil
}
