package edit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// Step is one change to a record.
type Step struct {
	Before, After *record.Record // either is nil if the record was not live
	In            view.Sharing   // the store that had Before
	Change        int64          // 0 if git brought it
	Time          time.Time
	Action        string
	Author        string
	Undone        bool
}

const maxSteps = 50

// Steps returns how a record came to be as it is, the latest first: this machine's changes,
// and the edits that git brought.
func Steps(w *workspace.Workspace, ref workspace.Ref) (steps []Step, err error) {
	rows, err := w.Versions(ref)
	if err != nil {
		return nil, err
	}
	// later has each version as it was after the change at hand.
	later := map[string]*record.Record{}
	for _, row := range slices.Backward(rows) {
		later[row.ID] = &row.Record
	}
	changes, err := changesTo(w, workspace.IDs(rows), false, maxSteps)
	if err != nil {
		return nil, err
	}
	madeHere := map[string]bool{}
	for _, change := range changes {
		step, err := stepBack(w, change, later)
		if err != nil {
			return nil, err
		}
		if step.After != nil && (step.Before == nil || step.Before.ID != step.After.ID) {
			madeHere[step.After.ID] = true
		}
		steps = append(steps, step)
	}
	for _, id := range workspace.IDs(rows) {
		r := later[id]
		if before := later[r.Replaces]; before != nil && !madeHere[id] && len(changes) < maxSteps {
			steps = append(steps, Step{Before: before, After: r, In: view.Team, Time: r.When(), Action: "edit", Author: r.EditedBy})
		}
	}
	slices.SortStableFunc(steps, func(a, b Step) int { return b.Time.Compare(a.Time) })
	return steps, nil
}

// Name tells a step from the others of its record.
func (s Step) Name() string { return fmt.Sprint(s.Change, " ", s.Time.UnixNano()) }

// StepNamed returns one of a record's Steps that has changed it.
func StepNamed(w *workspace.Workspace, ref workspace.Ref, name string) (Step, error) {
	steps, err := Steps(w, ref)
	at := slices.IndexFunc(steps, func(s Step) bool { return s.Name() == name && s.Before != nil && s.After != nil })
	if at < 0 {
		return Step{}, cmp.Or(err, errors.New("the record's history has no such version"))
	}
	return steps[at], nil
}

// Revert gives a record the text, topic, citations and triggers that it had before a step.
// Its pin stays as it is now, unless that step has changed the pin.
func Revert(w *workspace.Workspace, ref workspace.Ref, step Step) (saved Saved, err error) {
	rows, err := w.Current(ref)
	if err != nil {
		return saved, err
	}
	was := step.Before
	e := Edit{Text: &was.Text, Topic: &was.Topic, AsNote: was.Question == ""}
	if was.Question != "" {
		e.Question = &was.Question
	}
	if was.Pinned != step.After.Pinned {
		e.Pinned = &was.Pinned
	}
	err = w.WriteEach("edit", rows, func(change *replica.Change, row workspace.Row) error {
		row.Cite(was.Cited()) // with their old fingerprints, so that the version is stale if its code has changed
		row.Rule = was.Rule
		row.Metadata = was.Metadata
		saved, err = revise(w, change, row, e)
		return err
	})
	return saved, err
}

// stepBack returns what a change did to the versions in later, and takes those back to before it.
func stepBack(w *workspace.Workspace, change int64, later map[string]*record.Record) (Step, error) {
	step := Step{Change: change, Time: time.Unix(0, change)}
	for _, s := range w.Stores {
		events, err := s.DB.History().EventsOf(change, slices.Collect(maps.Keys(later)))
		if err != nil {
			return step, err
		}
		for _, e := range slices.Backward(events) {
			step.Action = e.Action
			step.Author = e.Author
			step.Undone = e.Undone
			if e.Live {
				step.After = cmp.Or(step.After, later[e.ID])
			}
			if e.Before != nil {
				step.Before = e.Before
				step.In = w.View(s).Sharing()
				later[e.ID] = e.Before
			}
		}
	}
	return step, nil
}
