package edit

import (
	"errors"
	"fmt"
	"slices"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

const maxTogether = 20

// several looks up the records of one case of the review queue.
func several(w *workspace.Workspace, refs []workspace.Ref) ([]workspace.Row, error) {
	rows, err := workspace.Gather(refs[:min(len(refs), maxTogether+1)], w.Current)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(rows, func(row workspace.Row) bool { return !row.Kind.Traits().Shareable }) {
		return nil, errors.New("conversations are not reviewed; name answers or notes")
	}
	if len(workspace.IDs(rows)) < 2 || len(refs) > maxTogether {
		return nil, fmt.Errorf("name 2 to %d different records", maxTogether)
	}
	return rows, nil
}

// Keep says that records are all true, so that they are neither disputed nor reviewed as a pair again.
func Keep(w *workspace.Workspace, refs []workspace.Ref) ([]string, error) {
	rows, err := several(w, refs)
	if err != nil {
		return nil, err
	}
	what := workspace.Write{Action: "keep", Rows: rows}
	return workspace.IDs(rows), w.Write(what, func(changes workspace.Changes) error { return keepTogether(changes, rows) })
}

func keepTogether(changes workspace.Changes, rows []workspace.Row) error {
	ids := workspace.IDs(rows)
	isLeftOut := func(id string) bool { return !slices.Contains(ids, id) }
	for _, row := range rows {
		rivals, err := changes[row.Store].Disputing(&row.Record)
		if err != nil {
			return err
		}
		if len(rivals) > 0 && !slices.ContainsFunc(rivals, isLeftOut) {
			row.FirstID = row.ID // in a family of its own, its later edits dispute none of the others'
		}
		for _, other := range rows {
			// The team's file need not know of a private record.
			if other.ID != row.ID && (other.Store.InProject || !row.Store.InProject) {
				row.KeepWith(&other.Record)
			}
		}
	}
	return changes.Each(rows, func(change *replica.Change, row workspace.Row) error {
		_, err := change.Put(&row.Record, replica.Revised)
		return err
	})
}

// Combine makes one record of several, which has the edit, and the pins and citations of those in its store.
// It is the last one that is shared, if any is, so that the team loses nothing.
func Combine(w *workspace.Workspace, refs []workspace.Ref, e Edit) (saved Saved, err error) {
	rows, err := several(w, refs)
	if err != nil {
		return saved, err
	}
	stays := survivor(rows, func(row workspace.Row) bool { return row.Store.InProject })
	err = w.Write(workspace.Write{Action: "merge", Rows: rows}, func(changes workspace.Changes) error {
		for _, row := range rows {
			if row.Store == stays.Store { // a private record's are not for the team
				stays.Pinned = stays.Pinned || row.Pinned
				stays.Cite(slices.Concat(stays.Cited(), row.Cited()))
				stays.Rule = stays.Rule.Merged(row.Rule)
			}
			stays.Learned.Turns = record.Union(stays.Learned.Turns, row.Learned.Turns)
		}
		stays.FitKind()
		e.Approve = true
		saved, err = revise(w, changes[stays.Store], stays, e)
		if err != nil {
			return err
		}
		isResult := func(row workspace.Row) bool { return row.Store == stays.Store && row.ID == saved.ID }
		return changes.Each(slices.DeleteFunc(rows, isResult), remove)
	})
	return saved, err
}

func survivor[T any](all []T, isShared func(T) bool) T {
	for _, one := range slices.Backward(all) {
		if isShared(one) {
			return one
		}
	}
	return all[len(all)-1]
}

// LostQuestions returns those that Combine drops if its edit has only a text.
func LostQuestions(items []*view.Item) (lost []string) {
	stays := survivor(items, func(it *view.Item) bool { return it.In == view.Team })
	for _, it := range items {
		if it.Question != "" && it.Question != stays.Question {
			lost = record.Union(lost, []string{it.Question})
		}
	}
	return lost
}
