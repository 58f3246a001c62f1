package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"memorize/internal/clean"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// Move shares records with the project, or takes them back to the personal
// store. Knowledge takes its sources along. It returns the new ids.
func (m *Memory) Move(ctx context.Context, toProject bool, ids ...string) ([]string, error) {
	return with(ctx, m, func(c *call) ([]string, error) {
		if err := c.needProjectStore(); err != nil {
			return nil, err
		}
		rows, err := gather(ids, c.withSources)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(rows, func(h held) bool { return h.Kind == record.Session }); i >= 0 {
			return nil, fmt.Errorf("%s is a session, and those are never shared", rows[i].ID)
		}
		return c.move("move", rows, func(row held, r *record.Record) *replica.Store {
			if toProject {
				r.Project = ""
				return c.stores[0]
			}
			if row.store != c.personal() {
				r.Project = c.project()[0]
			}
			return c.personal()
		})
	})
}

func (c *call) needProjectStore() error {
	switch {
	case c.cfg.DBPath != "":
		return errors.New("with --db-path there is only one store, so nothing can move")
	case len(c.stores) < 2:
		return errors.New("this project has no store; run `memorize init` first")
	}
	return nil
}

// Adopt makes the records of another project this one's, as after a rename.
// With toProject it shares them too, except for conversations. It returns the new ids.
func (m *Memory) Adopt(ctx context.Context, from string, toProject bool) ([]string, error) {
	return with(ctx, m, func(c *call) ([]string, error) {
		if err := c.needProjectStore(); err != nil && toProject {
			return nil, err
		}
		rows, err := c.ofProject(from)
		if err != nil {
			return nil, err
		}
		return c.move("move", rows, func(row held, r *record.Record) *replica.Store {
			if toProject && row.Kind != record.Session {
				r.Project = ""
				return c.stores[0]
			}
			r.Project = c.privateProject()
			return c.personal()
		})
	})
}

func (c *call) ofProject(name string) (all []held, err error) {
	s := c.personal()
	scopes, err := s.DB.Scopes()
	if err != nil {
		return nil, err
	}
	var filter store.Filter
	for _, scope := range scopes {
		if scope.Project == name && name != "" {
			filter.Scopes = append(filter.Scopes, scope.N)
		}
	}
	if filter.Scopes == nil {
		return nil, fmt.Errorf("no record is of the project %.200q; `memorize doctor` lists the likely ones", name)
	}
	rows, err := s.DB.List(filter, store.Position{}, -1)
	for _, row := range rows {
		all = append(all, held{Row: row, store: s})
	}
	return all, err
}

// move files each row anew: place changes its project or its topic, and returns its store.
func (c *call) move(action string, rows []held, place func(held, *record.Record) *replica.Store) ([]string, error) {
	var copies, leaving []held
	newID := map[string]string{}
	for _, row := range rows {
		r := row.Record
		to := place(row, &r)
		if _, err := clean.Record(&r); err != nil { // for its new id, which other records name
			return nil, fmt.Errorf("%s: %w", row.ID, err)
		}
		if r.ID != row.ID {
			r.Succeed(&row.Record)
		}
		if r.ID != row.ID || to != row.store {
			leaving = append(leaving, row)
		}
		newID[row.ID] = r.ID
		copies = append(copies, held{Row: &store.Row{Record: r}, store: to})
	}
	// The copies are made first, so that a crash between the stores loses nothing.
	event := c.event(action)
	err := c.writeEach(event, copies, func(change *replica.Change, row held) error {
		r := row.Record
		r.Sources = nil
		for _, source := range row.Sources {
			r.Sources = append(r.Sources, cmp.Or(newID[source], source))
		}
		if r.Kind != record.Session {
			r.ID = "" // a record that is there already keeps its own attributes too
		}
		_, err := change.Put(&r, replica.Revised)
		return err
	})
	if err != nil {
		return nil, err
	}
	err = c.writeEach(event, leaving, func(change *replica.Change, row held) error { return change.Delete(row.ID) })
	return idsOf(copies), err
}

func (c *call) withSources(id string) ([]held, error) {
	rows, err := c.current(id)
	if err != nil {
		return nil, err
	}
	for _, source := range rows[0].Sources {
		pairs, _ := c.named(source) // a source may have been purged
		rows = append(rows, live(pairs)...)
	}
	return rows, nil
}
