package transcript

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// readCopilot also reads VS Code. It leaves out subagents, whose events lie between their parent's.
func (r *reader) readCopilot(f fields) {
	data := f["data"]
	if f["agentId"].Exists() || data.Get("parentToolCallId").Exists() {
		return
	}
	switch f["type"].Str {
	case "session.start", "session.resume":
		r.truncates = true
		r.isScripted = false
		r.ID = cmp.Or(r.ID, strings.Clone(data.Get("sessionId").Str))
		r.Dir = cmp.Or(r.Dir, strings.Clone(data.Get("context.cwd").Str))
		r.branch = strings.Clone(data.Get("context.branch").Str)
	case "user.message":
		source := data.Get("source").Str // others are skills and reminders
		if (source == "" || source == "user") && !data.Get("isAutopilotContinuation").Bool() {
			r.request(data.Get("content").Str)
		}
	case "system.message": // it follows the first prompt
		r.isScripted = strings.Contains(data.Get("content").Str, "You are running in non-interactive mode")
		if turn := r.last(); turn != nil && len(turn.Replies) == 0 {
			turn.Scripted = r.isScripted
		}
	case "assistant.message":
		r.reply("", data.Get("content").Str)
		for _, call := range data.Get("toolRequests").ForEach {
			r.readCopilotCall(call.Get("toolCallId").Str, call.Get("name").Str, call.Get("arguments"))
		}
	case "tool.execution_start":
		r.readCopilotCall(data.Get("toolCallId").Str, data.Get("toolName").Str, data.Get("arguments"))
	case "exit_plan_mode.requested":
		r.present(data.Get("planContent").Str)
	case "session.task_complete":
		r.reply("", data.Get("summary").Str)
	case "session.title_changed":
		r.name(data.Get("title").Str, true)
	case "tool.execution_complete":
		for _, path := range data.Get("fileEdits.#.path").ForEach {
			r.changed(path.Str)
		}
	}
}

func (r *reader) readCopilotCall(id, tool string, arguments gjson.Result) {
	if gjson.Valid(arguments.Str) { // VS Code has them as text
		arguments = gjson.Parse(arguments.Str)
	}
	if tool == "task_complete" {
		r.reply("", arguments.Get("summary").Str)
	}
	if r.isFirstSight(id) {
		r.notePlan(tool, arguments)
	}
}
