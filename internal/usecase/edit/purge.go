package edit

import (
	"slices"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/workspace"
)

// Purge deletes records, live or not, and erases them and their other
// versions from the files. A live successor with another text stays.
func Purge(w *workspace.Workspace, refs []workspace.Ref) ([]string, error) {
	named, err := workspace.Gather(refs, w.Named)
	if err != nil {
		return nil, err
	}
	rows, err := w.Lineage(named)
	if err != nil {
		return nil, err
	}
	isNamed := map[string]bool{}
	for _, row := range named {
		isNamed[row.Body()] = true
	}
	rows = slices.DeleteFunc(rows, func(row workspace.Row) bool {
		stays := row.Live && !isNamed[row.Body()]
		if stays {
			w.Tell("the current version, " + row.ID + ", has another text and stays; purge that id to erase it too")
		}
		return stays
	})
	copies, err := deletedCopies(w, rows)
	if err != nil {
		return nil, err
	}
	turns, err := deletedTurns(named)
	if err != nil {
		return nil, err
	}
	return workspace.Names(named), erase(w, slices.Concat(rows, copies, turns))
}

// deletedCopies returns what another store still has under the same ids, as after a move that was undone.
func deletedCopies(w *workspace.Workspace, rows []workspace.Row) (all []workspace.Row, err error) {
	for _, row := range rows {
		copies, err := w.Stored(row.ID)
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(copies, func(c workspace.Row) bool { return c.Live || c.Store == row.Store })...)
	}
	return all, nil
}

// deletedTurns returns what else may have the text of the named turns: the summary
// that they replaced, and of a whole conversation all that was deleted earlier.
func deletedTurns(named []workspace.Row) (all []workspace.Row, err error) {
	seen := map[string]bool{}
	for _, turn := range named {
		if turn.Kind != record.Session || seen[turn.Conversation()+turn.PartOf] {
			continue
		}
		seen[turn.Conversation()+turn.PartOf] = true
		rows, err := turn.Store.DB.Conversation(turn.Conversation())
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if !row.Live && (turn.PartOf != "" || row.Text == "") {
				all = append(all, workspace.Row{Row: row, Store: turn.Store})
			}
		}
	}
	return all, nil
}

func erase(w *workspace.Workspace, rows []workspace.Row) error {
	if err := w.TakeUses(); err != nil {
		return err
	}
	what := workspace.Write{Rows: rows}
	if !w.Personal().ReadOnly() {
		what.Stores = []*replica.Store{w.Personal()} // it has the uses of the project's records too
	}
	var ids, topics []string
	erased := map[*replica.Store][]string{}
	err := w.Write(what, func(changes workspace.Changes) error {
		for _, row := range rows {
			if err := remove(changes[row.Store], row); err != nil {
				return err
			}
			quoting, err := unquote(changes[row.Store], row.Question)
			if err != nil {
				return err
			}
			erased[row.Store] = append(append(erased[row.Store], quoting...), row.ID)
			topics = append(topics, row.Topic)
		}
		for s, own := range erased {
			changes[s].Erase(own)
			ids = append(ids, own...)
		}
		personal := changes[w.Personal()]
		if personal != nil && personal.EraseUses(slices.Concat(workspace.IDs(rows), workspace.Names(rows))) {
			erased[w.Personal()] = ids
		}
		return nil
	})
	if err != nil {
		return err
	}
	for s := range erased {
		if err := s.Scrub(w.Ctx, ids, topics); err != nil {
			return err
		}
	}
	return nil
}

// unquote takes a purged question out of the knowledge that lists it, and returns the ids of that.
func unquote(change *replica.Change, question string) (ids []string, err error) {
	rows, err := change.Quoting(question)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		ids = append(ids, row.ID)
		if !row.Live {
			continue
		}
		row.SourceQuestions[slices.Index(row.SourceQuestions, question)] = "[purged]" // with none it would be a note
		if _, err := change.Put(&row.Record, replica.Revised); err != nil {
			return nil, err
		}
	}
	return ids, nil
}
