// Package record defines a memory, its id and the order of its versions.
package record

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"memorize/internal/passage"
	"memorize/internal/text"
)

// DefaultTopic is that of a record that was given none.
const DefaultTopic = "general"

// MaxBytes is the most that a record may hold.
const MaxBytes = 64 << 10

// Version names one state of a record. Rev counts adds and deletes: odd is
// live, even is deleted. AttrRev counts the changes that leave the text alone. A tombstone's is its Reason.
type Version struct {
	ID      string `json:"id"`
	Rev     int    `json:"rev"`
	AttrRev int    `json:"attr_rev,omitempty"`
}

// Deleted reports whether v is a tombstone.
func (v Version) Deleted() bool { return v.Rev%2 == 0 }

// Compare orders two versions of one record: the greater wins a join.
func (v Version) Compare(w Version) int {
	return cmp.Or(cmp.Compare(v.Rev, w.Rev), cmp.Compare(v.AttrRev, w.AttrRev))
}

// NextRev returns the first rev above seen that is deleted or live, as asked.
func NextRev(seen int, deleted bool) int {
	if (seen%2 == 1) == deleted {
		return seen + 1
	}
	return seen + 2
}

// Record is one memory. A tombstone has only its Version.
type Record struct {
	Version
	Kind     Kind   `json:"kind"`
	Project  string `json:"project,omitempty"`
	Topic    string `json:"topic"`
	Question string `json:"question,omitempty"`
	Text     string `json:"text"`
	Attrs
}

// Attrs are the parts of a record that its id does not cover.
type Attrs struct {
	Created         string          `json:"created_at,omitempty"` // RFC 3339 in UTC, if known
	Author          string          `json:"author,omitempty"`
	Pinned          bool            `json:"pinned,omitempty"`
	Merged          bool            `json:"merged,omitempty"`
	Metadata        json.RawMessage `json:"metadata,omitempty"`
	Files           []Citation      `json:"files,omitempty"`
	Rule            *Triggers       `json:"rule,omitempty"`
	Sources         []string        `json:"sources,omitempty"`
	SourceQuestions []string        `json:"source_questions,omitempty"`

	Replaces string `json:"replaces,omitempty"` // the id that it had before an edit or a move
	FirstID  string `json:"first_id,omitempty"` // see Family
	// DerivedFrom spells its Ancestors.
	DerivedFrom []string `json:"derived_from,omitempty"`
	EditedBy    string   `json:"edited_by,omitempty"`
	EditedAt    string   `json:"edited_at,omitempty"`
	// KeptPairs has a hash for each record that was judged to be true as well as this one.
	KeptPairs []string `json:"kept_pairs,omitempty"`
	// Landmarks has, by a citation's hash, what finds the cited lines again.
	Landmarks map[string]string `json:"landmarks,omitempty"`
	From      Provenance        `json:"imported_from,omitzero"`
	Learned   Learned           `json:"learned,omitzero"`
	Origin    Origin            `json:"origin,omitzero"` // of a turn

	// Unknown holds the snapshot keys that this version has no use for, as JSON text.
	Unknown map[string]string `json:"unknown_keys,omitempty"`
}

// Hash returns 16 hex digits of the SHA-256 of the parts, each followed by a zero byte.
func Hash(parts ...string) string {
	buf := make([]byte, 0, 512)
	for _, p := range parts {
		buf = append(append(buf, p...), 0)
	}
	sum := sha256.Sum256(buf)
	return hex.EncodeToString(sum[:8])
}

// TrueID returns the id that r's content gives it. A rule has the id of a note, as the snapshot's version 1 has it for such a line.
func (r *Record) TrueID() string {
	kind := r.Kind
	if kind == Rule {
		kind = Note
	}
	return Hash(string(kind), r.Project, r.Topic, r.Question, r.Text)
}

// Size is what counts towards MaxBytes.
func (r *Record) Size() int {
	return len(r.Topic) + len(r.Question) + len(r.Text) + len(r.Metadata) + r.Origin.size()
}

// Body is the question, if there is one, on a line above the text.
func (r *Record) Body() string {
	if r.Question == "" {
		return r.Text
	}
	return r.Question + "\n" + r.Text
}

// Title is a line that tells r from others.
func (r *Record) Title() string {
	title := cmp.Or(r.Question, r.Text)
	if head, _ := passage.Head(r.Text); r.From.IsDocument() {
		title, _, _ = strings.Cut(head, "\n")
	}
	return text.Clip(text.OneLine(title), 100)
}

// When is the time of r's text: of its last edit, or else of its creation. It may be zero.
func (r *Record) When() time.Time {
	for _, stamp := range []string{r.EditedAt, r.Created} {
		if t, err := time.Parse(time.RFC3339, stamp); err == nil {
			return t
		}
	}
	return time.Time{}
}

// Date is the day of When in the user's time zone, or "undated".
func (r *Record) Date() string {
	switch t := r.When(); {
	case t.IsZero():
		return "undated"
	case t.Equal(t.Truncate(24 * time.Hour)): // a day that came with no time, and is that day everywhere
		return t.UTC().Format(time.DateOnly)
	default:
		return t.Local().Format(time.DateOnly)
	}
}

// Seen names the state of r in every field but its revs, for a caller who wants to change only that state.
func (r *Record) Seen() string {
	attrs, _ := json.Marshal(r.Attrs) // its metadata is valid JSON
	return r.ID + "." + Hash(r.Project, r.Text, string(attrs))[:8]
}

// IsAsSeen reports whether r is in the state that Seen named. A bare id, or the start of one, names the text alone.
func (r *Record) IsAsSeen(seen string) bool {
	id, _, isExact := strings.Cut(seen, ".")
	return strings.HasPrefix(r.ID, id) && (!isExact || r.ID+seen[len(id):] == r.Seen())
}

// Union returns set, and after it the items of more that it lacks.
func Union[T comparable](set, more []T) []T {
	set = slices.Clip(set)
	for _, item := range more {
		if !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set
}

// Set returns a set of the items.
func Set[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// Intersect reports whether two lists have an item in common.
func Intersect(a, b []string) bool {
	return slices.ContainsFunc(a, func(s string) bool { return slices.Contains(b, s) })
}

// Stamp spells a time as Attrs.Created does, to the millisecond, which keeps a burst of records in order.
func Stamp(t time.Time) string { return t.UTC().Truncate(time.Millisecond).Format(time.RFC3339Nano) }

// Describe returns all of a record that a reviewer would care about, or "" for nil.
func (r *Record) Describe() string {
	if r == nil {
		return ""
	}
	lines := []string{r.Text, "Topic: " + r.Topic}
	if r.Question != "" {
		lines[0] = "Q: " + r.Question + "\nA: " + r.Text
	}
	if r.Rule != nil {
		lines = append(lines, "Rule: "+cmp.Or(r.Rule.String(), "always"))
	}
	for _, c := range r.Files {
		lines = append(lines, "Cites: "+c.String())
	}
	if len(r.Metadata) > 0 && !r.IsImported() {
		lines = append(lines, "Metadata: "+gjson.GetBytes(r.Metadata, "@ugly").Raw)
	}
	if r.IsUnconfirmed() {
		lines = append(lines, "Not confirmed")
	}
	if r.Pinned {
		lines = append(lines, "Pinned")
	}
	if r.Merged {
		lines = append(lines, "Merged into knowledge")
	}
	return strings.Join(lines, "\n")
}
