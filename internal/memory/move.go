package memory

import (
	"errors"
	"fmt"
	"slices"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// Move shares records with the project, or takes them back to the personal
// store. Knowledge takes its sources along. It returns the new ids.
func (m *Memory) Move(toProject bool, ids ...string) (moved []string, err error) {
	err = m.with(func(sites []*site) error {
		if len(sites) < 2 && m.cfg.DBPath != "" {
			return errors.New("with --db-path there is only one store, so nothing can move")
		} else if len(sites) < 2 {
			return errors.New("this project has no store; run `memorize init` first")
		}
		to, project := sites[0], ""
		if !toProject {
			to, project = sites[1], m.project()[0]
		}
		rows, err := m.withSources(sites, ids)
		if err != nil {
			return err
		}
		copies, newID := make([]held, len(rows)), map[string]string{}
		for i, row := range rows {
			if row.Kind == record.Session {
				return fmt.Errorf("%s is a session, and those are never shared", row.ID)
			}
			if copies[i] = row; row.site != to {
				r := row.Record
				r.Project, r.Sources = project, slices.Clone(r.Sources)
				if r.ID = r.TrueID(); r.ID != row.ID {
					r.Replaces = row.ID
				}
				copies[i] = held{Row: &store.Row{Record: r}, site: to}
			}
			newID[row.ID] = copies[i].ID
		}
		moved = idsOf(copies)
		// The copies are made first, so that a crash between the stores loses nothing.
		event := m.event("move")
		err = m.writeEach(sites, event, copies, func(c *replica.Change, row held) error {
			for i, source := range row.Sources {
				if id, ok := newID[source]; ok {
					row.Sources[i] = id
				}
			}
			_, err := c.Save(&row.Record)
			return err
		})
		if err == nil {
			rows = slices.DeleteFunc(rows, func(h held) bool { return h.site == to })
			err = m.writeEach(sites, event, rows, func(c *replica.Change, row held) error { return c.Delete(row.ID) })
		}
		m.afterChange(sites)
		return err
	})
	return moved, err
}

func (m *Memory) withSources(sites []*site, ids []string) (rows []held, err error) {
	for _, id := range ids {
		named, err := m.current(sites, id)
		if err != nil {
			return nil, err
		}
		rows = append(rows, named...)
		for _, source := range named[0].Sources {
			pairs, _ := m.named(sites, source) // a source may have been purged
			rows = append(rows, live(pairs)...)
		}
	}
	return rows, nil
}
