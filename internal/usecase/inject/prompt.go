// Package inject decides what an agent gets unasked, with a prompt or after a tool. docs/recall.md has the reasons.
package inject

import (
	"cmp"
	"context"
	"slices"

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
	Branch string `json:"branch,omitempty"` // whose last conversation a briefing prefers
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
	case terms.IsFiller(typed):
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
	if !terms.IsFiller(p.Text) {
		out.Judged, err = judgeMatches(w, g, p)
		if err != nil {
			return out, err
		}
	}
	leaveToLearned(out.Judged, p.Shown)
	var passed []*rank.Match
	for _, j := range out.Judged {
		if j.Verdict == Passed {
			passed = append(passed, j.Match)
		}
	}
	if err := w.Mark(rank.Items(passed)...); err != nil {
		return out, err
	}
	out.Injection = block.ForPrompt(passed, briefing)
	for i, j := range out.Judged {
		if j.Verdict == Passed && !slices.Contains(out.IDs, j.ID) {
			out.Judged[i].Verdict = OverBudget
		}
	}
	if !p.Explain {
		var given []usage.Given
		for _, e := range out.Entries {
			given = append(given, usage.Given{ID: e.ID, Why: loggedReason(e), Bytes: e.Bytes})
		}
		usage.Gave(w, usage.Recipient{Client: p.Client, Session: p.Conversation}, usage.Injected, given)
	}
	return out, nil
}

// maxExplained is how many matches that stay out an explanation has.
const maxExplained = 10

func judgeMatches(w *workspace.Workspace, g gate, p Prompt) (all []Judged, err error) {
	limit := min(*cmp.Or(p.Limit, new(browse.DefaultLimit)), browse.MaxLimit)
	ranking, err := browse.Rank(w, rank.Query{
		Filter:  view.Filter{Kinds: p.Kinds},
		Text:    p.Text,
		Depth:   max(rank.DefaultDepth, 2*limit),
		Unasked: true,
		Asking:  w.ConversationID(p.Client, p.Conversation),
		Lost:    p.Lost,
	})
	if err != nil {
		return nil, err
	}
	passed := 0
	for ranking.Peek() != nil && (p.Explain || passed < limit) {
		if !p.Explain && byFeatures(ranking.Peek()) != Passed {
			ranking.Skip() // most candidates end here, unread
			continue
		}
		m, err := ranking.Read()
		if err != nil {
			return nil, err
		}
		if m == nil {
			continue
		}
		j := Judged{Match: m, Verdict: g.judge(m), limit: limit}
		if j.Verdict == Passed && passed >= limit {
			j.Verdict = OverLimit
		}
		if j.Verdict == Passed {
			passed++
		}
		if j.Verdict == Passed || p.Explain && len(all)-passed < maxExplained {
			all = append(all, j)
		}
	}
	return all, nil
}

// leaveToLearned keeps a turn from being quoted beside or after a record that was learned from it.
func leaveToLearned(all []Judged, shown []string) {
	for _, j := range all {
		if j.Verdict == Passed {
			shown = record.Union(shown, block.LearnedKeys(&j.Item))
		}
	}
	isTold := func(turn string) bool { return slices.Contains(shown, block.LearnedKey(turn)) }
	for i, j := range all {
		if j.Verdict == Passed && j.Pieces != nil && isTold(j.ID) {
			all[i].Verdict = Learned
			continue
		}
		j.Pieces = slices.DeleteFunc(j.Pieces, func(p *rank.Piece) bool { return p.Turn != nil && isTold(p.Turn.ID) })
		j.Following = slices.DeleteFunc(j.Following, func(t *rank.Turn) bool { return isTold(t.ID) })
	}
}
