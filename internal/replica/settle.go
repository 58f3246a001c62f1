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

// Outcome is what Put does with a record.
type Outcome struct {
	Changed    bool
	WasLive    bool
	WasDeleted bool
	Redacted   []string

	old      *store.Row
	replaced string        // the id that the record had, if its content has given it another
	why      record.Reason // that one goes
}

// Settle turns r into what Put would write, and writes nothing. It cleans r, which
// may change its id, and settles it with any record that has that id.
func Settle(db store.Reader, r *record.Record, how Arrival) (out Outcome, err error) {
	former := *r
	out.Redacted, err = clean.Record(r)
	if err != nil {
		return out, err
	}
	if how == Stated || how == Imported {
		if err := checkNewMetadata(r.Metadata); err != nil {
			return out, err
		}
	}
	old, err := db.Get(r.ID)
	if err != nil {
		return out, err
	}
	old = cmp.Or(old, &store.Row{})
	out.old = old
	out.WasLive = old.Live
	out.WasDeleted = old.Present && !old.Live

	switch how {
	case Remembered:
		out.Changed = r.Deleted() && isAbove(r, old)
	case Imported, Joined:
		out.Changed, err = takes(db, r, old, how)
	default:
		if how == Revised && former.ID != "" && former.ID != r.ID {
			out.replaced = former.ID
			if out.why, err = succeed(db, r, &former); err != nil {
				return out, err
			}
			r.Merged = false // no knowledge has the new text yet
		}
		if old.Live && (how == Stated || r.ID != former.ID) {
			r.Attrs = combine(old.Attrs, r.Attrs, how)
			r.FitKind()
		}
		out.Changed = advance(r, old)
	}
	return out, err
}

// succeed makes r the next version of the record whose id it had, and says why that one goes.
func succeed(db store.Reader, r, former *record.Record) (record.Reason, error) {
	was, err := db.Get(former.ID)
	if was != nil && was.Live && was.ReasonFor(r) == record.Replaced {
		r.Derive(&was.Record)
		return record.Replaced, nil
	}
	r.Succeed(former)
	return record.Edited, err
}

func isAbove(r *record.Record, old *store.Row) bool {
	return !old.Present || r.Compare(old.Version) > 0
}

// takes reports whether a record from a file is written, which it is unless what the store has stands above it.
func takes(db store.Reader, r *record.Record, old *store.Row, how Arrival) (bool, error) {
	if old.Present && !old.Live && !r.Deleted() {
		mayReturn, err := MayReturn(db, old)
		if err != nil {
			return false, err
		}
		if mayReturn {
			r.Version = record.Version{ID: r.ID, Rev: old.Rev + 1}
			return true, nil
		}
	}
	if how == Imported {
		// Any higher rev would beat a deletion that another branch has made.
		r.Version = record.Version{ID: r.ID, Rev: 1}
	}
	return isAbove(r, old), nil
}

// advance gives r its next version, and reports whether it differs from old.
func advance(r *record.Record, old *store.Row) bool {
	if !old.Live {
		r.Version = record.Version{ID: r.ID, Rev: record.NextRev(old.SeenRev, false)}
		for _, a := range r.Ancestors() {
			if a.EndsAt == record.Edited { // it has only a new topic, which must beat the tombstone of a twin
				r.Rev = max(r.Rev, a.Rev+2)
			}
		}
		return true
	}
	r.Version = old.Version
	if r.Seen() == old.Seen() {
		return false
	}
	r.AttrRev++
	return true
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
	old.Rule = old.Rule.With(given.Rule)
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

// withKeysOf returns a copy of kept that also has the other keys of more.
func withKeysOf[V any](kept, more map[string]V) map[string]V {
	if len(more) == 0 {
		return kept
	}
	all := maps.Clone(more)
	maps.Copy(all, kept)
	return all
}

// Refused reports whether err is Put's verdict on one record, after which the change can go on.
func Refused(err error) bool { return errors.As(err, new(clean.Refusal)) }
