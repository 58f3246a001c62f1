package replica

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"memorize/internal/clean"
	"memorize/internal/record"
	"memorize/internal/text"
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

// An Arrival says where a record comes from, which decides what it does to one that has its id.
type Arrival int

const (
	// Stated is by the caller's word. Its metadata and citations replace those of the same text.
	Stated Arrival = iota
	// Revised is a new state of the record whose ID it has, or a copy from another store if it has none.
	Revised
	// Imported comes from a file with no revs. It leaves alone what the store has, or has deleted.
	Imported
	// Joined comes from another snapshot, and is taken if its version is above ours.
	Joined
	// Remembered is not live, and brings its text for `restore`. If it is deleted, it is Joined as a tombstone.
	Remembered
)

// Outcome is what Put did.
type Outcome struct {
	Changed    bool
	WasLive    bool
	WasDeleted bool
	Redacted   []string
}

// Put is the one way by which a record enters a store. It cleans r, which may
// change its id, settles it with any record that has that id, and writes it.
func (c *Change) Put(r *record.Record, how Arrival) (out Outcome, err error) {
	former := r.ID
	out.Redacted, err = clean.Record(r)
	if err != nil {
		return out, err
	}
	if r.Kind == record.Session && c.exposed() != nil {
		return out, c.exposed()
	}
	old, err := c.Get(r.ID)
	if err != nil {
		return out, err
	}
	old = cmp.Or(old, &store.Row{})
	out.WasLive = old.Live
	out.WasDeleted = old.Present && !old.Live
	switch how {
	case Stated, Imported:
		if err := checkNewMetadata(r.Metadata); err != nil {
			return out, err
		}
	case Revised:
		if err := c.succeed(r, former); err != nil {
			return out, err
		}
	case Remembered:
		out.Changed = c.remember(r, old)
		return out, nil
	}
	if how == Imported || how == Joined {
		out.Changed, err = c.take(r, old, how)
		return out, err
	}
	if old.Live && (how == Stated || r.ID != former) {
		r.Attrs = combine(old.Attrs, r.Attrs, how)
	}
	out.Changed = c.save(r, old)
	return out, nil
}

const maxMetadataDepth = 64

func checkNewMetadata(metadata []byte) error {
	if len(metadata) > 0 && !gjson.ParseBytes(metadata).IsObject() {
		return clean.Refusal("metadata must be a JSON object")
	}
	if text.TooDeep(string(metadata), maxMetadataDepth) > 0 {
		return clean.Refusal("metadata is nested deeper than the limit of 64 levels; flatten it")
	}
	return nil
}

// succeed makes r the successor of the id that it had, if its content has given it another.
func (c *Change) succeed(r *record.Record, former string) error {
	if former == "" || former == r.ID {
		return nil
	}
	old := *r
	old.ID = former
	r.Succeed(&old)
	r.Merged = false // no knowledge has the new text yet
	return c.Delete(former)
}

// combine gives the attributes of two records that have the same text. Only what is Stated anew displaces anything.
func combine(old, given record.Attrs, how Arrival) record.Attrs {
	old.Pinned = old.Pinned || given.Pinned
	old.Sources = record.Union(old.Sources, given.Sources)
	old.SourceQuestions = record.Union(old.SourceQuestions, given.SourceQuestions)
	cited := slices.Concat(old.Cited(), given.Cited())
	if how == Stated && len(given.Files) > 0 {
		cited = given.Cited()
	}
	old.Unknown = withKeysOf(old.Unknown, given.Unknown)
	old.Cite(cited)
	old.From = cmp.Or(old.From, given.From)
	old.EditedBy = cmp.Or(old.EditedBy, given.EditedBy)
	old.EditedAt = cmp.Or(old.EditedAt, given.EditedAt)
	old.KeptPairs = record.Union(old.KeptPairs, given.KeptPairs)
	if given.Replaces != "" {
		old.Replaces = given.Replaces
		old.FirstID = given.FirstID
	}
	if how == Stated && len(given.Metadata) > 0 {
		old.Metadata = nil
	}
	old.Metadata = combineMetadata(old.Metadata, given.Metadata)
	return old
}

