package replica

import (
	"memorize/internal/record"
	"memorize/store"
)

// Change is a local write. It counts revs, and keeps the history and the pending set.
type Change struct {
	*store.Tx
	event   store.Event
	inGit   bool         // writes are pending until a commit holds them
	exposed func() error // why a conversation may not be written, if it may not
	written []*record.Record
}

// Put is the one way by which a record enters a store. It writes what Settle makes of r.
func (c *Change) Put(r *record.Record, how Arrival) (Outcome, error) {
	out, err := Settle(c.Reader, r, how)
	if err != nil {
		return out, err
	}
	if r.Kind == record.Session && c.exposed() != nil {
		return out, c.exposed()
	}
	if out.replaced != "" {
		if err := c.Delete(out.replaced, out.why); err != nil {
			return out, err
		}
	}
	if how == Remembered {
		c.remember(r, out.old)
		r = &record.Record{Version: r.Version}
	}
	if out.Changed {
		c.write(r, out.old)
	}
	return out, nil
}

const retiring = "reimport"

// Retire is Delete for a record that its file no longer has.
func (c *Change) Retire(id string, why record.Reason) error {
	action := c.event.Action
	defer func() { c.event.Action = action }()
	c.event.Action = retiring
	return c.Delete(id, why)
}

// remember keeps the text of a record that the store has never had, without making it live.
func (c *Change) remember(r *record.Record, old *store.Row) {
	if old.N != 0 {
		return
	}
	last := *r
	if r.Deleted() {
		last.Rev--
	}
	c.Tx.Put(&last, 0)
	c.Withdraw(r.ID)
	old.Kind = r.Kind
}

// Restate raises a live record's rev above any deletion of it that another branch has made. There is nothing to undo.
func (c *Change) Restate(row *store.Row) {
	action := c.event.Action
	defer func() { c.event.Action = action }()
	c.event.Action = ""
	r := row.Record
	r.Version = record.Version{ID: r.ID, Rev: record.NextRev(row.SeenRev, false)}
	if r.IsImported() {
		r.Rev += record.ImportLead
	}
	c.write(&r, row)
}

// Discard leaves a tombstone for a session record, but no text to restore and nothing to undo.
func (c *Change) Discard(row *store.Row) {
	blank := row.Record
	blank.Text = ""
	blank.Rev = record.NextRev(row.SeenRev, false)
	c.Tx.Put(&blank, 0) // a tombstone alone would not be known as a session's
	c.Tx.Put(&record.Record{Version: record.Version{ID: blank.ID, Rev: blank.Rev + 1}}, 0)
}

func (c *Change) write(r *record.Record, old *store.Row) {
	c.Tx.Put(r, sum(r))
	if r.Kind != record.Session && old.Kind != record.Session {
		c.written = append(c.written, new(*r))
		if c.inGit {
			c.AddPending(r)
		}
	}
	event := c.event
	event.ID = r.ID
	event.Live = !r.Deleted()
	if old.Live {
		event.Before = &old.Record
	}
	if event.Live {
		event.After = r.Seen()
	}
	if event.Action != "" && (event.Live || old.Live) {
		c.Log(event)
	}
}

// MarkLearned notes that a model has read a turn in this change. The history keeps no copy of the turn.
func (c *Change) MarkLearned(turn *record.Record, gist record.Gist) error {
	action := c.event.Action
	defer func() { c.event.Action = action }()
	c.event.Action = ""
	turn.Origin.LearnedIn = c.event.Change
	turn.Origin.Gist = gist
	_, err := c.Put(turn, Revised)
	return err
}

// LogTurns lets a change be undone that has only marked turns.
func (c *Change) LogTurns() error {
	logged, err := c.History().EventsOf(c.event.Change, []string{store.TurnsEvent})
	if len(logged) == 0 {
		event := c.event
		event.ID = store.TurnsEvent
		event.Live = true
		c.Log(event)
	}
	return err
}

// ReverseLearned makes the turns wait again that were read in a change, or read again those that an undo has made wait.
func (c *Change) ReverseLearned(change int64) error {
	turns, err := c.LearnedIn(change)
	for _, turn := range turns {
		turn.Origin.LearnedIn = -c.event.Change * (turn.Origin.LearnedIn / change)
		c.Tx.Put(&turn.Record, 0)
	}
	return err
}
