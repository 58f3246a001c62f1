package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var claudeWrites = []string{"Write", "Edit", "MultiEdit", "NotebookEdit", "SearchReplace"}

// readClaude also reads Qoder.
func (r *reader) readClaude(f fields) {
	r.Dir = cmp.Or(r.Dir, strings.Clone(f["cwd"].Str))
	if dir := f["cwd"].Str; dir != "" && dir != r.Dir && !slices.Contains(r.Entered, dir) {
		r.Entered = append(r.Entered, strings.Clone(dir))
	}
	r.branch = strings.Clone(f["gitBranch"].Str)
	if f["isSidechain"].Bool() {
		r.Subagent = len(r.asked) == 0
		return
	}
	if f["isMeta"].Bool() || f["isCompactSummary"].Bool() || f["isApiErrorMessage"].Bool() {
		return
	}
	r.Subagent = false
	r.ID = cmp.Or(strings.Clone(f["sessionId"].Str), r.ID)
	if entrypoint := f["entrypoint"].Str; entrypoint != "" {
		r.isScripted = strings.HasPrefix(entrypoint, "sdk-") && f["origin"].Get("kind").Str != "human"
	}
	r.name(r.summaries[f["uuid"].Str], false)
	content := f["message"].Get("content")
	switch f["type"].Str {
	case "user":
		r.readClaudeUser(f, textOf(content))
	case "assistant":
		if said := textOf(content); f["message"].Get("model").Str != "<synthetic>" && said != "No response requested." {
			r.admitCommand()
			r.reply("", said)
		}
	case "attachment":
		queued := f["attachment"]
		isTyped := cmp.Or(queued.Get("commandMode").Str, "prompt") == "prompt" && isHuman(queued.Get("origin"))
		if queued.Get("type").Str == "queued_command" && isTyped {
			said := textOf(queued.Get("prompt"))
			r.interject(Asked(said), typed(said))
		}
	}
	for _, part := range content.ForEach {
		switch part.Get("type").Str {
		case "tool_use":
			r.noteCall(part)
		case "tool_result":
			r.readResult(part, f["toolUseResult"])
		}
	}
}

// isHuman reads the origin that newer versions give a message. Others are tasks, peers and channels.
func isHuman(origin gjson.Result) bool { return cmp.Or(origin.Get("kind").Str, "human") == "human" }

// A command is a slash command that may be the client's own, such as /model, or a skill.
type command struct {
	place
	message string
}

func (r *reader) readClaudeUser(f fields, message string) {
	r.command = nil
	switch {
	case !isHuman(f["origin"]):
	case strings.HasPrefix(message, "<command-name>"):
		r.command = &command{r.place, message}
	default:
		r.request(message)
	}
}

// admitCommand makes a request of the last command, since the agent answers it.
func (r *reader) admitCommand() {
	if r.command == nil {
		return
	}
	here := r.place
	r.place = r.command.place
	r.request(calledCommand + r.command.message)
	r.place = here
	r.command = nil
}

// claudeNotes are the types of the lines that have no message, and yet matter.
var claudeNotes = []string{"system", "custom-title", "ai-title", "summary"}

func (r *reader) readClaudeNote(f fields) {
	if f["subtype"].Str == "local_command" {
		r.command = nil
	}
	r.name(f["customTitle"].Str, true)
	r.name(f["aiTitle"].Str, false)
	// A file can have the summaries of other conversations.
	leaf := f["leafUuid"].Str
	if _, isHere := r.turnOf[leaf]; isHere || leaf == "" {
		r.name(f["summary"].Str, false)
		return
	}
	if r.summaries == nil {
		r.summaries = map[string]string{}
	}
	r.summaries[strings.Clone(leaf)] = strings.Clone(f["summary"].Str)
}

func (r *reader) noteCall(use gjson.Result) {
	name := use.Get("name").Str
	r.notePlan(name, use.Get("input"))
	c := call{asks: name == "AskUserQuestion", plans: name == "ExitPlanMode"}
	if slices.Contains(claudeWrites, name) {
		c.path = cmp.Or(use.Get("input.file_path").Str, use.Get("input.notebook_path").Str)
	}
	r.begun(use.Get("id").Str, c)
}

// readResult takes no tool's output, but Claude also puts here what a user answers, or says in refusing a tool.
func (r *reader) readResult(result, details gjson.Result) {
	c := r.ended(result.Get("tool_use_id").Str)
	switch {
	case result.Get("is_error").Bool():
		refusal, said, _ := strings.Cut(textOf(result.Get("content")), "the user said:")
		if strings.HasPrefix(refusal, "The user doesn't want to") {
			r.interject(Asked(said), typed(said))
		}
	case c.asks:
		_, answers, _ := strings.Cut(textOf(result.Get("content")), ": ")
		answers, _, _ = strings.Cut(answers, ". You can now continue")
		answers = strings.ReplaceAll(answers, `"="`, `": "`)
		r.interject(Asked(answers), typed(withoutAdvice(answers)))
	case c.plans:
		r.present(details.Get("plan").Str) // the user may have edited it
	case c.path != "":
		r.changed(c.path)
	}
}

// withoutAdvice cuts off what Claude tells the model after the last answer's closing quote.
func withoutAdvice(answers string) string {
	answers, _, _ = strings.Cut(answers, ". Read the answers carefully")
	at := strings.LastIndex(answers, `"`) + 1
	if at > 0 && strings.HasPrefix(answers[at:], ". ") {
		return answers[:at]
	}
	return answers
}
