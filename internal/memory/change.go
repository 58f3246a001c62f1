package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/text"
)

// Edit is a change to a record. What is nil stays as it is.
type Edit struct {
	Text     *string  `json:"text,omitempty"`
	Question *string  `json:"question,omitempty"`
	Topic    *string  `json:"topic,omitempty"`
	Pinned   *bool    `json:"pinned,omitempty"`
	Files    []string `json:"files,omitempty"`
}

// IsEmpty reports whether e changes nothing.
func (e Edit) IsEmpty() bool { return !e.rewrites() && e.Pinned == nil && e.Files == nil }

func (e Edit) rewrites() bool { return e.Text != nil || e.Question != nil || e.Topic != nil }

// Update changes a record. New text gets a new id, which the old one leads to.
func (m *Memory) Update(ctx context.Context, id string, e Edit) (Saved, error) {
	if e.IsEmpty() {
		return Saved{}, errors.New("there is nothing to change; give text, question, topic, pinned or files")
	}
	return m.revise(ctx, id, "edit", func(_ *call, r *record.Record) error { return m.apply(e, r) })
}

func (m *Memory) apply(e Edit, r *record.Record) (err error) {
	switch {
	case r.Kind == record.Session && e.rewrites():
		return errors.New("a session's text cannot be edited; delete it, or add a note")
	case r.Kind == record.Knowledge && e.Question != nil:
		return errors.New("question: knowledge keeps its sources' questions; edit its text")
	}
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
	if e.Topic != nil {
		r.Retopic(text.OneLine(*e.Topic)) // as typed, so that a wrong guess can be corrected
		given = append(given, "topic", r.Topic)
	}
	if e.Pinned != nil {
		r.Pinned = *e.Pinned
	}
	if err := Required(given...); err != nil {
		return err
	}
	if e.Files != nil {
		r.Files, err = m.citations(e.Files)
	}
	return err
}

func (m *Memory) revise(ctx context.Context, id, action string, edit func(*call, *record.Record) error) (Saved, error) {
	return with(ctx, m, func(c *call) (saved Saved, err error) {
		rows, err := c.current(id)
		if err != nil {
			return saved, err
		}
		err = c.writeEach(c.event(action), rows, func(change *replica.Change, row held) error {
			r, err := stillLive(change, row.ID)
			if err != nil {
				return err
			}
			if err := edit(c, r); err != nil {
				return err
			}
			if row.under != "" && row.ID != rows[len(rows)-1].ID {
				r.Pinned = r.Pinned && row.Pinned // to pin a conversation is to pin where it ended
			}
			out, err := change.Put(r, replica.Revised)
			saved = Saved{Status: "updated", ID: cmp.Or(row.under, r.ID), Topic: r.Topic, Redacted: out.Redacted}
			return err
		})
		return saved, err
	})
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
	return with(ctx, m, func(c *call) ([]string, error) {
		c.embedsLater = true // it brings no text
		rows, err := gather(ids, c.current)
		if err != nil {
			return nil, err
		}
		return namesOf(rows), c.writeEach(c.event("delete"), rows, remove)
	})
}

// remove deletes a record. The pairs that it was merged from stand alone again.
func remove(change *replica.Change, row held) error {
	if err := change.Delete(row.ID); err != nil {
		return err
	}
	if row.under != "" {
		return bury(change, row)
	}
	if row.From().Part != "" {
		if _, err := change.Put(&record.Record{Version: row.Grave()}, replica.Joined); err != nil {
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
