package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/text"
	"memorize/store"
)

// Edit is a change to a record. What is nil stays as it is.
type Edit struct {
	Text     *string  `json:"text,omitempty"`
	Question *string  `json:"question,omitempty"`
	Topic    *string  `json:"topic,omitempty"`
	Pinned   *bool    `json:"pinned,omitempty"`
	Files    []string `json:"files,omitempty"`
	Confirm  bool     `json:"confirm,omitempty" jsonschema:"It is stale, but still true of the code"`
	// AsNote takes the question away. KeepCited leaves those of Files as they are that the record cites already.
	AsNote    bool `json:"-"`
	KeepCited bool `json:"-"`
	// Version, if set, is the record.Record.Seen or the id that the caller saw.
	Version string `json:"version,omitempty" jsonschema:"The id or version that you saw; refuses if it has changed since"`
}

// IsEmpty reports whether e changes nothing.
func (e Edit) IsEmpty() bool { return !e.rewrites() && e.Pinned == nil && e.Files == nil && !e.Confirm }

func (e Edit) rewrites() bool {
	return e.Text != nil || e.Question != nil || e.Topic != nil || e.AsNote
}

// MovedOn refuses a change to a record that is no longer as its caller saw it.
type MovedOn struct{ Now *record.Record }

func (e MovedOn) Error() string {
	return fmt.Sprintf("the record has changed since that version, so nothing was changed; version %s says:\n%s",
		e.Now.Seen(), text.Clip(e.Now.Describe(), 6000))
}

func checkVersion(seen string, now *record.Record) error {
	if now.IsAsSeen(strings.ToLower(strings.TrimSpace(seen))) {
		return nil
	}
	return MovedOn{now}
}

// Update changes a record. New text gets a new id, which the old one leads to.
func (m *Memory) Update(ctx context.Context, id string, e Edit) (Saved, error) {
	if e.IsEmpty() {
		return Saved{}, errors.New("there is nothing to change; give text, question, topic, pinned or files")
	}
	action := "edit"
	if e.Confirm && !e.rewrites() {
		action = "confirm"
	}
	return with(ctx, m, func(c *call) (Saved, error) {
		rows, err := c.current(id)
		if err != nil {
			return Saved{}, err
		}
		return c.revise(c.event(action), rows, func(r *record.Record) (string, error) {
			if err := checkVersion(e.Version, r); err != nil && rows[0].under == "" {
				return "", err
			}
			return c.apply(e, r)
		})
	})
}

// apply returns a notice, or "".
func (c *call) apply(e Edit, r *record.Record) (string, error) {
	if err := c.rewrite(e, r); err != nil {
		return "", err
	}
	if e.Pinned != nil {
		r.Pinned = *e.Pinned
	}
	if e.Files != nil {
		if err := c.recite(e, r); err != nil {
			return "", err
		}
	}
	if e.Confirm {
		return c.confirm(r)
	}
	return "", nil
}

func (c *call) recite(e Edit, r *record.Record) error {
	isGone := func(old record.Cited) bool { return !e.KeepCited || !slices.Contains(e.Files, old.String()) }
	kept := slices.DeleteFunc(r.Cited(), isGone)
	isKept := func(spec string) bool {
		return slices.ContainsFunc(kept, func(old record.Cited) bool { return old.String() == spec })
	}
	cited, err := c.citations(slices.DeleteFunc(slices.Clone(e.Files), isKept))
	r.Cite(append(kept, cited...))
	return err
}

func (c *call) rewrite(e Edit, r *record.Record) error {
	switch {
	case r.Kind == record.Session && e.rewrites():
		return errors.New("a session's text cannot be edited; delete it, or add a note")
	case r.Kind == record.Knowledge && e.Question != nil:
		return errors.New("question: knowledge keeps its sources' questions; edit its text")
	}
	was := r.Body()
	var given []string
	if e.Text != nil {
		r.Text = text.Tidy(*e.Text)
		given = append(given, "text", r.Text)
	}
	if e.Question != nil {
		r.Kind = record.QA
		r.Question = text.Tidy(*e.Question)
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
		r.EditedBy = c.asker().User
		r.EditedAt = record.Stamp(time.Now())
		r.KeptPairs = nil
	}
	return Required(given...)
}

