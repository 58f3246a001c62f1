package edit

import (
	"errors"
	"time"

	"memorize/internal/clean"
	"memorize/internal/privacy"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/secret"
	"memorize/internal/text"
	"memorize/internal/workspace"
)

// Edit is a change to a record. What is nil stays as it is.
type Edit struct {
	Text     *string  `json:"text,omitempty" jsonschema:"The whole new text"`
	Question *string  `json:"question,omitempty" jsonschema:"A new question"`
	Topic    *string  `json:"topic,omitempty" jsonschema:"A new topic"`
	Pinned   *bool    `json:"pinned,omitempty" jsonschema:"Show it in every conversation"`
	Files    []string `json:"files,omitempty" jsonschema:"All the code that it cites: path or path:10-30"`
	Confirm  bool     `json:"confirm,omitempty" jsonschema:"It is stale, but still true of the code"`
	KeepWith []string `json:"keep_with,omitempty" jsonschema:"Ids of disputed or similar records that are true as well"`
	RuleEdit

	// AsNote takes the question away. KeepCited leaves those of Files as they are that the record cites already.
	AsNote    bool `json:"-"`
	KeepCited bool `json:"-"`
	// CodeSeen, if set, is the CodeState that the caller was shown. Confirm fails if it is another now.
	CodeSeen string `json:"-"`
	// Approve confirms a learned record, and KeepPersonal declines to share it. Only the user may, and no agent.
	Approve      bool `json:"-"`
	KeepPersonal bool `json:"-"`
}

// IsEmpty reports whether e leaves the record's own fields as they are.
func (e Edit) IsEmpty() bool {
	return !e.rewrites() && e.Pinned == nil && e.Files == nil && !e.Confirm && !e.Approve && !e.KeepPersonal && e.leavesRule()
}

func (e Edit) rewrites() bool {
	return e.Text != nil || e.Question != nil || e.Topic != nil || e.AsNote
}

// Update changes a record. New text gets a new id, which the old one leads to.
func Update(w *workspace.Workspace, ref workspace.Ref, e Edit) (saved Saved, err error) {
	if e.IsEmpty() && len(e.KeepWith) == 0 {
		return saved, errors.New("there is nothing to change; give text, question, topic, pinned, files or a rule's triggers")
	}
	rows, err := w.Current(ref)
	if err != nil {
		return saved, err
	}
	all := rows
	if len(e.KeepWith) > 0 {
		all, err = several(w, append([]workspace.Ref{ref}, workspace.Refs(e.KeepWith...)...))
		if err != nil {
			return saved, err
		}
		rows = all[:len(rows)]
	}
	action, status := "edit", "updated"
	switch {
	case e.IsEmpty():
		action, status = "keep", "kept"
	case (e.Confirm || e.Approve) && !e.rewrites():
		action = "confirm"
	}
	err = w.Write(workspace.Write{Action: action, Rows: all}, func(changes workspace.Changes) error {
		for i, row := range rows {
			own := e
			if row.PartOf != "" && i < len(rows)-1 && e.Pinned != nil && *e.Pinned {
				own.Pinned = nil // to pin a conversation is to pin where it ended
			}
			if saved, err = revise(w, changes[row.Store], row, own); err != nil {
				return err
			}
		}
		if len(e.KeepWith) == 0 {
			return nil
		}
		return keepTogether(changes, all)
	})
	saved.Status = status
	return saved, err
}

// revise writes what e makes of a row, and leaves the row as it was written.
func revise(w *workspace.Workspace, change *replica.Change, row workspace.Row, e Edit) (Saved, error) {
	r := &row.Record
	if err := rewrite(w, r, e); err != nil {
		return Saved{}, err
	}
	if e.Text != nil || e.Question != nil || !e.leavesRule() {
		if err := e.apply(r); err != nil {
			return Saved{}, err
		}
	}
	if err := checkLength(r); err != nil && e.Text != nil {
		return Saved{}, err
	}
	if e.Pinned != nil {
		r.Pinned = *e.Pinned
	}
	if e.Files != nil {
		if err := recite(w, r, e); err != nil {
			return Saved{}, err
		}
	}
	if e.Confirm {
		if err := confirm(w, r, e.CodeSeen); err != nil {
			return Saved{}, err
		}
	}
	if r.IsLearned() {
		r.Learned.Confirmed = r.Learned.Confirmed || e.Approve
		r.Learned.Personal = r.Learned.Personal || e.KeepPersonal
	}
	out, err := change.Put(r, replica.Revised)
	return Saved{Status: "updated", ID: row.Name(), Topic: r.Topic, Redacted: out.Redacted}, err
}

func rewrite(w *workspace.Workspace, r *record.Record, e Edit) error {
	switch {
	case !r.Kind.Traits().Shareable && e.rewrites():
		return errors.New("a session's text cannot be edited; delete it, or add a note")
	case r.Kind == record.Knowledge && e.Question != nil:
		return errors.New("question: knowledge keeps its sources' questions; edit its text")
	}
	was := r.Body()
	screen := privacy.Screen(w.Config)
	if screen.HideRepeats(was) != was {
		screen = secret.Screen{} // the record has said it all along
	}
	var given []string
	if e.Text != nil {
		r.Text = screen.HideRepeats(text.Tidy(*e.Text))
		given = append(given, "text", r.Text)
	}
	if e.Question != nil {
		r.Kind = record.QA
		r.Question = screen.HideRepeats(text.Tidy(*e.Question))
		given = append(given, "question", r.Question)
	}
	if e.AsNote && r.Kind == record.QA {
		r.Kind = record.Note
		r.Question = ""
		given = append(given, "text", r.Text)
	}
	if e.Topic != nil {
		r.Retopic(text.OneLine(*e.Topic)) // as typed, so that a wrong guess can be corrected
		given = append(given, "topic", r.Topic)
	}
	if r.Body() != was {
		r.EditedBy = w.Author()
		r.EditedAt = record.Stamp(time.Now())
		r.KeptPairs = nil // they were about the old text
	}
	return clean.Required(given...)
}
