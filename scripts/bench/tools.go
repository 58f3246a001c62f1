package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/sandbox"
)

// tools gives the hook the commands that failed in the real conversations.
func tools(b *bench) {
	outputs := b.failedCommands()
	printHeader("Stored", fmt.Sprint("Of ", len(outputs), " failed commands"))
	u := b.user().WithoutModel()
	for _, set := range []string{"stackfaq", "so-duplicates", "conala", "bug-duplicates", "so-scale-qa"} {
		var records []sandbox.Object
		for _, m := range b.rows(set, "memories") {
			records = append(records, sandbox.Object{"text": m.Get("question").Str + "\n" + m.Get("answer").Str})
		}
		u.Import(records)
	}
	spoke := 0
	for i, output := range outputs {
		if afterFailure(u, i, output) != "" {
			spoke++
		}
	}
	printRow("the five unrelated sets", percent(spoke, len(outputs))+" get anything")
	printRow("each one's output, with other paths and numbers", b.findOwn(outputs, disguise)+" find it")
	printRow("only its longest line", b.findOwn(outputs, func(output string) string {
		return disguise(slices.MaxFunc(strings.Split(output, "\n"), func(a, b string) int { return len(a) - len(b) }))
	})+" find it")
}

// findOwn stores one answer at a time, so that those of two alike errors do not compete.
func (b *bench) findOwn(outputs []string, quote func(string) string) string {
	u := b.user().WithoutModel()
	found := 0
	for i, output := range outputs {
		id := u.JSON("add", "-q", "Why does this fail? "+quote(output), fmt.Sprint("Apply fix ", i)).Get("id").Str
		if strings.Contains(afterFailure(u, i, output), id) {
			found++
		}
		u.Run("forget", id)
	}
	return percent(found, len(outputs))
}

var (
	aPath   = regexp.MustCompile(`[\w.~@-]*(/[\w.@*-]+)+`)
	aNumber = regexp.MustCompile(`\b\d+`)
)

func disguise(output string) string {
	return aNumber.ReplaceAllString(aPath.ReplaceAllString(output, "/srv/other/place.txt"), "7${0}")
}

func afterFailure(u *sandbox.User, session int, output string) string {
	return u.Hook("claude", failureEvent(fmt.Sprint(session), output)).Get("hookSpecificOutput.additionalContext").Str
}

func failureEvent(session, output string) sandbox.Object {
	return sandbox.Object{
		"hook_event_name": "PostToolUseFailure",
		"session_id":      session,
		"tool_name":       "Bash",
		"tool_input":      sandbox.Object{"command": "make"},
		"error":           output,
	}
}

// failedCommands leaves out those that the user refused, and those that printed nothing.
func (b *bench) failedCommands() (outputs []string) {
	u := b.user()
	for _, path := range b.copyTranscripts(u, "conversations", 0) {
		for line := range strings.Lines(u.Read(path)) {
			for _, result := range gjson.Get(line, "message.content.#(is_error==true)#.content").Array() {
				if strings.HasPrefix(result.Str, "Exit code ") && strings.Contains(strings.TrimSpace(result.Str), "\n") {
					outputs = append(outputs, result.Str)
				}
			}
		}
	}
	return outputs
}