// revise writes what edit makes of each row, which may give a notice.
func (c *call) revise(event store.Event, rows []held, edit func(*record.Record) (string, error)) (Saved, error) {
	var saved Saved
	err := c.writeEach(event, rows, func(change *replica.Change, row held) error {
		r, err := stillLive(change, row.ID)
		if err != nil {
			return err
		}
		notice, err := edit(r)
		if err != nil {
			return err
		}
		if row.under != "" && row.ID != rows[len(rows)-1].ID {
			r.Pinned = r.Pinned && row.Pinned // to pin a conversation is to pin where it ended
		}
		out, err := change.Put(r, replica.Revised)
		saved = Saved{Status: "updated", ID: cmp.Or(row.under, r.ID), Topic: r.Topic, Redacted: out.Redacted,
			Notice: notice}
		return err
	})
	return saved, err
}

// stillLive reads a record again inside a transaction, since another process may have changed it.
func stillLive(change *replica.Change, id string) (*record.Record, error) {
	row, err := change.Get(id)
	if err != nil {
		return nil, err
	}
	if row == nil || !row.Live {
		return nil, fmt.Errorf("%s has just been changed or deleted; look at it again", id)
	}
	return &row.Record, nil
}

// Delete removes records as one change, or none if any id is wrong. It returns their full ids.
func (m *Memory) Delete(ctx context.Context, ids ...string) ([]string, error) {
	return with(ctx, m, func(c *call) ([]string, error) { return c.delete(ids, c.deletable) })
}

// delete settles a dispute for the edits that it leaves. They outlast a teammate who settles it the other way.
func (c *call) delete(ids []string, find func(string) ([]held, error)) ([]string, error) {
	c.embedsLater = true // it brings no text
	rows, err := gather(ids, find)
	if err != nil {
		return nil, err
	}
	return namesOf(rows), c.writeEach(c.event("delete"), rows, func(change *replica.Change, row held) error {
		if err := remove(change, row); err != nil || row.Replaces == "" {
			return err
		}
		edits, err := change.Edits(row.Family())
		for _, edit := range edits {
			if row.Disputes(&edit.Record) {
				change.Restate(edit)
			}
		}
		return err
	})
}

// deletable also takes a record that no branch holds, so that it is no longer listed as such.
func (c *call) deletable(id string) ([]held, error) {
	rows, err := c.current(id)
	if adrift, ok := errors.AsType[adriftError](err); ok {
		return []held{adrift.row}, nil
	}
	return rows, err
}

// remove deletes a record. The pairs that it was merged from stand alone again.
func remove(change *replica.Change, row held) error {
	if !row.Present {
		change.Dismiss(row.ID)
		return nil
	}
	if err := change.Delete(row.ID); err != nil {
		return err
	}
	if row.under != "" {
		return bury(change, row)
	}
	if row.From.Part != "" {
		if _, err := change.Put(&record.Record{Version: row.PartTombstone()}, replica.Joined); err != nil {
			return err
		}
	}
	return markSources(change, row.Sources)
}

// markSources marks those pairs as merged for which live knowledge stands, and no others.
func markSources(change *replica.Change, ids []string) error {
	for _, id := range ids {
		source, err := change.Get(id)
		if err != nil {
			return err
		}
		if source == nil || !source.Live {
			continue
		}
		knowledge, err := change.Covering(source)
		if err != nil {
			return err
		}
		source.Merged = knowledge != nil
		if _, err := change.Put(&source.Record, replica.Revised); err != nil {
			return err
		}
	}
	return nil
}
