package inject

import (
	"cmp"
	"slices"
	"strings"

	"memorize/internal/failure"
	"memorize/internal/recall/rank"
	"memorize/internal/terms"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/store"
)

const (
	// maxQuoting is how many records with a message's words are read, the newest first.
	maxQuoting = 50
	// An error's code is enough by itself where at most maxWithCode records have it.
	maxWithCode = 3
)

// quotingErrors returns the answers and notes that have the error of one of the lines, the closest first.
func quotingErrors(w *workspace.Workspace, lines []string) (matches []*rank.Match, err error) {
	for _, line := range lines {
		more, err := quoting(w, failure.Parse(line))
		if err != nil {
			return nil, err
		}
		matches = append(matches, more...)
	}
	matches = slices.DeleteFunc(matches, func(m *rank.Match) bool { return m.Foreign != "" && !m.Kind.Traits().Answers })
	slices.SortStableFunc(matches, func(a, b *rank.Match) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Foreign, b.Foreign), view.NewestFirst(&a.Item, &b.Item))
	})
	return matches, nil
}

// quoting scores a record by how many of the message's words it quotes. Where a store has no such record, the code has to do.
func quoting(w *workspace.Workspace, message failure.Message) (matches []*rank.Match, err error) {
	telling, code := message.Terms(), terms.Of(message.Code)
	for _, s := range w.Stores {
		add := func(row *store.Row, words int, shown []terms.Term) {
			m := &rank.Match{Item: *w.Item(workspace.Row{Row: row, Store: s}), Terms: shown}
			m.Score = float64(words)
			matches = append(matches, m)
		}
		before := len(matches)
		rows, err := s.DB.Search().HavingAll(telling, maxQuoting)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if words := message.QuotedIn(row.Body()); words > 0 {
				add(row, words, telling)
			}
		}
		if len(matches) > before {
			continue
		}
		rows, err = s.DB.Search().HavingAll(code, maxWithCode+1)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if len(rows) <= maxWithCode && strings.Contains(cmp.Or(row.Question, row.Text), message.Code) {
				add(row, 0, code)
			}
		}
	}
	return matches, nil
}
