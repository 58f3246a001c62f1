package inject

import (
	"slices"
	"strings"

	"memorize/internal/model"
	"memorize/internal/recall/rank"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// A Verdict says whether a match is injected, or why not.
type Verdict int

// The verdicts.
const (
	Passed Verdict = iota
	BelowFloor
	TooLittleEvidence // all conversations together share too few telling words with the prompt
	BelowBest         // another conversation matches much better
	Shown
	Muted
	Loaded  // the agent has it in its own instructions
	Learned // a record that was learned from the turn stands for it
	OverLimit
	OverBudget
)

// Judged is a match with its verdict.
type Judged struct {
	*rank.Match
	Verdict Verdict
	limit   int
}

// nearBest is the part of the best conversation's score that another needs to come along.
const nearBest = 0.8

// floorOf returns the closeness that an answer or a note has, and the one that it needs.
func floorOf(m *rank.Match) (has, needs float64) {
	if m.Foreign != "" {
		return m.Closeness * (1 + m.Lift), model.ForeignFloor
	}
	return m.Closeness * (1 + m.Lift), model.Floor
}

// isCloseEnough also takes a rare exact string, unless the record is another project's.
func isCloseEnough(m *rank.Match) bool {
	has, needs := floorOf(m)
	return has >= needs || m.Rare != "" && m.Foreign == ""
}

// byFeatures judges a match whose text need not have been read. A correction passes if the record that it displaced would.
func byFeatures(m *rank.Match) Verdict {
	switch {
	case m.Pieces == nil && isCloseEnough(m):
		return Passed
	case m.Pieces == nil && m.Displaced != nil:
		return byFeatures(m.Displaced)
	case m.Pieces == nil:
		return BelowFloor
	case m.Evidence < 1:
		return TooLittleEvidence
	case m.OfBest < nearBest:
		return BelowBest
	}
	return Passed
}

// A gate knows what one conversation is not to be given, however well it matches.
type gate struct {
	shown        []string
	muted        map[string]bool
	instructions *instructions
}

func newGate(w *workspace.Workspace, agent string, loadedPaths, shown []string) (gate, error) {
	muted, err := w.Muted()
	return gate{shown, muted, &instructions{w: w, agent: agent, paths: loadedPaths}}, err
}

func (g gate) judge(m *rank.Match) Verdict {
	if verdict := byFeatures(m); verdict != Passed {
		return verdict
	}
	if g.hasShown(m) {
		return Shown
	}
	return g.byUser(&m.Item)
}

// hasShown goes for a turn by its best piece, if any of its pieces was shown. A caller of the HTTP route may name only ids.
func (g gate) hasShown(m *rank.Match) bool {
	if m.Pieces != nil && slices.ContainsFunc(g.shown, func(key string) bool { return strings.HasPrefix(key, m.ID+"#") }) {
		return slices.Contains(g.shown, m.Pieces[0].Key())
	}
	return slices.Contains(g.shown, m.ID)
}

// byUser keeps out what the user has muted, or has put into the agent's instructions.
func (g gate) byUser(it *view.Item) Verdict {
	switch {
	case g.muted[it.ID] || g.muted[it.Conversation()]:
		return Muted
	case g.instructions.has(it):
		return Loaded
	}
	return Passed
}
