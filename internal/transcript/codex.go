package transcript

import (
	"cmp"

	"github.com/tidwall/gjson"
)

// readCodex takes the events, since the other copy of a message also has what was injected.
func (r *reader) readCodex(kind string, payload gjson.Result) {
	if kind == "session_meta" && r.ID == "" {
		r.ID = payload.Get("id").Str
		r.Dir = payload.Get("cwd").Str
		r.Remote = payload.Get("git.repository_url").Str
		r.Subagent = payload.Get("source.subagent").Exists()
		r.branch = payload.Get("git.branch").Str
	}
	if kind != "event_msg" {
		return
	}
	event := payload // as older versions wrote it
	if payload.Get("type").Str == "item_completed" {
		event = payload.Get("item")
	}
	said := func() string { return cmp.Or(event.Get("message").Str, textOf(event.Get("content"))) }
	switch event.Get("type").Str {
	case "UserMessage", "user_message":
		r.request(said())
	case "AgentMessage", "agent_message":
		r.reply("", said())
	case "FileChange", "patch_apply_end":
		if cmp.Or(event.Get("status").Str, "completed") != "completed" || event.Get("success").Type == gjson.False {
			return
		}
		for path := range event.Get("changes").ForEach {
			r.changed(path.Str)
		}
	}
}
