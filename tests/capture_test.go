package tests

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

// A format writes the lines of one client's transcript.
type format struct {
	path   string
	header func(dir string) []object
	say    func(role, text string, n int) object
	noise  []object
}

const (
	said  = "2026-03-04T05:06:07.000Z"
	noise = "NOISE that is long enough to be taken for a reply, if anything were to mistake it for one of the assistant's own"
)

func claudeLine(role string, content any, more object) object {
	line := object{"type": role, "sessionId": "s", "timestamp": said, "message": object{"role": role, "content": content}}
	for key, value := range more {
		line[key] = value
	}
	return line
}

func claudeFormat(path string) format {
	return format{path,
		func(dir string) []object {
			return []object{claudeLine("user", noise, object{"isMeta": true, "cwd": dir})}
		},
		func(role, text string, _ int) object {
			return claudeLine(role, []object{{"type": "thinking", "thinking": noise}, {"type": "text", "text": text}}, nil)
		},
		[]object{
			claudeLine("user", []object{{"type": "tool_result", "content": noise}}, nil),
			claudeLine("assistant", []object{{"type": "tool_use", "input": object{"text": noise}}}, nil),
			claudeLine("assistant", noise, object{"isSidechain": true}),
			claudeLine("user", noise, object{"isCompactSummary": true}),
			claudeLine("user", "<command-name>/NOISE</command-name>\n<command-args></command-args>", nil),
			claudeLine("user", "<system-reminder>"+noise+"</system-reminder>", nil),
			claudeLine("user", "[Request interrupted by user]", nil),
			{"type": "attachment", "attachment": object{"type": "hook_additional_context", "content": noise}},
			{"type": "api-request-blob", "message": object{"role": "user", "content": noise}},
		}}
}

var formats = map[string]format{
	"claude": claudeFormat("~/.claude/projects/p/s.jsonl"),
	"qoder":  claudeFormat("~/.qoder/projects/p/s.jsonl"),
	"codex": {"~/.codex/sessions/2026/03/04/rollout-s.jsonl",
		func(dir string) []object {
			return []object{{"type": "session_meta", "payload": object{"id": "s", "cwd": dir}}}
		},
		func(role, text string, _ int) object {
			kind := map[string]string{"user": "UserMessage", "assistant": "AgentMessage"}[role]
			return object{"type": "event_msg", "timestamp": said, "payload": object{"type": "item_completed", "item": object{"type": kind, "content": []object{{"type": "Text", "text": text}}}}}
		},
		[]object{
			{"type": "response_item", "payload": object{"type": "message", "role": "developer", "content": []object{{"text": noise}}}},
			{"type": "response_item", "payload": object{"type": "function_call_output", "output": noise}},
			{"type": "compacted", "payload": object{"message": noise}},
		}},
	"gemini": {"~/.gemini/tmp/p/chats/session-s.jsonl",
		func(string) []object {
			return []object{{"sessionId": "s", "projectHash": "0"}, {"id": "c", "type": "user", "content": []object{{"text": "<session_context>" + noise + "</session_context>"}}}}
		},
		func(role, text string, n int) object {
			if role == "user" {
				return object{"id": fmt.Sprint(n), "type": "user", "timestamp": said, "content": []object{{"text": "<hook_context>" + noise + "</hook_context>\n\n" + text}}}
			}
			return object{"id": fmt.Sprint(n), "type": "gemini", "timestamp": said, "content": text}
		},
		[]object{
			{"id": "r", "type": "user", "content": []object{{"functionResponse": object{"response": noise}}}},
			{"id": "x", "type": "gemini", "content": noise},
			{"id": "x", "type": "gemini", "content": "Replaced."},
			{"id": "y", "type": "user", "content": []object{{"text": noise}}},
			{"id": "z", "type": "gemini", "content": []object{{"text": "Got it. Thanks for the additional context!"}}},
		}},
}

// write takes the messages in turns, the user's first.
func (f format) write(u *user, messages ...string) {
	lines := f.header(u.Dir)
	for i, text := range messages {
		lines = append(lines, f.say([]string{"user", "assistant"}[i%2], text, i))
	}
	text := ""
	for _, line := range append(lines, f.noise...) {
		text += line.String() + "\n"
	}
	u.Write(f.path, text+`{"type":"user","message":{"content":"NOISE, cut off`)
	u.Write("~/.gemini/tmp/p/.project_root", u.Dir)
}

func (f format) stop(u *user, client string) {
	u.Hook(client, object{"hook_event_name": dialects[client].stop, "session_id": "s", "transcript_path": u.Path(f.path)})
}

func reply(n, size int) string {
	return (fmt.Sprint("Reply ", n, ":") + strings.Repeat(" word", size))[:size-1] + "."
}

