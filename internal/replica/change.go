package replica

import (
	"fmt"
	"path/filepath"

	"memorize/internal/record"
	"memorize/internal/snapshot"
	"memorize/store"
)

// Change is a local write. It counts revs, and keeps the history and the pending set.
type Change struct {
	*store.Tx
	event   store.Event
	tracked bool
}

func (r *Replica) errReadOnly() error {
	return fmt.Errorf("the store in %s is read-only; fix its permissions, or choose another with --db-path", filepath.Dir(r.DB))
}

// Write runs fn as one transaction. The history gets event's Change, Action and
// Author for each record that fn touches, or nothing if the Action is empty.
func (r *Replica) Write(event store.Event, fn func(*Change) error) error {
	if r.ReadOnly() {
		return r.errReadOnly()
	}
	db, err := r.Current()
	if err != nil {
		return err
	}
	return db.Write(func(tx *store.Tx) error {
		tracked, err := tx.Meta("tracked")
		if err != nil {
			return err
		}
		return fn(&Change{Tx: tx, event: event, tracked: tracked != ""})
	})
}

// Save adds r, or gives the live record that has its ID r's attributes. It
// sets r's rev, and reports whether anything changed.
func (c *Change) Save(r *record.Record) (bool, error) {
	old, err := c.Get(r.ID)
	switch {
	case err != nil:
		return false, err
	case old == nil:
		r.Rev, r.AttrRev = 1, 0
	case !old.Live:
		r.Rev, r.AttrRev = record.NextRev(old.SeenRev, false), 0
	default:
		if r.Version = old.Version; snapshot.Encode(r) == snapshot.Encode(&old.Record) {
			return false, nil
		}
		r.AttrRev++
	}
	c.put(r, old)
	return true, nil
}

// Delete leaves a tombstone for id, if it is live.
func (c *Change) Delete(id string) error {
	old, err := c.Get(id)
	if old != nil && old.Live {
		c.put(&record.Record{Version: record.Version{ID: id, Rev: record.NextRev(old.SeenRev, true)}}, old)
	}
	return err
}

// Join takes a version from another snapshot, if it is above ours.
func (c *Change) Join(r *record.Record) (bool, error) {
	old, err := c.Get(r.ID)
	if err != nil || old != nil && old.Present && old.Compare(r.Version) >= 0 {
		return false, err
	}
	c.put(r, old)
	return true, nil
}

func (c *Change) put(r *record.Record, old *store.Row) {
	c.Put(r, snapshot.NewEntry(r).Sum())
	if c.tracked && r.Kind != record.Session && (old == nil || old.Kind != record.Session) {
		c.AddPending(r)
	}
	event := c.event
	if event.ID, event.Live = r.ID, !r.Deleted(); old != nil && old.Live {
		event.Before = &old.Record
	}
	if event.Action != "" && (event.Live || event.Before != nil) {
		c.Log(event)
	}
}
