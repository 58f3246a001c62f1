package record

import (
	"fmt"
	"strings"
)

// Kind says what wrote a record. Its Traits decide what may be done with it.
type Kind string

// The kinds of record.
const (
	QA        Kind = "qa"
	Knowledge Kind = "knowledge"
	Note      Kind = "note"
	Rule      Kind = "rule"
	Session   Kind = "session"
)

// Traits are what a kind of record may do.
type Traits struct {
	// Shareable records may go into a snapshot. Users write and edit them, and their content gives their id.
	Shareable bool
	// Answers have a question. They can be merged, and are injected in other projects too.
	Answers bool
	// Briefed records come with a conversation's first prompt, if they are short.
	Briefed bool
}

var kinds = []struct {
	Kind
	Traits
}{
	{QA, Traits{Shareable: true, Answers: true}},
	{Knowledge, Traits{Shareable: true, Answers: true, Briefed: true}},
	{Note, Traits{Shareable: true, Briefed: true}},
	{Rule, Traits{Shareable: true}},
	{Session, Traits{}},
}

// Traits returns those of k. A tombstone, which has no kind, has none.
func (k Kind) Traits() Traits {
	for _, known := range kinds {
		if known.Kind == k {
			return known.Traits
		}
	}
	return Traits{}
}

func kindsWith(has func(Traits) bool) (all []Kind) {
	for _, known := range kinds {
		if has(known.Traits) {
			all = append(all, known.Kind)
		}
	}
	return all
}

// The kinds that have a trait, for filters.
var (
	Shareable = kindsWith(func(t Traits) bool { return t.Shareable })
	Answers   = kindsWith(func(t Traits) bool { return t.Answers })
	Briefed   = kindsWith(func(t Traits) bool { return t.Briefed })
)

// ParseKind reads the kind that a user has named, for a filter. No name gives nil, which is every kind.
func ParseKind(name string) ([]Kind, error) {
	if name == "" {
		return nil, nil
	}
	for _, known := range kinds {
		if strings.EqualFold(name, string(known.Kind)) {
			return []Kind{known.Kind}, nil
		}
	}
	return nil, fmt.Errorf("kind is %.40q; use qa, knowledge, note, rule or session", name)
}