func TestCaptureAndImportOnEveryClient(t *testing.T) {
	for client, f := range formats {
		t.Run(client, func(t *testing.T) {
			u := newUser(t).WithoutModel()
			f.write(u, "hi", "Hello.")
			f.stop(u, client)
			holds(t, u)
			messages := []string{"Why is the build flaky?", reply(0, 300)}
			f.write(u, messages...)
			f.stop(u, client)
			for n, size := range []int{120, 500, 99, 200, 400, 250} {
				messages = append(messages, "and then?", reply(n+1, size))
			}
			f.write(u, append(messages, "thanks")...)
			f.stop(u, client)
			want := "User: Why is the build flaky?"
			for _, r := range [][2]int{{0, 300}, {2, 500}, {4, 200}, {5, 400}, {6, 250}} {
				want += "\n\nAssistant: " + reply(r[0], r[1])
			}
			want += "\n\nUser: thanks"
			holds(t, u, want)
			session := u.JSON("list").Get("results.0")
			equal(t, session.Get("[kind,metadata.type]").Raw, `["session","session_summary"]`)
			equal(t, u.Prompt("next", "hello") != "", true)
			has(t, u.With("MEMORIZE_USER_ID=renamed").Prompt("renamed", "Why is the build flaky?"), "flaky")
			equal(t, u.Hook(client, object{"hook_event_name": dialects[client].prompt, "session_id": "s", "prompt": "Why is the build flaky?"}).Raw, "")

			// An import agrees with the hook, from any folder.
			elsewhere := u.In("../elsewhere")
			equal(t, elsewhere.JSON("import", "--history").Get("added").Int(), int64(0))
			equal(t, elsewhere.JSON("import", "--history", "--db-path", "fresh").Get("added").Int(), int64(1))
			equal(t, elsewhere.JSON("list", "--db-path", "fresh").Get("results.0.[text,project,created_at]").Value(), []any{want, u.Dir, "2026-03-04T05:06:07Z"})

			u.Run("forget", session.Get("id").Str)
			f.write(u, append(messages, "one more thing")...)
			f.stop(u, client)
			u.Run("import", "--history")
			holds(t, u)
		})
	}
}

func TestCaptureWithoutATranscript(t *testing.T) {
	u := newUser(t).WithoutModel()
	long := reply(1, 120)
	for i, event := range []object{
		{"conversation_summary": "Too short."},
		{"conversation_summary": "The summary. " + long, "last_assistant_message": noise},
		{"transcript_path": u.Path("missing.jsonl"), "last_assistant_message": long},
		{"prompt": "Asked", "prompt_response": long},
		{"messages": []object{{"role": "user", "text": "From OpenCode"}, {"role": "assistant", "text": long}}},
	} {
		event["hook_event_name"], event["session_id"] = "Stop", fmt.Sprint(i)
		u.Hook("opencode", event)
	}
	holds(t, u, "The summary. "+long, "Assistant: "+long, "User: Asked\n\nAssistant: "+long, "User: From OpenCode\n\nAssistant: "+long)
}

func TestALongConversationIsCutFairlyAndNotEmbeddedTwice(t *testing.T) {
	u, f := newUser(t), formats["claude"]
	messages := []string{"The opening request " + strings.Repeat("长", 9000), reply(1, 20_000), "more", reply(2, 150)}
	f.write(u, append(messages, "the last")...)
	f.stop(u, "claude")
	text := texts(u)[0]
	has(t, text, "The opening request", "Reply 1", reply(2, 150), "the last")
	equal(t, utf8.RuneCountInString(text) <= 6000 && utf8.RuneCountInString(text) > 5900, true)
	u.Run("sync")
	query(u, personalDB, "UPDATE passages SET read = 0.75") // no model gives this mark
	f.write(u, append(messages, "the next")...)
	f.stop(u, "claude")
	u.Run("sync")
	equal(t, query(u, personalDB, "SELECT count(*) FROM passages WHERE read != 0.75"), "1")
}

func TestCaptureKeepsWhatMatters(t *testing.T) {
	u, f := newUser(t).WithoutModel(), formats["claude"]
	const mention = "Why does [Memory Recall] show this?\n1. first\n2. second"
	f.write(u, "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>Login fails: "+strings.Repeat("log ", 5000)+"</command-args>",
		reply(1, 2500), "and?", reply(2, 2500), mention)
	f.stop(u, "claude")
	has(t, texts(u)[0], "User: Login fails: log", reply(1, 2500), reply(2, 2500), "show this?\n1. first\n2. second")
}

func TestRecalledTextIsNeverStoredAgain(t *testing.T) {
	u, f := withStack(t), formats["claude"]
	for round := range 50 {
		session := fmt.Sprint(round)
		block := u.Prompt(session, logsAsked)
		has(t, block, "logrotate")
		f.write(u, block+"\nPlease go on with round "+session, "You were told:\n> "+strings.ReplaceAll(block, "\n", "\n> ")+"\n"+reply(round, 120))
		u.Hook("claude", object{"hook_event_name": "Stop", "session_id": session, "transcript_path": u.Path(f.path)})
		if round == 0 {
			u.Prompt("echo", "ok")
			equal(t, u.Prompt("echo", block+"\nok"), "")
		}
	}
	sessions := u.JSON("list", "--kind", "session", "--limit", "100")
	equal(t, sessions.Get("results.#").Int(), int64(50))
	lacks(t, sessions.Raw, "logrotate", "FastAPI", "Memory Recall")
}
