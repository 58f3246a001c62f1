//go:build windows

package tests

import (
	"os"
	"path/filepath"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// These run on Windows, and under Wine through scripts/wine.sh.

func TestWindowsStoresSearchesAndRecallsBesideAServer(t *testing.T) {
	u := newUser(t)
	const note = "The automobile will not start when its battery is flat"
	server := u.Serve()
	server.Call("add_memory", object{"text": note})
	equal(t, u.JSON("search", "my car is broken").Get("results.0.text").Str, note)
	has(t, u.Prompt("s", "Why will the automobile not start?"), note)
	u.Hook("gemini", object{
		"hook_event_name": "AfterAgent", "session_id": "s",
		"prompt": "Why is the disk full?", "prompt_response": "The journal had grown, so I vacuumed it.",
	})
	has(t, server.Call("search_memories", object{"query": "disk full"}).Raw, "vacuumed")
	guarded := object{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": object{"file_path": u.Path("MEMORY.md")}}
	equal(t, u.Hook("claude", guarded).Get("hookSpecificOutput.permissionDecision").Str, "deny")
}

func TestWindowsInstallsForEachShellAndOverARunningCopy(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Home = u.Path("../a home")
	u = u.With("HOME="+u.Home, "USERPROFILE="+u.Home)
	u.Binary = u.Path("../download/memorize.exe")
	program := u.Read(another(t).Binary)
	u.Write(u.Binary, program)
	u = u.With("PATH=" + filepath.Join(os.Getenv("SYSTEMROOT"), "system32"))
	install := []string{"install", "--global", "--platform", "claude,gemini,qwen"}
	u.Run(install...)
	copied := u.Path("~/.memorize-mcp/bin/memorize.exe")
	command := func(path, event string) string {
		return gjson.Get(u.Read(path), "hooks."+event+".0.hooks.0.command").Str
	}
	equal(t, command("~/.gemini/settings.json", "BeforeAgent"), "& '"+filepath.ToSlash(copied)+"' hook gemini")
	equal(t, command("~/.claude/settings.json", "UserPromptSubmit"), "'"+filepath.ToSlash(copied)+"' hook claude")
	has(t, u.Run(install...), "nothing to change")

	add(u, "The shop is built with Go")
	u.Write("hook.bat", "@"+command("~/.qwen/settings.json", "UserPromptSubmit"))
	event := object{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "What is the shop built with?"}
	has(t, u.Finish(u.Program("cmd", "/c", "hook.bat"), event.String()).Out, "built with Go")

	running := u.Connect(&sdk.CommandTransport{Command: u.Program(copied)}, nil, "")
	u.Write(u.Binary, program+"newer")
	u.Run(install...)
	equal(t, len(u.Read(copied)), len(program+"newer"))
	running.Call("list_memories", nil)
}

func TestWindowsNamesAMissingVisualC(t *testing.T) {
	if os.Getenv("WINEDLLOVERRIDES") != "msvcp140=d" {
		t.Skip("only Wine can hide a system library")
	}
	r := newUser(t).Try("setup")
	fails(t, r, "Visual C++ Redistributable")
	lacks(t, r.Err, "memorize setup")
}
