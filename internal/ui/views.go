package ui

import (
	"cmp"
	"slices"

	"memorize/internal/passage"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/rule"
	"memorize/internal/terms"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/inject"
	"memorize/internal/usecase/review"
	"memorize/internal/usecase/usage"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// This file has the routes of the views that fill the page with one list.

// firstOf returns as many as the request asks for, and a page at least.
func firstOf[T any](all []T, r request) []T { return all[:min(len(all), max(r.Limit, pageSize))] }

// A source is the part of a turn that a record was learned from.
type source struct {
	row
	Branch string `json:"branch,omitempty"`
}

func sourceOf(it, turn *view.Item) *source {
	if turn == nil {
		return nil
	}
	words := terms.Of(it.Body())
	s := &source{rowOf(&rank.Match{Item: *turn}, words), turn.Origin.Branch}
	s.Excerpt = passage.Excerpt(passage.WithoutPatter(passage.Plain(turn.Text)), passage.Span{}, words, 700)
	s.Words = matching(s.Excerpt, words)
	return s
}

// An entry is a case of the queue, or a learned record.
type entry struct {
	Reason  review.Reason `json:"reason"`
	Records []shown       `json:"records"`
	Source  *source       `json:"source,omitempty"`
}

func reviewQueue(w *workspace.Workspace, r request) (any, error) {
	queue, err := review.Queue(w)
	entries := []entry{}
	for _, k := range firstOf(queue, r) {
		e := entry{Reason: k.Reason, Source: sourceOf(k.Records[0], k.Source)}
		for _, it := range k.Records {
			e.Records = append(e.Records, show(it))
		}
		e.Records[0].Record.Code = k.Code
		e.Records[0].Code = k.CodeState
		entries = append(entries, e)
	}
	return map[string]any{"cases": entries, "total": len(queue), "notice": w.Notice()}, err
}

// learned has first what the user has not confirmed.
func learned(w *workspace.Workspace, r request) (any, error) {
	filter := view.Filter{Own: true}
	filter.Learned = true
	all, err := browse.Newest(w, browse.Listing{Filter: filter, Turns: true, Limit: browse.Everything})
	if err != nil {
		return nil, err
	}
	var waiting, confirmed []*view.Item
	for _, it := range all {
		if it.Learned.Confirmed {
			confirmed = append(confirmed, it)
		} else {
			waiting = append(waiting, it)
		}
	}
	items := firstOf(slices.Concat(waiting, confirmed), r)
	if err := w.Mark(items...); err != nil {
		return nil, err
	}
	entries := []entry{}
	for _, it := range items {
		entries = append(entries, entry{Records: []shown{show(it)}, Source: sourceOf(it, browse.SourceOf(w, it))})
	}
	return map[string]any{"cases": entries, "total": len(all), "waiting": len(waiting)}, nil
}

// rules tries the query as a command. The rules that are about it come first, and then those that have held up the most.
func rules(w *workspace.Workspace, r request) (any, error) {
	type tried struct {
		shown
		Holds  bool   `json:"holds"`
		Reason string `json:"reason"`
	}
	filter := view.Filter{Kinds: []record.Kind{record.Rule}, Own: true, Copies: true}
	page, err := browse.List(w, browse.Listing{Filter: filter, Limit: browse.Everything})
	if err != nil {
		return nil, err
	}
	counts, err := usage.Counts(w)
	if err != nil {
		return nil, err
	}
	commands := rule.Commands(r.Query)
	all := []tried{}
	for _, it := range page.Items {
		next := tried{shown: show(it)}
		next.Holds, next.Reason = inject.TryCommand(w, it, commands)
		next.Record.Held = new(counts[it.ID].Held)
		all = append(all, next)
	}
	slices.SortStableFunc(all, func(a, b tried) int {
		return cmp.Or(min(len(b.Reason), 1)-min(len(a.Reason), 1), *b.Record.Held-*a.Record.Held)
	})
	crowding, err := inject.Crowding(w)
	return map[string]any{"rules": all, "command": r.Query, "unread": len(commands) == 0, "notice": crowding}, err
}

const deliveries = 100

func activity(w *workspace.Workspace, r request) (any, error) {
	limit := max(r.Limit, deliveries)
	log, err := usage.Log(w, workspace.Ref{}, "", limit+1)
	if err != nil {
		return nil, err
	}
	weeks, err := usage.Weeks(w)
	return map[string]any{"log": log[:min(len(log), limit)], "more": len(log) > limit, "weeks": weeks}, err
}
