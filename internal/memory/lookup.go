package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// held is a row, and the store that has it.
type held struct {
	*store.Row
	store *replica.Store
	under string // the id of its conversation, if that was asked for
}

// rowsOf gathers a query's rows from every store.
func (c *call) rowsOf(query func(*store.Store) ([]*store.Row, error)) (all []held, err error) {
	for _, s := range c.stores {
		rows, err := query(s.DB)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if c.asker().MaySee(row.Kind, row.Author) {
				all = append(all, held{Row: row, store: s})
			}
		}
	}
	return all, nil
}

// gather looks up each id, and fails if any fails.
func gather(ids []string, lookUp func(id string) ([]held, error)) (all []held, err error) {
	for _, id := range ids {
		rows, err := lookUp(id)
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}

func live(rows []held) []held {
	return slices.DeleteFunc(slices.Clone(rows), func(h held) bool { return !h.Live })
}

func idsOf(rows []held) (ids []string) {
	seen := map[string]bool{}
	for _, row := range rows {
		if !seen[row.ID] {
			seen[row.ID] = true
			ids = append(ids, row.ID)
		}
	}
	return ids
}

// namesOf is idsOf, but a conversation that was asked for stands for its turns.
func namesOf(rows []held) (names []string) {
	seen := map[string]bool{}
	for _, row := range rows {
		if name := cmp.Or(row.under, row.ID); !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	return names
}

// named returns the record that an id or its prefix names, live or not, or the turns of such a conversation.
// Several stores can hold one id.
func (c *call) named(prefix string) ([]held, error) {
	prefix = strings.ToLower(strings.TrimSpace(prefix))
	if err := Required("memory_id", prefix); err != nil {
		return nil, err
	}
	rows, err := c.turnsOf(prefix)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 || rows[0].under != prefix {
		others, err := c.withPrefix(prefix)
		if err != nil {
			return nil, err
		}
		rows = append(rows, others...)
	}
	isOthers := func(h held) bool { return !c.from.Takes(c.view(h.store)) }
	if own := slices.DeleteFunc(slices.Clone(rows), isOthers); len(own) > 0 {
		rows = own
	}
	if len(live(rows)) > 0 {
		rows = live(rows)
	}
	switch ids := namesOf(rows); {
	case len(ids) == 0:
		return nil, fmt.Errorf("no record has the memory_id %.40q; search or list to find its id", prefix)
	case len(ids) > 1:
		return nil, fmt.Errorf("the memory_id %q fits several records (%s); give more of it",
			prefix, strings.Join(ids[:min(len(ids), 4)], ", "))
	}
	return rows, nil
}

// stored returns the rows whose id starts so, live or not.
func (c *call) stored(prefix string) ([]held, error) {
	return c.rowsOf(func(db *store.Store) ([]*store.Row, error) { return db.WithPrefix(prefix) })
}

func (c *call) inTopic(topic string) ([]held, error) {
	return c.rowsOf(func(db *store.Store) ([]*store.Row, error) {
		return db.List(store.Filter{Topic: topic}, store.Position{}, -1)
	})
}

// withPrefix also finds what only the copies in git's folder still have.
func (c *call) withPrefix(prefix string) ([]held, error) {
	rows, err := c.stored(prefix)
	if err != nil || len(rows) > 0 {
		return rows, err
	}
	for _, s := range c.stores {
		if err := s.Recover(c.ctx); err != nil {
			return nil, err
		}
	}
	return c.stored(prefix)
}

// lineage returns rows and all that replaced them, and with back all that they replaced.
func (c *call) lineage(rows []held, back bool) ([]held, error) {
	for i := 0; i < len(rows); i++ {
		related, err := c.rowsOf(func(db *store.Store) ([]*store.Row, error) { return db.Successors(rows[i].ID) })
		if err != nil {
			return nil, err
		}
		if back && rows[i].Replaces != "" {
			earlier, err := c.withPrefix(rows[i].Replaces)
			if err != nil {
				return nil, err
			}
			related = append(related, earlier...)
		}
		for _, row := range related {
			if !slices.ContainsFunc(rows, func(h held) bool { return h.ID == row.ID && h.store == row.store }) {
				rows = append(rows, row)
			}
		}
	}
	return rows, nil
}

// versions returns the record that an id names, and all its earlier and later versions.
func (c *call) versions(id string) ([]held, error) {
	rows, err := c.named(id)
	if err != nil {
		return nil, err
	}
	return c.lineage(rows, true)
}

// An adriftError is about a record that no branch holds.
type adriftError struct{ row held }

func (e adriftError) Error() string {
	return fmt.Sprintf("no branch holds %s any more; `memorize restore %[1]s` brings it back", e.row.ID)
}

// current returns the live record that an id names, or the one that replaced it.
func (c *call) current(prefix string) ([]held, error) {
	rows, err := c.named(prefix)
	if err != nil || rows[0].Live {
		return rows, err
	}
	old := rows[0]
	name := namesOf(rows)[0]
	rows, err = c.lineage(rows, false)
	if err != nil {
		return nil, err
	}
	switch ids := idsOf(live(rows)); {
	case len(ids) > 1:
		return nil, fmt.Errorf("the memory_id %s was edited in two ways (%s); name one of those",
			old.ID, strings.Join(ids, ", "))
	case len(ids) == 1:
		return live(rows), nil
	case old.Deleted():
		return nil, fmt.Errorf("the memory_id %s is deleted; `memorize history %[1]s` shows what happened to it, "+
			"and `memorize restore %[1]s` brings it back", name)
	}
	branches, err := old.store.Branches(c.ctx, record.Version{ID: old.ID, Rev: old.Rev})
	if err != nil {
		return nil, err
	}
	if branch := branches[old.ID]; branch != "" {
		return nil, fmt.Errorf("the memory_id %s is on another git branch, %s; check that out first", old.ID, branch)
	}
	return nil, adriftError{old}
}

// Get returns one conversation or record, even one that no branch holds.
func (m *Memory) Get(ctx context.Context, id string) (*recall.Hit, error) {
	return with(ctx, m, func(c *call) (*recall.Hit, error) { return c.get(id) })
}

// GetStanding is Get, but where an undo has removed a version it returns the one that came back.
func (m *Memory) GetStanding(ctx context.Context, id string) (*recall.Hit, error) {
	return with(ctx, m, func(c *call) (*recall.Hit, error) {
		hit, failure := c.get(id)
		if failure == nil {
			return hit, nil
		}
		rows, err := c.versions(id)
		if err != nil {
			return nil, err
		}
		if rows = live(rows); len(rows) != 1 {
			return nil, failure
		}
		hit = c.hit(rows[0])
		return hit, c.mark(hit)
	})
}

func (c *call) get(id string) (*recall.Hit, error) {
	rows, err := c.current(id)
	if adrift, ok := errors.AsType[adriftError](err); ok {
		return c.hit(adrift.row), nil
	}
	if err != nil {
		return nil, err
	}
	hit := c.hit(rows[0])
	if rows[0].under != "" {
		hit = c.whole(rows)
	}
	return hit, c.mark(hit)
}

func (c *call) hit(row held) *recall.Hit {
	return &recall.Hit{
		Record:  row.Record,
		Store:   slices.Index(c.stores, row.store),
		Shared:  row.store.InProject,
		Foreign: c.asker().Foreign(c.view(row.store), row.Project),
		Adrift:  !row.Present,
	}
}
