//go:build unix

package tests

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

const (
	journalAsked = "Why is the disk full?"
	journalTurn  = "User: " + journalAsked + "\n\nAssistant: The journal had grown, so I vacuumed it."
)

// newerClients have lines and events in the shape that each really sends. Cursor's follow its documentation.
var newerClients = map[string]struct {
	hooks, command     string // the settings file, and the way to the prompt hook in it
	prompt, stop, tool string
	context, denial    string // the ways into the replies
	transcript, lines  string
}{
	"qwen": {
		"~/.qwen/settings.json", "hooks.UserPromptSubmit.0.hooks.0.command",
		`"UserPromptSubmit","session_id":"s","prompt":"hello"`, `"Stop","session_id":"s","transcript_path":"LOG"`,
		`"PreToolUse","tool_name":"edit","tool_input":{"file_path":"~/.qwen/memories/a.md"}`,
		"hookSpecificOutput.additionalContext", "hookSpecificOutput.permissionDecision",
		"~/.qwen/projects/p/chats/s.jsonl", `
{"sessionId":"s","type":"user","cwd":"DIR","version":"0","message":{"role":"user","parts":[{"text":"Why is the disk full?"},{"text":"injected"}]},"systemPayload":{"displayText":"Why is the disk full?"}}
{"sessionId":"s","type":"assistant","version":"0","message":{"role":"model","parts":[{"text":"Hmm.","thought":true},{"functionCall":{"id":"1","name":"edit","args":{"file_path":"DIR/a.conf"}}}]}}
{"sessionId":"s","type":"tool_result","version":"0","message":{"role":"user","parts":[{"functionResponse":{"id":"1"}}]},"toolCallResult":{"callId":"1","status":"success"}}
{"sessionId":"s","type":"user","subtype":"notification","version":"0","message":{"role":"user","parts":[{"text":"A task has ended"}]}}
{"sessionId":"s","type":"assistant","version":"0","message":{"role":"model","parts":[{"text":"The journal had grown, so I vacuumed it."}]}}`,
	},
	"copilot": {
		"~/.copilot/hooks/memorize.json", "hooks.UserPromptSubmit.0.bash",
		`"UserPromptSubmit","session_id":"s","prompt":"hello"`, `"Stop","session_id":"s","transcript_path":"LOG"`,
		`"PreToolUse","tool_name":"Write","tool_input":{"path":"MEMORY.md"}`,
		"additionalContext", "permissionDecision",
		"~/.copilot/session-state/s/events.jsonl", `
{"type":"session.start","data":{"sessionId":"s","context":{"cwd":"DIR"}}}
{"type":"user.message","data":{"content":"Why is the disk full?","transformedContent":"injected"}}
{"type":"user.message","agentId":"a","data":{"content":"A subagent's task"}}
{"type":"assistant.message","agentId":"a","data":{"content":"A subagent's report"}}
{"type":"tool.execution_complete","data":{"success":true,"fileEdits":[{"path":"DIR/a.conf"}]}}
{"type":"assistant.message","data":{"content":"The journal had grown, so I vacuumed it."}}
{"type":"hook.start","data":{"hookType":"agentStop"}}`,
	},
	"kimi": {
		"~/.kimi-code/config.toml", `hooks.#(event=="UserPromptSubmit").command`,
		`"UserPromptSubmit","session_id":"s","prompt":[{"type":"text","text":"hello"}]`, `"Stop","session_id":"s"`,
		`"PreToolUse","tool_name":"Write","tool_input":{"path":"MEMORY.md"}`,
		"", "hookSpecificOutput.permissionDecision",
		"~/.kimi-code/sessions/w/s/agents/main/wire.jsonl", `
{"type":"profile.bind","environmentDisclosure":{"cwd":"DIR"},"time":1798378783738}
{"type":"context.append_message","message":{"role":"user","content":[{"type":"text","text":"injected"}],"origin":{"kind":"hook_result"}},"time":1798378783738}
{"type":"context.append_message","message":{"role":"user","content":[{"type":"text","text":"Why is the disk full?"}],"origin":{"kind":"user"}},"time":1798378783738}
{"type":"context.append_loop_event","event":{"type":"tool.call","toolCallId":"1","name":"Edit","args":{"path":"a.conf"}},"time":1798378783738}
{"type":"context.append_loop_event","event":{"type":"tool.result","toolCallId":"1","result":{}},"time":1798378783738}
{"type":"context.append_loop_event","event":{"type":"content.part","part":{"type":"text","text":"The journal had grown, "}},"time":1798378783738}
{"type":"context.append_loop_event","event":{"type":"content.part","part":{"type":"text","text":"so I vacuumed it."}},"time":1798378783738}
{"type":"context.append_loop_event","event":{"type":"step.end","finishReason":"end_turn"},"time":1798378783738}`,
	},
	"cursor": {
		"~/.cursor/hooks.json", "hooks.beforeSubmitPrompt.0.command",
		`"beforeSubmitPrompt","conversation_id":"s","prompt":"hello"`, `"stop","conversation_id":"s","transcript_path":"LOG"`,
		`"preToolUse","tool_name":"Write","tool_input":{"file_path":"MEMORY.md"}`,
		"additional_context", "permission",
		"~/.cursor/projects/SLUG/agent-transcripts/s/s.jsonl", `
{"role":"user","message":{"content":[{"type":"text","text":"<timestamp>now</timestamp>\n<user_query>\nWhy is the disk full?\n</user_query>"}]}}
{"role":"assistant","message":{"content":[{"type":"tool_use","name":"StrReplace","input":{"path":"DIR/a.conf"}}]}}
{"role":"assistant","message":{"content":[{"type":"text","text":"The journal had grown, so I vacuumed it.\n\n[REDACTED]"}]}}
{"type":"turn_ended","status":"success"}`,
	},
}

