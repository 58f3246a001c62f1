package snapshot

import (
	"strings"
	"sync"

	"memorize/internal/record"
)

// endDerived deletes the records that were derived from one which another branch has forgotten or edited.
// It needs no base, so it settles a merge without the driver in the same way on every clone.
func (f *File) endDerived() {
	var changes []*Entry
	families := sync.OnceValue(f.families)
	for e := range f.Entries() {
		if !strings.Contains(e.Line, `"derived_from"`) {
			continue
		}
		r := e.Record()
		for _, a := range r.Ancestors() {
			if tombstone := f.Get(a.ID); tombstone != nil && tombstone.Deleted() && tombstone.AttrRev >= a.EndsAt {
				changes = append(changes, tombstoneFor(e, tombstone.AttrRev))
				changes = append(changes, f.refiled(families()[r.Family()], r, a.ID)...)
				break
			}
		}
	}
	f.repair(changes)
}

// families returns the live records that have replaced another, by their record.Record.Family.
func (f *File) families() map[string][]*Entry {
	families := map[string][]*Entry{}
	for e := range f.Entries() {
		if strings.Contains(e.Line, `"replaces"`) {
			family := e.Record().Family()
			families[family] = append(families[family], e)
		}
	}
	return families
}

// refiled gives the topic and the pin of a renamed record to the edits of its ancestor that have left the topic as it was.
func (f *File) refiled(family []*Entry, renamed *record.Record, ancestor string) (changes []*Entry) {
	for _, edit := range family {
		was := edit.Record()
		before := *renamed
		before.Topic = was.Topic
		moved := *was
		moved.Retopic(renamed.Topic)
		moved.Pinned = moved.Pinned || renamed.Pinned
		moved.Version = record.Version{ID: moved.TrueID(), Rev: 1}
		if before.TrueID() == ancestor && f.Get(moved.ID) == nil {
			moved.Derive(was)
			changes = append(changes, NewEntry(&moved), tombstoneFor(edit, record.Replaced))
		}
	}
	return changes
}
