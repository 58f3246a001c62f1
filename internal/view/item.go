package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/cite"
	"memorize/internal/record"
	"memorize/internal/removed"
	"memorize/store"
)

// Item is a record or a whole conversation, with where it is and what has happened to it.
type Item struct {
	record.Record
	Store    int // its place among the caller's stores
	In       Sharing
	Foreign  string // its project, if that is not the caller's
	NoBranch bool   // no git branch holds it any more

	// Workspace.Mark sets these.
	Stale    []string // what has happened to the files that it cites
	Disputed []string // the ids of the other edits of the same record
	Muted    bool
	Gone     *removed.Index // of its project

	// Only a conversation has these.
	Name    string   // its title, or its first request
	Outcome string   // if a model has read it
	Changed []string // the files that its turns have changed
	Turns   []*Item
}

// Title returns a line that tells the item from others.
func (it *Item) Title() string { return cmp.Or(it.Name, it.Record.Title()) }

// maxRemoved is how many removed names are told of one item.
const maxRemoved = 3

// Removed returns the removed names in a record, and of a conversation those in the part that is shown.
func (it *Item) Removed(shown string) []removed.Name {
	names := it.allRemoved(shown)
	return names[:min(len(names), maxRemoved)]
}

func (it *Item) allRemoved(shown string) []removed.Name {
	if it.Gone == nil {
		return nil
	}
	if it.Kind != record.Session {
		shown += "\n" + it.Body()
	}
	for _, c := range it.Files {
		shown += "\n" + c.Path
	}
	return it.Gone.In(shown)
}

// Outdated returns the names that were removed after a record was written, and that nobody has confirmed it with.
func (it *Item) Outdated() []removed.Name {
	return slices.DeleteFunc(it.allRemoved(""), func(n removed.Name) bool {
		return it.When().After(n.At) || slices.Contains(it.KeptPairs, KeptDespite(n))
	})
}

// KeptDespite is what a record's KeptPairs have once it is confirmed in spite of a removal.
func KeptDespite(n removed.Name) string { return record.Hash("removed", n.Name) }

// IsGlobal reports whether the item belongs to all the user's projects.
func (it *Item) IsGlobal() bool { return it.In == Personal && it.Project == "" }

// NewestFirst is the order of a list.
func NewestFirst(a, b *Item) int {
	return store.PositionOf(&a.Record).Compare(store.PositionOf(&b.Record))
}

// Rewound is what a turn that the user took back is shown with.
const Rewound = "rewound: the user took this turn back"

// Transcript returns the text of a record, or of a conversation with a heading above each turn.
func (it *Item) Transcript() string {
	if it.Turns == nil && it.Origin.Rewound {
		return "(" + Rewound + ")\n\n" + it.Text
	}
	if it.Turns == nil {
		return it.Text
	}
	var texts []string
	for _, turn := range it.Turns {
		facts := []string{fmt.Sprint("turn ", turn.Origin.Turn), turn.ID, turn.Date()}
		if turn.Origin.Branch != "" {
			facts = append(facts, "on "+turn.Origin.Branch)
		}
		if len(turn.Origin.Files) > 0 {
			facts = append(facts, "changed "+strings.Join(turn.Origin.Files, " "))
		}
		if turn.Origin.Rewound {
			facts = append(facts, Rewound)
		}
		texts = append(texts, "("+strings.Join(facts, ", ")+")", turn.Text)
	}
	return strings.Join(texts, "\n\n")
}

// Marks are what every front end shows beside a record.
type Marks struct {
	Pinned  bool           `json:"pinned,omitempty"`
	Learned record.Learned `json:"learned,omitzero"`
	Remarks
}

// Remarks are the Marks that a Whole adds to its record.
type Remarks struct {
	Foreign  string         `json:"from_project,omitempty"`
	Stale    []string       `json:"stale,omitempty"`
	Removed  []removed.Name `json:"removed,omitempty"`
	Disputed []string       `json:"disputed,omitempty"`
	From     string         `json:"imported_from,omitempty"`
	EditedBy string         `json:"edited_by,omitempty"`
	EditedAt string         `json:"edited_at,omitempty"`
	Muted    bool           `json:"muted,omitempty"`
	Outcome  string         `json:"outcome,omitempty"`
	Changed  []string       `json:"changed,omitempty"`
}

// Marks returns those of the item, of which some text is shown.
func (it *Item) Marks(shown string) Marks {
	return Marks{it.Pinned, it.Learned, Remarks{
		Foreign:  it.Foreign,
		Stale:    it.Stale,
		Removed:  it.Removed(shown),
		Disputed: it.Disputed,
		From:     it.From.Name(),
		EditedBy: it.EditedBy,
		EditedAt: it.EditedAt,
		Muted:    it.Muted,
		Outcome:  it.Outcome,
		Changed:  it.Changed,
	}}
}

// Whole is an item with nothing left out, as front ends print it.
type Whole struct {
	record.Record
	Seen  string `json:"version"`
	Title string `json:"title,omitempty"`
	Remarks
	NoBranch bool `json:"on_no_branch,omitempty"`

	// Only some commands give these.
	Relevance float64         `json:"relevance,omitempty"`
	Turns     []record.Record `json:"turns,omitempty"`
	Code      []cite.Code     `json:"code,omitempty"`
	Uses      *int            `json:"uses,omitempty"`
	Held      *int            `json:"held,omitempty"` // how many of a rule's uses held up a command
}

// Whole returns all of the item.
func (it *Item) Whole() Whole {
	return Whole{Record: it.Public(), Seen: it.Seen(), Title: it.Name, Remarks: it.Marks(it.Text).Remarks, NoBranch: it.NoBranch}
}
