package ui

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"memorize/internal/passage"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/removed"
	"memorize/internal/terms"
	"memorize/internal/text"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/edit"
	"memorize/internal/usecase/usage"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// shown is a record or a conversation as the page draws it.
type shown struct {
	Record view.Whole   `json:"record"`
	In     view.Sharing `json:"in"`
	Global bool         `json:"global,omitempty"`
	Date   string       `json:"date"`
	// Facts has a line for the topic, and for each citation, trigger and the like.
	Facts string `json:"facts"`
	// Code is the edit.CodeState of a stale record.
	Code string `json:"code,omitempty"`
}

func show(it *view.Item) shown {
	facts := it.Record
	facts.Question = ""
	facts.Text = ""
	return shown{Record: it.Whole(), In: it.In, Global: it.IsGlobal(), Date: it.Date(), Facts: strings.TrimSpace(facts.Describe())}
}

type turn struct {
	ID       string         `json:"id"`
	Number   int            `json:"number"`
	Date     string         `json:"date"`
	Branch   string         `json:"branch,omitempty"`
	Files    []string       `json:"files,omitempty"`
	Pinned   bool           `json:"pinned,omitempty"`
	Rewound  bool           `json:"rewound,omitempty"`
	Removed  []removed.Name `json:"removed,omitempty"`
	Messages []message      `json:"messages"`
}

type message struct {
	User bool   `json:"user"`
	Text string `json:"text"`
	Body []any  `json:"body"`
}

// turnsOf marks the byte at match in the turn of that id.
func turnsOf(it *view.Item, id string, match int) (all []turn) {
	turns := it.Turns
	if turns == nil {
		turns = []*view.Item{it} // a summary, or a deleted turn
	}
	for _, t := range turns {
		next := turn{
			ID:      t.ID,
			Number:  max(t.Origin.Turn, 1),
			Date:    t.Date(),
			Branch:  t.Origin.Branch,
			Files:   t.Origin.Files,
			Pinned:  t.Pinned,
			Rewound: t.Origin.Rewound,
			Removed: it.Removed(t.Text),
		}
		for _, piece := range passage.ParseTurn(t.Text).Messages {
			said := t.Text[piece.Start:piece.Stop]
			at := -1
			if t.ID == id {
				at = match - piece.Start
			}
			next.Messages = append(next.Messages, message{piece.User, said, render(said, at)})
		}
		all = append(all, next)
	}
	return all
}

type detail struct {
	shown
	Deleted bool     `json:"deleted,omitempty"`
	Body    []any    `json:"body,omitempty"`
	Turns   []turn   `json:"turns,omitempty"`
	At      string   `json:"at,omitempty"` // the turn that was asked for
	Words   []string `json:"words"`
	Sources []row    `json:"sources"`
	Rivals  []row    `json:"rivals"`
	History []step   `json:"history"`
}

type step struct {
	Name   string          `json:"name"`
	Time   time.Time       `json:"time,omitzero"`
	Action string          `json:"action"`
	Author string          `json:"author"`
	Undone bool            `json:"undone"`
	Lines  []text.DiffLine `json:"lines"`
	Before *record.Record  `json:"before,omitempty"`
}

func get(w *workspace.Workspace, r request) (any, error) {
	it, err := browse.Standing(w, r.Ref)
	var out detail
	out.Deleted = errors.As(err, new(workspace.Deleted))
	switch {
	case out.Deleted:
		it, err = deleted(w, r.Ref)
	case err == nil && it.ID != it.Conversation():
		out.At = it.ID
		it, err = browse.Get(w, workspace.Ref{ID: it.Conversation()})
	}
	if err != nil {
		return nil, err
	}
	out.shown = show(it)
	if it.Kind == record.Session {
		out.Turns = turnsOf(it, cmp.Or(out.At, it.ID), r.At-1)
	} else {
		out.Body = render(it.Text, r.At-1)
	}
	out.Words = matching(it.Body(), terms.Of(text.Clip(r.Query, 1000)))
	out.Sources = rowsOf(w, slices.Concat(it.Sources, it.Learned.Turns))
	out.Rivals = rowsOf(w, it.Disputed)
	if len(it.Stale) > 0 || it.Kind != record.Session && len(it.Outdated()) > 0 {
		out.Record.Code = w.Checker().Changed(&it.Record)
		out.Code = edit.CodeState(w, it.Record)
	}
	counts, err := usage.Counts(w)
	if err != nil {
		return nil, err
	}
	out.Record.Uses = new(counts[it.ID].Count)
	out.Record.Held = new(counts[it.ID].Held)
	out.History, err = history(w, it)
	return out, err
}

// deleted returns what a Restore would bring back.
func deleted(w *workspace.Workspace, ref workspace.Ref) (*view.Item, error) {
	rows, err := edit.Restorable(w, ref)
	if err != nil {
		return nil, err
	}
	it := browse.ItemOf(w, rows)
	if it.Body() == "" {
		return nil, errors.New("that record has been deleted, and this machine does not have its text")
	}
	return it, nil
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
		next := step{Name: s.Name(), Time: s.Time, Action: s.Action, Author: s.Author, Undone: s.Undone, Lines: []text.DiffLine{}}
		before, after := s.Before.Describe(), s.After.Describe()
		if s.Before != nil && s.After != nil && before != after {
			next.Lines = text.Diff(before, after)
			next.Before = s.Before
		}
		all = append(all, next)
	}
	return all, err
}
