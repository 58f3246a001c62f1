package memory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/cite"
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
}

// IsEmpty reports whether e changes nothing.
func (e Edit) IsEmpty() bool {
	return e.Text == nil && e.Question == nil && e.Topic == nil && e.Pinned == nil && e.Files == nil
}

// Update changes a record. New text gets a new id, which the old one leads to.
func (m *Memory) Update(id string, e Edit) (Saved, error) {
	if e.IsEmpty() {
		return Saved{}, errors.New("there is nothing to change; give text, question, topic, pinned or files")
	}
	return m.revise(id, "edit", func(r *record.Record) (err error) {
		switch rewrites := e.Text != nil || e.Question != nil || e.Topic != nil; {
		case r.Kind == record.Session && rewrites:
			return errors.New("a session's text cannot be edited; delete it, or add a note")
		case r.Kind == record.Knowledge && e.Question != nil:
			return errors.New("question: knowledge keeps its sources' questions; edit its text")
		}
		if e.Text != nil {
			r.Text, err = tidy(*e.Text), Required("text", *e.Text)
		}
		if e.Question != nil && err == nil {
			r.Kind, r.Question, err = record.QA, tidy(*e.Question), Required("question", *e.Question)
		}
		if e.Topic != nil && err == nil {
			r.Topic, err = text.OneLine(*e.Topic), Required("topic", *e.Topic) // as typed, so that a wrong guess can be corrected
		}
		if e.Files != nil && err == nil {
			r.Files, err = m.citations(e.Files)
		}
		if e.Pinned != nil {
			r.Pinned = *e.Pinned
		}
		return err
	})
}

// Confirm says that a stale record is still true. It pins the cited lines as
// they are now, and drops the citations of what is gone.
func (m *Memory) Confirm(id string) (Saved, error) {
	var cites []string
	saved, err := m.revise(id, "confirm", func(r *record.Record) error {
		if len(r.Files) == 0 {
			return fmt.Errorf("%s cites no files, so it cannot be stale", r.ID)
		}
		if r.Project != "" && !slices.Contains(m.asker().Projects, r.Project) {
			return fmt.Errorf("%s belongs to %s; confirm it there", r.ID, r.Project)
		}
		var kept []record.Citation
		for _, c := range r.Files {
			var err error
			if cite.Check(m.cfg.Project, c) != "" {
				if c, err = cite.Pin(m.cfg.Project, c); err != nil {
					c, err = cite.Pin(m.cfg.Project, record.Citation{Path: c.Path}) // the file may only be shorter
				}
			}
			if err == nil {
				kept, cites = append(kept, c), append(cites, c.String())
			}
		}
		r.Files = kept
		return nil
	})
	saved.Notice = "it now cites " + cmp.Or(strings.Join(cites, ", "), "nothing") + "; if the code has moved, `memorize edit " + saved.ID + " --file PATH:LINES` cites it anew"
	return saved, err
}

func (m *Memory) revise(id, action string, change func(*record.Record) error) (saved Saved, err error) {
	err = m.with(func(sites []*site) error {
		rows, err := m.current(sites, id)
		event := m.event(action)
		for _, row := range rows {
			err := m.write(row.site, event, func(c *replica.Change) error {
				r, err := stillLive(c, row.ID)
				if err == nil {
					err = change(r)
				}
				if err == nil {
					saved.Redacted, err = clean(r)
				}
				if err != nil {
					return err
				}
				saved.Status, saved.ID, saved.Topic = "updated", r.ID, r.Topic
				return replace(c, row.ID, r)
			})
			if err != nil {
				return err
			}
		}
		m.afterChange(sites)
		return err
	})
	return saved, err
}

// stillLive reads a record again inside a transaction, since another process may have changed it.
func stillLive(c *replica.Change, id string) (*record.Record, error) {
	row, err := c.Get(id)
	if err != nil {
		return nil, err
	}
	if row == nil || !row.Live {
		return nil, fmt.Errorf("%s has just been changed or deleted; look at it again", id)
	}
	return &row.Record, nil
}

// replace saves r in place of the record that had the id old.
func replace(c *replica.Change, old string, r *record.Record) error {
	if r.ID != old {
		r.Replaces, r.Merged = old, false // no knowledge has the new text yet
		if err := c.Delete(old); err != nil {
			return err
		}
	}
	_, err := c.Save(r)
	return err
}

// remove deletes a record. The pairs that it was merged from stand alone again.
func remove(c *replica.Change, r *record.Record) error {
	if err := c.Delete(r.ID); err != nil {
		return err
	}
	for _, id := range r.Sources {
		source, err := c.Get(id)
		if source != nil && source.Live && source.Merged {
			var other *store.Row
			if other, err = c.Covering(source); other == nil && err == nil {
				source.Merged = false
				_, err = c.Save(&source.Record)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Delete removes records as one change, or none if any id is wrong. It returns their full ids.
func (m *Memory) Delete(ids ...string) (deleted []string, err error) {
	err = m.with(func(sites []*site) error {
		var rows []held
		for _, id := range ids {
			more, err := m.current(sites, id)
			if err != nil {
				return err
			}
			rows = append(rows, more...)
		}
		deleted = idsOf(rows)
		return m.writeEach(sites, m.event("delete"), rows, func(c *replica.Change, row held) error { return remove(c, &row.Record) })
	})
	return deleted, err
}

// writeEach calls fn for each row, in one transaction for each store.
func (m *Memory) writeEach(sites []*site, event store.Event, rows []held, fn func(*replica.Change, held) error) error {
	for _, s := range sites {
		own := slices.DeleteFunc(slices.Clone(rows), func(h held) bool { return h.site != s })
		if len(own) == 0 {
			continue
		}
		err := m.write(s, event, func(c *replica.Change) error {
			for _, row := range own {
				if err := fn(c, row); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
