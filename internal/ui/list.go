package ui

import (
	"cmp"
	"slices"
	"strings"

	"memorize/internal/passage"
	"memorize/internal/recall/block"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/internal/text"
	"memorize/internal/usecase/browse"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

const (
	pageSize   = 50
	maxMatches = 200
	maxWeak    = 10
	maxTopics  = 1000
)

type row struct {
	ID      string       `json:"id"`
	In      view.Sharing `json:"in"`
	Global  bool         `json:"global,omitempty"`
	Kind    record.Kind  `json:"kind"`
	Topic   string       `json:"topic"`
	Date    string       `json:"date"`
	Title   string       `json:"title"`
	Excerpt string       `json:"excerpt"`
	Words   []string     `json:"words"`        // to highlight
	At      int          `json:"at,omitempty"` // as in a request
	view.Marks
}

func rowOf(m *rank.Match, query []terms.Term) row {
	r := row{
		ID:      m.ID,
		In:      m.In,
		Global:  m.IsGlobal(),
		Kind:    m.Kind,
		Topic:   m.Topic,
		Date:    m.Date(),
		Title:   text.Clip(text.OneLine(cmp.Or(m.Name, m.Question)), 200),
		Excerpt: block.Excerpt(m, 260),
	}
	r.Marks = m.Marks(r.Excerpt)
	if m.From.IsDocument() {
		r.Title, r.Excerpt, _ = strings.Cut(r.Excerpt, "\n")
	}
	r.Excerpt = text.OneLine(r.Excerpt)
	r.At = matchIn(m, query)
	r.Words = matching(r.Title+" "+r.Excerpt, query)
	return r
}

// matchIn returns where the line starts that has the most of the query's words, within the part that matched.
// It counts from 1, and is 0 without a query.
func matchIn(m *rank.Match, query []terms.Term) (at int) {
	span := m.Span
	if len(m.Pieces) > 0 && m.Pieces[0].Turn.ID == m.ID {
		span = m.Pieces[0].Span
	}
	if span.Stop == 0 || span.Stop > len(m.Text) {
		span = passage.Span{Stop: len(m.Text)}
	}
	if len(query) == 0 {
		return 0
	}
	best := -1.0
	for line := range strings.Lines(m.Text[span.Start:span.Stop]) {
		if shared := terms.Shared(query, terms.Of(line)); shared > best {
			best = shared
			at = span.Start + 1
		}
		span.Start += len(line)
	}
	return at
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
	Counts  browse.Overview `json:"counts"`
	// Uncounted means that Counts are of all records, since more match than a search reads.
	Uncounted bool   `json:"uncounted"`
	Notice    string `json:"notice"`
}

func list(w *workspace.Workspace, r request) (any, error) {
	kinds, err := record.ParseKind(r.Kind)
	if err != nil {
		return nil, err
	}
	filter := view.Filter{Kinds: kinds, Project: r.Project, Topic: r.Topic, Sharing: r.Store, Copies: true}
	if strings.TrimSpace(r.Query) != "" {
		return search(w, r, filter)
	}
	listing := browse.Listing{Filter: filter, Limit: pageSize, Cursor: r.Cursor, Through: r.Through}
	page, err := browse.List(w, listing)
	if err != nil {
		return nil, err
	}
	cells, err := browse.Tally(w)
	out := counted(cells, r)
	out.Next = page.Next
	out.IsEmpty = len(cells) == 0
	out.Notice = w.Notice()
	for _, m := range rank.Unranked(page.Items...) {
		out.Rows = append(out.Rows, rowOf(m, nil))
		out.End = browse.CursorOf(&m.Item)
	}
	return out, err
}

func (r request) takes(c browse.Cell) bool {
	return (r.Kind == "" || r.Kind == string(c.Kind)) &&
		(r.Store == "" || r.Store == c.Sharing) &&
		(r.Project == "" || r.Project == c.Project) &&
		(r.Topic == "" || strings.EqualFold(r.Topic, c.Topic))
}

// counted says for each filter's choices what they would leave, given the other filters.
func counted(cells []browse.Cell, r request) listed {
	without := func(clear func(*request)) browse.Overview {
		others := r
		clear(&others)
		return browse.OverviewOf(slices.DeleteFunc(slices.Clone(cells), func(c browse.Cell) bool {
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

// search counts its matches for each filter's choices, if it has seen them all. Otherwise it offers every choice, with no count.
func search(w *workspace.Workspace, r request, filter view.Filter) (listed, error) {
	if it := byID(w, r.Query); it != nil {
		out := counted([]browse.Cell{browse.CellOf(w, it)}, request{})
		out.Rows = []row{rowOf(&rank.Match{Item: *it}, nil)}
		if !r.takes(browse.CellOf(w, it)) {
			out.Notice = "This record has that id, though the filters would leave it out."
		}
		return out, nil
	}
	found, err := browse.Search(w, browse.Question{Filter: filter, Text: r.Query, Limit: maxMatches})
	if err != nil {
		return listed{}, err
	}
	unfiltered := found
	if r.Kind+r.Project+r.Topic+string(r.Store) != "" {
		unfiltered, err = browse.Search(w, browse.Question{Filter: view.Filter{Copies: true}, Text: r.Query, Limit: maxMatches})
		if err != nil {
			return listed{}, err
		}
	}
	out, err := choices(w, r, unfiltered)
	out.Capped = len(found) >= maxMatches && !found[maxMatches-1].IsWeak()
	out.Notice = w.Notice()
	out.Total = 0
	query := terms.Of(r.Query)
	for _, m := range found {
		if !m.IsWeak() {
			out.Total++
		}
		switch {
		case m.IsWeak() && len(out.Weak) < maxWeak:
			out.Weak = append(out.Weak, rowOf(m, query))
		case !m.IsWeak() && len(out.Rows) < max(r.Limit, pageSize):
			out.Rows = append(out.Rows, rowOf(m, query))
		}
	}
	return out, err
}

func choices(w *workspace.Workspace, r request, matches []*rank.Match) (listed, error) {
	if last := len(matches) - 1; last >= maxMatches-1 && (!matches[last].IsWeak() || len(matches[last].Words) > 0) {
		cells, err := browse.Tally(w)
		out := counted(cells, r)
		out.Uncounted = true
		return out, err
	}
	var cells []browse.Cell
	for _, m := range matches {
		if !m.IsWeak() {
			cells = append(cells, browse.CellOf(w, &m.Item))
		}
	}
	return counted(cells, r), nil
}

// byID returns the record that a pasted id or version leads to, or nil.
func byID(w *workspace.Workspace, query string) *view.Item {
	id, _, _ := strings.Cut(strings.Trim(strings.ToLower(query), " \t\n`\"'(),"), ".")
	if len(id) < 6 || strings.Trim(id, "0123456789abcdef") != "" {
		return nil
	}
	it, _ := browse.Get(w, workspace.Ref{ID: id}) // then it is a word like any other
	return it
}
