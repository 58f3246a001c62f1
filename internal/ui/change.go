package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/edit"
	"memorize/internal/usecase/review"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// outcome is what a change did.
type outcome struct {
	edit.Saved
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

func announce(c edit.Change) *change {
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

func latest(w *workspace.Workspace, _ request) (any, error) {
	c, err := edit.NextUndo(w, workspace.Ref{})
	return outcome{Change: announce(c)}, err
}

// A changer is a route that changes records.
type changer func(*workspace.Workspace, request) (edit.Saved, error)

var changes = map[string]changer{
	"add":    add,
	"update": update,
	"settle": settle,
	"move":   move,
	"undo":   undo,
}

func (fn changer) run(ctx context.Context, pool *workspace.Pool, r request) (out outcome, failure error) {
	_, failure = pool.Do(ctx, view.Caller{}, func(w *workspace.Workspace) (err error) {
		out.Saved, err = fn(w, r)
		if err != nil {
			return err
		}
		out.Notice = w.Notice()
		described, err := edit.Describe(w, w.Change, nil)
		out.Change = announce(described)
		return err
	})
	if failure == nil || errors.As(failure, new(workspace.Failure)) {
		return out, failure
	}
	found, _, err := workspace.Call(ctx, pool, view.Caller{}, conflictIn, r)
	if found == nil {
		return out, failure
	}
	return outcome{Conflict: found}, err
}

// conflictIn returns the first of a request's records that has been changed or deleted, or nil.
func conflictIn(w *workspace.Workspace, r request) (*conflict, error) {
	for _, ref := range append(r.Refs, r.Ref) {
		if ref.Seen == "" {
			continue
		}
		now, err := browse.Standing(w, ref)
		if err != nil || now.NoBranch && r.Reason != review.NoBranch {
			return &conflict{Was: ref.ID}, nil //nolint:nilerr // the record is gone
		}
		if now.IsAsSeen(ref.Seen) {
			continue
		}
		mine := now.Record
		mine.Text = *cmp.Or(r.Edit.Text, &now.Text)
		mine.Question = *cmp.Or(r.Edit.Question, &now.Question)
		mine.Topic = *cmp.Or(r.Edit.Topic, &now.Topic)
		return &conflict{ref.ID, new(show(now)), text.Diff(now.Describe(), mine.Describe())}, nil
	}
	return nil, nil
}

func add(w *workspace.Workspace, r request) (edit.Saved, error) {
	r.Draft.Private = r.Store == view.Personal
	r.Draft.Question = strings.TrimSpace(r.Draft.Question)
	return edit.Add(w, r.Draft)
}

// update takes a cleared field to mean that, which an agent's blank argument does not.
func update(w *workspace.Workspace, r request) (edit.Saved, error) {
	e := r.Edit
	e.KeepCited = true
	if e.Question != nil && strings.TrimSpace(*e.Question) == "" {
		e.Question = nil
		e.AsNote = true
	}
	if e.Topic != nil && strings.TrimSpace(*e.Topic) == "" {
		e.Topic = new(record.DefaultTopic)
	}
	return edit.Update(w, r.Ref, e)
}

func settle(w *workspace.Workspace, r request) (edit.Saved, error) {
	return review.Settle(w, review.Answer{Reason: r.Reason, Choice: r.Choice, Refs: r.Refs, Text: *cmp.Or(r.Edit.Text, new(""))})
}

func move(w *workspace.Workspace, r request) (edit.Saved, error) {
	ids, err := edit.Move(w, []workspace.Ref{r.Ref}, r.Store)
	return edit.Saved{ID: cmp.Or(ids...)}, err
}

func undo(w *workspace.Workspace, r request) (edit.Saved, error) {
	return edit.Saved{}, edit.Reverse(w, r.Change)
}
