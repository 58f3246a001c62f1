package ui

import (
	"cmp"
	"slices"
	"strings"

	"memorize/internal/passage"
	"memorize/internal/record"
	"memorize/internal/removed"
	"memorize/internal/text"
	"memorize/internal/usecase/browse"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// A sitting is the turns of one conversation on one day and branch.
type sitting struct {
	ID      string         `json:"id"` // opens the conversation at its first turn
	Date    string         `json:"date"`
	Branch  string         `json:"branch"`
	Title   string         `json:"title"`
	Outcome string         `json:"outcome"`
	Turns   int            `json:"turns"`
	Files   []string       `json:"files,omitempty"`
	Removed []removed.Name `json:"removed,omitempty"`

	last *view.Item
}

func sittingsOf(conversation *view.Item) (all []*sitting) {
	turns := conversation.Turns
	if turns == nil {
		turns = []*view.Item{conversation} // a summary
	}
	for _, turn := range turns {
		at := slices.IndexFunc(all, func(s *sitting) bool { return s.Date == turn.Date() && s.Branch == turn.Origin.Branch })
		if at < 0 {
			at = len(all)
			all = append(all, &sitting{ID: turn.ID, Date: turn.Date(), Branch: turn.Origin.Branch, Title: conversation.Title()})
		}
		s := all[at]
		s.Turns++
		s.Files = record.Union(s.Files, turn.Origin.Files)
		s.last = turn
	}
	for _, s := range all {
		ending := s.last.Text[passage.ParseTurn(s.last.Text).Conclusion():]
		s.Outcome = text.Clip(text.OneLine(passage.WithoutPatter(passage.Plain(text.Clip(ending, 2000)))), 260)
		if s.last == turns[len(turns)-1] {
			s.Outcome = cmp.Or(conversation.Outcome, s.Outcome)
		}
		s.Removed = conversation.Gone.In(s.Title + "\n" + s.Outcome + "\n" + strings.Join(s.Files, "\n"))
	}
	return all
}

// timeline has the sittings of this project's conversations, the latest first.
func timeline(w *workspace.Workspace, r request) (any, error) {
	filter := view.Filter{Kinds: []record.Kind{record.Session}, Own: true}
	if err := browse.Narrow(w, &filter, browse.Bounds{Branch: r.Branch, Until: r.Until}); err != nil {
		return nil, err
	}
	page, err := browse.List(w, browse.Listing{Filter: filter, Limit: max(r.Limit, pageSize)})
	all := []*sitting{}
	for _, conversation := range page.Items {
		all = append(all, sittingsOf(conversation)...)
	}
	all = slices.DeleteFunc(all, func(s *sitting) bool {
		isLater := !filter.Until.IsZero() && !s.last.When().Before(filter.Until)
		isOfNextPage := page.Next != "" && s.last.When().Before(page.Items[len(page.Items)-1].When())
		return isLater || isOfNextPage || r.Branch != "" && s.Branch != r.Branch
	})
	slices.SortStableFunc(all, func(a, b *sitting) int { return view.NewestFirst(a.last, b.last) })
	return map[string]any{"conversations": all, "more": page.Next != ""}, err
}
