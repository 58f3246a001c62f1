package store

import (
	"encoding/json"
	"slices"

	"memorize/internal/record"
)

// Event is what one change did to one record.
type Event struct {
	Change int64          `json:"change"` // Unix nanoseconds; the events of one change share it
	Action string         `json:"action"`
	Author string         `json:"author"`
	ID     string         `json:"id"`
	Live   bool           `json:"live"`             // after the change
	Before *record.Record `json:"before,omitempty"` // nil if it was not live
	// After is the record.Record.Seen of the state that the change left, or "" if that is not known.
	After  string `json:"after,omitempty"`
	Undone bool   `json:"undone,omitempty"`
}

// TurnsEvent is the ID of an event which says only that its change has marked turns as learned from, or taken that back.
const TurnsEvent = "turns"

// The After of an event that has dismissed a record which no branch holds, and of one that has taken that back.
const (
	Dismissed   = "dismissed"
	Undismissed = "undismissed"
)

// IsOnNoBranch reports whether the event is about a record that no branch holds.
func (e Event) IsOnNoBranch() bool { return e.After == Dismissed || e.After == Undismissed }

// AutoLearn is the action of a server that learns by itself.
const AutoLearn = "autolearn"

// Log adds an event to the history.
func (tx *Tx) Log(e Event) {
	tx.exec(`INSERT INTO history (change, action, author, id, live, after, undone, before)
		VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, 'null'))`,
		e.Change, e.Action, e.Author, e.ID, e.Live, e.After, e.Undone, asJSON(e.Before))
}

// History reads what each change did.
type History struct{ db Reader }

func (r Reader) History() History { return History{r} }

func (r History) events(where string, args ...any) (events []Event, err error) {
	var e Event
	var before []byte
	err = r.db.each("SELECT change, action, author, id, live, after, undone, before FROM history WHERE "+where, args, func() {
		e.Before = nil
		if before == nil || json.Unmarshal(before, &e.Before) == nil {
			events = append(events, e)
		}
	}, &e.Change, &e.Action, &e.Author, &e.ID, &e.Live, &e.After, &e.Undone, &before)
	return events, err
}

// Changes returns up to limit changes, latest first, that touched one of ids, or any record if ids is nil.
// With undoable, it leaves out undos and what they undid, and unless ids are given also what the user did not ask for.
func (r History) Changes(ids []string, undoable bool, limit int) ([]int64, error) {
	query := "SELECT DISTINCT change FROM history WHERE NOT (? AND (undone OR action = 'undo'))"
	args := []any{undoable}
	if ids != nil {
		query += " AND id IN (SELECT value FROM json_each(?))"
		args = append(args, asJSON(ids))
	} else if undoable {
		query += " AND action != '" + AutoLearn + "'"
	}
	return column[int64](r.db, query+" ORDER BY change DESC LIMIT ?", append(args, limit)...)
}

// LastUndo returns the latest undo that has not been taken back, or 0.
func (r History) LastUndo() (change int64, err error) {
	const query = "SELECT change FROM history WHERE action = 'undo' AND NOT undone ORDER BY change DESC LIMIT 1"
	err = r.db.one(query, nil, &change)
	return change, err
}

// Events returns the events of one change, in order.
func (r History) Events(change int64) ([]Event, error) {
	return r.events("change = ? ORDER BY n", change)
}

// EventsOf is Events for some records only.
func (r History) EventsOf(change int64, ids []string) ([]Event, error) {
	return r.events("+change = ? AND id IN (SELECT value FROM json_each(?)) ORDER BY n", change, asJSON(ids))
}

// ChangedAfter reports whether a later change to a record stands. An undo or a redo is none.
func (r History) ChangedAfter(change int64, id string) (is bool, err error) {
	const later = "SELECT 1 FROM history WHERE id = ? AND +change > ? AND NOT undone AND action NOT IN ('undo', 'redo')"
	err = r.db.one(later, []any{id, change}, &is)
	return is, err
}

// Actions returns what was done to a record on this machine, the latest first.
func (r History) Actions(id string) ([]string, error) {
	return column[string](r.db, "SELECT action FROM history WHERE id = ? ORDER BY n DESC", id)
}

// LogNew adds the events of those changes that the history lacks.
func (tx *Tx) LogNew(events []Event) error {
	changes, err := column[int64](tx.Reader, "SELECT DISTINCT change FROM history ORDER BY change")
	for _, e := range events {
		if _, isLogged := slices.BinarySearch(changes, e.Change); !isLogged {
			tx.Log(e)
		}
	}
	return err
}

// MarkUndone keeps a change from being undone twice.
func (tx *Tx) MarkUndone(change int64) {
	tx.exec("UPDATE history SET undone = 1 WHERE change = ?", change)
}
