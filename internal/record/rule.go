package record

import (
	"cmp"
	"slices"
	"strings"
)

// MaxRule is the size of the longest rule that is given whole.
const MaxRule = 1200

// Triggers say when a rule matters. Every rule has them, though they may be empty.
type Triggers struct {
	Before []string `json:"before,omitempty"` // the starts of shell commands
	Unless []string `json:"unless,omitempty"` // words that show such a command to comply
	On     []string `json:"on,omitempty"`     // globs, from the project's root
}

// IsEmpty reports whether nothing but a conversation's start brings the rule.
func (t *Triggers) IsEmpty() bool { return len(t.Before)+len(t.On) == 0 }

// With returns the triggers of two rules together. Either may be nil, which is no rule.
func (t *Triggers) With(other *Triggers) *Triggers {
	if t == nil || other == nil {
		return cmp.Or(t, other)
	}
	return &Triggers{Before: Union(t.Before, other.Before), Unless: Union(t.Unless, other.Unless), On: Union(t.On, other.On)}
}

// Merged is With for two rules that become one. An exemption of one must not free the other's commands.
func (t *Triggers) Merged(other *Triggers) *Triggers {
	both := t.With(other)
	if t != nil && other != nil && len(t.Before) > 0 && len(other.Before) > 0 {
		both.Unless = slices.DeleteFunc(slices.Clone(t.Unless), func(word string) bool { return !slices.Contains(other.Unless, word) })
	}
	return both
}

// String words the triggers, as in "before git push unless --dry-run; on *.go".
func (t *Triggers) String() string {
	var parts []string
	if len(t.Before) > 0 {
		parts = append(parts, "before "+strings.Join(t.Before, ", "))
	}
	if len(t.Before) > 0 && len(t.Unless) > 0 {
		parts[0] += " unless " + strings.Join(t.Unless, ", ")
	}
	if len(t.On) > 0 {
		parts = append(parts, "on "+strings.Join(t.On, ", "))
	}
	return strings.Join(parts, "; ")
}

// FitKind makes a rule of a note that has triggers, and a note of a rule that has none. No other kind keeps any.
func (r *Record) FitKind() {
	switch {
	case r.Kind != Note && r.Kind != Rule:
		r.Rule = nil
	case r.Rule == nil:
		r.Kind = Note
	default:
		r.Kind = Rule
	}
}
