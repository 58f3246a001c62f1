package record

import (
	"fmt"
	"slices"
	"strings"

	"memorize/internal/passage"
)

// A Reason says why a record was deleted. It is its tombstone's AttrRev, so the later ones win a join.
type Reason = int

// The reasons.
const (
	// Replaced records have a successor, or were deleted by a version that gave no reason.
	Replaced Reason = iota
	// Retracted records went by nobody's choice: their import was undone, or their section has gone. They may be imported again.
	Retracted
	// Forgotten records were deleted by someone who wanted them gone.
	Forgotten
)

// ImportLead is how much higher the rev is when an imported record is Forgotten. Another branch may retract
// that record and import it again, each time with a higher rev, and none of that is to bring it back.
const ImportLead = 100

// maxDerived is how many renames and imports a branch can make, and still heed another's deletion.
const maxDerived = 8

// Derive makes r the next version of old, which nobody has stated anew: it only has another topic,
// or its section's new text. Unlike an edit, it does not outlive what another branch does to old.
func (r *Record) Derive(old *Record) {
	r.Succeed(old)
	r.DerivedFrom = append(slices.Clip(old.DerivedFrom), fmt.Sprint(old.ID, " ", old.Rev))
	r.DerivedFrom = r.DerivedFrom[max(len(r.DerivedFrom)-maxDerived, 0):]
}

// Origins returns the versions that r was derived from.
func (r *Record) Origins() (all []Version) {
	for _, origin := range r.DerivedFrom {
		var v Version
		if _, err := fmt.Sscan(origin, &v.ID, &v.Rev); err == nil {
			all = append(all, v)
		}
	}
	return all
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
	return all
}

// CopyIDs returns what a turn has in common with its copy in a fork of the conversation:
// its text, or if the turn had not ended, its request and time.
func (r *Record) CopyIDs() []string {
	return []string{Hash("turn", r.Origin.TurnID, r.Text), Hash("turn", r.Origin.TurnID, r.Created)}
}
