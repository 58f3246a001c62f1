package ui

import (
	"time"

	"memorize/internal/passage"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/internal/text"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/edit"
	"memorize/internal/usecase/review"
	"memorize/internal/usecase/usage"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// shown is a record or a conversation as the page draws it.
type shown struct {
	Record view.Whole   `json:"record"`
	In     view.Sharing `json:"in"`
	Date   string       `json:"date"`
	Body   []any        `json:"body"`
	Turns  []turn       `json:"turns,omitempty"`
}

type turn struct {
	ID       string    `json:"id"`
	Number   int       `json:"number"`
	Date     string    `json:"date"`
	Branch   string    `json:"branch,omitempty"`
	Files    []string  `json:"files,omitempty"`
	Rewound  bool      `json:"rewound,omitempty"`
	Messages []message `json:"messages"`
}

type message struct {
	User bool   `json:"user"`
	Text string `json:"text"`
	Body []any  `json:"body"`
}

func show(it *view.Item) shown {
	out := shown{Record: it.Whole(), In: it.In, Date: it.Date()}
	if it.Kind != record.Session {
		out.Body = render(it.Text)
		return out
	}
	turns := it.Turns
	if turns == nil {
		turns = []*view.Item{it} // a summary
	}
	for _, t := range turns {
		origin := t.Origin
		next := turn{ID: t.ID, Number: max(origin.Turn, 1), Date: t.Date(), Branch: origin.Branch, Files: origin.Files}
		next.Rewound = origin.Rewound
		for _, piece := range passage.ParseTurn(t.Text).Messages {
			said := t.Text[piece.Start:piece.Stop]
			next.Messages = append(next.Messages, message{piece.User, said, render(said)})
		}
		out.Turns = append(out.Turns, next)
	}
	return out
}

type detail struct {
	shown
	At      string   `json:"at,omitempty"` // the turn that was asked for
	Words   []string `json:"words"`
	Sources []row    `json:"sources"`
	Rivals  []row    `json:"rivals"`
	History []step   `json:"history"`
}

type step struct {
	Time   time.Time       `json:"time,omitzero"`
	Action string          `json:"action"`
	Author string          `json:"author"`
	Undone bool            `json:"undone"`
	Lines  []text.DiffLine `json:"lines"`
	Before *record.Record  `json:"before,omitempty"`
}

func get(w *workspace.Workspace, r request) (any, error) {
	it, err := browse.Standing(w, r.Ref)
	if err != nil {
		return nil, err
	}
	var out detail
	if it.ID != it.Conversation() {
		out.At = it.ID
		it, err = browse.Get(w, workspace.Ref{ID: it.Conversation()})
		if err != nil {
			return nil, err
		}
	}
	out.shown = show(it)
	out.Words = matching(it.Body(), terms.Of(text.Clip(r.Query, 1000)))
	out.Sources = rowsOf(w, it.Sources)
	out.Rivals = rowsOf(w, it.Disputed)
	if len(it.Stale) > 0 {
		out.Record.Code = w.Checker().Changed(&it.Record)
	}
	counts, err := usage.Counts(w)
	if err != nil {
		return nil, err
	}
	out.Record.Uses = new(counts[it.ID].Count)
	out.History, err = history(w, it)
	return out, err
}

func rowsOf(w *workspace.Workspace, ids []string) []row {
	rows := []row{}
	for _, id := range ids {
		if it, err := browse.Get(w, workspace.Ref{ID: id}); err == nil { // it may have been deleted
			rows = append(rows, rowOf(&rank.Match{Item: *it}, nil))
		}
	}
	return rows
}

func history(w *workspace.Workspace, it *view.Item) ([]step, error) {
	all := []step{}
	if it.Kind == record.Session {
		return all, nil
	}
	steps, err := edit.Steps(w, workspace.RefTo(it))
	for _, s := range steps {
		next := step{Time: s.Time, Action: s.Action, Author: s.Author, Undone: s.Undone, Lines: []text.DiffLine{}}
		before, after := s.Before.Describe(), s.After.Describe()
		if s.Before != nil && s.After != nil && before != after {
			next.Lines = text.Diff(before, after)
			next.Before = s.Before
		}
		all = append(all, next)
	}
	return all, err
}

const cases = 50

func reviewQueue(w *workspace.Workspace, r request) (any, error) {
	type entry struct {
		Reason  review.Reason `json:"reason"`
		Records []shown       `json:"records"`
	}
	queue, err := review.Queue(w)
	entries := []entry{}
	for _, k := range queue[:min(len(queue), max(r.Limit, cases))] {
		e := entry{Reason: k.Reason}
		for _, it := range k.Records {
			e.Records = append(e.Records, show(it))
		}
		e.Records[0].Record.Code = k.Code
		entries = append(entries, e)
	}
	return map[string]any{"cases": entries, "total": len(queue), "notice": w.Notice()}, err
}
