package tests

import (
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	exportAsked  = "Why does the nightly export job crash?"
	exportAnswer = "The export job ran out of file handles because each batch opened a new client. It now shares one client."
	exportAgain  = "Why did the nightly export job crash, was it the file handles?"
)

func TestAfterACompactionOnlyTheLostTurnsComeBack(t *testing.T) {
	u := newUser(t)
	const laterAsked, laterAnswer = "Why do the invoice mails bounce?", "The invoice mails bounce because the relay drops attachments over 10 MB."
	talk(u, "s", "2026-01-10", "main", exportAsked, exportAnswer)
	equal(t, later(u, "s", exportAgain), "")
	u.Hook("claude", object{"hook_event_name": "SessionStart", "source": "compact", "session_id": "s", "transcript_path": u.Path("~/s.jsonl")})
	talk(u, "s", "2026-01-10", "main", exportAsked, exportAnswer, laterAsked, laterAnswer)
	has(t, u.Prompt("s", exportAgain), "earlier in this conversation", "shares one client")
	const again = "Why do the invoice mails bounce, is it the relay and the attachments?"
	equal(t, u.Prompt("s", again), "")
	has(t, later(u, "other", again), "10 MB")
}

func TestAForkIsNotToldWhatItHasCopied(t *testing.T) {
	u := newUser(t)
	talk(u, "first", "2026-01-10", "main", exportAsked, exportAnswer)
	talk(u, "fork", "2026-01-10", "main", exportAsked, exportAnswer, "Sort the menu by name", "The menu is in alphabetical order.")
	equal(t, len(texts(u)), 2)
	equal(t, later(u, "fork", exportAgain), "")
	has(t, later(u, "other", exportAgain), "shares one client")
}

func TestARewoundTurnIsOnlyShownWithItsConversation(t *testing.T) {
	u := newUser(t).WithoutModel()
	end := func(requests ...string) {
		var messages []object
		for _, request := range requests {
			messages = append(messages, object{"role": "user", "text": request}, object{"role": "assistant", "text": "I did: " + request, "files": []string{"a.go"}})
		}
		u.Hook("opencode", object{"hook_event_name": "Stop", "session_id": "s", "messages": messages, "title": "Faster orders"})
	}
	end("List the tables", "Add a Redis cache")
	end("List the tables", "Add an index")
	lacks(t, u.Run("search", "Redis cache")+u.Run("search", "--file", "a.go")+u.Prompt("next", "hello"), "Redis cache\n")
	listed := u.JSON("list", "--kind", "session").Get("results")
	equal(t, listed.Get("#.title").Raw, `["Faster orders"]`)
	has(t, u.Run("show", listed.Get("0.id").Str), "took this turn back)\n\nUser: Add a Redis cache")
}

func TestAScriptsRunIsFoundButIsNoEndingAndAnInterruptedTurnIsKept(t *testing.T) {
	u := newUser(t).WithoutModel()
	end := func(session string, more object, request, reply string) {
		lines := claudeLine("user", request, more).String() + "\n" + claudeLine("assistant", reply, more).String() + "\n"
		u.Write("~/t.jsonl", lines+claudeLine("user", "[Request interrupted by user]", more).String()+"\n")
		u.Hook("claude", object{"hook_event_name": "SessionEnd", "session_id": session, "transcript_path": u.Path("~/t.jsonl")})
	}
	end("user", object{"entrypoint": "cli"}, exportAsked, exportAnswer)
	end("script", object{"entrypoint": "sdk-py", "timestamp": "2026-05-01T00:00:00Z"}, "Write a commit message", "chore: raise the linter")
	briefing := u.Prompt("next", "hello")
	has(t, briefing, "shares one client")
	lacks(t, briefing, "linter")
	has(t, u.Run("search", "linter"), "run by a script", "chore")
}

