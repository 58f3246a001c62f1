package learn

import (
	"cmp"
	"maps"
	"slices"

	"memorize/internal/model"
	"memorize/internal/passage"
	"memorize/internal/privacy"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/internal/text"
	"memorize/internal/usecase/browse"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

const (
	// KnownBudget is how many bytes of stored records go with a conversation. Half of that is for rules.
	KnownBudget = 10_000
	maxKnown    = 700
	// maxSearches is for one request. The last turns are searched for first, since they say how things ended.
	maxSearches = 40
	perSearch   = 4
)

// related returns the lines of the records that the turns may repeat or correct: the rules, and what a search finds.
func related(w *workspace.Workspace, turns conversation) (string, error) {
	found := map[string]*rank.Match{}
	queries := queriesOf(turns)
	for _, query := range queries[:min(len(queries), maxSearches)] {
		ranking, err := browse.Rank(w, rank.Query{Filter: view.Filter{Kinds: record.Shareable, Own: true}, Text: query, Depth: 4 * perSearch})
		if err != nil {
			return "", err
		}
		matches, err := ranking.Best(perSearch)
		if err != nil {
			return "", err
		}
		for _, m := range matches {
			if m.Closeness >= model.Related && (found[m.ID] == nil || found[m.ID].Score < m.Score) {
				found[m.ID] = m
			}
		}
	}
	best := rank.Items(slices.SortedFunc(maps.Values(found), func(a, b *rank.Match) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.ID, b.ID))
	}))
	rules, err := liveRules(w)
	if err != nil {
		return "", err
	}
	isRule := func(it *view.Item) bool { return it.Rule != nil }
	rules = append(slices.DeleteFunc(slices.Clone(best), func(it *view.Item) bool { return !isRule(it) }), rules...)
	ended := &turns[len(turns)-1].Record
	lines, err := knownLines(w, rules, ended, KnownBudget/2)
	if err != nil {
		return "", err
	}
	others, err := knownLines(w, slices.DeleteFunc(best, isRule), ended, KnownBudget-len(lines))
	return lines + others, err
}

func queriesOf(turns conversation) (queries []string) {
	const size = 500
	for _, turn := range slices.Backward(turns) {
		parsed := passage.ParseTurn(turn.Text)
		queries = append(queries, parsed.Request(size), text.Clip(passage.Plain(turn.Text[parsed.Conclusion():]), size))
	}
	return slices.DeleteFunc(queries, terms.IsFiller)
}

func liveRules(w *workspace.Workspace) ([]*view.Item, error) {
	filter := view.Filter{Kinds: []record.Kind{record.Rule}, Own: true}
	return browse.Newest(w, browse.Listing{Filter: filter, Turns: true, Limit: browse.Everything})
}

// knownLines words as many records as fit, each once. It marks those that are later than a turn, if one is given.
func knownLines(w *workspace.Workspace, items []*view.Item, turn *record.Record, room int) (lines string, err error) {
	screen := privacy.ScreenForTurns(w.Config)
	isListed := map[string]bool{}
	for _, it := range items {
		withheld, err := isWithheld(w, it)
		if err != nil {
			return "", err
		}
		shown := struct {
			ID       string `json:"id"`
			Later    bool   `json:"later,omitempty"`
			Rule     string `json:"rule,omitempty"`
			Triggers string `json:"triggers,omitempty"`
			Question string `json:"question,omitempty"`
			Answer   string `json:"answer,omitempty"`
		}{ID: it.ID[:8], Later: turn != nil && it.When().After(turn.When())}
		shown.Question = text.Clip(hidden(screen, it.Question), maxKnown)
		shown.Answer = text.Clip(hidden(screen, it.Text), max(maxKnown, min(len(it.Text), maxText)))
		if it.Rule != nil {
			shown.Rule, shown.Answer = shown.Answer, ""
			shown.Triggers = it.Rule.String()
		}
		if next := line(shown); !withheld && !isListed[it.ID] && len(lines)+len(next) <= room {
			lines += next
			isListed[it.ID] = true
		}
	}
	return lines, nil
}

// isWithheld is true of a muted record, and of one that was learned from a turn which may no longer be sent.
func isWithheld(w *workspace.Workspace, it *view.Item) (bool, error) {
	muted, err := w.Muted()
	if err != nil || muted[it.ID] || !it.IsLearned() {
		return muted[it.ID], err
	}
	turns, err := w.Personal().DB.WithIDs(it.Learned.Turns)
	if err != nil {
		return false, err
	}
	stored := len(turns)
	left, err := sendable(w, turns)
	return len(left) < stored, err
}
