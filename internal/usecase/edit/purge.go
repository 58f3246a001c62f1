package edit

import (
	"fmt"
	"slices"
	"strings"

	"memorize/internal/purge"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/store"
)

// Purge deletes records, live or not, and erases them and their other
// versions from the files. A live successor with another text stays.
func Purge(w *workspace.Workspace, refs []workspace.Ref) ([]string, error) {
	_, remove := w.AddOtherTrees()
	defer remove()
	named, err := workspace.Gather(refs, w.Named)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(named, func(row workspace.Row) bool { return !isOwn(w, row) }); at >= 0 {
		return nil, fmt.Errorf("%s is another member's; you can purge only your own", named[at].Name())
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
	forks, err := forkedTurns(w, slices.Concat(named, turns))
	if err != nil {
		return nil, err
	}
	rows = slices.Concat(rows, copies, turns, forks)
	learned, err := learnedFrom(w, rows)
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(append(rows, learned...), func(row workspace.Row) bool { return !isOwn(w, row) })
	job, err := jobFor(w, rows)
	if err != nil {
		return nil, err
	}
	return workspace.Names(named), w.Purge(job)
}

// isOwn is true of every record, except on a shared server. One with no text left has no author either.
func isOwn(w *workspace.Workspace, row workspace.Row) bool {
	return !w.Caller.Remote || row.Text == "" || w.Caller.User == row.Author || w.Caller.User == row.EditedBy
}

// Erasable returns the records that pass a filter, are not live here, and still have their text: deleted ones, and
// other work trees'. It leaves out an earlier state of a text that is live, under another topic or in another store.
func Erasable(w *workspace.Workspace, filter view.Filter) (items []*view.Item, err error) {
	others, remove := w.AddOtherTrees()
	defer remove()
	isListed := map[string]bool{}
	for _, s := range w.Stores {
		wanted := store.Filter{Dead: true, Topic: strings.TrimSpace(filter.Topic), Narrowing: filter.NarrowingIn(w.Caller, w.View(s))}
		rows, err := s.DB.List(wanted, store.Position{}, -1)
		if err != nil {
			return nil, err
		}
		if slices.Contains(others, s) {
			wanted.Dead = false
			live, err := s.DB.List(wanted, store.Position{}, -1)
			if err != nil {
				return nil, err
			}
			rows = append(rows, live...)
		}
		for _, row := range rows {
			if !filter.Takes(w.Caller, w.View(s), store.Scope{Kind: row.Kind, Project: row.Project, Author: row.Author}) {
				continue
			}
			versions, err := w.Versions(workspace.Ref{ID: row.ID})
			if err != nil {
				return nil, err
			}
			isLive := func(other workspace.Row) bool {
				return other.Live && other.Body() == row.Body() && !slices.Contains(others, other.Store)
			}
			if !isListed[row.ID] && !slices.ContainsFunc(versions, isLive) {
				isListed[row.ID] = true
				items = append(items, w.Item(workspace.Row{Row: row, Store: s}))
			}
		}
	}
	return items, nil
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

// forkedTurns returns the copies that forks of their conversations have of some turns.
// For a whole conversation, it also returns those of its turns that are stored under a fork.
func forkedTurns(w *workspace.Workspace, turns []workspace.Row) ([]workspace.Row, error) {
	var turnIDs, copyIDs, whole []string
	for _, turn := range turns {
		whole = record.Union(whole, []string{turn.PartOf})
		if turn.Origin.TurnID != "" && turn.Text != "" {
			turnIDs = append(turnIDs, turn.Origin.TurnID)
			copyIDs = append(copyIDs, turn.CopyIDs()...)
		}
	}
	if turnIDs == nil {
		return nil, nil
	}
	isCopy := record.Set(copyIDs)
	rows, err := w.Rows(func(db *store.Store) ([]*store.Row, error) { return db.WithTurnIDs(turnIDs) })
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(row workspace.Row) bool {
		return !slices.ContainsFunc(row.CopyIDs(), func(id string) bool { return isCopy[id] })
	})
	shared, err := w.Rows(func(db *store.Store) ([]*store.Row, error) { return db.CopiedBy(whole) })
	return append(rows, shared...), err
}

func jobFor(w *workspace.Workspace, rows []workspace.Row) (*purge.Job, error) {
	job := &purge.Job{Used: slices.Concat(workspace.IDs(rows), workspace.Names(rows))}
	var texts []string
	byStore := map[*replica.Store][]string{}
	for _, row := range rows {
		byStore[row.Store] = append(byStore[row.Store], row.ID)
		texts = append(texts, row.TextHash())
		job.Topics = append(job.Topics, record.Hash(row.Topic))
		if row.PartOf != "" {
			job.Whole = append(job.Whole, row.PartOf)
		}
	}
	isUsed, err := anyUsed(w, job.Used)
	if err != nil {
		return nil, err
	}
	for _, s := range w.Stores {
		if byStore[s] != nil && s.ReadOnly() {
			return nil, s.ErrReadOnly()
		}
		if byStore[s] == nil && (s != w.Personal() || !isUsed || s.ReadOnly()) {
			continue
		}
		job.Add(s.Location, byStore[s], nil)
		for _, loc := range s.InOtherTrees() {
			job.Add(loc, byStore[s], texts)
		}
	}
	return job, nil
}

// anyUsed reports whether the personal store, which has the uses of the project's records too, knows one of the ids.
func anyUsed(w *workspace.Workspace, ids []string) (bool, error) {
	if err := w.TakeUses(); err != nil {
		return false, err
	}
	isWanted := record.Set(ids)
	usage, err := w.Personal().DB.Usage()
	return slices.ContainsFunc(usage.Counts, func(c store.UseCount) bool { return isWanted[c.ID] }) ||
		slices.ContainsFunc(usage.Mutes, func(m store.Mute) bool { return isWanted[m.ID] }), err
}
