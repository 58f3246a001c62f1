package inject

import (
	"memorize/internal/recall/block"
	"memorize/internal/rule"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// TryCommand says whether a marked rule would hold up some commands, and why. The reason is "" if it is not about them.
func TryCommand(w *workspace.Workspace, it *view.Item, commands []rule.Command) (holds bool, reason string) {
	withoutExemptions := *it.Rule
	withoutExemptions.Unless = nil
	switch {
	case rule.Holding(&withoutExemptions, commands) == nil:
		return false, ""
	case rule.Holding(it.Rule, commands) == nil:
		return false, "The command complies with it."
	case it.Muted:
		return false, "It is about the command, but you have muted it."
	case it.IsUnconfirmed():
		return false, "It would hold the command up, once you have confirmed it."
	case !w.Config.Hold:
		return false, "It is about the command, but MEMORIZE_HOLD is off."
	}
	return true, "It holds the command up, once in a conversation."
}

// TryLine returns the reason with which a hook would hold up a command line, or "". It notes no use.
func TryLine(w *workspace.Workspace, line string) (string, error) {
	rules, err := rulesAbout(w, rule.Commands(line))
	if len(rules) == 0 || !w.Config.Hold {
		return "", err
	}
	return block.ForCommand(rules).Block, err
}
