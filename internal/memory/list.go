package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// everything is a Limit that no store reaches.
const everything = 1 << 30

const maxThrough = 2000

// Listing is a page of records, newest first.
type Listing struct {
	recall.Filter
	Pinned bool
	Cites  bool
	Turns  bool // each by itself, and not a conversation once
	Limit  int
	Cursor string
	// Through, if set, is a cursor that the page reaches, even past its Limit.
	Through string
}

// List returns a page, and the cursor of the next if there is one.
func (m *Memory) List(ctx context.Context, l Listing) (hits []*recall.Hit, next string, err error) {
	after, err := parseCursor(l.Cursor)
	if err != nil {
		return nil, "", err
	}
	err = m.do(ctx, func(c *call) (err error) {
		hits, next, err = c.page(l, after)
		return err
	})
	return hits, next, err
}

func (c *call) page(l Listing, after store.Position) (hits []*recall.Hit, next string, err error) {
	for _, s := range c.stores {
		more, err := c.list(s, l, after)
		if err != nil {
			return nil, "", err
		}
		hits = append(hits, more...)
	}
	slices.SortStableFunc(hits, recall.NewestFirst)
	if l.Through != "" {
		through, _ := parseCursor(l.Through) // a wrong one reaches no further
		isPast := func(h *recall.Hit) bool { return store.PositionOf(&h.Record).Compare(through) > 0 }
		reached := len(slices.DeleteFunc(slices.Clone(hits), isPast))
		l.Limit = max(l.Limit, min(reached, maxThrough))
	}
	hits = slices.CompactFunc(hits, func(a, b *recall.Hit) bool {
		return a.ID == b.ID && (!c.apart || a.Shared == b.Shared)
	})
	if len(hits) > l.Limit {
		last := hits[l.Limit-1]
		next = CursorOf(last)
		// A cursor cannot tell two copies apart, so they stay on one page.
		hits = slices.DeleteFunc(hits, func(h *recall.Hit) bool { return recall.NewestFirst(h, last) > 0 })
	}
	for i, h := range hits {
		if h.Kind != record.Session || l.Turns {
			continue
		}
		if hits[i], err = c.conversationOf(h); err != nil {
			return nil, "", err
		}
	}
	return hits, next, c.mark(hits...)
}

// CursorOf is the place after a hit.
func CursorOf(h *recall.Hit) string {
	position := store.PositionOf(&h.Record)
	return fmt.Sprint(position.Created, ".", position.ID)
}

func parseCursor(cursor string) (store.Position, error) {
	if cursor == "" {
		return store.Position{}, nil
	}
	number, id, _ := strings.Cut(cursor, ".")
	created, err := strconv.ParseInt(number, 10, 64)
	if err != nil || id == "" {
		return store.Position{}, fmt.Errorf("cursor %.40q is not one that a list gave; start again without it", cursor)
	}
	return store.Position{Created: created, ID: id}, nil
}

// list returns one more than the limit, which tells whether there is another page.
func (c *call) list(s *replica.Store, l Listing, after store.Position) (hits []*recall.Hit, err error) {
	scopes, err := s.DB.Scopes()
	if err != nil {
		return nil, err
	}
	filter := store.Filter{Topic: l.Topic, Narrowing: l.Narrowing, Pinned: l.Pinned, Cites: l.Cites, Ends: !l.Turns}
	filter.Topic = strings.TrimSpace(l.Topic)
	for _, scope := range scopes {
		if l.Takes(c.asker(), c.view(s), scope) {
			filter.Scopes = append(filter.Scopes, scope.N)
		}
	}
	if filter.Scopes == nil {
		return nil, nil
	}
	if l.Through != "" {
		l.Limit = maxThrough
	}
	rows, err := s.DB.List(filter, after, l.Limit+1)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		hits = append(hits, c.hit(held{Row: row, store: s}))
	}
	return hits, nil
}

