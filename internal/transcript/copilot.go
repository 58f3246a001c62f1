package transcript

import (
	"cmp"
	"strings"
)

// readCopilot leaves out subagents, whose events lie between their parent's.
func (r *reader) readCopilot(f fields) {
	data := f["data"]
	if f["agentId"].Exists() || data.Get("parentToolCallId").Exists() {
		return
	}
	switch f["type"].Str {
	case "session.start", "session.resume":
		r.ID = cmp.Or(r.ID, strings.Clone(data.Get("sessionId").Str))
		r.Dir = cmp.Or(r.Dir, strings.Clone(data.Get("context.cwd").Str))
		r.branch = strings.Clone(data.Get("context.branch").Str)
	case "user.message":
		if source := data.Get("source").Str; source == "" || source == "user" { // others are skills and reminders
			r.request(data.Get("content").Str)
		}
	case "assistant.message":
		r.reply("", data.Get("content").Str)
	case "tool.execution_complete":
		for _, path := range data.Get("fileEdits.#.path").ForEach {
			r.changed(path.Str)
		}
	}
}
