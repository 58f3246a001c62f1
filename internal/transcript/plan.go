package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/files"
	"memorize/internal/text"
)

// planTools present a plan to the user. Those of some clients have only its file's name, or a summary.
var planTools = []string{"ExitPlanMode", "exit_plan_mode", "CreatePlan", "create_plan"}

// planFile matches where clients have their agents write a plan.
var planFile = text.Pattern(`(?:^|/)(?:\.(?:claude|qoder|gemini|qwen|kimi-code|cursor)/(?:.*/)?plans/[^/]+|` +
	`\.?opencode/plans/[^/]+|session(?:-state/[^/]+)?/plan)\.md$`)

// A draft is the Markdown file that the agent has written last.
type draft struct{ path, text string }

// notePlan takes any tool call of any client, and keeps the plan that it presents, writes or edits.
func (r *reader) notePlan(tool string, arguments gjson.Result) {
	if slices.Contains(planTools, tool) {
		plan := arguments.Get("plan").Str
		if named := firstOf(arguments, "plan_filename", "plan_path"); planFile().MatchString(r.draft.path) || named != "" && strings.HasSuffix(r.draft.path, named) {
			plan = cmp.Or(plan, r.draft.text)
		}
		r.needsEarlier = r.needsEarlier || plan == "" && r.isPartial
		r.present(cmp.Or(plan, arguments.Get("summary").Str))
		return
	}
	if !strings.Contains(arguments.Raw, ".md") {
		return
	}
	path, content := written(arguments)
	path = files.Slashed(path)
	old := firstOf(arguments, "old_string", "old_str", "oldString")
	switch {
	case !strings.HasSuffix(path, ".md") || content+old == "":
		return
	case r.isPrivate:
		r.draft = draft{}
	case content != "":
		r.draft = draft{path, content}
	case path == r.draft.path:
		r.draft.text = strings.Replace(r.draft.text, old, firstOf(arguments, "new_string", "new_str", "newString"), 1)
	default:
		r.needsEarlier = r.needsEarlier || r.isPartial && planFile().MatchString(path)
		return
	}
	if planFile().MatchString(path) {
		r.present(r.draft.text)
	}
}

// written returns the file that a call names, and its whole text if the call has that.
func written(arguments gjson.Result) (path, content string) {
	patch := cmp.Or(arguments.Str, firstOf(arguments, "patchText", "input"))
	_, added, isPatch := strings.Cut(patch, "*** Add File: ")
	if !isPatch {
		return firstOf(arguments, "file_path", "filePath", "path"), firstOf(arguments, "content", "contents", "file_text")
	}
	added, _, _ = strings.Cut(added, "\n*** ")
	path, content, _ = strings.Cut(strings.ReplaceAll(added, "\n+", "\n"), "\n")
	return path, content
}

func firstOf(arguments gjson.Result, keys ...string) string {
	for _, key := range keys {
		if value := arguments.Get(key).Str; value != "" {
			return value
		}
	}
	return ""
}

// present makes a plan the turn's latest reply, in place of an earlier plan of that turn.
func (r *reader) present(plan string) {
	if !r.reply("", plan) || r.last() == nil {
		return
	}
	turn := r.last()
	turn.Replies = slices.DeleteFunc(turn.Replies, func(reply string) bool { return reply == r.plan })
	r.plan = turn.Replies[len(turn.Replies)-1]
}

// replyWithPlan is reply for a message in which Codex may have marked off a plan.
func (r *reader) replyWithPlan(message string) bool {
	before, rest, _ := strings.Cut(message, "<proposed_plan>\n")
	plan, after, hasPlan := strings.Cut(rest, "</proposed_plan>")
	if !hasPlan {
		return r.reply("", message)
	}
	if !isLeadIn(strings.TrimSpace(before)) {
		r.reply("", before)
	}
	r.present(plan)
	r.reply("", after)
	return true
}

// handOvers start the message with which a client gives an approved plan to a new conversation.
var handOvers = []string{"Implement the following plan:\n\n#", "A previous agent produced the plan below", "PLEASE IMPLEMENT THIS PLAN:\n"}

// cutPlan parts such a message into the agent's plan and a request, which names the plan and has the user's feedback.
func cutPlan(spoken string) (request, plan string) {
	const afterPlan = "\n\nIf you need specific details from before exiting plan mode"
	opens := func(opening string) bool { return strings.HasPrefix(spoken, opening) }
	if !slices.ContainsFunc(handOvers, opens) && !strings.Contains(spoken, afterPlan) {
		return spoken, ""
	}
	_, plan, _ = strings.Cut(spoken, "\n")
	plan, feedback, _ := strings.Cut(plan, "\n\nUser feedback on this plan: ")
	plan, _, _ = strings.Cut(plan, afterPlan)
	heading, _, _ := strings.Cut(strings.TrimLeft(plan, "# \n"), "\n")
	return strings.TrimSpace("Implement the plan: " + text.Clip(heading, 200) + "\n\n" + feedback), plan
}
