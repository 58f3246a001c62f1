package snapshot

import (
	"strings"

	"memorize/internal/record"
)

// endDerived deletes the records that were derived from one which another branch has forgotten or edited.
// It needs no base, so it settles a merge without the driver in the same way on every clone.
func (f *File) endDerived() {
	var derived []*Entry
	for e := range f.Entries() {
		if strings.Contains(e.Line, `"derived_from"`) {
			derived = append(derived, e)
		}
	}
	if len(derived) == 0 {
		return
	}
	edits := f.edits()
	var changes []*Entry
	for _, e := range derived {
		changes = append(changes, f.ending(e, edits)...)
	}
	f.repair(changes)
}

// edits returns the live records that someone has stated in place of another, by that one's id.
func (f *File) edits() map[string]*Entry {
	edits := map[string]*Entry{}
	for e := range f.Entries() {
		if strings.Contains(e.Line, `"replaces"`) && !strings.Contains(e.Line, `"derived_from"`) {
			edits[e.Record().Replaces] = e
		}
	}
	return edits
}

// ending returns the entries that end a derived record, or none if it stands.
func (f *File) ending(e *Entry, edits map[string]*Entry) []*Entry {
	r := e.Record()
	for _, origin := range r.Origins() {
		tombstone := f.Get(origin.ID)
		if tombstone == nil || !tombstone.Deleted() {
			continue
		}
		if edit := edits[origin.ID]; edit != nil {
			return append(f.refiled(edit, r, origin.ID), tombstoneFor(e, record.Replaced))
		}
		if tombstone.AttrRev == record.Forgotten {
			return []*Entry{tombstoneFor(e, record.Forgotten)}
		}
	}
	return nil
}

// refiled gives an edit the topic of a renamed record, if the edit has left the topic of their origin as it was.
func (f *File) refiled(edit *Entry, renamed *record.Record, origin string) []*Entry {
	was := edit.Record()
	before := *renamed
	before.Topic = was.Topic
	moved := *was
	moved.Topic = renamed.Topic
	moved.Version = record.Version{ID: moved.TrueID(), Rev: 1}
	if before.TrueID() != origin || f.Get(moved.ID) != nil {
		return nil
	}
	moved.Derive(was)
	return []*Entry{NewEntry(&moved), tombstoneFor(edit, record.Replaced)}
}
