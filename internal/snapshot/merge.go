package snapshot

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/record"
)

// Merge brings into f what theirs changed since base. Where both changed a record, each keeps its attributes.
// A line that one side removed by hand stays removed, and a cherry-pick brings only its own records, as with plain git.
func (f *File) Merge(base, theirs *File, writer string) {
	passedOn := PassedOn(base, f, theirs)
	var changes []*Entry
	for e := range theirs.Entries() {
		switch old, ours := base.Get(e.ID), f.Get(e.ID); {
		case e.Same(old) || e.Same(ours):
		case ours == nil || ours.Same(old):
			changes = append(changes, e)
		default:
			changes = append(changes, Combine(old, ours, e))
		}
	}
	for old := range base.Entries() {
		if ours := f.Get(old.ID); theirs.Get(old.ID) == nil && ours != nil && ours.Rev == old.Rev && !old.Deleted() {
			delete(f.byID, old.ID)
		}
	}
	f.mergeMembers(base, theirs)
	f.Apply(append(changes, f.newElements(base, theirs)...), writer)
	f.Join(passedOn)
	f.endDerived()
}

// Join takes those of the entries that beat the ones that f has for their ids.
func (f *File) Join(entries []*Entry) {
	f.repair(slices.DeleteFunc(entries, func(e *Entry) bool { return f.Get(e.ID) == nil || !e.beats(f.Get(e.ID)) }))
}

// PassedOn returns what the pins and citations come to that one side gave to records which the other has replaced.
func PassedOn(base, ours, theirs *File) []*Entry {
	return slices.Concat(ours.passOn(base, theirs), theirs.passOn(base, ours))
}

// newElements returns the topics, and the elements that cannot be taken, which theirs has added.
func (f *File) newElements(base, theirs *File) (added []*Entry) {
	had := map[string]bool{}
	for _, file := range []*File{base, f} {
		for e := range file.Elements() {
			had[e.Line] = had[e.Line] || e.ID == ""
		}
	}
	for e := range theirs.Elements() {
		if e.ID == "" && !had[e.Line] {
			added = append(added, e)
		}
	}
	return added
}

func (f *File) mergeMembers(base, theirs *File) {
	for _, member := range theirs.unknown {
		name, _, _ := strings.Cut(member, `": `)
		i := slices.IndexFunc(f.unknown, func(m string) bool { return strings.HasPrefix(m, name+`": `) })
		if i < 0 {
			f.unknown = append(f.unknown, member)
		} else if slices.Contains(base.unknown, f.unknown[i]) {
			f.unknown[i] = member
		}
	}
}

// passOn returns f's new versions of records, with the pins and citations that the other side gave the old ones meanwhile.
func (f *File) passOn(base, other *File) (changed []*Entry) {
	for e := range f.Entries() {
		if wanted := other.Get(e.ID); e.Deleted() && e.AttrRev == record.Retracted && isNewlyWanted(base.Get(e.ID), wanted) {
			changed = append(changed, revived(wanted, e))
		}
		if base.Get(e.ID) != nil || !strings.Contains(e.Line, `"replaces"`) {
			continue
		}
		r := e.Record()
		for _, id := range append(idsOf(r.Ancestors()), r.Replaces, r.FirstID) {
			old, now := base.Get(id), other.Get(id)
			if old != nil && now != nil && !now.Deleted() && now.Rev == old.Rev && !old.Same(now) {
				changed = append(changed, withChanges(e, old, now))
				break
			}
		}
	}
	return changed
}

// isNewlyWanted reports whether a record was added or pinned since old. No undo or import on another branch removes that.
func isNewlyWanted(old, now *Entry) bool {
	if now == nil || now.Deleted() {
		return false
	}
	return old == nil && now.Rev == 1 || old != nil && now.Rev == old.Rev && now.Record().Pinned && !old.Record().Pinned
}

func revived(e, tombstone *Entry) *Entry {
	r := e.Record()
	r.Version = record.Version{ID: r.ID, Rev: tombstone.Rev + 1}
	return NewEntry(r)
}

