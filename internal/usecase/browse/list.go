package browse

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"memorize/internal/record"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/store"
)

// Everything is a Limit that no store reaches.
const Everything = 1 << 30

const maxThrough = 2000

// Listing is a page of records, newest first.
type Listing struct {
	view.Filter
	Pinned bool
	Cites  bool
	Turns  bool // each by itself, and not a conversation once
	// Attended leaves out the turns that a script asked for.
	Attended bool
	Limit    int
	Cursor   string
	// Through, if set, is a cursor that the page reaches, even past its Limit.
	Through string
}

// Page is a part of a list.
type Page struct {
	Items []*view.Item
	Next  string // the cursor of the next page, if there is one
}

// List returns a page of marked items.
func List(w *workspace.Workspace, l Listing) (page Page, err error) {
	items, err := Newest(w, l)
	if err != nil {
		return page, err
	}
	if l.Through != "" {
		through, _ := parseCursor(l.Through) // a wrong one reaches no further
		isPast := func(it *view.Item) bool { return store.PositionOf(&it.Record).Compare(through) > 0 }
		reached := len(slices.DeleteFunc(slices.Clone(items), isPast))
		l.Limit = max(l.Limit, min(reached, maxThrough))
	}
	items = slices.CompactFunc(items, func(a, b *view.Item) bool { return a.ID == b.ID && (!l.Copies || a.In == b.In) })
	if len(items) > l.Limit {
		last := items[l.Limit-1]
		page.Next = CursorOf(last)
		// A cursor cannot tell two copies apart, so they stay on one page.
		items = slices.DeleteFunc(items, func(it *view.Item) bool { return view.NewestFirst(it, last) > 0 })
	}
	for i, it := range items {
		if it.Kind != record.Session || l.Turns {
			continue
		}
		if items[i], err = conversationOf(w, it); err != nil {
			return page, err
		}
		items[i].Created = it.Created // of the last turn that passes the filter
		items[i].Origin.Branch = it.Origin.Branch
	}
	page.Items = items
	return page, w.Mark(items...)
}

// Newest returns unmarked records and turns, from each store one more than the limit, which tells whether there is another page.
func Newest(w *workspace.Workspace, l Listing) (items []*view.Item, err error) {
	after, err := parseCursor(l.Cursor)
	if err != nil {
		return nil, err
	}
	if l.Through != "" {
		l.Limit = maxThrough
	}
	for _, s := range w.Stores {
		filter, err := l.In(w.Caller, w.View(s))
		if err != nil {
			return nil, err
		}
		filter.Pinned = l.Pinned
		filter.Cites = l.Cites
		filter.Attended = l.Attended
		filter.Ends = !l.Turns
		rows, err := s.DB.List(filter, after, l.Limit+1)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			items = append(items, w.Item(workspace.Row{Row: row, Store: s}))
		}
	}
	slices.SortStableFunc(items, view.NewestFirst)
	return items, nil
}

// CursorOf is the place after an item.
func CursorOf(it *view.Item) string {
	position := store.PositionOf(&it.Record)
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
