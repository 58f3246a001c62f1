package record

import (
	"fmt"
	"strings"

	"memorize/internal/passage"
)

// A Reason says why a record was deleted. It is its tombstone's AttrRev, so the later ones win a join.
type Reason = int

// The reasons.
const (
	// Replaced records live on under another id, or were deleted by a version that gave no reason.
	Replaced Reason = iota
	// Retracted records went by nobody's choice: their import was undone, or their section has gone. They may be imported again.
	Retracted
	// Edited records have got another text, or have left their store.
	Edited
	// Forgotten records were deleted by someone who wanted them gone.
	Forgotten
)

// ImportLead is how much higher the rev is when an imported record is Forgotten. Another branch may retract
// that record and import it again, each time with a higher rev, and none of that is to bring it back.
const ImportLead = 100

// maxDerived is how many renames and imports a branch can make, and still heed another's deletion.
const maxDerived = 8

// An Ancestor is a version that a record was derived from.
type Ancestor struct {
	Version
	// EndsAt is the least Reason of its tombstone that ends the record too.
	EndsAt Reason
}

// Derive makes r the next version of old, which nobody has stated anew: it only has another topic, or its section's
// new text. Unlike an edit, it does not outlive another branch's deletion of old, nor with the same text an edit.
func (r *Record) Derive(old *Record) {
	r.Succeed(old)
	ancestors := append(old.Ancestors(), Ancestor{old.Version, Edited})
	for _, a := range ancestors[max(len(ancestors)-maxDerived, 0):] {
		if r.TextHash() != old.TextHash() {
			a.EndsAt = Forgotten
		}
		r.DerivedFrom = append(r.DerivedFrom, fmt.Sprint(a.ID, " ", a.Rev, " ", a.EndsAt))
	}
}

// Ancestors returns the versions that r was derived from.
func (r *Record) Ancestors() (all []Ancestor) {
	for _, entry := range r.DerivedFrom {
		var a Ancestor
		if _, err := fmt.Sscan(entry, &a.ID, &a.Rev, &a.EndsAt); err == nil && a.EndsAt >= Edited {
			all = append(all, a)
		}
	}
	return all
}

// ReasonFor returns why a record goes when next takes its place in one store.
func (r *Record) ReasonFor(next *Record) Reason {
	if r.TextHash() == next.TextHash() {
		return Replaced
	}
	return Edited
}

// PartTombstone returns a tombstone which tells every clone that someone deleted this part's record.
// The record's own tombstone would not do, since new text in the file has another id.
func (r *Record) PartTombstone() Version {
	s := r.From
	return Version{ID: Hash("part", r.Project, s.Tool, s.Path, s.Local, s.Part), Rev: 2}
}

// SourceTombstones adds to the PartTombstone one for a section's own text, which outlasts a new heading or file name.
// A word or two can be any section's.
func (r *Record) SourceTombstones() []Version {
	all := []Version{r.PartTombstone()}
	_, body := passage.Head(r.Text)
	if r.From.IsDocument() && len(body) >= 12 {
		all = append(all, Version{ID: Hash("body", r.Project, strings.Join(strings.Fields(body), " ")), Rev: 2})
	}
	if r.From.Key != "" {
		all = append(all, Version{ID: Hash("key", r.Project, r.From.Path, r.From.Local, r.From.Key), Rev: 2})
	}
	return all
}

// CopyIDs returns what a turn has in common with its copy in a fork of the conversation:
// its text, or if the turn had not ended, its request and time.
func (r *Record) CopyIDs() []string {
	return []string{Hash("turn", r.Origin.TurnID, r.Text), Hash("turn", r.Origin.TurnID, r.Created)}
}
