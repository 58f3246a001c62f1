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
	content := f["message"].Get("content")
	switch f["type"].Str {
	case "user":
		r.request(textOf(content))
	case "assistant":
		if said := textOf(content); f["message"].Get("model").Str != "<synthetic>" && said != "No response requested." {
			r.reply("", said)
		}
	case "attachment":
		queued := f["attachment"]
		if queued.Get("type").Str == "queued_command" && cmp.Or(queued.Get("commandMode").Str, "prompt") == "prompt" {
			r.interject(textOf(queued.Get("prompt")))
		}
	}
	for _, part := range content.ForEach {
		switch part.Get("type").Str {
		case "tool_use":
			r.noteCall(part)
		case "tool_result":
			r.readResult(part)
		}
	}
}

func (r *reader) noteCall(use gjson.Result) {
	name := use.Get("name").Str
	c := call{asks: name == "AskUserQuestion"}
	if slices.Contains(claudeWrites, name) {
		c.path = cmp.Or(use.Get("input.file_path").Str, use.Get("input.notebook_path").Str)
	}
	r.begun(use.Get("id").Str, c)
}

// readResult takes no tool's output, but Claude also puts here what a user answers, or says in refusing a tool.
func (r *reader) readResult(result gjson.Result) {
	c := r.ended(result.Get("tool_use_id").Str)
	switch {
	case result.Get("is_error").Bool():
		refusal, said, _ := strings.Cut(textOf(result.Get("content")), "the user said:")
		if strings.HasPrefix(refusal, "The user doesn't want to") {
			r.interject(said)
		}
	case c.asks:
		_, answers, _ := strings.Cut(textOf(result.Get("content")), ": ")
		answers, _, _ = strings.Cut(answers, ". You can now continue")
		r.interject(strings.ReplaceAll(answers, `"="`, `": "`))
	case c.path != "":
		r.changed(c.path)
	}
}
