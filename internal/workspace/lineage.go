package workspace

import (
	"slices"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// follow returns rows and all that next leads to from them, each once.
func (w *Workspace) follow(rows []Row, next func(Row) ([]Row, error)) (all []Row, err error) {
	type key struct {
		store *replica.Store
		id    string
	}
	seen := map[key]bool{}
	for queue := slices.Clone(rows); len(queue) > 0; queue = queue[1:] {
		row := queue[0]
		if seen[key{row.Store, row.ID}] {
			continue
		}
		seen[key{row.Store, row.ID}] = true
		all = append(all, row)
		related, err := next(row)
		if err != nil {
			return nil, err
		}
		queue = append(queue, related...)
	}
	return all, nil
}

// replacing returns the rows that took the place of one that is no longer live.
func (w *Workspace) replacing(row Row) ([]Row, error) {
	if row.Live {
		return nil, nil
	}
	return w.Rows(func(db *store.Store) ([]*store.Row, error) { return db.Successors(row.ID) })
}

// neighbours returns the versions of a record that came just before and just after row, and its first.
func (w *Workspace) neighbours(row Row) ([]Row, error) {
	related, err := w.Rows(func(db *store.Store) ([]*store.Row, error) { return db.Successors(row.ID) })
	if err != nil {
		return nil, err
	}
	earlier, err := row.Store.DB.Predecessors(row.ID)
	if err != nil {
		return nil, err
	}
	if row.Replaces != "" {
		earlier = record.Union(earlier, []string{row.Replaces, row.Family()})
	}
	for _, id := range earlier {
		rows, err := w.recovered(id)
		if err != nil {
			return nil, err
		}
		related = append(related, rows...)
	}
	return related, nil
}

// Lineage returns rows with all their earlier and later versions.
func (w *Workspace) Lineage(rows []Row) ([]Row, error) { return w.follow(rows, w.neighbours) }

// Versions returns the Lineage of the record that ref names. For no id it returns nil, which stands for all records.
func (w *Workspace) Versions(ref Ref) ([]Row, error) {
	if ref.ID == "" {
		return nil, nil
	}
	rows, err := w.Named(ref)
	if err != nil {
		return nil, err
	}
	return w.Lineage(rows)
}

// Successors returns the live ids that an id has become by edits and moves, or the id itself.
func (w *Workspace) Successors(id string) ([]string, error) {
	rows, err := w.Stored(id)
	if err != nil || len(rows) == 0 || len(Live(rows)) > 0 || !rows[0].Kind.Traits().Shareable {
		return []string{id}, err
	}
	family := rows[0].Family()
	rows, err = w.follow(rows, w.replacing)
	if err != nil || len(Live(rows)) > 0 {
		return IDs(Live(rows)), err
	}
	// A teammate's edits in between were never seen here.
	rows, err = w.Rows(func(db *store.Store) ([]*store.Row, error) { return db.Edits(family) })
	return IDs(rows), err
}
