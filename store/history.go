package store

import (
	"encoding/json"

	"memorize/internal/record"
)

// Event is what one change did to one record.
type Event struct {
	Change int64 // Unix nanoseconds; the events of one change share it
	Action string
	Author string
	ID     string
	Live   bool           // after the change
	Before *record.Record // nil if it was not live
	Undone bool
}

// Log adds an event to the history.
func (tx *Tx) Log(e Event) {
	tx.exec(`INSERT INTO history (change, action, author, id, live, undone, before)
		VALUES (?, ?, ?, ?, ?, ?, nullif(?, 'null'))`,
		e.Change, e.Action, e.Author, e.ID, e.Live, e.Undone, asJSON(e.Before))
}

func (r Reader) events(where string, args ...any) (events []Event, err error) {
	var e Event
	var before []byte
	err = r.each("SELECT change, action, author, id, live, undone, before FROM history WHERE "+where, args, func() {
		e.Before = nil
		if before == nil || json.Unmarshal(before, &e.Before) == nil {
			events = append(events, e)
		}
	}, &e.Change, &e.Action, &e.Author, &e.ID, &e.Live, &e.Undone, &before)
	return events, err
}

// Changes returns up to limit changes, latest first, that touched one of ids, or any record if ids is nil.
// With undoable, it leaves out undos and what they undid.
func (r Reader) Changes(ids []string, undoable bool, limit int) ([]int64, error) {
	query := "SELECT DISTINCT change FROM history WHERE NOT (? AND (undone OR action = 'undo'))"
	args := []any{undoable}
	if ids != nil {
		query += " AND id IN (SELECT value FROM json_each(?))"
		args = append(args, asJSON(ids))
	}
	return column[int64](r, query+" ORDER BY change DESC LIMIT ?", append(args, limit)...)
}

// Events returns the events of one change, in order.
func (r Reader) Events(change int64) ([]Event, error) {
	return r.events("change = ? ORDER BY n", change)
}

// LastUndid reports whether the latest change to a record was an undo.
func (r Reader) LastUndid(id string) (undid bool, err error) {
	err = r.one("SELECT action = 'undo' FROM history WHERE id = ? ORDER BY n DESC LIMIT 1", []any{id}, &undid)
	return undid, err
}

// MarkUndone keeps a change from being undone twice.
func (tx *Tx) MarkUndone(change int64) {
	tx.exec("UPDATE history SET undone = 1 WHERE change = ?", change)
}
