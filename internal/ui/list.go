package ui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"memorize/internal/memory"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/internal/text"
)

const (
	pageSize   = 50
	maxMatches = 200
	maxWeak    = 10
	maxTopics  = 1000
)

type row struct {
	ID      string         `json:"id"`
	In      recall.Sharing `json:"in"`
	Kind    record.Kind    `json:"kind"`
	Topic   string         `json:"topic"`
	Date    string         `json:"date"`
	Title   string         `json:"title"`
	Excerpt string         `json:"excerpt"`
	Words   []string       `json:"words"` // to highlight
	memory.Marks
}

func rowOf(m *memory.Memory, h *recall.Hit, query []terms.Term) row {
	r := row{
		ID:      h.ID,
		In:      m.CellOf(h).Sharing,
		Kind:    h.Kind,
		Topic:   h.Topic,
		Date:    h.Date(),
		Title:   text.Clip(text.OneLine(cmp.Or(h.Title, h.Question)), 200),
		Excerpt: h.Excerpt(260),
		Marks:   memory.MarksOf(h),
	}
	if h.From.IsDocument() {
		r.Title, r.Excerpt, _ = strings.Cut(r.Excerpt, "\n")
	}
	r.Excerpt = plain(r.Excerpt)
	r.Words = matching(r.Title+" "+r.Excerpt, query)
	return r
}

// matching returns the words of s that a search takes for those of the query, as s spells them.
func matching(s string, query []terms.Term) []string {
	words := []string{}
	if len(query) == 0 {
		return words
	}
	wanted := map[string]bool{}
	for _, term := range query {
		wanted[term.Key] = term.Worth() > 0.5 || len(query) == 1 // one Chinese character is seldom a word
	}
	for _, token := range slices.Compact(slices.Sorted(strings.FieldsSeq(s))) {
		for _, term := range terms.Of(token) {
			if wanted[term.Key] {
				words = record.Union(words, []string{term.Word})
			}
		}
	}
	return words
}

type listed struct {
	Rows []row  `json:"rows"`
	Weak []row  `json:"weak"`
	Next string `json:"next"`
	End  string `json:"end"` // the cursor of the last row, even if no more follow
	// Total counts all that pass, unless a search has stopped at its limit.
	Total   int             `json:"total"`
	Capped  bool            `json:"capped"`
	IsEmpty bool            `json:"empty"` // nothing at all is stored
	Counts  memory.Overview `json:"counts"`
	Notice  string          `json:"notice"`
}

func list(ctx context.Context, m *memory.Memory, r request) (any, error) {
	kinds, err := memory.ParseKind(r.Kind)
	if err != nil {
		return nil, err
	}
	filter := recall.Filter{Kinds: kinds, Project: r.Project, Topic: r.Topic, Sharing: r.Store}
	if strings.TrimSpace(r.Query) != "" {
		return search(ctx, m, r, filter)
	}
	listing := memory.Listing{Filter: filter, Limit: pageSize, Cursor: r.Cursor, Through: r.Through}
	hits, next, err := m.List(ctx, listing)
	if err != nil {
		return nil, err
	}
	cells, err := m.Tally(ctx)
	out := counted(cells, r)
	out.Next = next
	out.IsEmpty = len(cells) == 0
	out.Notice = m.Notice("")
	for _, h := range hits {
		out.Rows = append(out.Rows, rowOf(m, h, nil))
		out.End = memory.CursorOf(h)
	}
	return out, err
}

func (r request) takes(c memory.Cell) bool {
	return (r.Kind == "" || r.Kind == string(c.Kind)) &&
		(r.Store == "" || r.Store == c.Sharing) &&
		(r.Project == "" || r.Project == c.Project) &&
		(r.Topic == "" || strings.EqualFold(r.Topic, c.Topic))
}

// counted says for each filter's choices what they would leave, given the other filters.
func counted(cells []memory.Cell, r request) listed {
	without := func(clear func(*request)) memory.Overview {
		others := r
		clear(&others)
		return memory.OverviewOf(slices.DeleteFunc(slices.Clone(cells), func(c memory.Cell) bool {
			return !others.takes(c)
		}))
	}
	out := listed{Rows: []row{}, Weak: []row{}}
	out.Counts.Kinds = without(func(r *request) { r.Kind = "" }).Kinds
	out.Counts.Stores = without(func(r *request) { r.Store = "" }).Stores
	out.Counts.Projects = without(func(r *request) { r.Project = "" }).Projects
	topics := without(func(r *request) { r.Topic = "" }).Topics
	out.Counts.Topics = topics[:min(len(topics), maxTopics)]
	for _, c := range cells {
		if r.takes(c) {
			out.Total += c.Records
		}
	}
	return out
}

// search counts among the best matches: those that pass the filters, and the others from a search without them.
func search(ctx context.Context, m *memory.Memory, r request, filter recall.Filter) (listed, error) {
	if hit := byID(ctx, m, r.Query); hit != nil {
		out := counted([]memory.Cell{m.CellOf(hit)}, request{})
		out.Rows = []row{rowOf(m, hit, nil)}
		if !r.takes(m.CellOf(hit)) {
			out.Notice = "This record has that id, though the filters would leave it out."
		}
		return out, nil
	}
	found, err := m.Search(ctx, memory.Search{Filter: filter, Text: r.Query, Limit: maxMatches})
	if err != nil {
		return listed{}, err
	}
	pool := slices.Clone(found.Hits)
	if r.Kind+r.Project+r.Topic+string(r.Store) != "" {
		all, err := m.Search(ctx, memory.Search{Text: r.Query, Limit: maxMatches})
		if err != nil {
			return listed{}, err
		}
		pool = append(pool, slices.DeleteFunc(all.Hits, func(h *recall.Hit) bool { return r.takes(m.CellOf(h)) })...)
	}
	var cells []memory.Cell
	for _, h := range slices.DeleteFunc(pool, (*recall.Hit).IsWeak) {
		cells = append(cells, m.CellOf(h))
	}
	out := counted(cells, r)
	out.Capped = len(found.Hits) == maxMatches && !found.Hits[maxMatches-1].IsWeak()
	out.Notice = m.Notice(found.Notice)
	query := terms.Of(r.Query)
	for _, h := range found.Hits {
		switch {
		case h.IsWeak() && len(out.Weak) < maxWeak:
			out.Weak = append(out.Weak, rowOf(m, h, query))
		case !h.IsWeak() && len(out.Rows) < max(r.Limit, pageSize):
			out.Rows = append(out.Rows, rowOf(m, h, query))
		}
	}
	return out, nil
}

// byID returns the record that a pasted id or version leads to, or nil.
func byID(ctx context.Context, m *memory.Memory, query string) *recall.Hit {
	id, _, _ := strings.Cut(strings.Trim(strings.ToLower(query), " \t\n`\"'(),"), ".")
	if len(id) < 6 || strings.Trim(id, "0123456789abcdef") != "" {
		return nil
	}
	hit, _ := m.Get(ctx, id) // then it is a word like any other
	return hit
}