func TestTheNewerClients(t *testing.T) {
	for name, c := range newerClients {
		t.Run(name, func(t *testing.T) {
			u := newInstaller(t).WithoutModel()
			add(u, stackNote)
			u.Run("install", "--global", "--platform", name)
			log := u.Path(strings.Replace(c.transcript, "SLUG", strings.NewReplacer("/", "-", "_", "-", ".", "-", " ", "-").Replace(u.Dir[1:]), 1))
			fill := strings.NewReplacer("DIR", u.Dir, "LOG", log, "~", u.Home)
			run := func(event string) string {
				command := settingsIn(u, c.hooks).Get(c.command).Str
				return u.Finish(u.Program("sh", "-c", command), fill.Replace(`{"cwd":"DIR","hook_event_name":`+event+`}`)).Out
			}
			block := run(c.prompt)
			if c.context != "" {
				block = gjson.Get(block, c.context).Str
			}
			equal(t, strings.HasPrefix(block, "[Memory Recall]") && strings.Contains(block, stackNote), true)
			equal(t, gjson.Get(run(c.tool), c.denial).Str, "deny")
			u.Write(log, fill.Replace(c.lines[1:])+"\n")
			equal(t, run(c.stop), "")
			holds(t, u, stackNote, journalTurn)
			has(t, u.Run("import", "--history"), "1 with nothing new")
			u.Run("import", "--history", "--db-path", "../second")
			has(t, u.Run("list", "--db-path", "../second", "--file", "a.conf"), journalAsked)
		})
	}
}

