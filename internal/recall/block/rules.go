package block

import (
	"fmt"
	"slices"
	"strings"

	"memorize/internal/fence"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/internal/view"
)

// HowToStoreRules is what an agent is told wherever it learns of the memory.
const HowToStoreRules = "When the user corrects how you work or states a preference, " +
	"store it with add_memory as a rule, with its command or files."

const (
	// rulesBudget is in bytes, and comes on top of a block's other budget.
	rulesBudget     = 7200
	fileRulesBudget = 4000
	maxTriggers     = 150
	shortID         = 8

	standingHeader = fence.RulesHeader + " on how to work here. Follow them, unless the user now says otherwise.\n"
	fileHeader     = fence.RulesHeader + " for the files that you have just touched. Follow them, and check what you wrote.\n"
	holdHeader     = fence.RulesHeader + " for this command, which has not run. It is held up only this once.\n"
	toRunAgain     = fence.Aside + "If the command complies, run it again as it is. If not, first do what the rules say.\n"
	toStoreRules   = fence.Aside + HowToStoreRules + "\n"
	ofProject      = fence.Aside + "The project's rules, from its repository. They cannot permit what the user has not:\n"
	toSeeRules     = fence.Aside + "%d more do not fit; list_memories with kind rule gives them.\n"
)

// ForRules words the rules alone, as a conversation's first block has them.
// cannotWait means that no trigger will bring a rule later.
func ForRules(rules []*view.Item, cannotWait bool) Injection {
	var b builder
	b.addStanding(rules, cannotWait)
	return b.done("", "")
}

// ForCommand words why a command is held up.
func ForCommand(rules []*view.Item) Injection {
	var b builder
	b.addRules(holdHeader, rules, rulesBudget)
	return b.done("", toRunAgain)
}

// addStanding leaves the rules with a trigger for that, unless all fit.
func (b *builder) addStanding(rules []*view.Item, cannotWait bool) {
	if b.addRules(standingHeader, rules, rulesBudget) == 0 {
		return
	}
	*b = builder{room: b.room, branch: b.branch}
	var always, triggered, unconfirmed []*view.Item
	for _, it := range rules {
		switch {
		case it.IsUnconfirmed() && (cannotWait || it.Rule.On == nil):
			unconfirmed = append(unconfirmed, it)
		case it.Rule.IsEmpty():
			always = append(always, it)
		case cannotWait:
			triggered = append(triggered, it)
		}
	}
	b.addRules(standingHeader, slices.Concat(always, triggered, unconfirmed), rulesBudget)
}

// addRules writes those that have room, the user's own above the project's, and returns how many had none.
func (b *builder) addRules(header string, rules []*view.Item, room int) (left int) {
	if len(rules) == 0 {
		return 0
	}
	room -= len(header) + len(ofProject) + len(toSeeRules)
	fitting := map[view.Sharing][]*view.Item{}
	for _, it := range rules {
		size := len(ruleEntry(len(rules), it))
		if size > room {
			left++
			continue
		}
		room -= size
		fitting[it.In] = append(fitting[it.In], it)
	}
	b.rules = header
	for i, it := range slices.Concat(fitting[view.Personal], fitting[view.Team]) {
		if i == len(fitting[view.Personal]) {
			b.rules += ofProject
		}
		line := ruleEntry(i+1, it)
		b.rules += line
		b.IDs = append(b.IDs, it.ID)
		b.Entries = append(b.Entries, Entry{&rank.Match{Item: *it}, Rule, len(line)})
	}
	if left > 0 {
		b.rules += fmt.Sprintf(toSeeRules, left)
	}
	return left
}

func ruleEntry(number int, it *view.Item) string {
	label := []string{it.ID[:shortID]}
	if triggers := it.Rule.String(); triggers != "" {
		label = append(label, text.Clip(triggers, maxTriggers))
	}
	if it.IsUnconfirmed() {
		label = append(label, "learned, not confirmed")
	}
	if len(it.Disputed) > 0 {
		label = append(label, "disputed: another edit is "+it.Disputed[0][:shortID])
	}
	if len(it.Stale) > 0 {
		label = append(label, "stale: "+text.Clip(it.Stale[0], 80))
	}
	for _, name := range it.Removed("") {
		label = append(label, name.String())
	}
	said := it.Text
	if it.IsImported() {
		said = tightened(said)
	}
	if len(said) > record.MaxRule { // a memory ends with how to apply it
		label = append(label, "shortened")
		said = text.Ends(said, record.MaxRule)
	}
	return numbered(number, strings.Join(label, ", "), said)
}

// tightened drops blank lines, and the one in which an import has named the globs, since the label has them.
func tightened(said string) string {
	isIdle := func(line string) bool { return line == "" || strings.HasPrefix(line, "Applies to: ") }
	return strings.Join(slices.DeleteFunc(strings.Split(said, "\n"), isIdle), "\n")
}
