package memory

import (
	"fmt"
	"slices"
	"strings"

	"memorize/internal/recall"
	"memorize/store"
)

// held is a row, and the store that has it.
type held struct {
	*store.Row
	site   *site
	source int
}

// rowsOf gathers a query's rows from every store.
func (m *Memory) rowsOf(sites []*site, query func(*store.Store) ([]*store.Row, error)) (all []held, err error) {
	for i, s := range sites {
		db, err := s.Current()
		if err != nil {
			return nil, err
		}
		rows, err := query(db)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if m.asker().MaySee(row.Kind, row.Author) {
				all = append(all, held{row, s, i})
			}
		}
	}
	return all, nil
}

func live(rows []held) []held {
	return slices.DeleteFunc(slices.Clone(rows), func(h held) bool { return !h.Live })
}

func idsOf(rows []held) []string {
	var ids []string
	for _, row := range rows {
		if !slices.Contains(ids, row.ID) {
			ids = append(ids, row.ID)
		}
	}
	return ids
}

// named returns the record that an id or its prefix names, live or not. Both stores can hold one id.
func (m *Memory) named(sites []*site, prefix string) ([]held, error) {
	prefix = strings.ToLower(strings.TrimSpace(prefix))
	if err := Required("memory_id", prefix); err != nil {
		return nil, err
	}
	rows, err := m.rowsOf(sites, func(db *store.Store) ([]*store.Row, error) { return db.WithPrefix(prefix) })
	if len(live(rows)) > 0 {
		rows = live(rows)
	}
	switch ids := idsOf(rows); {
	case err != nil:
		return nil, err
	case len(ids) == 0:
		return nil, fmt.Errorf("no record has the memory_id %.40q; search or list to find its id", prefix)
	case len(ids) > 1:
		return nil, fmt.Errorf("the memory_id %q fits several records (%s); give more of it", prefix, strings.Join(ids[:min(len(ids), 4)], ", "))
	}
	return rows, nil
}

// lineage returns rows and all that replaced them, and with back all that they replaced.
func (m *Memory) lineage(sites []*site, rows []held, back bool) ([]held, error) {
	for i := 0; i < len(rows); i++ {
		related, err := m.rowsOf(sites, func(db *store.Store) ([]*store.Row, error) {
			next, err := db.Successors(rows[i].ID)
			if earlier := rows[i].Replaces; back && earlier != "" && err == nil {
				var before []*store.Row
				before, err = db.WithPrefix(earlier)
				next = append(next, before...)
			}
			return next, err
		})
		if err != nil {
			return nil, err
		}
		for _, row := range related {
			if !slices.ContainsFunc(rows, func(h held) bool { return h.ID == row.ID && h.site == row.site }) {
				rows = append(rows, row)
			}
		}
	}
	return rows, nil
}

// current returns the live record that an id names, or the one that replaced it.
func (m *Memory) current(sites []*site, prefix string) ([]held, error) {
	rows, err := m.named(sites, prefix)
	if err != nil || rows[0].Live {
		return rows, err
	}
	old := rows[0]
	if rows, err = m.lineage(sites, rows, false); err != nil {
		return nil, err
	}
	switch ids := idsOf(live(rows)); {
	case len(ids) > 1:
		return nil, fmt.Errorf("the memory_id %s was edited in two ways (%s); name one of those", old.ID, strings.Join(ids, ", "))
	case len(ids) == 1:
		return live(rows), nil
	case !old.Present:
		return nil, fmt.Errorf("the memory_id %s is on another git branch; check that out first", old.ID)
	}
	return nil, fmt.Errorf("the memory_id %s is deleted; `memorize history %[1]s` shows what happened to it", old.ID)
}

// Get returns one record.
func (m *Memory) Get(id string) (hit *recall.Hit, err error) {
	err = m.with(func(sites []*site) error {
		rows, err := m.current(sites, id)
		if err != nil {
			return err
		}
		sources, err := m.sources(sites)
		if err == nil {
			hit = &recall.Hit{Record: rows[0].Record, Source: rows[0].source, Foreign: m.asker().Foreign(sources[rows[0].source], rows[0].Project)}
			m.markStale(hit)
		}
		return err
	})
	return hit, err
}

// Shared reports whether a hit is in the project's store.
func (m *Memory) Shared(h *recall.Hit) bool { return h.Source == 0 && Locations(m.cfg)[0].InProject }