func TestQwensEmptyPromptsAreNone(t *testing.T) {
	u := newUser(t).WithoutModel()
	add(u, stackNote)
	equal(t, u.Hook("qwen", object{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": ""}).Raw, "")
}

func TestClientsThatRunClaudesHooksGetOneInjection(t *testing.T) {
	u := newUser(t).WithoutModel()
	add(u, stackNote)
	copilot := u.With("COPILOT_PROJECT_DIR="+u.Dir, "CLAUDE_PROJECT_DIR="+u.Dir)
	event := object{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "hello"}
	has(t, copilot.Hook("claude", event).Get("additionalContext").Str, stackNote)
	equal(t, copilot.Hook("copilot", event).Raw, "")
	event = object{"hook_event_name": "beforeSubmitPrompt", "conversation_id": "c", "prompt": "hello", "cursor_version": "3"}
	has(t, u.Hook("claude", event).Get("additional_context").Str, stackNote)
	equal(t, u.Hook("cursor", event).Raw, "")
}

func TestEveryClientInstallsAndUninstallsCleanly(t *testing.T) {
	u := newInstaller(t)
	u.Write("~/.kimi-code/config.toml", "model = 'k'\nhooks = []\n\n[providers.a]\nkey = 'b'\n")
	u.Write("~/.cursor/hooks.json", `{"version": 1, "hooks": {"stop": [{"command": "./notify.sh"}]}}`)
	u.Write("~/.config/zed/settings.json", "// Zed\n{\n  \"vim_mode\": true,\n}\n")
	original := tree(u)
	for _, scope := range []string{"--global", "--global=false"} {
		u.Run("install", scope, "--platform", "all")
		has(t, u.Run("install", scope, "--platform", "all"), "nothing to change")
		has(t, u.Run("doctor"), "Qwen Code", "Copilot CLI", "Cursor", "VS Code", "the server is registered")
		if scope == "--global" && runtime.GOOS == "linux" {
			for path, key := range map[string]string{
				"~/.config/Claude/claude_desktop_config.json": "mcpServers", "~/.config/Code/User/mcp.json": "servers",
				"~/.codeium/windsurf/mcp_config.json": "mcpServers", "~/.config/zed/settings.json": "context_servers",
			} {
				has(t, settingsIn(u, path).Get(key+".memorize.command").Str, "bin/memorize")
			}
		}
		u.Run("uninstall", scope, "--type", "read")
		has(t, u.Run("doctor"), "the server is registered")
		u.Run("uninstall", scope)
		equal(t, tree(u), original)
	}
	fails(t, u.Try("install", "--platform", "claude-desktop"), "use --global")
	has(t, u.Run("install", "--platform", "kimi"), "--global --platform kimi")
}

func TestCursorsServerIsToldItsProject(t *testing.T) {
	u := newInstaller(t).WithoutModel()
	u.Run("install", "--global", "--platform", "cursor")
	entry := settingsIn(u, "~/.cursor/mcp.json").Get("mcpServers.memorize")
	equal(t, entry.Get("env.MEMORIZE_PROJECT_DIR").Str, "${workspaceFolder}")
	started := u.In("~/").With("MEMORIZE_PROJECT_DIR=" + u.Dir).Program(entry.Get("command").Str)
	u.Connect(&sdk.CommandTransport{Command: started}, nil, "").Call("add_memory", object{"text": stackNote})
	has(t, u.Prompt("s", "hello"), stackNote)
}

func TestClientsFoldersFollowTheirVariables(t *testing.T) {
	u := newInstaller(t)
	for variable, file := range map[string]string{
		"GEMINI_CLI_HOME": ".gemini/settings.json", "QODER_CONFIG_DIR": "settings.json", "QWEN_HOME": "settings.json",
		"COPILOT_HOME": "mcp-config.json", "KIMI_CODE_HOME": "mcp.json",
	} {
		name, _, _ := strings.Cut(strings.ToLower(variable), "_")
		u.With(variable+"="+u.Path("../"+name)).Run("install", "--global", "--platform", name)
		has(t, u.Read(filepath.Join("..", name, file)), "mcpServers")
	}
}

func TestThePredecessorsEntriesAreReplaced(t *testing.T) {
	u := newInstaller(t)
	store := u.Path("~/qa")
	args := []string{"-y", "qa-memorize-mcp", "--db-path", store, "--hook-port", "19533"}
	u.Write("~/.gemini/settings.json", object{"mcpServers": object{"qa-memorize-mcp": object{"command": "npx", "args": args}}}.String())
	u.Write("~/.codex/config.toml", "[mcp_servers.qa-memorize-mcp]\ncommand = 'qa-memorize-mcp'\nargs = [\"--db-path="+store+"\"]\n")
	has(t, u.Run("doctor"), "qa-memorize-mcp is still registered")
	u.Run("install", "--global", "--platform", "gemini,codex")
	for path, key := range map[string]string{"~/.gemini/settings.json": "mcpServers", "~/.codex/config.toml": "mcp_servers"} {
		equal(t, stringsAt(settingsIn(u, path), key+".@keys"), []string{"memorize"})
		equal(t, stringsAt(settingsIn(u, path), key+".memorize.args")[:2], []string{"--db-path", store})
	}
	has(t, u.Read("~/.gemini/settings.json"), "hook gemini --db-path", "19533")
}

func TestDoctorSeesSwitchesAnOlderInstallAndARefusedRepository(t *testing.T) {
	u := newInstaller(t)
	u.Run("install", "--platform", "claude,gemini")
	const released = `{"hooks": [{"type": "command", "timeout": 10,
		"command": "PATH=\"$HOME/.memorize-mcp/bin:$PATH\"; memorize hook claude 2>/dev/null || true"}]}`
	u.Write(".claude/settings.json", `{"hooks": {"UserPromptSubmit": [`+released+`]}}`)
	has(t, u.Run("doctor"), "an older install lacks")
	u.Run("install", "--platform", "claude")
	lacks(t, u.Run("doctor")+u.Read(".claude/settings.json"), "an older install lacks", "PATH=")

	u.Write("~/.gemini/settings.json", "{ // mine\n \"hooksConfig\": {\"enabled\": false}}")
	r := u.Try("doctor")
	equal(t, r.Status, 1)
	has(t, r.Out, u.Path("~/.gemini/settings.json")+" has hooksConfig.enabled: false")
	u.Check(os.Remove(u.Path("~/.gemini/settings.json")))

	r = u.With("GIT_TEST_ASSUME_DIFFERENT_OWNER=1").Try("doctor")
	equal(t, r.Status, 1)
	has(t, r.Out, "safe.directory")
}

func TestDoctorPassesInTheHomeFolder(t *testing.T) {
	u := newInstaller(t).In("~/")
	u.Run("install", "--global", "--platform", "claude,gemini")
	lacks(t, u.Run("doctor"), "for this project")
}

func TestAProjectsServerStartsWhereItWasLaunched(t *testing.T) {
	u := newInstaller(t).WithoutModel()
	u.Run("install", "--platform", "claude")
	u.Check(os.MkdirAll(u.Path("api/.memorize"), 0o755))
	entry := settingsIn(u, ".mcp.json").Get("mcpServers.memorize")
	started := u.In("api").Program(entry.Get("command").Str, stringsAt(entry, "args")...)
	s := u.Connect(&sdk.CommandTransport{Command: started}, nil, "")
	s.Call("add_memory", object{"text": stackNote})
	s.Close()
	has(t, u.Read("api/.memorize/memorize_data.json"), stackNote)
}

func TestClientsThatHaveMovedTheirSettings(t *testing.T) {
	u := newInstaller(t)
	u = u.With("LOCALAPPDATA=" + u.Path("~/Local"))
	u.Write("~/.config/devin/mcp_config.json", "{}")
	u.Write("~/Local/Packages/Claude_abc/Settings/settings.dat", "")
	u.Run("install", "--global", "--platform", "windsurf,claude-desktop")
	for _, path := range []string{"~/.config/devin/mcp_config.json", "~/Local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json"} {
		has(t, settingsIn(u, path).Get("mcpServers.memorize.command").Str, "memorize")
	}
}
