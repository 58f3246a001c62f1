package inject

import (
	"math"
	"slices"
	"strings"

	"memorize/internal/model"
	"memorize/internal/recall/block"
	"memorize/internal/recall/rank"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// A Verdict says whether a match is quoted, pointed to, or why it is neither.
type Verdict int

// The verdicts.
const (
	Quoted Verdict = iota
	Pointed
	BelowFloor
	BelowBest // other conversations match better
	Shown
	Muted
	Loaded  // the agent has it in its own instructions
	Learned // a record that was learned from the turn stands for it
	OverLimit
	OverBudget
)

// IsIn reports whether the match reaches the agent.
func (v Verdict) IsIn() bool { return v <= Pointed }

// Judged is a match with its verdict.
type Judged struct {
	*rank.Match
	Verdict Verdict
	limit   int
	// standsFor is the conversation in whose place a learned record comes.
	standsFor *rank.Match
}

// A Scale weighs a match's evidence against its closeness, and has the worth from which it is pointed to and quoted.
// A quote also needs a Share, or every long prompt would get one.
type Scale struct{ Words, Crowd, Texts, Point, Quote, Share float64 }

// Worth takes the logarithm of each count, so that no one of them decides.
func (s Scale) Worth(e rank.Evidence) float64 {
	return e.Closeness + s.Words*math.Log1p(e.Words) - s.Crowd*math.Log1p(float64(e.Crowd)) - s.Texts*math.Log1p(float64(e.Texts)/1000)
}

// The benchmark's section "gate" fits conversationScale on two projects and tries it on a third; this is the fit that leaves
// amytis out. sectionScale was set by reading what two projects' documents return.
// A record that was written to be recalled is short, so it is quoted or left out.
var (
	recordScale       = Scale{Point: model.Floor, Quote: model.Floor}
	foreignScale      = Scale{Point: model.ForeignFloor, Quote: model.ForeignFloor}
	sectionScale      = Scale{Words: 0.1, Crowd: 0.05, Point: 0.52, Quote: 0.55}
	conversationScale = Scale{Words: 0.4, Crowd: 0.15, Texts: 0.04, Point: 1.07, Quote: 1.17, Share: 0.45}
)

func scaleOf(m *rank.Match) Scale {
	switch {
	case m.Pieces != nil:
		return conversationScale
	case m.Foreign != "":
		return foreignScale
	case m.From.IsDocument():
		return sectionScale
	}
	return recordScale
}

// The evidence is that of all conversations together, so only those that match nearly as well as the best may come by it.
const (
	maxConversations = 3
	minOfBest        = 0.7
)

// byEvidence judges a match by its worth. A rare exact string is enough, and a correction passes if the record that it displaced would.
func byEvidence(m *rank.Match) Verdict {
	scale := scaleOf(m)
	switch worth := scale.Worth(m.Evidence); {
	case m.Rare != "" && m.Foreign == "":
		return Quoted
	case worth < scale.Point && m.Displaced != nil:
		return byEvidence(m.Displaced)
	case worth < scale.Point:
		return BelowFloor
	case m.Place >= maxConversations, m.Place > 0 && m.OfBest < minOfBest:
		return BelowBest
	case worth < scale.Quote || m.Evidence.Share < scale.Share:
		return Pointed
	}
	return Quoted
}

// mayPass is for a match whose text has not been read. A record may turn out to be a section, or to stand for a turn.
func mayPass(m *rank.Match) bool {
	return byEvidence(m).IsIn() || m.Pieces == nil && m.Foreign == "" && m.Evidence.Closeness >= model.Related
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

func (g gate) judge(m *rank.Match) Verdict { return g.allow(m, byEvidence(m)) }

// allow returns the verdict, unless the conversation has had the match or is not to have it.
func (g gate) allow(m *rank.Match, verdict Verdict) Verdict {
	switch {
	case !verdict.IsIn():
		return verdict
	case g.hasShown(m), verdict == Pointed && slices.Contains(g.shown, block.PointedKey(&m.Item)):
		return Shown
	case g.muted[m.Conversation()]:
		return Muted
	case g.instructions.has(&m.Item):
		return Loaded
	}
	return verdict
}

// hasShown goes for a turn by its best piece, if any of its pieces was shown. A caller of the HTTP route may name only ids.
func (g gate) hasShown(m *rank.Match) bool {
	if m.Pieces != nil && slices.ContainsFunc(g.shown, func(key string) bool { return strings.HasPrefix(key, m.ID+"#") }) {
		return slices.Contains(g.shown, m.Pieces[0].Key())
	}
	return slices.Contains(g.shown, m.ID)
}

// keepsOut is true of what the user has muted, or has put into the agent's instructions.
func (g gate) keepsOut(it *view.Item) bool {
	return g.muted[it.Conversation()] || g.instructions.has(it)
}
