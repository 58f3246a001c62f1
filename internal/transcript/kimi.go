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
	case "config.update":
		r.Dir = cmp.Or(r.Dir, strings.Clone(f["cwd"].Str))
	case "context.append_message":
		r.readKimiUser(f["message"])
	case "context.undo":
		r.undo(int(f["count"].Int()))
	case "context.append_loop_event":
		r.readKimiStep(f["event"])
	}
}

func (r *reader) readKimiUser(message gjson.Result) {
	origin := message.Get("origin")
	said := textOf(message.Get("content"))
	asked, words := Asked(said), typed(said)
	switch skills := origin.Get("skillActivations").Array(); {
	case origin.Get("trigger").Str == "user-slash": // the content is the skill's own text
		called := strings.TrimSpace("/" + firstOf(origin, "skillName", "commandName") + " " + firstOf(origin, "skillArgs", "commandArgs"))
		asked, words = Asked(called), typed(called)
	case origin.Get("kind").Str != "user":
		return
	case len(skills) > 0: // each has a part before the user's
		parts := message.Get("content").Array()
		words = ""
		for _, part := range parts[min(len(skills), len(parts)):] {
			words = strings.TrimSpace(words + "\n" + typed(part.Get("text").Str))
		}
	}
	r.isPrivate = r.isPrivate && r.isAtWork
	if r.isPrivate || origin.Get("inTurn").Bool() {
		r.interject(asked, words)
		return
	}
	r.dropLeadIns(words)
	r.prompted(asked, words)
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
		name := event.Get("name").Str
		c := call{plans: name == "ExitPlanMode"}
		if name == "Write" || name == "Edit" {
			c.path = event.Get("args.path").Str
		}
		r.begun(event.Get("toolCallId").Str, c)
		if c.plans {
			r.reply("", r.streamed) // it was said first
			r.streamed = ""
		}
		r.notePlan(name, event.Get("args"))
		r.present(event.Get("display.plan").Str)
	case "tool.result":
		if r.calls[event.Get("toolCallId").Str].plans {
			r.readKimiVerdict(textOf(event.Get("result.output")))
		}
		r.wrote(event.Get("toolCallId").Str, !event.Get("result.isError").Bool())
	case "step.end":
		r.reply("", r.streamed)
		r.isAtWork = event.Get("finishReason").Str != "end_turn"
		r.streamed = ""
	}
}

// readKimiVerdict takes the plan that was approved, or what the user said against it.
func (r *reader) readKimiVerdict(output string) {
	if feedback, isRefused := strings.CutPrefix(output, "User rejected the plan. Feedback:"); isRefused {
		r.interject(Asked(feedback), typed(feedback))
		return
	}
	_, rest, _ := strings.Cut(output, "\n## ")
	_, plan, _ := strings.Cut(rest, "\n")
	r.present(plan)
}
