package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/record"
	"memorize/internal/rule"
)

// RuleEdit makes a rule of a note, or changes a rule's triggers. What is nil stays as it is.
type RuleEdit struct {
	IsRule *bool    `json:"rule,omitempty" jsonschema:"It says how to work, and comes in every conversation"`
	Before []string `json:"before,omitempty" jsonschema:"Starts of the shell commands that the rule is about, such as gh pr create"`
	Unless []string `json:"unless,omitempty" jsonschema:"Words that show such a command to comply, such as --draft"`
	On     []string `json:"on,omitempty" jsonschema:"Globs of the files that the rule is about"`
}

func (e RuleEdit) leavesRule() bool {
	return e.IsRule == nil && e.Before == nil && e.Unless == nil && e.On == nil
}

func (e RuleEdit) apply(r *record.Record) (err error) {
	hasTriggers := strings.TrimSpace(strings.Join(slices.Concat(e.Before, e.Unless, e.On), "")) != ""
	switch {
	case hasTriggers || e.IsRule != nil && *e.IsRule:
		r.Rule = cmp.Or(r.Rule, &record.Triggers{})
	case e.IsRule != nil:
		r.Rule = nil
	}
	defer r.FitKind()
	r.From.OwnRule = r.From.OwnRule || r.IsImported() && (e.On != nil || (r.Rule != nil) != (r.Kind == record.Rule))
	switch {
	case r.Rule == nil:
		return nil
	case r.Kind != record.Note && r.Kind != record.Rule:
		return errors.New("a rule is one statement, with no question; only a note can become one")
	}
	triggers := *r.Rule
	if e.Before != nil {
		triggers.Before = e.Before
	}
	if e.Unless != nil || strings.Join(triggers.Before, "") == "" {
		triggers.Unless = e.Unless
	}
	if e.On != nil {
		triggers.On = e.On
	}
	r.Rule, err = rule.Checked(triggers)
	return err
}

// checkLength is for a text that is new. An import or a teammate may have brought a longer rule.
func checkLength(r *record.Record) error {
	if r.Rule != nil && len(r.Text) > record.MaxRule {
		return fmt.Errorf("the rule has %d bytes, and the limit is %d; shorten it, or store a note", len(r.Text), record.MaxRule)
	}
	return nil
}
