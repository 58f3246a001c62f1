package replica

import (
	"cmp"
	"slices"

	"memorize/internal/record"
	"memorize/store"
)

// Delete leaves a tombstone for id, if it is live.
func (c *Change) Delete(id string, why record.Reason) error {
	old, err := c.Get(id)
	if err != nil || old == nil || !old.Live {
		return err
	}
	tombstone := record.Version{ID: id, Rev: old.Rev + 1}
	if old.Kind.Traits().Shareable {
		tombstone.AttrRev = why
	}
	if tombstone.AttrRev == record.Forgotten { // only a choice is to beat what other branches have done
		if tombstone.Rev, err = c.revToForget(old); err != nil {
			return err
		}
	}
	c.write(&record.Record{Version: tombstone}, old)
	return cmp.Or(c.freeDerived(old), c.endAncestors(old, tombstone.AttrRev))
}

func (c *Change) revToForget(row *store.Row) (int, error) {
	rev := record.NextRev(row.SeenRev, true)
	actions, err := c.History().Actions(row.ID)
	if row.IsImported() || slices.Contains(actions, "import") {
		rev += record.ImportLead
	}
	return rev, err
}

// endAncestors passes a reason on to the tombstones of a record's ancestors, from which another branch may have derived one too.
func (c *Change) endAncestors(row *store.Row, why record.Reason) error {
	if why < record.Edited || row.DerivedFrom == nil {
		return nil
	}
	family, err := c.Edits(row.Family())
	if err != nil {
		return err
	}
	wouldEnd := func(r *store.Row) bool {
		return slices.ContainsFunc(r.Ancestors(), func(a record.Ancestor) bool { return a.EndsAt <= why })
	}
	if slices.ContainsFunc(family, wouldEnd) {
		return nil // it is here already, and the user has left it
	}
	for _, a := range row.Ancestors() {
		old, err := c.Get(a.ID)
		if err != nil {
			return err
		}
		if old != nil && old.Present && !old.Live && old.AttrRev < why {
			c.write(&record.Record{Version: record.Version{ID: a.ID, Rev: old.Rev, AttrRev: why}}, old)
		}
	}
	return nil
}

// freeDerived is for a record that has come back beside what was derived from it. That one does not go with it.
func (c *Change) freeDerived(row *store.Row) error {
	if row.Rev == 1 {
		return nil
	}
	successors, err := c.Successors(row.ID)
	if err != nil {
		return err
	}
	isEarlier := func(a record.Ancestor) bool { return a.ID == row.ID && a.Rev < row.Rev }
	isThis := func(a record.Ancestor) bool { return a.ID == row.ID && a.Rev == row.Rev }
	for _, successor := range successors {
		family, err := c.Edits(successor.Family())
		if err != nil {
			return err
		}
		for _, r := range family {
			if all := r.Ancestors(); slices.ContainsFunc(all, isEarlier) && !slices.ContainsFunc(all, isThis) {
				freed := r.Record
				freed.DerivedFrom = nil
				freed.AttrRev++
				c.write(&freed, r)
			}
		}
	}
	return nil
}

// Forget deletes a record so that no import and no capture brings it back. The pairs that it was merged from
// stand alone again. With wholeConversation, what is said there later stays out too.
func (c *Change) Forget(row *store.Row, wholeConversation bool) error {
	if !row.Present {
		c.SetDismissed(&row.Record, true)
		return nil
	}
	if err := c.Delete(row.ID, record.Forgotten); err != nil {
		return err
	}
	if row.Kind == record.Session {
		return c.forgetTurn(row, wholeConversation)
	}
	var tombstones []record.Version
	if row.From.Part != "" {
		tombstones = row.SourceTombstones()
	}
	if !row.Live && row.AttrRev == record.Retracted {
		tombstones = append(tombstones, record.Version{ID: row.ID, Rev: row.Rev, AttrRev: record.Forgotten})
	}
	for _, tombstone := range tombstones {
		if _, err := c.Put(&record.Record{Version: tombstone}, Joined); err != nil {
			return err
		}
	}
	return c.MarkSources(row.Sources)
}

// SetDismissed takes a record that no branch holds off the list of those, or puts it back, so that an undo can reverse it.
func (c *Change) SetDismissed(r *record.Record, on bool) {
	event := c.event
	event.ID = r.ID
	event.Before = r
	if on {
		event.After = store.Dismissed
		c.Dismiss(r.ID)
	} else {
		event.After = store.Undismissed
		c.Undismiss(r.ID)
	}
	if event.Action != "" {
		c.Log(event)
	}
}

func (c *Change) forgetTurn(turn *store.Row, wholeConversation bool) error {
	if turn.Text != "" && turn.Origin.TurnID != "" {
		c.BarCopies(turn.Author, turn.CopyIDs())
	}
	if !wholeConversation {
		return c.dropTitle(turn.Conversation())
	}
	old, err := c.Get(turn.Conversation())
	if err != nil || old != nil && !old.IsSuperseded() {
		return err
	}
	tombstone := &store.Row{Record: turn.Record}
	tombstone.ID = turn.Conversation()
	tombstone.Origin = turn.Origin.Brief() // no purge erases it, so it has no title or files
	tombstone.Origin.Conversation = turn.Origin.Conversation
	tombstone.Origin.Turn = turn.Origin.Turn
	if old != nil {
		tombstone.SeenRev = old.SeenRev
	}
	c.Discard(tombstone)
	return nil
}

// dropTitle takes its title and outcome from a conversation, since they may tell of a deleted turn. The history does not keep them.
func (c *Change) dropTitle(conversation string) error {
	turns, err := c.Conversation(conversation)
	for _, turn := range turns {
		if turn.Live && (turn.Origin.Title != "" || turn.Origin.Gist != record.Gist{}) {
			turn.Origin.Title = ""
			turn.Origin.Gist = record.Gist{}
			c.Tx.Put(&turn.Record, 0)
		}
	}
	return err
}

// MarkSources marks those pairs as merged for which live knowledge stands, and no others.
func (c *Change) MarkSources(ids []string) error {
	for _, id := range ids {
		source, err := c.Get(id)
		if err != nil {
			return err
		}
		if source == nil || !source.Live {
			continue
		}
		knowledge, err := c.Covering(source)
		if err != nil {
			return err
		}
		source.Merged = knowledge != nil
		if _, err := c.Put(&source.Record, Revised); err != nil {
			return err
		}
	}
	return nil
}

// MayReturn reports whether an import may bring a deleted record back, since nobody chose to delete it.
func MayReturn(db store.Reader, deleted *store.Row) (bool, error) {
	if deleted.AttrRev == record.Retracted || deleted.AttrRev == record.Forgotten {
		return deleted.AttrRev == record.Retracted, nil
	}
	// The tombstones of 0.2 give no reason, and a section may go back to a text that it had.
	actions, err := db.History().Actions(deleted.ID)
	return len(actions) > 0 && (actions[0] == "undo" && deleted.AttrRev == record.Replaced || actions[0] == retiring), err
}
