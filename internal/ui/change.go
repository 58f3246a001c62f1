package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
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
	Said string `json:"said"`
	// Change is nil if it changed nothing, so that no Undo is offered that would reverse something else.
	Change   *change   `json:"change,omitempty"`
	Conflict *conflict `json:"conflict,omitempty"`
	Question *question `json:"question,omitempty"`
}

// A question stops a change that would do more than its button says. The page sends it again, with the Token as Agreed.
type question struct {
	Warnings []warning `json:"warnings"`
	Token    string    `json:"token"`
}

func (*question) Error() string { return "the user has not agreed to that" }

// ask returns a question, unless there are no warnings or the user has agreed to just these.
func (r request) ask(all []warning) error {
	token := record.Hash(fmt.Sprint(all))
	if len(all) == 0 || r.Agreed == token {
		return nil
	}
	return &question{all, token}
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
	name := "the " + cmp.Or(nouns[c.Action], c.Action) + " of " + quoted(first.Title)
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
	"add":     add,
	"settle":  settle,
	"revert":  revert,
	"restore": restore,
	"move":    move,
	"undo":    undo,
}

func (fn changer) run(ctx context.Context, pool *workspace.Pool, r request) (outcome, error) {
	out, _, failure := workspace.Call(ctx, pool, view.Caller{}, fn.apply, r)
	if asked, ok := errors.AsType[*question](failure); ok {
		return outcome{Question: asked}, nil
	}
	if failure == nil || errors.As(failure, new(workspace.Failure)) {
		return out, failure
	}
	found, _, err := workspace.Call(ctx, pool, view.Caller{}, conflictIn, r)
	if found == nil {
		return out, failure
	}
	return outcome{Conflict: found}, err
}

func (fn changer) apply(w *workspace.Workspace, r request) (out outcome, err error) {
	var effects []edit.Effect
	w.BeforeCommit = func(changes workspace.Changes) (err error) {
		effects, err = edit.Effects(w, changes)
		return cmp.Or(err, r.ask(warnings(w, r, effects)))
	}
	out.Saved, err = fn(w, r)
	if err != nil {
		return out, err
	}
	described, err := edit.Describe(w, w.Change, nil)
	if err != nil {
		return out, err
	}
	out.Change = announce(described)
	out.Notice = w.Notice()
	out.Said, err = account(w, described.Action, effects)
	return out, err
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

// settle is also the route of an edit, which answers no case of the queue unless it has a Reason.
func settle(w *workspace.Workspace, r request) (edit.Saved, error) {
	e := r.Edit
	e.CodeSeen = r.Code
	e.KeepCited = true
	// A cleared field means that, which an agent's blank argument does not.
	if e.Question != nil && strings.TrimSpace(*e.Question) == "" {
		e.Question = nil
		e.AsNote = true
	}
	if e.Topic != nil && strings.TrimSpace(*e.Topic) == "" {
		e.Topic = new(record.DefaultTopic)
	}
	if r.Choice == review.Rewrite && len(r.Refs) == 1 {
		if now, err := browse.Get(w, r.Refs[0]); err == nil && now.ID == r.Refs[0].Seen { // otherwise the write refuses
			r.Refs = []workspace.Ref{workspace.RefTo(now)}
			keepOthersLines(&e, r.Start, &now.Record)
		}
	}
	return review.Settle(w, review.Answer{Reason: r.Reason, Choice: r.Choice, Refs: r.Refs, Edit: e})
}

// keepOthersLines adds to an edit's lists what others have added since the editor began, and drops what they have dropped.
func keepOthersLines(e *edit.Edit, start edit.Edit, now *record.Record) {
	join := func(mine, start, theirs []string) []string {
		if mine == nil {
			return nil
		}
		return slices.DeleteFunc(record.Union(mine, theirs), func(line string) bool {
			return slices.Contains(start, line) && (!slices.Contains(mine, line) || !slices.Contains(theirs, line))
		})
	}
	var cited []string
	for _, c := range now.Files {
		cited = append(cited, c.String())
	}
	triggers := cmp.Or(now.Rule, &record.Triggers{})
	e.Files = join(e.Files, start.Files, cited)
	e.Before = join(e.Before, start.Before, triggers.Before)
	e.Unless = join(e.Unless, start.Unless, triggers.Unless)
	e.On = join(e.On, start.On, triggers.On)
}

func revert(w *workspace.Workspace, r request) (edit.Saved, error) {
	step, err := edit.StepNamed(w, r.Ref, r.Step)
	if err != nil {
		return edit.Saved{}, err
	}
	if step.In != view.Team && r.In == view.Team {
		private := warning{"This version was only yours, and goes into " + teamFile(w) + " for the team:", []string{step.Before.Describe()}}
		if err := r.ask([]warning{private}); err != nil {
			return edit.Saved{}, err
		}
	}
	return edit.Revert(w, r.Ref, step)
}

func restore(w *workspace.Workspace, r request) (edit.Saved, error) {
	ids, err := edit.Restore(w, []workspace.Ref{r.Ref})
	return edit.Saved{ID: cmp.Or(ids...)}, err
}

func move(w *workspace.Workspace, r request) (edit.Saved, error) {
	ids, err := edit.Move(w, []workspace.Ref{r.Ref}, r.Store)
	return edit.Saved{ID: cmp.Or(ids...)}, err
}

func undo(w *workspace.Workspace, r request) (edit.Saved, error) {
	return edit.Saved{}, edit.Reverse(w, r.Change)
}
