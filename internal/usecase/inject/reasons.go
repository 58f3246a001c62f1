package inject

import (
	"fmt"
	"slices"
	"strings"

	"memorize/internal/fence"
	"memorize/internal/recall/block"
	"memorize/internal/text"
)

// This file puts the gate's decisions into words. Nothing reads them back.

var briefingReasons = map[block.Part]string{
	block.Ending: "A first prompt is told where the last conversation ended.",
	block.Rule:   "A conversation starts with the rules.",
	block.Pinned: "A first prompt gets what is pinned.",
	block.Note:   "A first prompt gets the project's short notes, whatever it says.",
}

var fixedWhys = map[Verdict]string{
	BelowBest:  "other conversations match better",
	Shown:      "already shown in this conversation",
	Muted:      "you have muted it",
	Loaded:     "the agent has it in its own instructions",
	Learned:    "a learned record stands for it",
	OverBudget: "over the byte budget",
}

// worth is j's as a part of what it needs to come at all. Rounding up would show a miss as enough.
func (j Judged) worth() int {
	scale := scaleOf(j.Match)
	return int(100 * max(scale.Worth(j.Evidence), 0) / scale.Point)
}

// why says in a few words why j is in or out.
func (j Judged) why() string {
	switch {
	case j.Verdict == BelowFloor && j.worth() >= 100:
		return "the prompt only says to go on"
	case j.Verdict == BelowFloor && j.Foreign != "":
		return fmt.Sprintf("has %d%% of the evidence that another project's record needs", j.worth())
	case j.Verdict == BelowFloor:
		return fmt.Sprintf("has %d%% of the evidence that it needs", j.worth())
	case j.Verdict == OverLimit:
		return fmt.Sprintf("over the limit of %d records", j.limit)
	case !j.Verdict.IsIn():
		return fixedWhys[j.Verdict]
	case j.standsFor != nil:
		return "was learned from a turn that matches"
	case j.worth() >= 100 && j.Verdict == Pointed:
		return "has enough evidence for a pointer, and not for a quote"
	case j.worth() >= 100:
		return "has enough evidence for a quote"
	case j.Rare != "":
		return "has the rare string " + j.Rare
	}
	return "is much like an older record that matches"
}

// reason is why in a plain sentence.
func (j Judged) reason() string {
	if j.Verdict.IsIn() || j.Verdict == BelowFloor && j.worth() < 100 {
		return "It " + j.why() + "."
	}
	return "It is left out: " + j.why() + "."
}

// whyNothing is for a prompt that gets no block. The best of the matches that stay out is first.
func whyNothing(prompt string, out []Judged) string {
	switch at := slices.IndexFunc(out, func(j Judged) bool { return j.Verdict != BelowFloor || j.worth() >= 100 }); {
	case saysNothing(fence.Strip(prompt)):
		return "The prompt only says to go on, so nothing is searched for."
	case len(out) == 0:
		return "No stored record is near it."
	case at >= 0:
		return "A record matches, but " + out[at].why() + "."
	}
	return "The closest record " + out[0].why() + "."
}

// loggedReason is what the log of uses says of an entry of a prompt's block.
func loggedReason(e block.Entry, all []Judged) string {
	at := slices.IndexFunc(all, func(j Judged) bool { return j.Match == e.Match })
	switch {
	case briefingReasons[e.Part] != "":
		return briefingReasons[e.Part]
	case at < 0:
		return "It has removed a name that another entry has."
	case len(e.Words) > 0:
		return all[at].reason() + " Words in common: " + text.Clip(strings.Join(e.Words, " "), 80)
	}
	return all[at].reason()
}

// toolReason is the same for the block after a tool.
func toolReason(t block.Touched) string {
	if t.Place == "" {
		return "It has the error of a command that failed."
	}
	return "It cites " + t.Place + ", which the agent read or changed."
}
