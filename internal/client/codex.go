package client

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/files"
	"memorize/internal/shell"
	"memorize/internal/text"
)

// codexTools also has the shell, since a patch can come as a command, and a read always does.
const codexTools = "apply_patch|Write|Edit|Bash"

var _ = register(&Client{
	Name:    "codex",
	Title:   "Codex",
	Command: "codex",
	Approval: "start it and approve the hooks on its review screen, or it skips them; " +
		"in a project, trust the folder too",
	place: 5,

	Folder:         ".codex",
	FolderVariable: "CODEX_HOME",
	User:           Settings{"config.toml", "hooks.json"},
	Project:        Settings{".codex/config.toml", ".codex/hooks.json"},
	Servers:        Servers{Key: "mcp_servers", EnvKey: "env", Fill: fillCodex},
	Hooks: Hooks{
		Layout: Grouped,
		Events: []Hook{
			{Prompt, "UserPromptSubmit", ""},
			{Compaction, "SessionStart", "compact"},
			{TurnEnd, "Stop", ""},
			{End, "SessionEnd", ""},
			{BeforeTool, "PreToolUse", codexTools},
			{AfterTool, "PostToolUse", codexTools},
		},
		Handler:    usualHandler,
		EndSeconds: 3,
		Windows:    shell.PowerShell,
		PlainJSON:  true,
	},

	Tools: Tools{Writes: "apply_patch", Runs: "Bash"},
	sent: func(event gjson.Result) bool {
		return event.Get("turn_id").Str != "" || os.Getenv("CLAUDE_PROJECT_DIR") == ""
	},
	adapt:    adaptCodex,
	word:     wordAsClaude,
	Headless: headlessCodex,

	Transcripts: []string{
		"sessions/*/*/*/*.jsonl", "sessions/*/*/*/*.jsonl.zst", "sessions/*.jsonl", "sessions/*.json",
		"archived_sessions/*.jsonl", "archived_sessions/*.jsonl.zst",
	},
	Memory:           []string{"memories"},
	Instructions:     [][]string{{"AGENTS.override.md"}, {"AGENTS.md"}},
	UserInstructions: []string{"AGENTS.md"},
})

// sharedVariables are the settings that a server reads, and what says where it downloads from.
var sharedVariables = strings.Fields(`MEMORIZE_CONFIG_DIR MEMORIZE_DB_PATH MEMORIZE_MODEL_DIR MEMORIZE_API_URL MEMORIZE_API_TOKEN
	MEMORIZE_USER_ID ORT_DYLIB_PATH XDG_CACHE_HOME MEMORIZE_API_PROJECTS MEMORIZE_LANGUAGES MEMORIZE_CAPTURE MEMORIZE_PROJECT_DIR
	MEMORIZE_RECALL MEMORIZE_HOLD MEMORIZE_LEARN MEMORIZE_LEARN_COMMAND CODEX_HOME
	HF_ENDPOINT HF_HUB_OFFLINE HTTPS_PROXY HTTP_PROXY NO_PROXY https_proxy http_proxy no_proxy SSL_CERT_FILE SSL_CERT_DIR
	PIP_INDEX_URL npm_config_registry NPM_CONFIG_REGISTRY`)

// fillCodex names our variables. Codex gives hooks the whole environment, and a server only what is named.
func fillCodex(entry map[string]any, command []string) {
	fillCommand(entry, command)
	names, _ := entry["env_vars"].([]any)
	for _, name := range sharedVariables {
		if !slices.Contains(names, any(name)) {
			names = append(slices.Clip(names), name)
		}
	}
	entry["env_vars"] = names
}

// adaptCodex takes a command for failed unless the transcript says otherwise: the event has no exit status.
func adaptCodex(_ *Client, raw gjson.Result, e *Event) {
	if e.Moment != AfterTool || e.Command() == "" {
		return
	}
	const tailBytes = 256 << 10
	id := raw.Get("tool_use_id").Str
	for line := range bytes.Lines(files.Tail(e.Transcript, tailBytes)) {
		if !bytes.Contains(line, []byte(id)) {
			continue
		}
		item := gjson.GetBytes(line, "payload.item")
		if item.Get("id").Str == id && item.Get("exit_code").Raw == "0" {
			return
		}
	}
	e.Failure = raw.Get("tool_response").Str
	e.MayHaveWorked = true
}

// headlessCodex keeps the user's settings, which name the provider, so it has to turn off each of their servers.
func headlessCodex(_ *Client, dir string, query Query) (Call, error) {
	servers, err := query("mcp", "list", "--json", "-c", "features.plugins=false")
	if err != nil {
		return Call{}, err
	}
	catalog, err := query("debug", "models")
	if err != nil {
		return Call{}, err
	}
	settings := []string{
		"model_catalog_json=" + filepath.Join(dir, "models.json"),
		"model_instructions_file=" + filepath.Join(dir, "system.md"), "include_permissions_instructions=false",
		"web_search=disabled", "notify=[]", "skills.include_instructions=false", "project_doc_max_bytes=0",
		"tools.experimental_request_user_input.enabled=false", "tools.update_plan.enabled=false",
	}
	for _, feature := range strings.Fields("hooks plugins apps memories shell_tool multi_agent multi_agent_v2 code_mode goals view_image image_generation sleep_tool") {
		settings = append(settings, "features."+feature+"=false")
	}
	for _, name := range servers.Get("#.name").Array() {
		settings = append(settings, "mcp_servers."+name.Str+".enabled=false")
	}
	args := []string{"exec", "--skip-git-repo-check", "--ephemeral", "--sandbox", "read-only", "--color", "never"}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	return Call{Args: append(args, "-"), Files: map[string]string{"models.json": withoutTools(catalog), "system.md": systemPrompt}}, nil
}

// withoutTools edits Codex's list of models, since a model's entry there brings tools that no setting removes.
func withoutTools(catalog gjson.Result) string {
	var models []map[string]any
	_ = json.Unmarshal([]byte(catalog.Get("models").Raw), &models) // Codex refuses an empty list
	for _, model := range models {
		delete(model, "apply_patch_tool_type")
		delete(model, "tool_mode")
		delete(model, "multi_agent_version")
		model["experimental_supported_tools"] = []string{}
		model["supports_search_tool"] = false
	}
	return text.JSON(object{"models": models}, "")
}
