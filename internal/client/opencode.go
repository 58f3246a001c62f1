package client

import (
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/text"
)

// OpenCode has a plugin of ours, which sends events under Claude's names.
var OpenCode = register(&Client{
	Name:     "opencode",
	Title:    "OpenCode",
	Command:  "opencode",
	Approval: "restart it",
	place:    4,

	Folder:         ".config/opencode",
	FolderVariable: "XDG_CONFIG_HOME/opencode",
	User:           Settings{"opencode.json", "plugins/memorize.js"},
	Project:        Settings{"opencode.json", ".opencode/plugins/memorize.js"},
	Servers: Servers{
		Key:    "mcp",
		EnvKey: "environment",
		Fill: func(entry map[string]any, command []string) {
			entry["type"] = "local"
			entry["command"] = command
		},
		AlsoJSONC: true,
	},
	Hooks: Hooks{
		Layout: Plugin,
		Events: []Hook{
			{Prompt, "UserPromptSubmit", ""},
			{Subagent, "SubagentStart", ""},
			{TurnEnd, "Stop", ""},
			{BeforeTool, "PreToolUse", ""},
			{AfterTool, "PostToolUse", ""},
		},
	},

	Tools:    Tools{Reads: "read", Writes: "write|edit|multiedit|patch|apply_patch", Runs: "bash"},
	word:     wordAsGemini,
	Headless: headlessOpenCode,

	Instructions:     [][]string{{"AGENTS.md"}, {"CLAUDE.md"}},
	UserInstructions: []string{"AGENTS.md"},
})

var openCodeData = Client{Folder: ".local/share/opencode", FolderVariable: "XDG_DATA_HOME/opencode"}

// OpenCodeDatabases returns where OpenCode, which writes no transcripts, keeps its conversations.
func OpenCodeDatabases() []string { return openCodeData.Glob("opencode*.db") }

func headlessOpenCode(_ *Client, _ string, query Query) (Call, error) {
	users, err := query("debug", "config", "--pure")
	if err != nil {
		return Call{}, err
	}
	servers := object{}
	for name := range users.Get("mcp").Map() {
		servers[name] = object{"enabled": false}
	}
	reader := object{"prompt": systemPrompt, "permission": object{"*": "deny"}}
	settings := object{"share": "disabled", "snapshot": false, "mcp": servers, "agent": object{"memorize-reader": reader}}
	// With no login, OpenCode would fall back on its maker's free models, to which the user may never have sent anything.
	logins, _ := os.ReadFile(openCodeData.Path("auth.json"))
	if !strings.HasPrefix(users.Get("model").Str, "opencode/") && !gjson.GetBytes(logins, "opencode").Exists() {
		disabled, _ := users.Get("disabled_providers").Value().([]any)
		settings["disabled_providers"] = append(disabled, "opencode")
	}
	return Call{
		Args:  []string{"run", "--pure", "--agent", "memorize-reader", "--title", "memorize"},
		Env:   []string{"OPENCODE_DB=:memory:", "OPENCODE_AUTO_SHARE=false", "OPENCODE_DISABLE_PROJECT_CONFIG=false"},
		Files: map[string]string{"opencode.json": text.JSON(settings, "")},
		Hint:  "; if it has no model, run `opencode auth login`, or name one in your own opencode.json",
	}, nil
}
