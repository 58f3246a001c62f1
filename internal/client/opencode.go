package client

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

	Tools: Tools{Reads: "read", Writes: "write|edit|multiedit|patch|apply_patch", Runs: "bash"},
	word:  wordAsGemini,

	Instructions:     [][]string{{"AGENTS.md"}, {"CLAUDE.md"}},
	UserInstructions: []string{"AGENTS.md"},
})

// OpenCodeDatabases returns where OpenCode, which writes no transcripts, keeps its conversations.
func OpenCodeDatabases() []string {
	data := Client{Folder: ".local/share/opencode", FolderVariable: "XDG_DATA_HOME/opencode"}
	return data.Glob("opencode*.db")
}
