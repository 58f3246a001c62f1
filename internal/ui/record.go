package ui

import (
	"context"
	"time"

	"memorize/internal/memory"
	"memorize/internal/passage"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/internal/text"
)

// shown is a record or a conversation as the page draws it.
type shown struct {
	Record memory.Whole   `json:"record"`
	In     recall.Sharing `json:"in"`
	Date   string         `json:"date"`
	Body   []any          `json:"body"`
	Turns  []turn         `json:"turns,omitempty"`
}

type turn struct {
	ID       string    `json:"id"`
	Number   int       `json:"number"`
	Date     string    `json:"date"`
	Branch   string    `json:"branch,omitempty"`
	Files    []string  `json:"files,omitempty"`
	Messages []message `json:"messages"`
}

type message struct {
	User bool   `json:"user"`
	Text string `json:"text"`
	Body []any  `json:"body"`
}

func show(m *memory.Memory, h *recall.Hit) shown {
	out := shown{Record: memory.WholeOf(h), In: m.CellOf(h).Sharing, Date: h.Date()}
	if h.Kind != record.Session {
		out.Body = render(h.Text)
		return out
	}
	turns := h.Turns
	if turns == nil {
		turns = []*recall.Hit{h} // a summary
	}
	for _, t := range turns {
		origin := t.Origin
		next := turn{ID: t.ID, Number: max(origin.Turn, 1), Date: t.Date(), Branch: origin.Branch, Files: origin.Files}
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

func get(ctx context.Context, m *memory.Memory, r request) (any, error) {
	h, err := m.GetStanding(ctx, r.ID)
	if err != nil {
		return nil, err
	}
	var out detail
	if h.Kind == record.Session && h.ID != h.Conversation() {
		out.At = h.ID
		h, err = m.Get(ctx, h.Conversation())
		if err != nil {
			return nil, err
		}
	}
	out.shown = show(m, h)
	out.Words = matching(h.Body(), terms.Of(text.Clip(r.Query, 1000)))
	out.Sources = rowsOf(ctx, m, h.Sources)
	out.Rivals = rowsOf(ctx, m, h.Disputed)
	out.Record.Code, err = m.Code(ctx, h)
	if err != nil {
		return nil, err
	}
	uses, err := m.UseCount(ctx, h.ID)
	if err != nil {
		return nil, err
	}
	out.Record.Uses = &uses
	out.History, err = history(ctx, m, h)
	return out, err
}

func rowsOf(ctx context.Context, m *memory.Memory, ids []string) []row {
	rows := []row{}
	for _, id := range ids {
		if h, err := m.Get(ctx, id); err == nil { // it may have been deleted
			rows = append(rows, rowOf(m, h, nil))
		}
	}
	return rows
}

func history(ctx context.Context, m *memory.Memory, h *recall.Hit) ([]step, error) {
	all := []step{}
	if h.Kind == record.Session {
		return all, nil
	}
	steps, err := m.Steps(ctx, h)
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

func review(ctx context.Context, m *memory.Memory, r request) (any, error) {
	type entry struct {
		Reason  memory.Reason `json:"reason"`
		Records []shown       `json:"records"`
	}
	queue, err := m.Review(ctx)
	entries := []entry{}
	for _, k := range queue.Cases[:min(len(queue.Cases), max(r.Limit, cases))] {
		e := entry{Reason: k.Reason}
		for _, h := range k.Records {
			e.Records = append(e.Records, show(m, h))
		}
		e.Records[0].Record.Code = k.Code
		entries = append(entries, e)
	}
	return map[string]any{"cases": entries, "total": len(queue.Cases), "notice": m.Notice(queue.Notice)}, err
}
