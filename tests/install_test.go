//go:build unix

package tests

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
)

// newInstaller has an awkward home folder, and no memorize on PATH.
func newInstaller(t *testing.T) *user {
	u := newUser(t)
	home := filepath.Join(filepath.Dir(u.Home), "O'Neil (王) x")
	u.Check(os.Rename(u.Home, home))
	u.Home = home
	_, path, _ := strings.Cut(os.Getenv("PATH"), ":")
	u = u.With("HOME="+home, "PATH="+path)
	u.Git("init", "-q")
	return u
}

// tree returns the user's files, without our own folder and git's.
func tree(u *user) map[string]string {
	all := map[string]string{}
	u.Check(filepath.WalkDir(filepath.Dir(u.Home), func(path string, entry fs.DirEntry, err error) error {
		if entry.Name() == ".memorize-mcp" || entry.Name() == ".git" || entry.Name() == "Library" {
			return fs.SkipDir
		} else if !entry.IsDir() {
			all[path] = entry.Type().String() + u.Read(path)
		}
		return err
	}))
	return all
}

func settingsIn(u *user, path string) gjson.Result {
	if strings.HasSuffix(path, ".toml") {
		var parsed object
		u.Check(toml.Unmarshal([]byte(u.Read(path)), &parsed))
		return gjson.Parse(parsed.String())
	}
	plain, err := hujson.Standardize([]byte(strings.TrimPrefix(u.Read(path), "\uFEFF")))
	u.Check(err)
	return gjson.ParseBytes(plain)
}

const foreignHook = `{"hooks": [{"type": "command", "command": "other-tool hook memorize"}]}`

var existing = map[string]string{
	"~/.claude.json":                    `{"zeta":1,"mcpServers":{},"alpha":12345678901234567890}`,
	"~/dotfiles/claude.json":            "{\n\t\"model\": \"opus\",\n\t\"hooks\": {\n\t\t\"Stop\": [\n\t\t\t" + foreignHook + "\n\t\t]\n\t}\n}\n",
	"~/.gemini/settings.json":           "\uFEFF{\r\n  // my theme\r\n  \"theme\": \"dark\" // the best\r\n}\r\n",
	"~/.qoder/settings.json":            "{}",
	"~/.codex/config.toml":              "# mine\nmodel = \"x\"\n\n[mcp_servers.other]\ncommand = \"other\" # keep",
	"~/.codex/hooks.json":               `{"hooks": {"Stop": [` + foreignHook + `]}}`,
	"~/.config/opencode/opencode.jsonc": "{\n  /* servers */\n  \"mcp\": {\n    \"other\": {\"type\": \"local\", \"command\": [\"x\"]},\n  },\n}\n",
	"AGENTS.md":                         "# Rules\nBe kind.",
	".mcp.json":                         "",
}

func TestInstallKeepsWhatIsThereAndUninstallRestoresIt(t *testing.T) {
	u := newInstaller(t)
	for path, text := range existing {
		u.Write(path, text)
	}
	u.Check(os.Mkdir(u.Path("~/.claude"), 0o755))
	u.Check(os.Symlink(u.Path("~/dotfiles/claude.json"), u.Path("~/.claude/settings.json")))
	u.Write("MEMORY.md", "- a fact")
	original := tree(u)
	for _, scope := range []string{"--global", "--global=false"} {
		has(t, u.Run("install", scope, "--dry-run"), "would have changed")
		equal(t, tree(u), original)
		has(t, u.Run("install", scope), "approve the hooks", "trust the folder", "memorize import", "MEMORY.md")
		once := tree(u)
		has(t, u.Run("install", scope), "nothing to change")
		equal(t, tree(u), once)
		has(t, u.Run("doctor"), "Claude Code", "Gemini CLI", "Qoder", "OpenCode", "Codex", "use one store")
		if scope == "--global" {
			has(t, u.Read("~/.gemini/settings.json"), "\uFEFF{\r\n  // my theme\r\n  \"theme\": \"dark\", // the best\r\n")
			has(t, u.Read("~/.codex/config.toml"), existing["~/.codex/config.toml"])
			has(t, u.Read("~/dotfiles/claude.json"), "\"model\": \"opus\",\n\t\"hooks\"", foreignHook, "\n\t\t\"UserPromptSubmit\"")
			equal(t, settingsIn(u, "~/.codex/hooks.json").Get("hooks.Stop.0").Raw, foreignHook)
			equal(t, settingsIn(u, "~/.gemini/settings.json").Get("hooks.BeforeAgent.0.hooks.0.timeout").Int(), int64(10000))
		} else {
			has(t, u.Read("AGENTS.md"), "Be kind.\n\n<!-- memorize:start -->", "search_memories")
			lacks(t, everyFile(u, "."), filepath.Dir(u.Home))
		}
		u.Run("uninstall", scope)
		equal(t, tree(u), original)
	}
}

