package tests

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"

	"memorize/embed"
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

// turns returns the text of each, sorted.
func turns(u *user) (all []string) {
	for line := range strings.Lines(u.Run("export", "--kind", "session")) {
		all = append(all, gjson.Get(line, "text").Str)
	}
	slices.Sort(all)
	return all
}

func turn(request, reply string) string { return "User: " + request + "\n\nAssistant: " + reply }

func TestCaptureAndImportOnEveryClient(t *testing.T) {
	for client, f := range formats {
		t.Run(client, func(t *testing.T) {
			u := newUser(t).WithoutModel()
			messages := []string{"1: Why is the build flaky?", "Two tests share a temporary folder."}
			f.write(u, messages...)
			f.stop(u, client)
			messages = append(messages, "2: 端口是多少？", "8080", "3: Ship it", "Shipped.")
			f.write(u, messages...)
			f.stop(u, client)
			var want []string
			for pair := range slices.Chunk(messages, 2) {
				want = append(want, turn(pair[0], pair[1]))
			}
			equal(t, turns(u), want)
			listed := u.JSON("list").Get("results")
			equal(t, listed.Get("#.[kind,title,metadata.session_id]").Raw, `[["session","1: Why is the build flaky?","s"]]`)
			equal(t, listed.Get("0.text").Str, strings.Join(want, "\n\n"))
			has(t, u.With("MEMORIZE_USER_ID=renamed").Prompt("renamed", "hello"), "where the last conversation ended", "Why is the build flaky?")
			own := object{"hook_event_name": dialects[client].prompt, "session_id": "s", "prompt": messages[0]}
			equal(t, u.Hook(client, own).Raw, "")

			// An import agrees with the hook, from any folder.
			elsewhere := u.In("../elsewhere")
			equal(t, elsewhere.JSON("import", "--history").Get("[added,skipped.with nothing new]").Raw, "[0,1]")
			equal(t, elsewhere.JSON("import", "--history", "--db-path", "fresh").Get("added").Int(), int64(1))
			imported := elsewhere.JSON("list", "--db-path", "fresh").Get("results.0")
			equal(t, imported.Get("[id,project,created_at]").Value(), []any{listed.Get("0.id").Str, u.Dir, "2026-03-04T05:06:07Z"})

			conversation := listed.Get("0.id").Str
			u.Run("forget", u.JSON("show", conversation).Get("turns.1.id").Str)
			messages = append(messages, "4: One more thing", "Done with it.")
			f.write(u, messages...)
			f.stop(u, client)
			u.Run("import", "--history")
			want = []string{want[0], want[2], turn(messages[6], messages[7])}
			equal(t, turns(u), want)

			u.Run("forget", conversation[:8])
			f.write(u, append(messages, "5: And another", "Done with that.")...)
			f.stop(u, client)
			has(t, u.Run("import", "--history"), "skipped 1 deleted earlier")
			holds(t, u)
			u.Run("undo")
			equal(t, turns(u), want)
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
		u.Hook("opencode", event) // as from both a plugin and an install
	}
	holds(t, u, "The summary. "+long, "Assistant: "+long, turn("Asked", long), turn("From OpenCode", long))
}

func TestATranscriptThatComesLateDoublesNothing(t *testing.T) {
	u, f := newUser(t).WithoutModel(), formats["claude"]
	stop := func(last string) {
		u.Hook("claude", object{"hook_event_name": "Stop", "session_id": "s", "transcript_path": u.Path(f.path), "last_assistant_message": last})
	}
	stop("It is the proxy.")
	f.write(u, "1: Why?", "It is the proxy.", "2: Which?")
	stop("The one in front.")
	want := []string{turn("1: Why?", "It is the proxy."), turn("2: Which?", "The one in front.")}
	equal(t, turns(u), want)
	f.write(u, "1: Why?", "It is the proxy.", "2: Which?", "The one in front.")
	stop("The one in front.")
	equal(t, turns(u), want)
}

func TestWhatIsKeptOut(t *testing.T) {
	u, f := newUser(t).WithoutModel(), formats["claude"]
	u.Git("init", "-q")
	u.Commit()
	u.Git("worktree", "add", "-q", "../tree")
	u.Write(".memorize/memorize.conf", "MEMORIZE_CAPTURE=off")
	messages := []string{"1: The payroll export", "It is fixed."}
	for _, at := range []*user{u.In("../tree"), u} {
		f.write(at, messages...)
		f.stop(at, "claude")
		has(t, u.In("../elsewhere").Run("import", "--history"), "skipped 1 kept out by MEMORIZE_CAPTURE=off")
	}
	holds(t, u)

	// A cloned repository cannot turn it on again.
	u.Write(".memorize/memorize.conf", "MEMORIZE_CAPTURE=on")
	u.Write("~/.memorize-mcp/memorize.conf", "MEMORIZE_CAPTURE=off")
	u.Run("import", "--history")
	holds(t, u)

	u.Write("~/.memorize-mcp/memorize.conf", "")
	f.write(u, append(messages, "2: Use "+githubToken+". <private>We move in March.</private>Go on", "It works.")...)
	f.stop(u, "claude")
	has(t, strings.Join(turns(u), ""), turn("2: Use [REDACTED]. Go on", "It works."))
	lacks(t, everyFile(u, "~/.memorize-mcp"), "March", githubToken)
}

func TestATurnMadeWithCaptureOffStaysOut(t *testing.T) {
	u := newUser(t).WithoutModel()
	messages := []object{{"role": "user", "text": "The layoffs"}, {"role": "assistant", "text": "Drafted."}}
	u.With("MEMORIZE_CAPTURE=off").Hook("opencode", object{"hook_event_name": "Stop", "session_id": "s", "messages": messages})
	messages = append(messages, object{"role": "user", "text": "The build"}, object{"role": "assistant", "text": "Fixed."})
	u.Hook("opencode", object{"hook_event_name": "Stop", "session_id": "s", "messages": messages})
	equal(t, turns(u), []string{turn("The build", "Fixed.")})
}

func TestForgettingTheTurnThatReplacedASummaryEndsNoCapture(t *testing.T) {
	u, f := newUser(t).WithoutModel(), formats["claude"]
	u.Hook("claude", object{"hook_event_name": "Stop", "session_id": "s", "conversation_summary": reply(0, 100)})
	messages := []string{"First", "One.", "Second", "Two.", "Third", "Three."}
	f.write(u, messages[:2]...)
	f.stop(u, "claude")
	conversation := u.JSON("list").Get("results.0.id").Str
	u.Run("forget", u.JSON("show", conversation).Get("turns.0.id").Str)
	f.write(u, messages[:4]...)
	f.stop(u, "claude")
	equal(t, turns(u), []string{turn("Second", "Two.")})
	u.Run("forget", conversation)
	f.write(u, messages...)
	f.stop(u, "claude")
	holds(t, u)
}

func TestAServerEmbedsWhatAHookHasLeft(t *testing.T) {
	u, f := newUser(t), formats["claude"]
	u.Serve().Call("search_memories", object{"query": "has the model loaded?"})
	f.write(u, "Migrate", "Every table has been moved.")
	f.stop(u.WithoutModel(), "claude")
	embed.Borrow(u.Path("~/.memorize-mcp/state/run"), embed.Options{}, time.Minute) // as a hook does that then runs out of time
	eventually(t, "the turn has vectors", func() bool {
		return query(u, personalDB, "SELECT count(*) FROM records WHERE embedded") == "1"
	})
}

func TestImportOfOtherHistories(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Git("init", "-q")
	u.Git("remote", "add", "origin", "git@git.example:acme/shop.git")
	rollout := func(id, dir string, meta object) string {
		maps.Copy(meta, object{"id": id, "cwd": dir})
		return object{"type": "session_meta", "payload": meta}.String() + "\n" +
			formats["codex"].say("user", "About "+id, 0).String() + "\n" + formats["codex"].say("assistant", "Solved.", 1).String()
	}
	packer, err := zstd.NewWriter(nil)
	u.Check(err)
	u.Write("~/.codex/archived_sessions/a.jsonl", rollout("archived", u.Dir, object{}))
	u.Write("~/.codex/sessions/2026/01/01/z.jsonl.zst", string(packer.EncodeAll([]byte(rollout("packed", u.Dir, object{})), nil)))
	u.Write("~/.codex/sessions/2026/01/01/w.jsonl", rollout("removed", u.Path("../gone"), object{"git": object{"repository_url": "https://git.example/acme/shop"}}))
	u.Write("~/.codex/sessions/2026/01/01/s.jsonl", rollout("child", u.Dir, object{"source": object{"subagent": "review"}}))
	u.Write("~/.codex/sessions/2026/01/01/e.jsonl", "not JSON")
	u.Write("~/.gemini/tmp/p/.project_root", u.Dir)
	u.Write("~/.gemini/tmp/p/chats/old.json", object{"sessionId": "g", "projectHash": "0", "messages": []object{
		{"id": "1", "type": "user", "content": "About older"}, {"id": "2", "type": "gemini", "content": "Solved."},
	}}.String())
	const database = "~/.local/share/opencode/opencode.db"
	u.Write(database, "")
	for _, statement := range []string{
		"CREATE TABLE session (id, parent_id, directory, time_updated)",
		"CREATE TABLE message (id, session_id, time_created, data)",
		"CREATE TABLE part (id, message_id, data)",
		"INSERT INTO session VALUES ('o', NULL, '" + u.Dir + "', 5)",
		`INSERT INTO message VALUES ('1', 'o', 1, '{"role":"user","summary":{}}'), ('2', 'o', 2, '{"role":"assistant"}'),
			('3', 'o', 3, '{"role":"assistant","summary":true}')`,
		`INSERT INTO part VALUES ('a', '1', '{"type":"text","text":"About OpenCode"}'),
			('b', '1', '{"type":"text","text":"NOISE","synthetic":true}'), ('c', '2', '{"type":"text","text":"Solved."}'),
			('d', '2', '{"type":"patch","files":["src/a.go"]}'), ('e', '3', '{"type":"text","text":"NOISE"}')`,
	} {
		query(u, database, statement)
	}
	has(t, u.In("../elsewhere").Run("import", "--history"), "imported 5 conversations from 7", "1 of a subagent", "1 empty")
	var want []string
	for _, name := range []string{"OpenCode", "archived", "older", "packed", "removed"} {
		want = append(want, turn("About "+name, "Solved."))
	}
	equal(t, turns(u), want)
	equal(t, u.JSON("list").Get("results.#.from_project").Raw, "[]")
	equal(t, stringsAt(u.JSON("search", "--file", "src/a.go"), "results.#.text"), want[:1])

	u.Write("~/.codex/archived_sessions/damaged.jsonl.zst", "not packed")
	fails(t, u.Try("import", "--history"), "damaged.jsonl.zst")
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
