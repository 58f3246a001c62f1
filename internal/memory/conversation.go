package memory

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// turnsOf returns, in order, those of the conversations whose id starts so. A summary alone is a record like any other.
func (c *call) turnsOf(prefix string) ([]held, error) {
	rows, err := c.rowsOf(func(db *store.Store) ([]*store.Row, error) { return db.Conversation(prefix) })
	rows = slices.DeleteFunc(rows, func(h held) bool { return h.Text == "" })
	if !slices.ContainsFunc(rows, func(h held) bool { return h.ID != h.Conversation() }) {
		return nil, err
	}
	for i := range rows {
		rows[i].under = rows[i].Conversation()
	}
	return rows, err
}

// bury keeps a deleted conversation from being captured again as it goes on.
func bury(change *replica.Change, turn held) error {
	old, err := change.Get(turn.under)
	if err != nil || old != nil && !isReplaced(old) {
		return err
	}
	tombstone := &store.Row{Record: turn.Record}
	tombstone.ID = turn.under
	if old != nil {
		tombstone.SeenRev = old.SeenRev
	}
	change.Discard(tombstone)
	return nil
}

// whole returns a conversation as one record, which has the text of all its live turns, and the date of the last.
func (c *call) whole(turns []held) *recall.Hit {
	h := c.hit(turns[len(turns)-1])
	h.Title = recall.Title(&turns[0].Record)
	origin := h.Origin
	h.ID = h.Conversation()
	h.Origin = record.Origin{
		Type:    record.SummaryType,
		Client:  origin.Client,
		Session: origin.Session,
		Branch:  origin.Branch,
	}
	var texts []string
	for _, turn := range turns {
		h.Pinned = h.Pinned || turn.Pinned
		h.Turns = append(h.Turns, c.hit(turn))
		texts = append(texts, turn.Text)
	}
	h.Text = strings.Join(texts, "\n\n")
	return h
}

// conversationOf returns the whole of the one that a turn or a summary is part of.
func (c *call) conversationOf(h *recall.Hit) (*recall.Hit, error) {
	turns, err := c.turnsOf(h.Conversation())
	if len(live(turns)) == 0 {
		h.Title = recall.Title(&h.Record)
		return h, err
	}
	return c.whole(live(turns)), err
}

// Transcript is the text of a record, and of a conversation with a heading above each turn.
func Transcript(h *recall.Hit) string {
	if h.Turns == nil {
		return h.Text
	}
	var texts []string
	for _, turn := range h.Turns {
		texts = append(texts, turnHeading(&turn.Record), turn.Text)
	}
	return strings.Join(texts, "\n\n")
}

// turnHeading says which turn follows, when it was, and what it changed.
func turnHeading(turn *record.Record) string {
	origin := turn.Origin
	facts := []string{fmt.Sprint("turn ", origin.Turn), turn.ID, turn.Date()}
	if origin.Branch != "" {
		facts = append(facts, "on "+origin.Branch)
	}
	if len(origin.Files) > 0 {
		facts = append(facts, "changed "+strings.Join(origin.Files, " "))
	}
	return "(" + strings.Join(facts, ", ") + ")"
}

// Around returns up to so many turns on each side of one.
func (m *Memory) Around(ctx context.Context, turn *recall.Hit, most int) (before, after []*recall.Hit, err error) {
	if turn.Kind != record.Session || turn.ID == turn.Conversation() {
		return nil, nil, nil
	}
	conversation, err := m.Get(ctx, turn.Conversation())
	if err != nil {
		return nil, nil, err
	}
	all := conversation.Turns
	at := slices.IndexFunc(all, func(h *recall.Hit) bool { return h.ID == turn.ID })
	if at < 0 {
		return nil, nil, nil // it has just been deleted
	}
	return all[max(at-most, 0):at], all[at+1 : min(at+1+most, len(all))], nil
}
