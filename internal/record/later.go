package record

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
)

// The keys that came after the first release lie where that keeps the ones that it
// does not know. So it can rewrite a database or a snapshot, and lose none of them.
const (
	fromKey      = "imported_from"
	familyKey    = "first_id"
	editorKey    = "edited_by"
	editedKey    = "edited_at"
	keptKey      = "kept_pairs"
	landmarksKey = "landmarks"
)

func keyOf[T any](a *Attrs, key string) (value T) {
	if text := a.Unknown[key]; text != "" {
		_ = json.Unmarshal([]byte(text), &value) // another shape is someone else's key
	}
	return value
}

// setKey removes the key unless keep is set. It copies the map, which other records may share.
func (a *Attrs) setKey(key string, value any, keep bool) {
	keys := map[string]string{}
	maps.Copy(keys, a.Unknown)
	delete(keys, key)
	if keep {
		text, _ := json.Marshal(value) // plain values always encode
		keys[key] = string(text)
	}
	a.Unknown = keys
}

// WithoutLaterKeys leaves in Unknown only the keys that are someone else's.
func (a Attrs) WithoutLaterKeys() Attrs {
	if a.IsImported() {
		a.setKey(fromKey, nil, false)
	}
	for _, key := range []string{familyKey, editorKey, editedKey, keptKey, landmarksKey} {
		a.setKey(key, nil, false)
	}
	return a
}

// Family is the id that all versions of a record have in common, however often each was edited.
func (r *Record) Family() string {
	if r.Replaces == "" {
		return r.ID
	}
	return cmp.Or(keyOf[string](&r.Attrs, familyKey), r.Replaces)
}

// Succeed makes r the next version of old.
func (r *Record) Succeed(old *Record) {
	r.setKey(familyKey, old.Family(), true)
	r.Replaces = old.ID
}

// FollowLike makes a the successor of what another is.
func (a *Attrs) FollowLike(other Attrs) {
	a.Replaces = other.Replaces
	family := keyOf[string](&other, familyKey)
	a.setKey(familyKey, family, family != "")
}

// Disputes reports whether r and other, both live, are two edits of one record.
func (r *Record) Disputes(other *Record) bool {
	areEdits := r.Replaces != "" && other.Replaces != ""
	return areEdits && r.Family() == other.Family() && r.Body() != other.Body() && !r.IsKeptWith(other)
}

// pairOf goes by the texts, so that it outlasts a move or a new topic, but no edit.
func pairOf(a, b *Record) string {
	return Hash(min(a.TextHash(), b.TextHash()), max(a.TextHash(), b.TextHash()))[:8]
}

// IsKeptWith reports whether someone has said that both are true.
func (r *Record) IsKeptWith(other *Record) bool {
	kept := slices.Concat(keyOf[[]string](&r.Attrs, keptKey), keyOf[[]string](&other.Attrs, keptKey))
	return len(kept) > 0 && slices.Contains(kept, pairOf(r, other))
}

// KeepWith says that both are true.
func (r *Record) KeepWith(other *Record) {
	r.setKey(keptKey, Union(keyOf[[]string](&r.Attrs, keptKey), []string{pairOf(r, other)}), true)
}

// Detach starts a Family of r's own, so that its later edits dispute none of its old one's.
func (r *Record) Detach() { r.setKey(familyKey, r.ID, true) }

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

// Edited says who last changed the text and when, or is empty.
func (a *Attrs) Edited() (by, at string) {
	return keyOf[string](a, editorKey), keyOf[string](a, editedKey)
}

// SetEdited is for a new text, which no longer is one of any kept pair.
func (a *Attrs) SetEdited(by, at string) {
	a.setKey(editorKey, by, by != "")
	a.setKey(editedKey, at, at != "")
	a.setKey(keptKey, nil, false)
}

// Cited is a citation with what finds its lines again once they have changed.
type Cited struct {
	Citation
	Landmarks string
}

// Cited returns the Files.
func (a *Attrs) Cited() (all []Cited) {
	landmarks := keyOf[map[string]string](a, landmarksKey)
	for _, c := range a.Files {
		all = append(all, Cited{c, landmarks[c.Hash]})
	}
	return all
}

// Cite sets the Files.
func (a *Attrs) Cite(all []Cited) {
	a.Files = nil
	landmarks := map[string]string{}
	for _, c := range all {
		a.Files = Union(a.Files, []Citation{c.Citation})
		if c.Landmarks != "" {
			landmarks[c.Hash] = c.Landmarks
		}
	}
	a.setKey(landmarksKey, landmarks, len(landmarks) > 0)
}
