package snapshot

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"memorize/internal/record"
)

// endDerived needs no base, so it settles a merge without the driver in the same way on every clone.
func (f *File) endDerived() { f.repair(SettleDerived(f.Entries(), f.Get)) }

// SettleDerived returns the changes that delete the records which were derived from one that another branch has
// forgotten or edited, and all but one of a record that several branches have given a new topic. get finds an id's entry.
func SettleDerived(entries iter.Seq[*Entry], get func(id string) *Entry) (changes []*Entry) {
	families := sync.OnceValue(func() map[string][]*Entry { return familiesOf(entries) })
	twins := map[string][]*Entry{}
	for e := range entries {
		if !strings.Contains(e.Line, `"derived_from"`) {
			continue
		}
		r := e.Record()
		ancestors := r.Ancestors()
		at := slices.IndexFunc(ancestors, func(a record.Ancestor) bool {
			tombstone := get(a.ID)
			return tombstone != nil && tombstone.Deleted() && tombstone.AttrRev >= a.EndsAt
		})
		if at < 0 {
			key := r.Family() + r.Project + r.TextHash()
			twins[key] = append(twins[key], e)
			continue
		}
		changes = append(changes, tombstoneFor(e, get(ancestors[at].ID).AttrRev))
		changes = append(changes, refiled(families()[r.Family()], r, ancestors[at].ID, get)...)
	}
	for _, key := range slices.Sorted(maps.Keys(twins)) {
		changes = append(changes, unite(twins[key])...)
	}
	return changes
}

// unite keeps the twin with the highest rev, and gives it the others' attributes. A new topic raises the rev above
// the tombstones that this leaves, so no later merge can end them all.
func unite(twins []*Entry) (changes []*Entry) {
	if len(twins) < 2 {
		return nil
	}
	slices.SortFunc(twins, func(a, b *Entry) int { return cmp.Or(cmp.Compare(b.Rev, a.Rev), cmp.Compare(a.ID, b.ID)) })
	kept := twins[0]
	for _, other := range twins[1:] {
		kept = withChanges(kept, &Entry{}, other)
		changes = append(changes, tombstoneFor(other, record.Replaced))
	}
	return append(changes, kept)
}

// Ended is for two entries of one id. If one has only been given another topic and then its own again,
// while the other was edited or forgotten, it returns a tombstone above both. Otherwise it returns nil.
func Ended(a, b *Entry) *Entry {
	if a.Deleted() {
		a, b = b, a
	}
	if a.Deleted() || !b.Deleted() || !strings.Contains(a.Line, `"derived_from"`) {
		return nil
	}
	for _, was := range a.Record().Ancestors() {
		if was.ID == b.ID && was.Rev < b.Rev && b.Rev < a.Rev && b.AttrRev >= was.EndsAt {
			return tombstoneFor(a, b.AttrRev)
		}
	}
	return nil
}

// familiesOf returns the live records that have replaced another, by their record.Record.Family.
func familiesOf(entries iter.Seq[*Entry]) map[string][]*Entry {
	families := map[string][]*Entry{}
	for e := range entries {
		if strings.Contains(e.Line, `"replaces"`) {
			family := e.Record().Family()
			families[family] = append(families[family], e)
		}
	}
	return families
}

// refiled gives the topic and the pin of a renamed record to the edits of its ancestor that have left the topic as it was.
func refiled(family []*Entry, renamed *record.Record, ancestor string, get func(string) *Entry) (changes []*Entry) {
	for _, edit := range family {
		was := edit.Record()
		before := *renamed
		before.Topic = was.Topic
		moved := *was
		moved.Retopic(renamed.Topic)
		moved.Pinned = moved.Pinned || renamed.Pinned
		moved.Version = record.Version{ID: moved.TrueID(), Rev: was.Rev + 2}
		if before.TrueID() == ancestor && get(moved.ID) == nil {
			moved.Derive(was)
			changes = append(changes, NewEntry(&moved), tombstoneFor(edit, record.Replaced))
		}
	}
	return changes
}
