package inject

import (
	"fmt"
	"math"
	"strings"

	"memorize/internal/model"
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
	BelowBest:  "well below the best conversation",
	Shown:      "already shown in this conversation",
	Muted:      "you have muted it",
	Loaded:     "the agent has it in its own instructions",
	Learned:    "a learned record stands for it",
	OverBudget: "over the byte budget",
}

// why says in a few words why j is in or out.
func (j Judged) why() string {
	_, needs := floorOf(j.Match)
	switch {
	case j.Verdict == BelowFloor && j.Foreign != "":
		return fmt.Sprintf("below the floor of %.2f for another project", needs)
	case j.Verdict == BelowFloor:
		return fmt.Sprintf("below the floor of %.2f", needs)
	case j.Verdict == TooLittleEvidence:
		return fmt.Sprintf("conversations give %.0f%% of the evidence that is needed", math.Floor(100*j.Evidence))
	case j.Verdict == OverLimit:
		return fmt.Sprintf("over the limit of %d records", j.limit)
	case j.Verdict != Passed:
		return fixedWhys[j.Verdict]
	case j.Pieces != nil:
		return "shares enough words of a subject with what the agent said"
	case !isCloseEnough(j.Match):
		return "is much like an older record that matches"
	case j.Closeness >= model.Floor:
		return "reaches the floor"
	case j.Rare != "":
		return "has the rare string " + j.Rare
	}
	return "reaches the floor with the words that it shares"
}

// reason is why in a plain sentence, with the figure that decided.
func (j Judged) reason() string {
	has, needs := floorOf(j.Match)
	from := ""
	if j.Foreign != "" {
		from = " from another project"
	}
	// Rounding up would show a miss as enough.
	figures := fmt.Sprintf("%.2f, where a record%s needs %.2f.", math.Floor(has*100)/100, from, needs)
	switch {
	case j.Verdict == TooLittleEvidence:
		return "The prompt shares too few telling words with what agents said in earlier conversations."
	case j.Verdict == BelowFloor:
		return "It is not close enough to the prompt: " + figures
	case j.Verdict != Passed:
		return "It matches, but is left out: " + j.why() + "."
	case j.Pieces != nil:
		return "The prompt shares enough telling words with what the agent said in this conversation."
	case !isCloseEnough(j.Match):
		return "It is a newer record that is much like one that matches, and may correct that."
	case has < needs:
		return "It has the rare name " + j.Rare + " from the prompt, which is enough by itself."
	}
	return "It is close enough to the prompt: " + figures
}

// loggedReason is what the log of uses says of an entry of a prompt's block.
func loggedReason(e block.Entry) string {
	if e.Part != block.Matched {
		return briefingReasons[e.Part]
	}
	reason := Judged{Match: e.Match}.reason()
	if len(e.Words) > 0 {
		reason += " Words in common: " + text.Clip(strings.Join(e.Words, " "), 80)
	}
	return reason
}

// toolReason is the same for the block after a tool.
func toolReason(t block.Touched) string {
	if t.Place == "" {
		return "It has the error of a command that failed."
	}
	return "It cites " + t.Place + ", which the agent read or changed."
}
