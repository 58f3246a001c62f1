package memory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/store"
)

// Stats says what the stores have, and what agents get of it.
type Stats struct {
	Kinds    []Count `json:"kinds"`
	Weeks    []Week  `json:"weeks"` // the earliest first
	MostUsed []Used  `json:"most_used"`
	// Unused counts the answers and notes that no agent was given, and NeverUsed has the newest of them.
	Unused    int    `json:"unused"`
	NeverUsed []Used `json:"never_used"`
}

// Week begins on a Monday in the user's time zone.
type Week struct {
	Start      string `json:"week"`
	Injections int    `json:"injections"`
	Bytes      int    `json:"bytes"` // of those
	Replies    int    `json:"tool_replies"`
	ReplyBytes int    `json:"tool_bytes"`
}

// Used is a record with its count.
type Used struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Uses  int    `json:"uses"`
}

const statsWeeks = 12

// Stats lists up to limit records of each sort.
func (m *Memory) Stats(ctx context.Context, limit int) (Stats, error) {
	return with(ctx, m, func(c *call) (out Stats, err error) {
		overview, err := c.overview()
		if err != nil {
			return out, err
		}
		uses, err := c.uses()
		if err != nil {
			return out, err
		}
		out = Stats{Kinds: overview.Kinds, Weeks: byWeek(uses, time.Now()), MostUsed: []Used{}, NeverUsed: []Used{}}
		for len(out.Weeks) > 0 && out.Weeks[0] == (Week{Start: out.Weeks[0].Start}) {
			out.Weeks = out.Weeks[1:]
		}
		for _, kind := range out.Kinds {
			if kind.Name != string(record.Session) {
				out.Unused += kind.Records
			}
		}
		return out, c.rankByUse(&out, limit)
	})
}

// Weeks is that part of Stats.
func (m *Memory) Weeks(ctx context.Context) ([]Week, error) {
	return with(ctx, m, func(c *call) ([]Week, error) {
		uses, err := c.uses()
		return byWeek(uses, time.Now()), err
	})
}

func (c *call) rankByUse(out *Stats, limit int) error {
	counts, err := c.useCounts()
	if err != nil {
		return err
	}
	mostFirst := func(a, b store.UseCount) int { return cmp.Or(b.Count-a.Count, cmp.Compare(b.Last, a.Last)) }
	for _, count := range slices.SortedFunc(maps.Values(counts), mostFirst) {
		rows, err := c.named(count.ID)
		if err != nil || !rows[0].Live {
			continue // it has gone
		}
		if rows[0].Kind == record.Session && rows[0].Conversation() != count.ID {
			continue // a turn counts for its conversation
		}
		if rows[0].Kind != record.Session {
			out.Unused -= len(rows)
		}
		if len(out.MostUsed) < limit {
			out.MostUsed = append(out.MostUsed, Used{count.ID, c.titleOf(count.ID), count.Count})
		}
	}
	unused := Listing{Filter: recall.Filter{Kinds: record.Shareable}, Limit: limit}
	unused.Except = text.JSON(append([]string{}, slices.Collect(maps.Keys(counts))...), "")
	hits, _, err := c.page(unused, store.Position{})
	for _, h := range hits {
		out.NeverUsed = append(out.NeverUsed, Used{ID: h.ID, Title: h.Record.Title()})
	}
	return err
}

// byWeek has the last statsWeeks. uses has the latest first.
func byWeek(uses []store.Use, now time.Time) []Week {
	monday := func(t time.Time) string { return t.AddDate(0, 0, -(int(t.Weekday())+6)%7).Format(time.DateOnly) }
	weeks := []Week{}
	at := map[string]int{}
	for back := statsWeeks - 1; back >= 0; back-- {
		start := monday(now.AddDate(0, 0, -7*back))
		at[start] = len(weeks)
		weeks = append(weeks, Week{Start: start})
	}
	for i, u := range uses {
		n, isShown := at[monday(time.UnixMicro(u.At).In(now.Location()))]
		if !isShown {
			continue
		}
		count, bytes := &weeks[n].Replies, &weeks[n].ReplyBytes
		if u.How == Injected {
			count, bytes = &weeks[n].Injections, &weeks[n].Bytes
		}
		*bytes += u.Bytes
		if i == 0 || uses[i-1].At != u.At {
			*count++
		}
	}
	return weeks
}