func TestUninstallKeepsLaterEdits(t *testing.T) {
	u := newInstaller(t)
	u.Run("install", "--global", "--platform", "codex,gemini")
	u.Write("~/.codex/config.toml", u.Read("~/.codex/config.toml")+"\n# trust\n[projects.\"/a\"]\ntrust_level = \"trusted\"\n")
	u.Write("~/.gemini/settings.json", strings.Replace(u.Read("~/.gemini/settings.json"), "{\n", "{\n  // mine\n  \"theme\": \"dark\",\n", 1))
	u.Run("uninstall", "--global")
	equal(t, strings.TrimSpace(u.Read("~/.codex/config.toml")), "# trust\n[projects.\"/a\"]\ntrust_level = \"trusted\"")
	equal(t, u.Read("~/.gemini/settings.json"), "{\n  // mine\n  \"theme\": \"dark\"\n}\n")
}

func TestInstalledCommandsRunAndShareAStore(t *testing.T) {
	for _, c := range []struct{ scope, servers, hooks string }{
		{"--global", "~/.claude.json", "~/.claude/settings.json"}, {"--global=false", ".mcp.json", ".claude/settings.json"},
	} {
		t.Run(c.scope, func(t *testing.T) {
			u := newInstaller(t)
			store := u.Path("~/my 'store'")
			u.Write(c.servers, object{"mcpServers": object{"memorize": object{"command": "npx", "args": []string{"old", "--db-path", store}, "timeout": 9}}}.String())
			u.Run("install", "--platform", "claude", c.scope)
			u.Run("install", "--platform", "claude", c.scope)
			entry := settingsIn(u, c.servers).Get("mcpServers.memorize")
			equal(t, entry.Get("timeout").Int(), int64(9))
			s := u.Connect(&sdk.CommandTransport{Command: u.Program(entry.Get("command").Str, stringsAt(entry, "args")...)}, nil, "")
			s.Call("add_memory", object{"text": stackNote})
			s.Close()
			has(t, u.Read(store+"/memorize_data.json"), stackNote)
			command := settingsIn(u, c.hooks).Get("hooks.UserPromptSubmit.0.hooks.0.command").Str
			event := object{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "hello", "cwd": u.Dir}.String()
			has(t, u.Finish(u.Program("sh", "-c", command), event).Out, "FastAPI")
			u.Commit()
			lacks(t, u.Git("log", "-p"), u.Home)

			u.Run("uninstall", "--platform", "codex", "--remove-sessions")
			has(t, u.Finish(u.Program("sh", "-c", command), event).Out, "FastAPI")
			u.Check(os.RemoveAll(u.Path("~/.memorize-mcp/bin")))
			r := u.Finish(u.Program("sh", "-c", command), event)
			equal(t, []any{r.Status, r.Out + r.Err}, []any{0, ""})
			has(t, u.Try("doctor").Out, "is missing; run `memorize install --platform claude")
		})
	}
}

