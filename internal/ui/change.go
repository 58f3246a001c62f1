package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"memorize/internal/memory"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/text"
)

// outcome is what a change did.
type outcome struct {
	memory.Saved
	// Change is nil if it changed nothing, so that no Undo is offered that would reverse something else.
	Change   *change   `json:"change,omitempty"`
	Conflict *conflict `json:"conflict,omitempty"`
}

type change struct {
	ID   int64  `json:"id,string"`
	Name string `json:"name"` // as in: the edit of “A title”
}

// A conflict is a record that is no longer as the page showed it. Nothing was changed.
type conflict struct {
	Was   string          `json:"was"`
	Now   *shown          `json:"now,omitempty"` // nil if it is gone
	Lines []text.DiffLine `json:"lines,omitempty"`
}

var nouns = map[string]string{
	"add": "addition", "delete": "deletion", "confirm": "confirmation", "restore": "restoring",
	"keep": "keeping", "rename": "change of topic", "reimport": "import",
}

func announce(c memory.Change) *change {
	if c.Total == 0 {
		return nil
	}
	first := c.Records[0]
	name := "the " + cmp.Or(nouns[c.Action], c.Action) + " of “" + text.Clip(first.Title, 60) + "”"
	if isOne := c.Total == 1 || c.Total == 2 && first.Effect != c.Records[1].Effect; !isOne {
		name += fmt.Sprintf(" and %d more", c.Total-1)
	}
	if first.Foreign != "" {
		name += ", in another project, " + first.Foreign
	}
	return &change{c.ID, name}
}

func latest(ctx context.Context, m *memory.Memory, _ request) (any, error) {
	c, err := m.Describe(ctx, 0)
	return outcome{Change: announce(c)}, err
}

func changing(fn func(context.Context, *memory.Memory, request) (memory.Saved, error)) route {
	return func(ctx context.Context, m *memory.Memory, r request) (any, error) {
		ctx = context.WithoutCancel(ctx) // a reload must not leave it half done
		var id int64
		saved, err := fn(ctx, m.Noting(&id), r)
		if err != nil {
			return conflictOf(ctx, m, r, err)
		}
		out := outcome{Saved: saved}
		out.Notice = m.Notice(saved.Notice)
		if id != 0 {
			described, err := m.Describe(ctx, id)
			out.Change = announce(described)
			return out, err
		}
		return out, nil
	}
}

// conflictOf returns the failure itself, unless the request's record has been edited or deleted.
func conflictOf(ctx context.Context, m *memory.Memory, r request, failure error) (any, error) {
	if unseen, ok := errors.AsType[unseenError](failure); ok {
		r.ID = unseen.id
	}
	if r.ID == "" || errors.As(failure, new(memory.Failure)) {
		return nil, failure
	}
	h, err := m.GetStanding(ctx, r.ID)
	if err != nil || h.Adrift {
		return outcome{Conflict: &conflict{Was: r.ID}}, nil //nolint:nilerr // the record is gone
	}
	if h.ID == r.ID && !errors.As(failure, new(memory.MovedOn)) {
		return nil, failure
	}
	mine := h.Record
	mine.Text = *cmp.Or(r.Edit.Text, &h.Text)
	mine.Question = *cmp.Or(r.Edit.Question, &h.Question)
	mine.Topic = *cmp.Or(r.Edit.Topic, &h.Topic)
	lines := text.Diff(h.Record.Describe(), mine.Describe())
	return outcome{Conflict: &conflict{r.ID, new(show(m, h)), lines}}, nil
}

func add(ctx context.Context, m *memory.Memory, r request) (memory.Saved, error) {
	r.Draft.Private = r.Store == recall.Personal
	r.Draft.Question = strings.TrimSpace(r.Draft.Question)
	return m.Add(ctx, r.Draft)
}

// update takes a cleared field to mean that, which an agent's blank argument does not.
func update(ctx context.Context, m *memory.Memory, r request) (memory.Saved, error) {
	e := r.Edit
	e.KeepCited = true
	if e.Question != nil && strings.TrimSpace(*e.Question) == "" {
		e.Question = nil
		e.AsNote = true
	}
	if e.Topic != nil && strings.TrimSpace(*e.Topic) == "" {
		e.Topic = new(record.DefaultTopic)
	}
	return m.Update(ctx, r.ID, e)
}

func confirm(ctx context.Context, m *memory.Memory, r request) (memory.Saved, error) {
	return m.Update(ctx, r.ID, memory.Edit{Confirm: true, Version: r.ID})
}

func remove(ctx context.Context, m *memory.Memory, r request) (memory.Saved, error) {
	if r.ID != "" {
		r.IDs = []string{r.ID}
	}
	return memory.Saved{Status: "deleted"}, m.DeleteSeen(ctx, r.IDs...)
}

func restore(ctx context.Context, m *memory.Memory, r request) (memory.Saved, error) {
	ids, err := m.Restore(ctx, r.IDs...)
	return savedOf("restored", ids), err
}

func move(ctx context.Context, m *memory.Memory, r request) (memory.Saved, error) {
	if err := checkSeen(ctx, m, r.ID); err != nil {
		return memory.Saved{}, err
	}
	ids, err := m.Move(ctx, r.Store == recall.Team, r.ID)
	return savedOf("moved", ids), err
}

func keep(ctx context.Context, m *memory.Memory, r request) (memory.Saved, error) {
	if err := checkSeen(ctx, m, r.IDs...); err != nil {
		return memory.Saved{}, err
	}
	ids, err := m.Keep(ctx, r.IDs...)
	return savedOf("kept", ids), err
}

func combine(ctx context.Context, m *memory.Memory, r request) (memory.Saved, error) {
	if err := checkSeen(ctx, m, r.IDs...); err != nil {
		return memory.Saved{}, err
	}
	return m.Combine(ctx, r.IDs, *cmp.Or(r.Edit.Text, new("")))
}

// An unseenError says which of a request's records has been edited or deleted.
type unseenError struct {
	error
	id string
}

func (e unseenError) Unwrap() error { return e.error }

// checkSeen fails if an id leads to a text that the page has not shown.
func checkSeen(ctx context.Context, m *memory.Memory, ids ...string) error {
	for _, id := range ids {
		h, err := m.Get(ctx, id)
		if err != nil {
			return unseenError{err, id}
		}
		if h.ID != id {
			return unseenError{memory.MovedOn{Now: &h.Record}, id}
		}
	}
	return nil
}

func undo(ctx context.Context, m *memory.Memory, r request) (memory.Saved, error) {
	if r.Change == 0 {
		return memory.Saved{}, errors.New("name the change to undo")
	}
	return memory.Saved{Status: "undone"}, m.Reverse(ctx, r.Change)
}

func savedOf(status string, ids []string) memory.Saved {
	return memory.Saved{Status: status, ID: cmp.Or(ids...)}
}