func combineMetadata(old, given []byte) []byte {
	if len(old) == 0 {
		return given
	}
	var kept, more map[string]json.RawMessage
	if json.Unmarshal(old, &kept) != nil || json.Unmarshal(given, &more) != nil {
		return old // only objects have keys to combine
	}
	return []byte(text.JSON(withKeysOf(kept, more), ""))
}

// take writes a record from a file, unless what the store has stands above it.
func (c *Change) take(r *record.Record, old *store.Row, how Arrival) (bool, error) {
	if old.Present && !old.Live && !r.Deleted() {
		actions, err := c.Actions(r.ID)
		if err != nil {
			return false, err
		}
		if MayReturn(actions) {
			return c.save(r, old), nil
		}
	}
	if how == Imported {
		// Any higher rev would beat a deletion that another branch has made.
		r.Version = record.Version{ID: r.ID, Rev: 1}
	}
	if old.Present && old.Compare(r.Version) >= 0 {
		return false, nil
	}
	c.write(r, old)
	return true, nil
}

const retiring = "reimport"

// MayReturn reports whether an import may bring back a deleted record with that history:
// nobody chose to delete it, but an import was undone, or found it missing from its file.
func MayReturn(actions []string) bool {
	return len(actions) > 0 && (actions[0] == "undo" || actions[0] == retiring)
}

// Retire is Delete for a record that its file no longer has.
func (c *Change) Retire(id string) error {
	action := c.event.Action
	defer func() { c.event.Action = action }()
	c.event.Action = retiring
	return c.Delete(id)
}

func (c *Change) remember(r *record.Record, old *store.Row) bool {
	if old.N == 0 {
		last := *r
		last.Rev = record.NextRev(r.Rev-2, false)
		c.Tx.Put(&last, 0)
		c.Withdraw(r.ID)
		old.Kind = r.Kind
	}
	if !r.Deleted() || old.Present && old.Compare(r.Version) >= 0 {
		return false
	}
	c.write(&record.Record{Version: record.Version{ID: r.ID, Rev: r.Rev}}, old)
	return true
}

// save gives r its next version, and reports whether anything changed.
func (c *Change) save(r *record.Record, old *store.Row) bool {
	if !old.Live {
		r.Version = record.Version{ID: r.ID, Rev: record.NextRev(old.SeenRev, false)}
		c.write(r, old)
		return true
	}
	r.Version = old.Version
	if r.Seen() == old.Seen() {
		return false
	}
	r.AttrRev++
	c.write(r, old)
	return true
}

// Delete leaves a tombstone for id, if it is live.
func (c *Change) Delete(id string) error {
	old, err := c.Get(id)
	if err != nil || old == nil || !old.Live {
		return err
	}
	c.write(&record.Record{Version: record.Version{ID: id, Rev: record.NextRev(old.SeenRev, true)}}, old)
	return nil
}

// Restate raises a live record's rev above any deletion of it that another branch has made. There is nothing to undo.
func (c *Change) Restate(row *store.Row) {
	action := c.event.Action
	defer func() { c.event.Action = action }()
	c.event.Action = ""
	r := row.Record
	r.Version = record.Version{ID: r.ID, Rev: record.NextRev(row.SeenRev, false)}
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

// Refused reports whether err is Put's verdict on one record, after which the change can go on.
func Refused(err error) bool { return errors.As(err, new(clean.Refusal)) }

// withKeysOf returns a copy of kept that also has the other keys of more.
func withKeysOf[V any](kept, more map[string]V) map[string]V {
	if len(more) == 0 {
		return kept
	}
	all := maps.Clone(more)
	maps.Copy(all, kept)
	return all
}