// Each calls fn for every record of a listing, and so for every turn.
func (m *Memory) Each(ctx context.Context, l Listing, fn func(*recall.Hit) error) error {
	l.Limit = 1000
	l.Turns = true
	for {
		hits, next, err := m.List(ctx, l)
		if err != nil {
			return err
		}
		for _, h := range hits {
			if err := fn(h); err != nil {
				return err
			}
		}
		if next == "" {
			return nil
		}
		l.Cursor = next
	}
}

// Select returns all that a list has. Unless the filter names a project, it only counts other projects' records.
func (m *Memory) Select(ctx context.Context, f recall.Filter) (hits []*recall.Hit, foreign int, err error) {
	all, _, err := m.List(ctx, Listing{Filter: f, Limit: everything})
	hits = slices.DeleteFunc(slices.Clone(all), func(h *recall.Hit) bool { return h.Foreign != "" && f.Project == "" })
	return hits, len(all) - len(hits), err
}

// ProjectNamed reads "." for this project, "global", a project's name, or the end of one.
func (m *Memory) ProjectNamed(ctx context.Context, name string) (string, error) {
	switch {
	case name == "." || slices.Contains(m.asker().Projects, name):
		return m.asker().Projects[0], nil
	case name == "global" || name == recall.NoProject:
		return recall.NoProject, nil
	}
	overview, err := m.Overview(ctx)
	if err != nil {
		return "", err
	}
	var known, fitting []string
	for _, p := range overview.Projects {
		if p.Name == name {
			return name, nil
		}
		known = append(known, p.Name)
		if strings.HasSuffix(strings.ToLower(slashed(p.Name)), "/"+strings.ToLower(name)) {
			fitting = append(fitting, p.Name)
		}
	}
	if len(fitting) == 1 {
		return fitting[0], nil
	}
	if len(fitting) > 1 {
		known = fitting
	}
	return "", fmt.Errorf("project is %.80q; use . for this one, global, or one of: %.500s", name,
		strings.Join(known, ", "))
}

// Count is how many live records a topic, a kind or a project has.
type Count struct {
	Name    string `json:"name"`
	Records int    `json:"records"`
}

// Overview counts the live records in four ways, each with the most first.
type Overview struct {
	Topics   []Count `json:"topics"`
	Kinds    []Count `json:"kinds"`
	Projects []Count `json:"projects"`
	Stores   []Count `json:"stores"`
}

// Overview covers all stores.
func (m *Memory) Overview(ctx context.Context) (Overview, error) {
	return with(ctx, m, (*call).overview)
}

func (c *call) overview() (Overview, error) {
	cells, err := c.tally()
	return OverviewOf(cells), err
}

// OverviewOf adds cells up.
func OverviewOf(cells []Cell) Overview {
	topics := map[string]int{}
	kinds := map[string]int{}
	projects := map[string]int{}
	stores := map[string]int{}
	for _, cell := range cells {
		topics[cell.Topic] += cell.Records
		kinds[string(cell.Kind)] += cell.Records
		projects[cell.Project] += cell.Records
		stores[string(cell.Sharing)] += cell.Records
	}
	return Overview{counts(whateverCase(topics)), counts(kinds), counts(projects), counts(stores)}
}

// whateverCase adds up the names that differ only in case, under the commonest.
func whateverCase(byName map[string]int) map[string]int {
	spelling := map[string]string{}
	joined := map[string]int{}
	for _, c := range counts(byName) {
		key := strings.ToLower(c.Name)
		spelling[key] = cmp.Or(spelling[key], c.Name)
		joined[spelling[key]] += c.Records
	}
	return joined
}

func counts(byName map[string]int) []Count {
	all := []Count{}
	for name, n := range byName {
		all = append(all, Count{name, n})
	}
	slices.SortFunc(all, func(a, b Count) int {
		return cmp.Or(cmp.Compare(b.Records, a.Records), cmp.Compare(a.Name, b.Name))
	})
	return all
}
