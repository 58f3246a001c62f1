// Package inject decides what an agent gets unasked, with a prompt or after a tool.
package inject

import (
	"context"
	"slices"
	"strings"

	"memorize/internal/config"
	"memorize/internal/fence"
	"memorize/internal/recall/block"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/internal/text"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/usage"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// Prompt is a user's prompt, for which a hook asks what to inject.
type Prompt struct {
	Text  string `json:"prompt"`
	Brief bool   `json:"brief"` // it is the conversation's first
	// HasRules means that the conversation got its rules before this prompt.
	HasRules bool     `json:"has_rules,omitempty"`
	Shown    []string `json:"shown"` // ids to leave out
	Limit    *int     `json:"limit"` // of matches; nil is browse.DefaultLimit
	// Client and Conversation name the conversation, whose own records are left out too.
	Client       string `json:"client"`
	Conversation string `json:"session_id"`
	// Lost is how many of its turns a compaction has taken from the agent. Those are not left out.
	Lost   int    `json:"compacted_turns,omitempty"`
	Branch string `json:"branch,omitempty"` // that the agent is on
	// Loaded tells a shared server which of the project's files the agent has read by itself.
	Loaded []string `json:"loaded,omitempty"`

	Kinds   []record.Kind `json:"-"`
	Explain bool          `json:"-"` // Judged also has the best that stay out
}

// NewPrompt is what the settings make of a user's prompt, after earlier ones in its conversation.
// It reports false if they give that prompt nothing.
func NewPrompt(cfg *config.Config, typed string, earlier int) (Prompt, bool) {
	p := Prompt{Text: text.Ends(typed, record.MaxBytes), Brief: earlier == 0, Limit: &cfg.RecallLimit}
	return p, cfg.Recall != "off" && (cfg.Recall != "first" || earlier == 0)
}

// Recalled is what a prompt gets.
type Recalled struct {
	block.Injection
	Judged []Judged `json:"-"` // the matches that passed the gate, in the order of their scores
}

// Recall is ForPrompt as a call of its own. It opens nothing for a prompt that says nothing, and loads only the model that it needs.
func Recall(ctx context.Context, pool *workspace.Pool, caller view.Caller, p Prompt) (Recalled, error) {
	typed := fence.Strip(p.Text)
	switch {
	case p.Brief:
		pool.Index.Start(typed, briefingQuery)
	case saysNothing(typed):
		return Recalled{}, nil
	default:
		pool.Index.Start(typed)
	}
	out, _, err := workspace.Call(ctx, pool, caller, ForPrompt, p)
	return out, err
}

// ForPrompt returns what is good enough to inject, and notes that it was.
func ForPrompt(w *workspace.Workspace, p Prompt) (out Recalled, err error) {
	p.Text = fence.Strip(p.Text)
	g, err := newGate(w, p.Client, p.Loaded, p.Shown)
	if err != nil {
		return out, err
	}
	var briefing *block.Briefing
	if p.Brief {
		briefing, err = brief(w, g, p)
		if err != nil {
			return out, err
		}
	}
	if !saysNothing(p.Text) {
		out.Judged, err = judgeMatches(w, g, p)
		if err != nil {
			return out, err
		}
	}
	chosen, err := choose(w, g, out.Judged)
	if err != nil {
		return out, err
	}
	chosen.Briefing = briefing
	chosen.Branch = p.Branch
	out.Injection = block.ForPrompt(chosen)
	for i, j := range out.Judged {
		if j.Verdict.IsIn() && !slices.ContainsFunc(out.Entries, func(e block.Entry) bool { return e.ID == j.ID }) {
			out.Judged[i].Verdict = OverBudget
		}
	}
	if !p.Explain {
		var given []usage.Given
		for _, e := range out.Entries {
			given = append(given, usage.Given{ID: e.ID, Why: loggedReason(e, out.Judged), Bytes: e.Bytes})
		}
		usage.Gave(w, usage.Recipient{Client: p.Client, Session: p.Conversation}, usage.Injected, given)
	}
	return out, nil
}

// saysNothing is true of "ok" and "go ahead", and not of "How do we retry?", which may be a stored question.
func saysNothing(prompt string) bool {
	return terms.IsFiller(prompt) && !strings.ContainsAny(prompt, "?？") && len(terms.Of(prompt)) >= len(strings.Fields(prompt))-1
}

// choose sorts the matches that are in, and marks them. The turn that has removed a name of theirs is pointed to first.
func choose(w *workspace.Workspace, g gate, all []Judged) (chosen block.Chosen, err error) {
	for _, j := range all {
		switch j.Verdict {
		case Quoted:
			chosen.Quotes = append(chosen.Quotes, j.Match)
		case Pointed:
			chosen.Pointers = append(chosen.Pointers, j.Match)
		}
	}
	in := slices.Concat(chosen.Quotes, chosen.Pointers)
	if err := w.Mark(rank.Items(in)...); err != nil {
		return chosen, err
	}
	if err := browse.Entitle(w, in...); err != nil {
		return chosen, err
	}
	for _, m := range in {
		remover, err := browse.Remover(w, m)
		if err != nil {
			return chosen, err
		}
		if remover != nil && g.allow(remover, Pointed) == Pointed {
			chosen.Pointers = slices.Insert(chosen.Pointers, 0, remover)
			break
		}
	}
	return chosen, nil
}
