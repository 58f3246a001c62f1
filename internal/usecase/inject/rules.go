package inject

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/cite"
	"memorize/internal/recall/block"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/rule"
	"memorize/internal/text"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/usage"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// RuleCall asks for the rules that hold up some commands, or without commands for all that a conversation starts with.
type RuleCall struct {
	Commands []rule.Command `json:"commands,omitempty"`
	// Shown has the Quoted of this conversation's earlier answers.
	Shown        []string `json:"shown"`
	Client       string   `json:"client"`
	Conversation string   `json:"session_id"`
	Unhooked     bool     `json:"unhooked,omitempty"` // no trigger reaches this client
	// Loaded is as in a Prompt.
	Loaded []string `json:"loaded,omitempty"`
}

// Rules needs no model, and opens no store for commands that no rule is about.
func Rules(ctx context.Context, pool *workspace.Pool, caller view.Caller, c RuleCall) (block.Injection, error) {
	useCase := standing
	if len(c.Commands) > 0 {
		useCase = holding
		mayHold := func(r *replica.Replica) bool {
			return anyTrigger(r, func(id string, t *record.Triggers) bool { return len(c.newlyHeld(id, t)) > 0 })
		}
		if !slices.ContainsFunc(pool.Replicas(), mayHold) {
			return block.Injection{}, nil
		}
	}
	out, _, err := workspace.Call(ctx, pool, caller, useCase, c)
	return out, err
}

// rulesOf returns the caller's rules that are not muted. The user's own come first, so that no teammate
// can crowd them out, and unconfirmed ones last.
func rulesOf(w *workspace.Workspace) ([]*view.Item, error) {
	filter := view.Filter{Kinds: []record.Kind{record.Rule}, Own: true}
	rules, err := browse.Newest(w, browse.Listing{Filter: filter, Turns: true, Limit: browse.Everything})
	if err != nil || len(rules) == 0 {
		return nil, err
	}
	if err := w.Mark(rules...); err != nil {
		return nil, err
	}
	claim := func(it *view.Item) int {
		if it.IsUnconfirmed() {
			return -1
		}
		return it.Store
	}
	slices.SortStableFunc(rules, func(a, b *view.Item) int { return cmp.Compare(claim(b), claim(a)) })
	seen := map[string]bool{}
	return slices.DeleteFunc(rules, func(it *view.Item) bool {
		if it.Muted {
			return true
		}
		if w.Caller.Remote && it.Author != w.Caller.User {
			it.In = view.Team
		}
		key := it.Text + it.Rule.String()
		isRepeat := seen[key]
		seen[key] = true
		return isRepeat
	}), nil
}

// standingRules leaves out those that the client loads by itself.
func standingRules(w *workspace.Workspace, g gate) ([]*view.Item, error) {
	rules, err := rulesOf(w)
	return slices.DeleteFunc(rules, g.instructions.has), err
}

func standing(w *workspace.Workspace, c RuleCall) (out block.Injection, err error) {
	g, err := newGate(w, c.Client, c.Loaded, nil)
	if err != nil {
		return out, err
	}
	rules, err := standingRules(w, g)
	out = block.ForRules(rules, c.Unhooked || !w.Config.Hold)
	c.gave(w, usage.Injected, out, briefingReasons[block.Rule])
	return out, err
}

func (c RuleCall) gave(w *workspace.Workspace, how string, out block.Injection, why string) {
	var given []usage.Given
	for _, e := range out.Entries {
		given = append(given, usage.Given{ID: e.ID, Why: why, Bytes: e.Bytes})
	}
	usage.Gave(w, usage.Recipient{Client: c.Client, Session: c.Conversation}, how, given)
}

// newlyHeld returns a key for each command of a rule that matches, and has not been held up before.
func (c RuleCall) newlyHeld(id string, t *record.Triggers) (keys []string) {
	for _, before := range rule.Holding(t, c.Commands) {
		if key := "held:" + record.Hash(id, before); !slices.Contains(c.Shown, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

func rulesAbout(w *workspace.Workspace, commands []rule.Command) ([]*view.Item, error) {
	rules, err := rulesOf(w)
	return slices.DeleteFunc(rules, func(it *view.Item) bool { return it.IsUnconfirmed() || rule.Holding(it.Rule, commands) == nil }), err
}

// holding gives all the rules for the commands, if any of them is new to the conversation.
func holding(w *workspace.Workspace, c RuleCall) (out block.Injection, err error) {
	if err := renewTriggers(w); err != nil {
		return out, err
	}
	rules, err := rulesAbout(w, c.Commands)
	var keys, commands []string
	for _, it := range rules {
		keys = append(keys, c.newlyHeld(it.ID, it.Rule)...)
		commands = record.Union(commands, rule.Holding(it.Rule, c.Commands))
	}
	if err != nil || len(keys) == 0 {
		return out, err
	}
	out = block.ForCommand(rules)
	out.Quoted = keys
	c.gave(w, usage.Held, out, "The agent was about to run "+text.Clip(strings.Join(commands, ", "), 100)+".")
	return out, nil
}

// fileKey marks a rule that has come for a file. That it was in the first block does not count.
func fileKey(id string) string { return "on:" + id }

// bringsRule reports whether the call has touched a file of a rule that has not come for one yet.
func (t ToolCall) bringsRule(id string, triggers *record.Triggers) bool {
	isTouched := func(glob string) bool {
		return slices.ContainsFunc(t.Files, func(file cite.Touch) bool { return record.Covers(glob, file.Path) })
	}
	return !slices.Contains(t.Shown, fileKey(id)) && slices.ContainsFunc(triggers.On, isTouched)
}

func rulesForFiles(w *workspace.Workspace, g gate, t ToolCall) ([]*view.Item, error) {
	if len(t.Files) == 0 {
		return nil, nil
	}
	if err := renewTriggers(w); err != nil {
		return nil, err
	}
	rules, err := rulesOf(w)
	return slices.DeleteFunc(rules, func(it *view.Item) bool { return !t.bringsRule(it.ID, it.Rule) || g.instructions.isOwnRule(it) }), err
}

// Crowding says so if a first block has no room for all the rules, and is "" otherwise.
func Crowding(w *workspace.Workspace) (string, error) {
	rules, err := rulesOf(w)
	given := block.ForRules(rules, !w.Config.Hold).IDs
	if err != nil || len(given) == len(rules) {
		return "", err
	}
	waiting := 0
	for _, it := range rules {
		canCome := len(it.Rule.On) > 0 || len(it.Rule.Before) > 0 && w.Config.Hold && !it.IsUnconfirmed()
		if canCome && !slices.Contains(given, it.ID) {
			waiting++
		}
	}
	return fmt.Sprintf("there are too many rules: of %d, a conversation starts with %d, %d wait for their trigger, and %d never come; "+
		"merge, shorten or forget some of those in `memorize list --kind rule`",
		len(rules), len(given), waiting, len(rules)-len(given)-waiting), nil
}
