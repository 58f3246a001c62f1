package record

import (
	"cmp"
	"slices"
)

// Family returns the id that all versions of a record have in common, however often each was edited.
func (r *Record) Family() string {
	if r.Replaces == "" {
		return r.ID
	}
	return cmp.Or(r.FirstID, r.Replaces)
}

// Succeed makes r the next version of old.
func (r *Record) Succeed(old *Record) {
	r.FirstID = old.Family()
	r.Replaces = old.ID
	r.DerivedFrom = nil
}

// Disputes reports whether r and other, both live, are two edits of one record.
func (r *Record) Disputes(other *Record) bool {
	areEdits := r.Replaces != "" && other.Replaces != ""
	return areEdits && r.Family() == other.Family() && r.Body() != other.Body() && !r.IsKeptWith(other)
}

// pairOf names two records by their texts, so that the name outlasts a move or a new topic, but no edit.
func pairOf(a, b *Record) string {
	return Hash(min(a.TextHash(), b.TextHash()), max(a.TextHash(), b.TextHash()))[:8]
}

// IsKeptWith reports whether someone has said that both records are true.
func (r *Record) IsKeptWith(other *Record) bool {
	kept := slices.Concat(r.KeptPairs, other.KeptPairs)
	return len(kept) > 0 && slices.Contains(kept, pairOf(r, other))
}

// KeepWith notes in r that both records are true.
func (r *Record) KeepWith(other *Record) {
	r.KeptPairs = Union(r.KeptPairs, []string{pairOf(r, other)})
}

// InDispute returns the groups of live records in which each Disputes another.
func InDispute(records []*Record) (groups [][]*Record) {
	families := map[string][]*Record{}
	for _, r := range records {
		families[r.Family()] = append(families[r.Family()], r)
	}
	for _, r := range records {
		family := families[r.Family()]
		if family[0] != r {
			continue
		}
		isAgreed := func(a *Record) bool { return !slices.ContainsFunc(family, a.Disputes) }
		if group := slices.DeleteFunc(slices.Clone(family), isAgreed); len(group) > 0 {
			groups = append(groups, group)
		}
	}
	return groups
}
