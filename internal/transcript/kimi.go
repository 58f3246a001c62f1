package transcript

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// readKimi takes the events of a turn as they happen. The messages come again at its end, after the hook has run.
func (r *reader) readKimi(f fields) {
	r.at = time.UnixMilli(f["time"].Int())
	switch f["type"].Str {
	case "profile.bind":
		r.Dir = cmp.Or(r.Dir, strings.Clone(f["environmentDisclosure"].Get("cwd").Str))
	case "context.append_message":
		if f["message"].Get("origin.kind").Str == "user" {
			r.isPrivate = r.isPrivate && r.isAtWork
			r.interject(textOf(f["message"].Get("content")))
		}
	case "context.append_loop_event":
		r.readKimiStep(f["event"])
	}
}

func (r *reader) readKimiStep(event gjson.Result) {
	switch event.Get("type").Str {
	case "step.begin":
		r.streamed = ""
	case "content.part":
		if event.Get("part.type").Str == "text" && len(r.streamed) < maxLineBytes {
			r.streamed += event.Get("part.text").Str
		}
	case "tool.call":
		if name := event.Get("name").Str; name == "Write" || name == "Edit" {
			r.begun(event.Get("toolCallId").Str, call{path: event.Get("args.path").Str})
		}
	case "tool.result":
		r.wrote(event.Get("toolCallId").Str, !event.Get("result.isError").Bool())
	case "step.end":
		r.reply("", r.streamed)
		r.isAtWork = event.Get("finishReason").Str != "end_turn"
		r.streamed = ""
	}
}
