package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/recall/block"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/internal/usecase/usage"
	"memorize/internal/view"
)

type page struct {
	Results []view.Whole `json:"results"`
	Next    string       `json:"next_cursor,omitempty"`
	Notice  string       `json:"notice,omitempty"`
}

func showMatches(c call, matches []*rank.Match, next, none string) error {
	p := page{Results: []view.Whole{}, Next: next, Notice: c.notice()}
	for _, m := range matches {
		whole := m.Whole()
		whole.Relevance = rank.Round(m.Score)
		p.Results = append(p.Results, whole)
	}
	if err := countRules(c, p.Results); err != nil {
		return err
	}
	return show(c.Context, p, func() {
		for i, m := range matches {
			if i > 0 {
				say()
			}
			size := 400
			if m.Pieces != nil {
				size = 900 // a request, its conclusion, and perhaps a correction
			}
			sayMatch(m, size)
			if whole := p.Results[i]; whole.Held != nil {
				say(dim("  " + usesOfRule(whole)))
			}
		}
		if len(matches) == 0 {
			say(none)
		} else if p.Next != "" {
			say(dim("\nfor more, add --cursor " + p.Next))
		}
	})
}

// countRules gives the rules among some records their counts.
func countRules(c call, all []view.Whole) error {
	if !slices.ContainsFunc(all, func(whole view.Whole) bool { return whole.Kind == record.Rule }) {
		return nil
	}
	counts, err := get(c, usage.Counts)
	for i, whole := range all {
		if whole.Kind == record.Rule {
			all[i].Uses = new(counts[whole.ID].Count)
			all[i].Held = new(counts[whole.ID].Held)
		}
	}
	return err
}

func usesOfRule(whole view.Whole) string {
	return "came " + count(*whole.Uses, "time") + ", and held up " + count(*whole.Held, "command")
}

func sayMatch(m *rank.Match, size int) {
	excerpt := strings.TrimSpace(block.Excerpt(m, size))
	sayHeading(&m.Item, m.Score, excerpt)
	if title := cmp.Or(m.Name, m.Question); title != "" {
		say("  ", bold(text.Clip(text.OneLine(title), 200)))
	}
	if m.Outcome != "" {
		say("  ", dim(m.Outcome))
	}
	if m.Changed != nil {
		say("  ", dim("changed "+text.Clip(strings.Join(m.Changed, " "), 200)))
	}
	say("  ", strings.ReplaceAll(excerpt, "\n", "\n  "))
}

func sayHeading(it *view.Item, relevance float64, shown string) {
	facts := []string{string(it.Kind), text.OneLine(it.Topic), it.Date()}
	if it.Kind == record.Session {
		origin := it.Origin
		facts[1] = cmp.Or(origin.Client, facts[1])
		if origin.Branch != "" {
			facts = append(facts, "on "+origin.Branch)
		}
		if origin.Conversation != "" {
			facts = append(facts, fmt.Sprint("turn ", origin.Turn, " of ", origin.Conversation))
		}
		if origin.Scripted {
			facts = append(facts, "run by a script")
		}
	}
	if it.Pinned {
		facts = append(facts, "pinned")
	}
	if it.EditedBy != "" {
		facts = append(facts, "edited by "+it.EditedBy)
	}
	if from := it.From.Name(); from != "" {
		facts = append(facts, from)
	}
	if it.IsLearned() {
		facts = append(facts, "learned from "+it.Learned.Turns[0])
	}
	if it.IsUnconfirmed() {
		facts = append(facts, "not confirmed")
	}
	if it.Muted {
		facts = append(facts, "muted")
	}
	if it.Merged {
		facts = append(facts, "merged")
	}
	if it.Foreign != "" {
		facts = append(facts, "from "+it.Foreign)
	}
	if relevance > 0 {
		facts = append(facts, fmt.Sprintf("relevance %.2f", relevance))
	}
	say(accent(it.ID), dim("  "+text.OneLine(strings.Join(facts, " · "))))
	if it.Rule != nil && !it.Rule.IsEmpty() {
		say("  ", bold(text.OneLine(it.Rule.String())))
	}
	if it.NoBranch {
		say("  ", alert("no branch holds it any more; `memorize restore "+it.ID+"` brings it back"))
	}
	if len(it.Disputed) > 0 {
		say("  ", alert("disputed: another edit is "+strings.Join(it.Disputed, " and ")))
	}
	for _, name := range it.Removed(shown) {
		say("  ", alert(name.String()))
	}
	for _, what := range it.Stale {
		say("  ", alert("stale: "+what))
	}
}
