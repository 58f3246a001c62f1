package usage

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/internal/usecase/browse"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/store"
)

// Stats says what the stores have, and what agents get of it.
type Stats struct {
	Kinds    []browse.Count `json:"kinds"`
	Weeks    []Week         `json:"weeks"` // the earliest first
	MostUsed []Used         `json:"most_used"`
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

// Summarise lists up to limit records of each sort.
func Summarise(w *workspace.Workspace, limit int) (out Stats, err error) {
	cells, err := browse.Tally(w)
	if err != nil {
		return out, err
	}
	weeks, err := Weeks(w)
	if err != nil {
		return out, err
	}
	for len(weeks) > 0 && weeks[0] == (Week{Start: weeks[0].Start}) {
		weeks = weeks[1:]
	}
	out = Stats{Kinds: browse.OverviewOf(cells).Kinds, Weeks: weeks, MostUsed: []Used{}, NeverUsed: []Used{}}
	for _, cell := range cells {
		if cell.Kind.Traits().Shareable {
			out.Unused += cell.Records
		}
	}
	return out, out.rankByUse(w, limit)
}

// Weeks returns the last twelve, also those in which nothing was given.
func Weeks(w *workspace.Workspace) ([]Week, error) {
	logged, err := uses(w)
	return byWeek(logged, time.Now()), err
}

func (out *Stats) rankByUse(w *workspace.Workspace, limit int) error {
	counts, err := Counts(w)
	if err != nil {
		return err
	}
	mostFirst := func(a, b store.UseCount) int { return cmp.Or(b.Count-a.Count, cmp.Compare(b.Last, a.Last)) }
	for _, count := range slices.SortedFunc(maps.Values(counts), mostFirst) {
		rows, err := w.Named(workspace.Ref{ID: count.ID})
		if err != nil || !rows[0].Live {
			continue // it has gone
		}
		if rows[0].Conversation() != count.ID {
			continue // a turn counts for its conversation
		}
		if rows[0].Kind.Traits().Shareable {
			out.Unused -= len(rows)
		}
		if len(out.MostUsed) < limit {
			out.MostUsed = append(out.MostUsed, Used{count.ID, titleOf(w, count.ID), count.Count})
		}
	}
	unused := browse.Listing{Filter: view.Filter{Kinds: record.Shareable}, Limit: limit}
	unused.Except = text.JSON(append([]string{}, slices.Collect(maps.Keys(counts))...), "")
	page, err := browse.List(w, unused)
	for _, it := range page.Items {
		out.NeverUsed = append(out.NeverUsed, Used{ID: it.ID, Title: it.Title()})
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
