package edit

import (
	"fmt"
	"slices"
	"strings"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/workspace"
	"memorize/store"
)

// Approve confirms learned records, as one change.
func Approve(w *workspace.Workspace, refs []workspace.Ref) ([]string, error) {
	rows, err := workspace.Gather(refs, w.Current)
	if err != nil {
		return nil, err
	}
	return workspace.IDs(rows), w.WriteEach("confirm", rows, func(change *replica.Change, row workspace.Row) error {
		if !row.IsLearned() {
			return fmt.Errorf("%s was not learned, so it needs no confirming", row.Name())
		}
		_, err := revise(w, change, row, Edit{Approve: true})
		return err
	})
}

// learnedFrom returns what was learned from the turns among purged rows, less what the team has. It tells the caller of both.
func learnedFrom(w *workspace.Workspace, rows []workspace.Row) ([]workspace.Row, error) {
	turns := slices.DeleteFunc(slices.Clone(rows), func(row workspace.Row) bool { return row.Kind != record.Session })
	if len(turns) == 0 {
		return nil, nil
	}
	learned, err := w.Rows(func(db *store.Store) ([]*store.Row, error) { return db.LearnedFrom(workspace.IDs(turns)) })
	if err != nil {
		return nil, err
	}
	learned = slices.DeleteFunc(learned, func(row workspace.Row) bool {
		isShared := (row.Store.InProject || w.Caller.Remote) && !row.Deleted()
		if isShared {
			w.Tell(row.ID + " was learned from that and shared, so it stays; purge that id to erase it too")
		}
		return isShared
	})
	if erased := workspace.IDs(workspace.Live(learned)); erased != nil {
		w.Tell("what was learned from that is erased too: " + strings.Join(erased, ", "))
	}
	if slices.ContainsFunc(turns, func(turn workspace.Row) bool { return turn.PartOf == "" && turn.Origin.LearnedIn > 0 }) {
		w.Tell("records that were learned from the conversation's other turns stay; `memorize list --learned` shows if any tells of this one")
	}
	return learned, waitAgain(w, workspace.Live(learned), workspace.IDs(turns))
}

// waitAgain lets a model read once more the other turns that went into some records.
func waitAgain(w *workspace.Workspace, records []workspace.Row, except []string) error {
	var ids []string
	for _, row := range records {
		ids = record.Union(ids, row.Learned.Turns)
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return slices.Contains(except, id) })
	if len(ids) == 0 {
		return nil
	}
	return w.WriteTo(w.Personal(), "", func(change *replica.Change) error {
		turns, err := change.WithIDs(ids)
		for _, turn := range turns {
			if err == nil && turn.Live {
				turn.Origin.LearnedIn = 0
				_, err = change.Put(&turn.Record, replica.Revised)
			}
		}
		return err
	})
}
