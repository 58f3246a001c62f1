package workspace

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/clean"
	"memorize/internal/record"
	"memorize/store"
)

// Rows gathers from every store those of a query's rows that the caller may see.
func (w *Workspace) Rows(query func(*store.Store) ([]*store.Row, error)) (all []Row, err error) {
	for _, s := range w.Stores {
		rows, err := query(s.DB)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if w.Caller.MaySee(row.Kind, row.Project, row.Author) {
				all = append(all, Row{Row: row, Store: s})
			}
		}
	}
	return all, nil
}

// Stored returns the rows whose id starts so, live or not.
func (w *Workspace) Stored(prefix string) ([]Row, error) {
	return w.Rows(func(db *store.Store) ([]*store.Row, error) { return db.WithPrefix(prefix) })
}

// recovered is Stored, but also finds what only the journal in git's folder still has.
func (w *Workspace) recovered(prefix string) ([]Row, error) {
	rows, err := w.Stored(prefix)
	if err != nil || len(rows) > 0 {
		return rows, err
	}
	for _, s := range w.Stores {
		if err := s.Recover(w.Ctx); err != nil {
			return nil, err
		}
	}
	return w.Stored(prefix)
}

// Turns returns, in order, those of the conversations whose id starts so. A summary alone is a record like any other.
func (w *Workspace) Turns(prefix string) ([]Row, error) {
	rows, err := w.Rows(func(db *store.Store) ([]*store.Row, error) { return db.Conversation(prefix) })
	rows = slices.DeleteFunc(rows, func(row Row) bool { return row.Text == "" })
	if !slices.ContainsFunc(rows, func(row Row) bool { return row.ID != row.Conversation() }) {
		return nil, err
	}
	for i := range rows {
		rows[i].PartOf = rows[i].Conversation()
	}
	return rows, err
}

// NotFound is an id that no record has.
type NotFound string

func (id NotFound) Error() string {
	return fmt.Sprintf("no record has the memory_id %.40q; search or list to find its id", string(id))
}

// Deleted is the id of a record or a conversation that has been deleted.
type Deleted string

func (id Deleted) Error() string {
	return fmt.Sprintf("the memory_id %s is deleted; `memorize history %[1]s` shows what happened to it, "+
		"and `memorize restore %[1]s` brings it back", string(id))
}

// Named returns the record that ref names, live or not, or the turns of such a conversation. Several stores can hold one id.
func (w *Workspace) Named(ref Ref) ([]Row, error) {
	prefix := strings.ToLower(strings.TrimSpace(ref.ID))
	if err := clean.Required("memory_id", prefix); err != nil {
		return nil, err
	}
	rows, err := w.Turns(prefix)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 || rows[0].PartOf != prefix {
		others, err := w.recovered(prefix)
		if err != nil {
			return nil, err
		}
		rows = append(rows, ref.sawAll(others)...)
	}
	isElsewhere := func(row Row) bool { return w.View(row.Store).Sharing() != ref.In }
	if meant := slices.DeleteFunc(slices.Clone(rows), isElsewhere); len(meant) > 0 {
		rows = meant
	}
	if live := Live(rows); len(live) > 0 {
		rows = live
	}
	switch names := Names(rows); {
	case len(names) == 0:
		return nil, NotFound(prefix)
	case len(names) > 1:
		return nil, fmt.Errorf("the memory_id %q fits several records (%s); give more of it",
			prefix, strings.Join(names[:min(len(names), 4)], ", "))
	}
	return rows, nil
}

// sawAll gives the rows ref's Seen. A copy in another store has attributes of its own, which the caller did not see.
func (ref Ref) sawAll(rows []Row) []Row {
	for i := range rows {
		rows[i].Seen = strings.ToLower(strings.TrimSpace(ref.Seen))
		if i > 0 && rows[i].ID == rows[0].ID && rows[0].Live && ref.In == "" {
			rows[i].Seen, _, _ = strings.Cut(rows[i].Seen, ".")
		}
	}
	return rows
}

// NoBranch is the error for a record that no git branch holds.
type NoBranch struct{ Row Row }

func (e NoBranch) Error() string {
	return fmt.Sprintf("no branch holds %s any more; `memorize restore %[1]s` brings it back", e.Row.ID)
}

// Current returns the live record that ref names, or the one that replaced it.
func (w *Workspace) Current(ref Ref) ([]Row, error) {
	rows, err := w.Named(ref)
	if err != nil || rows[0].Live {
		return rows, err
	}
	old := rows[0]
	rows, err = w.follow(rows, w.replacing)
	if err != nil {
		return nil, err
	}
	switch ids := IDs(Live(rows)); {
	case len(ids) > 1:
		return nil, fmt.Errorf("the memory_id %s was edited in two ways (%s); name one of those",
			old.ID, strings.Join(ids, ", "))
	case len(ids) == 1:
		return ref.sawAll(Live(rows)), nil
	case old.Deleted():
		return nil, Deleted(old.Name())
	}
	branches, err := old.Store.Branches(w.Ctx, []record.Version{{ID: old.ID, Rev: old.Rev}})
	if err != nil {
		return nil, err
	}
	if branch := branches[old.ID]; branch != "" {
		return nil, fmt.Errorf("the memory_id %s is on another git branch, %s; check that out first", old.ID, branch)
	}
	return nil, NoBranch{old}
}

// Reachable is Current, but also takes a record that no branch holds.
func (w *Workspace) Reachable(ref Ref) ([]Row, error) {
	rows, err := w.Current(ref)
	if lost, ok := errors.AsType[NoBranch](err); ok {
		return []Row{lost.Row}, nil
	}
	return rows, err
}
