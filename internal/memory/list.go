package memory

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/store"
)

// Listing is a page of records, newest first.
type Listing struct {
	Kinds   []record.Kind
	Topic   string
	Project string // "" is all; recall.NoProject is those that belong to all
	Pinned  bool
	Cites   bool
	Limit   int
	Cursor  string
}

// List returns a page, and the cursor of the next if there is one.
func (m *Memory) List(l Listing) (hits []*recall.Hit, next string, err error) {
	var after store.Position
	if l.Cursor != "" {
		created, id, _ := strings.Cut(l.Cursor, ".")
		if after.Created, err = strconv.ParseInt(created, 10, 64); err != nil || id == "" {
			return nil, "", fmt.Errorf("cursor %.40q is not one that a list gave; start again without it", l.Cursor)
		}
		after.ID = id
	}
	asker := m.asker()
	err = m.read(func(sources []recall.Source) error {
		hits = nil
		for i, src := range sources {
			scopes, err := src.DB.Scopes()
			if err != nil {
				return err
			}
			filter := store.Filter{Scopes: []int64{}, Topic: strings.TrimSpace(l.Topic), Pinned: l.Pinned, Cites: l.Cites}
			for _, s := range scopes {
				if asker.MaySee(s.Kind, s.Author) && (l.Kinds == nil || slices.Contains(l.Kinds, s.Kind)) && src.Has(s, l.Project) {
					filter.Scopes = append(filter.Scopes, s.N)
				}
			}
			if len(filter.Scopes) == 0 {
				continue
			}
			rows, err := src.DB.List(filter, after, l.Limit+1)
			if err != nil {
				return err
			}
			for _, row := range rows {
				hits = append(hits, &recall.Hit{Record: row.Record, Source: i, Foreign: asker.Foreign(src, row.Project)})
			}
		}
		return nil
	})
	slices.SortStableFunc(hits, func(a, b *recall.Hit) int {
		return cmp.Or(cmp.Compare(store.PositionOf(&b.Record).Created, store.PositionOf(&a.Record).Created), cmp.Compare(b.ID, a.ID))
	})
	if hits = slices.CompactFunc(hits, func(a, b *recall.Hit) bool { return a.ID == b.ID }); len(hits) > l.Limit {
		hits = hits[:l.Limit]
		last := store.PositionOf(&hits[l.Limit-1].Record)
		next = fmt.Sprint(last.Created, ".", last.ID)
	}
	m.markStale(hits...)
	return hits, next, err
}

// Each calls fn for every record of a listing.
func (m *Memory) Each(l Listing, fn func(*recall.Hit) error) error {
	for l.Limit = 1000; ; {
		hits, next, err := m.List(l)
		for _, h := range hits {
			if err == nil {
				err = fn(h)
			}
		}
		if l.Cursor = next; next == "" || err != nil {
			return err
		}
	}
}

// Count is how many live records a topic, a kind or a project has.
type Count struct {
	Name    string `json:"name"`
	Records int    `json:"records"`
}

// Overview counts the live records in three ways, each with the most first.
type Overview struct {
	Topics   []Count `json:"topics"`
	Kinds    []Count `json:"kinds"`
	Projects []Count `json:"projects"`
}

// Overview covers all stores.
func (m *Memory) Overview() (o Overview, err error) {
	err = m.read(func(sources []recall.Source) error {
		topics, kinds, projects := map[string]int{}, map[string]int{}, map[string]int{}
		for _, src := range sources {
			scopes, err := src.DB.Scopes()
			if err != nil {
				return err
			}
			for _, s := range scopes {
				kinds[string(s.Kind)] += s.Live
				projects[src.ProjectOf(s)] += s.Live
			}
			named, err := src.DB.Topics("")
			if err != nil {
				return err
			}
			for _, t := range named {
				topics[t.Name] += t.Live
			}
		}
		o = Overview{counts(topics), counts(kinds), counts(projects)}
		return nil
	})
	return o, err
}

func counts(byName map[string]int) []Count {
	all := []Count{}
	for name, n := range byName {
		all = append(all, Count{name, n})
	}
	slices.SortFunc(all, func(a, b Count) int { return cmp.Or(cmp.Compare(b.Records, a.Records), cmp.Compare(a.Name, b.Name)) })
	return all
}