func idsOf(versions []record.Ancestor) (ids []string) {
	for _, v := range versions {
		ids = append(ids, v.ID)
	}
	return ids
}

// Combine returns what two entries for one id come to. old is the one that both were made from, or nil.
func Combine(old, a, b *Entry) *Entry {
	if ended := Ended(a, b); ended != nil {
		return ended
	}
	if b.beats(a) {
		a, b = b, a
	}
	if a.Rev != b.Rev || a.Deleted() {
		return a
	}
	if old == nil || old.Rev != a.Rev {
		old = &Entry{}
	}
	return withChanges(a, old, b)
}

// withChanges gives e what has changed from old to other. Where both have changed one value, e's stays.
func withChanges(e, old, other *Entry) *Entry {
	r, err := decode(gjson.Parse(mergeValues(old.Line, e.Line, other.Line)))
	r.Version = e.Version
	if own := e.Record(); own.IsImported() && r.From.Hash != own.From.Hash || old.Line == "" {
		r.From = cmp.Or(own.From, r.From) // parts of two sources make none
	}
	if err != nil || Encode(&r) == e.Line {
		return e
	}
	r.AttrRev = max(e.AttrRev, other.AttrRev) + 1
	return NewEntry(&r)
}

// mergeValues merges JSON values, of which "" is none: objects by their keys, and arrays as sets.
func mergeValues(old, own, other string) string {
	is := func(opening string) bool {
		return strings.HasPrefix(cmp.Or(own, opening), opening) && strings.HasPrefix(cmp.Or(other, opening), opening)
	}
	switch {
	case other == old || other == own:
		return own
	case own == old:
		return other
	case is("{"):
		return mergeObjects(old, own, other)
	case is("["):
		before, others := itemsOf(old), itemsOf(other)
		isDropped := func(item string) bool { return slices.Contains(before, item) && !slices.Contains(others, item) }
		added := slices.DeleteFunc(slices.Clone(others), func(item string) bool { return slices.Contains(before, item) })
		return "[" + strings.Join(record.Union(slices.DeleteFunc(itemsOf(own), isDropped), added), ", ") + "]"
	}
	return cmp.Or(own, other)
}

func mergeObjects(old, own, other string) string {
	before, owns, others := gjson.Parse(old).Map(), gjson.Parse(own).Map(), gjson.Parse(other).Map()
	keys := record.Union(slices.Collect(maps.Keys(owns)), slices.Collect(maps.Keys(others)))
	slices.Sort(keys)
	merged := object{'{'}
	for _, key := range keys {
		if value := mergeValues(before[key].Raw, owns[key].Raw, others[key].Raw); value != "" {
			merged = merged.raw(key, value)
		}
	}
	return string(merged) + "}"
}

func itemsOf(array string) (items []string) {
	for _, item := range gjson.Parse(array).Array() {
		items = append(items, item.Raw)
	}
	return items
}

// Outrank gives what f has removed of an earlier file, or taken back to an older version, versions that say so.
// Otherwise a join with that file would undo it.
func (f *File) Outrank(earlier *File) {
	var raised []*Entry
	for was := range earlier.Entries() {
		switch now := f.Get(was.ID); {
		case now == nil && !was.Deleted():
			raised = append(raised, tombstoneFor(was, record.Forgotten))
		case now != nil && !now.Deleted() && now.Compare(was.Version) < 0:
			r := now.Record()
			r.Version = was.Version
			r.AttrRev++
			if was.Deleted() {
				r.Version = record.Version{ID: r.ID, Rev: was.Rev + 1}
			}
			raised = append(raised, NewEntry(r))
		}
	}
	f.repair(raised)
}

func tombstoneFor(e *Entry, why record.Reason) *Entry {
	return NewEntry(&record.Record{Version: record.Version{ID: e.ID, Rev: e.Rev + 1, AttrRev: why}})
}

func (f *File) repair(entries []*Entry) {
	if len(entries) > 0 {
		f.Apply(entries, "")
		f.Untidy = true
	}
}