func TestInstallTypes(t *testing.T) {
	u := newInstaller(t)
	events := func() []string { return stringsAt(settingsIn(u, ".claude/settings.json"), "hooks.@keys") }
	u.Run("install", "--platform=claude", "--platform=qoder", "--type=write")
	equal(t, events(), []string{"Stop", "SessionEnd", "PreToolUse"})
	u.Run("install", "--platform=claude", "--type=read")
	equal(t, events(), []string{"UserPromptSubmit", "SessionStart", "SubagentStart", "PostToolUse", "PostToolUseFailure"})
	u.Run("install", "--platform=claude")
	u.Run("uninstall", "--platform=claude", "--type=read")
	equal(t, events(), []string{"Stop", "SessionEnd", "PreToolUse"})
	u.Run("uninstall", "--platform=claude")
	has(t, u.Read(".mcp.json")+u.Read("AGENTS.md"), "exec memorize", "search_memories") // Qoder still needs them
	u.Run("uninstall")
	equal(t, tree(u), map[string]string{})
}

func TestInstallLeavesAloneWhatItCannotEdit(t *testing.T) {
	u := newInstaller(t)
	u.Write(".claude/settings.json", `{"hooks": `)
	u.Write(".gemini/settings.json", `{"hooks": []}`)
	u.Write(".codex/config.toml", `mcp_servers.memorize = {command = "x"}`)
	u.Write("../outside.json", "{}")
	u.Check(os.Symlink(u.Path("../outside.json"), u.Path("opencode.json")))
	before := tree(u)
	fails(t, u.Try("install", "--platform", "claude,gemini,codex,opencode"), "settings.json is left alone", "config.toml is left alone", "leads out of the project")
	equal(t, tree(u), before)
	fails(t, u.Try("install", "--platform", "vim"), "use claude, gemini")
	equal(t, u.Try("install", "--platform", "claude,qoder").Status, 1)
	has(t, u.Read(".qoder/settings.json"), "hook qoder")
}

func TestUninstallLeavesNoTrailingCommaAndNoForeignLoss(t *testing.T) {
	u := newInstaller(t)
	const mixed = `{"hooks": {"Stop": [{"hooks": [{"command": "./lint.sh && memorize hook claude"}, {"command": "memorize hook claude; say done"}]}]}}`
	const atURL = `{"mcpServers": {"memorize": {"url": "https://memory.example.com/mcp"}}}`
	u.Write(".gemini/settings.json", `{"mcpServers": {"other": {} /* work */, "memorize": {"command": "memorize"}}}`)
	u.Write(".claude/settings.json", mixed)
	u.Write(".mcp.json", atURL)
	fails(t, u.Try("install", "--platform", "claude"), "at a URL")
	u.Run("uninstall")
	equal(t, u.Read(".gemini/settings.json")+u.Read(".claude/settings.json")+u.Read(".mcp.json"), `{"mcpServers": {"other": {} /* work */}}`+mixed+atURL)
}

func TestInstallKeepsToTheStoreInUse(t *testing.T) {
	u := newInstaller(t)
	entry := func(more string) {
		u.Write("~/.claude.json", `{"mcpServers": {"memorize": {"command": "memorize", `+more+`}}}`)
	}
	entry(`"args": ["--db-path", "${UNSET}/team"]`)
	fails(t, u.Try("install", "--global", "--platform", "claude"), "variable")
	entry(`"env": {"MEMORIZE_API_URL": "https://memory.example.com"}`)
	fails(t, u.Try("install", "--global", "--platform", "claude"), "for the server alone")
	entry(`"args": ["--db-path", "${HOME}/team"]`)
	u.Run("install", "--global", "--platform", "claude")
	u.Run("install", "--platform", "claude")
	add(u, "in the same store")
	has(t, u.Read("~/team/memorize_data.json"), "in the same store")
	u.Run("doctor")
	u.Run("install", "--platform", "claude", "--db-path", "other")
	has(t, u.Try("doctor").Out, "not that of the user's own hooks")
}

