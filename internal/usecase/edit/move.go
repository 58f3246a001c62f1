package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"memorize/internal/clean"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/text"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/store"
)

// Move shares records with the team, or takes them back to the personal
// store. Knowledge takes its sources along. It returns the new ids.
func Move(w *workspace.Workspace, refs []workspace.Ref, to view.Sharing) ([]string, error) {
	if err := needProjectStore(w); err != nil {
		return nil, err
	}
	rows, err := workspace.Gather(refs, func(ref workspace.Ref) ([]workspace.Row, error) { return withSources(w, ref) })
	if err != nil {
		return nil, err
	}
	var moves []move
	for _, row := range rows {
		m := move{row, row.Place(), row.Topic}
		switch {
		case !row.Kind.Traits().Shareable:
			return nil, fmt.Errorf("%s is a session, and those are never shared", row.ID)
		case to == view.Team:
			m.to = workspace.Place{Store: w.Stores[0]}
		case row.Store != w.Personal():
			m.to, err = placeBefore(w, row)
		}
		if err != nil {
			return nil, err
		}
		moves = append(moves, m)
	}
	return moveAll(w, "move", moves)
}

// placeBefore is where a shared record goes back to: all the user's projects if it came from there, and else this one.
func placeBefore(w *workspace.Workspace, shared workspace.Row) (workspace.Place, error) {
	versions, err := w.Lineage([]workspace.Row{shared})
	if err != nil {
		return workspace.Place{}, err
	}
	var projects []string
	for _, id := range workspace.IDs(versions) { // a global record has the same id in both stores
		row, err := w.Personal().DB.Get(id)
		if err != nil {
			return workspace.Place{}, err
		}
		if row != nil && !row.Live {
			projects = record.Union(projects, []string{row.Project})
		}
	}
	if slices.Equal(projects, []string{""}) {
		return workspace.Place{Store: w.Personal()}, nil
	}
	return workspace.Place{Store: w.Personal(), Project: w.Here()[0]}, nil
}

func needProjectStore(w *workspace.Workspace) error {
	switch {
	case w.Config.DBPath != "":
		return errors.New("with --db-path there is only one store, so nothing can move")
	case len(w.Stores) < 2:
		return errors.New("this project has no store; run `memorize init` first")
	}
	return nil
}

func withSources(w *workspace.Workspace, ref workspace.Ref) ([]workspace.Row, error) {
	rows, err := w.Current(ref)
	if err != nil {
		return nil, err
	}
	for _, source := range workspace.Refs(rows[0].Sources...) {
		pairs, _ := w.Named(source) // a source may have been purged
		rows = append(rows, workspace.Live(pairs)...)
	}
	return rows, nil
}

// Adopt makes the personal records of another project this one's, as after a rename.
// For the team it shares them too, except for conversations. It returns the new ids.
func Adopt(w *workspace.Workspace, project string, to view.Sharing) ([]string, error) {
	if err := needProjectStore(w); err != nil && to == view.Team {
		return nil, err
	}
	s := w.Personal()
	scopes, err := s.DB.Scopes()
	if err != nil {
		return nil, err
	}
	var filter store.Filter
	for _, scope := range scopes {
		if scope.Project == project && project != "" {
			filter.Scopes = append(filter.Scopes, scope.N)
		}
	}
	if filter.Scopes == nil {
		return nil, fmt.Errorf("no record is of the project %.200q; `memorize doctor` lists the likely ones", project)
	}
	rows, err := s.DB.List(filter, store.Position{}, -1)
	if err != nil {
		return nil, err
	}
	var moves []move
	for _, row := range rows {
		m := move{workspace.Row{Row: row, Store: s}, w.Private(), row.Topic}
		if to == view.Team && row.Kind.Traits().Shareable {
			m.to = workspace.Place{Store: w.Stores[0]}
		}
		moves = append(moves, m)
	}
	return moveAll(w, "move", moves)
}

// RenameTopic gives all answers and notes of a topic another, new or not, as one change. It returns their new ids.
func RenameTopic(w *workspace.Workspace, from, to string) ([]string, error) {
	from, to = text.OneLine(from), text.OneLine(to)
	if err := clean.Required("the old topic", from, "the new topic", to); err != nil {
		return nil, err
	}
	rows, err := w.Rows(func(db *store.Store) ([]*store.Row, error) {
		return db.List(store.Filter{Topic: from}, store.Position{}, -1)
	})
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(row workspace.Row) bool { return !row.Kind.Traits().Shareable })
	if len(rows) == 0 {
		return nil, fmt.Errorf("no answer or note has the topic %.80q; `memorize topics` lists them", from)
	}
	if foreign := len(slices.DeleteFunc(slices.Clone(rows), w.IsOurs)); foreign > 0 {
		w.Tell(fmt.Sprintf("%d of these are your own records of other projects", foreign))
	}
	var moves []move
	for _, row := range rows {
		moves = append(moves, move{row, row.Place(), to})
	}
	return moveAll(w, "rename", moves)
}

// A move gives a row another place or topic, and so another id.
type move struct {
	from  workspace.Row
	to    workspace.Place
	topic string
}

func moveAll(w *workspace.Workspace, action string, moves []move) (ids []string, err error) {
	what := workspace.Write{Action: action}
	for _, m := range moves {
		what.Rows = append(what.Rows, m.from)
		what.Stores = record.Union(what.Stores, []*replica.Store{m.to.Store})
	}
	// Knowledge is last, since it names its sources by their new ids.
	slices.SortStableFunc(moves, func(a, b move) int { return min(len(a.from.Sources), 1) - min(len(b.from.Sources), 1) })
	newIDs := map[string]string{}
	err = w.Write(what, func(changes workspace.Changes) error {
		for _, m := range moves {
			if err := m.apply(changes, newIDs); err != nil {
				return fmt.Errorf("%s: %w", m.from.ID, err)
			}
		}
		return nil
	})
	for _, id := range workspace.IDs(what.Rows) {
		ids = append(ids, newIDs[id])
	}
	return slices.Compact(ids), err
}

func (m move) apply(changes workspace.Changes, newIDs map[string]string) error {
	r := m.from.Record
	r.Project = m.to.Project
	r.Retopic(m.topic)
	r.Sources = nil
	for _, source := range m.from.Sources {
		r.Sources = append(r.Sources, cmp.Or(newIDs[source], source))
	}
	why := record.Replaced
	if m.to.Store != m.from.Store {
		why = record.Edited
		r.Learned.Confirmed = r.IsLearned() && (r.Learned.Confirmed || m.to.Store.InProject) // a teammate cannot see its turn
		r.DerivedFrom = nil
	}
	if r.Kind.Traits().Shareable {
		if r.TrueID() != r.ID && m.to.Store == m.from.Store {
			r.Derive(&m.from.Record)
		} else if r.TrueID() != r.ID {
			r.Succeed(&m.from.Record)
		}
		r.ID = "" // a record that is there already keeps its own attributes too
	}
	if _, err := changes[m.to.Store].Put(&r, replica.Revised); err != nil {
		return err
	}
	newIDs[m.from.ID] = r.ID
	if r.ID == m.from.ID && m.to.Store == m.from.Store {
		return nil
	}
	return changes[m.from.Store].Delete(m.from.ID, why)
}