func TestAFileIsTheSameInEveryWorkTree(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Git("init", "-q", "-b", "main")
	u.Write("pay.go", "package pay\n")
	u.Commit()
	add(u, "Charge stores the event id first", "--file", "pay.go")
	for _, tree := range []string{".claude/worktrees/fix", "../beside"} {
		u.Git("worktree", "add", "-q", "--detach", tree)
		path := u.Path(tree + "/pay.go")
		use := func(tool string) string {
			return u.Hook("claude", object{"hook_event_name": "PostToolUse", "session_id": tree, "tool_name": tool, "tool_input": object{"file_path": path}}).Raw
		}
		has(t, use("Read"), "event id")
		u.Write(path, "package paid\n")
		has(t, use("Edit"), "stale")
		talk(u, filepath.Base(tree), "2026-01-10", "fix", "Rename it in "+tree, "+"+tree+"/pay.go", "It is renamed.")
		has(t, u.Run("search", "--file", path), "Rename it in "+tree, "event id")
	}
	talk(u, "gone", "2026-01-11", "fix", "Validate the amount", "+.claude/worktrees/gone/pay.go", "It is validated.")
	has(t, u.Run("search", "--file", "pay.go"), "Validate the amount")
}

//nolint:staticcheck // clients still send roots
func TestAServerInTheHomeFolderFindsItsProject(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Git("init", "-q")
	u.Run("init")
	atHome := u.In(u.Home)
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		client := sdk.NewClient(&sdk.Implementation{Name: "editor"}, nil)
		client.AddRoots(&sdk.Root{URI: (&url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(u.Dir))}).String()})
		session, err := client.Connect(t.Context(), &sdk.CommandTransport{Command: atHome.Program(u.Binary)}, &sdk.ClientSessionOptions{ProtocolVersion: version})
		u.Check(err)
		_, err = session.CallTool(t.Context(), &sdk.CallToolParams{Name: "add_memory", Arguments: object{"text": "Spoken in " + version}})
		u.Check(errors.Join(err, session.Close()))
		has(t, u.Read(".memorize/memorize_data.json"), "Spoken in "+version)
	}
	has(t, atHome.With("CLAUDE_PROJECT_DIR="+u.Dir).Serve().Call("list_memories", nil).Raw, "Spoken in")
	lacks(t, atHome.Serve().Call("list_memories", nil).Raw, "Spoken in")
}

func TestVSCodeRunsTwoClientsHooksAsOne(t *testing.T) {
	u := newUser(t).WithoutModel()
	add(u, stackNote)
	u.Write("~/t.jsonl", `{"type":"user.message","data":{"content":"Why is it slow?"}}`+"\n"+`{"type":"assistant.message","data":{"content":"The disk."}}`+"\n")
	event := func(name string) object {
		return object{"hook_event_name": name, "timestamp": said, "session_id": "s", "prompt": "hello", "transcript_path": u.Path("~/t.jsonl")}
	}
	has(t, u.Hook("copilot", event("UserPromptSubmit")).Get("hookSpecificOutput.additionalContext").Str, stackNote)
	equal(t, u.Hook("claude", event("UserPromptSubmit")).Raw, "")
	u.Hook("copilot", event("Stop"))
	u.Hook("claude", event("Stop"))
	holds(t, u, stackNote, turn("Why is it slow?", "The disk."))
}

func TestCursorIsBriefedOnceAtItsStart(t *testing.T) {
	u := newUser(t).WithoutModel()
	add(u, stackNote)
	start := object{"hook_event_name": "sessionStart", "session_id": "c"}
	has(t, u.Hook("cursor", start).Get("additional_context").Str, stackNote)
	equal(t, u.Hook("cursor", start).Raw, "")
	equal(t, u.Hook("cursor", object{"hook_event_name": "beforeSubmitPrompt", "conversation_id": "c", "prompt": "hello"}).Raw, "")
}

func TestTheGuardLeavesASubagentsMemoryWhole(t *testing.T) {
	u := newUser(t).WithoutModel()
	for _, path := range []string{".claude/agent-memory/r/MEMORY.md", ".claude/agent-memory-local/r/MEMORY.md", "~/.claude/agent-memory/r/note.md"} {
		equal(t, u.Hook("claude", object{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": object{"file_path": u.Path(path)}}).Raw, "")
	}
}