func TestDoctorSeesWhatAClientWouldNotRun(t *testing.T) {
	u := newInstaller(t)
	u.Write(".claude/settings.json", "{ // mine\n}")
	u.Write(".qoder/settings.json", `{"disableAllHooks": true}`)
	u.Write(".codex/config.toml", "[mcp_servers.memorize]\ncommand = 'x'\nenabled = false\n")
	u = u.With("MEMORIZE_API_TOKEN=sesame")
	for _, out := range []string{u.Run("install", "--platform", "all"), u.Try("doctor").Out} {
		has(t, out, "has a comment", "disableAllHooks", "turned off", "no token from the environment")
	}
}

func TestDoctorSeesThatHooksAndServerDisagree(t *testing.T) {
	u := newInstaller(t)
	u.Run("install", "--global", "--platform", "codex", "--db-path", "one")
	u.Write("~/.codex/config.toml", strings.Replace(u.Read("~/.codex/config.toml"), "/one", "/two", 1))
	has(t, u.Try("doctor").Out, "different stores")
	u.Run("install", "--global", "--platform", "codex")
	u.Run("doctor")
	has(t, u.Read("~/.codex/hooks.json"), "/two")
}

func TestThePluginTellsOnceOfAMissingBinary(t *testing.T) {
	u := newInstaller(t)
	root, err := filepath.Abs("..")
	u.Check(err)
	u = u.With("CLAUDE_PLUGIN_ROOT="+root+"/plugin", "extensionPath="+root, "CLAUDE_PROJECT_DIR="+u.Dir)
	run := func(file, event string) string {
		command := gjson.Get(u.Read(filepath.Join(root, file)), "hooks."+event+".0.hooks.0.command").Str
		r := u.Finish(u.Program("sh", "-c", command), object{"hook_event_name": event, "session_id": "s", "prompt": "hello", "cwd": u.Dir}.String())
		equal(t, r.Status, 0)
		return r.Out + r.Err
	}
	has(t, run("plugin/hooks/hooks.json", "UserPromptSubmit"), "systemMessage")
	equal(t, run("plugin/hooks/hooks.json", "UserPromptSubmit"), "")
	add(u, stackNote)
	u.Run("install", "--platform", "opencode")
	has(t, run("plugin/hooks/hooks.json", "UserPromptSubmit"), "FastAPI")
	has(t, run("hooks/hooks.json", "BeforeAgent"), "FastAPI")
	for _, manifest := range []string{"gemini-extension.json", "plugin/.claude-plugin/plugin.json"} {
		equal(t, "memorize version "+gjson.Get(u.Read(filepath.Join(root, manifest)), "version").Str+"\n", u.Run("--version"))
	}
}

func TestTheOpenCodePlugin(t *testing.T) {
	need(t, "node")
	u := newInstaller(t)
	add(u, stackNote)
	const fix = "Run corepack enable."
	add(u, "-q", "pnpm: command not found", fix)
	u.Run("install", "--platform", "opencode")
	u.Write("plugin.mjs", u.Read(".opencode/plugins/memorize.js"))
	driver, err := filepath.Abs("testdata/opencode.mjs")
	u.Check(err)
	r := u.Finish(u.Program("node", driver, u.Path("plugin.mjs")), "")
	out := gjson.Parse(r.Out)
	equal(t, r.Err, "")
	has(t, out.Get("injected.text").Str, stackNote)
	equal(t, out.Get("[injected.synthetic,again,subagent]").Raw, "[true,1,1]")
	has(t, out.Get("denied").Str, "add_memory")
	has(t, out.Get("afterCompaction").Str, stackNote)
	has(t, out.Get("failed.output").Str, "not found\n\n[Memory Recall]", fix)
	holds(t, u, stackNote, fix, "User: Why is it slow?\n\nAssistant: "+strings.TrimSpace(strings.Repeat("An index was missing. ", 6)))
}
