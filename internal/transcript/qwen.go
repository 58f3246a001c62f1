package transcript

import (
	"cmp"
	"slices"
	"strings"
)

var qwenWrites = []string{"write_file", "edit", "notebook_edit"}

func (r *reader) readQwen(f fields) {
	r.Dir = cmp.Or(r.Dir, strings.Clone(f["cwd"].Str))
	r.ID = cmp.Or(r.ID, strings.Clone(f["sessionId"].Str))
	r.branch = strings.Clone(f["gitBranch"].Str)
	if f["isSidechain"].Bool() {
		return
	}
	parts := f["message"].Get("parts")
	said := func() string { return cmp.Or(f["systemPayload"].Get("displayText").Str, textOf(parts)) }
	switch f["type"].Str + "/" + f["subtype"].Str {
	case "user/":
		r.request(said())
	case "user/mid_turn_user_message":
		r.interject(Asked(said()), typed(said()))
	case "system/rewind":
		r.branchOff()
	case "system/custom_title":
		r.name(f["systemPayload"].Get("customTitle").Str, true)
	case "assistant/":
		r.reply("", textOf(parts))
		for _, use := range parts.Get("#.functionCall").ForEach {
			r.notePlan(use.Get("name").Str, use.Get("args"))
			if slices.Contains(qwenWrites, use.Get("name").Str) {
				path := cmp.Or(use.Get("args.file_path").Str, use.Get("args.notebook_path").Str)
				r.begun(use.Get("id").Str, call{path: path})
			}
		}
	case "tool_result/":
		result := f["toolCallResult"]
		r.wrote(result.Get("callId").Str, result.Get("status").Str == "success")
	}
}
