package memory

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/record"
	"memorize/internal/replica"
)

// correct stores r in place of another record, whose store, topic, pin and sound citations it has
// unless d gives its own.
func (c *call) correct(s *replica.Store, r record.Record, d Draft) (Saved, error) {
	rows, err := c.current(d.Replaces)
	if err != nil {
		return Saved{}, fmt.Errorf("replaces: %w", err)
	}
	old := rows[0]
	if old.Kind == record.Session {
		return Saved{}, errors.New("replaces: a conversation cannot be replaced; store the correction by itself")
	}
	if !c.isOurs(old) {
		return Saved{}, fmt.Errorf("replaces: %s belongs to %s; correct it there, or store this by itself",
			old.ID, old.Project)
	}
	if d.Scope == "" {
		s = old.store
		r.Project = old.Project
	}
	if old.Kind == record.Knowledge && s == old.store { // or the pairs behind it would come out again
		r.SourceQuestions = record.Union(old.SourceQuestions, slices.DeleteFunc([]string{r.Question}, isEmpty))
		r.Kind = record.Knowledge
		r.Sources = old.Sources
		r.Question = ""
	}
	if d.Files == nil {
		r.Cite(c.checker.Sound(&old.Record))
	}
	if strings.TrimSpace(d.Topic) == "" {
		r.Topic = old.Topic
	}
	r.Pinned = r.Pinned || old.Pinned
	r.Succeed(&old.Record)
	event := c.event("edit")
	saved, err := c.add(s, r, event, rows)
	if err != nil || saved.ID == old.ID {
		return saved, err
	}
	saved.Replaced = old.ID
	return saved, c.writeEach(event, slices.DeleteFunc(rows, func(h held) bool { return h.store == s }), remove)
}

func isEmpty(s string) bool { return s == "" }
