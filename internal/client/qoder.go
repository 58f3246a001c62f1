package client

import (
	"os"

	"github.com/tidwall/gjson"

	"memorize/internal/shell"
)

var qoderTools = Tools{Reads: "Read", Writes: "Write|Edit|SearchReplace|NotebookEdit", Runs: "Bash"}

var _ = register(&Client{
	Name:     "qoder",
	Title:    "Qoder",
	Command:  "qodercli",
	Approval: "restart it; in a project, trust the folder and enable the memorize server",
	place:    3,

	Folder:         ".qoder",
	FolderVariable: "QODER_CONFIG_DIR",
	User:           Settings{"settings.json", "settings.json"},
	Project:        Settings{".mcp.json", ".qoder/settings.json"},
	Servers:        usualServers,
	Hooks: Hooks{
		Layout: Grouped,
		Events: []Hook{
			{Prompt, "UserPromptSubmit", ""},
			{Compaction, "PostCompact", ""},
			{TurnEnd, "Stop", ""},
			{End, "SessionEnd", ""},
			{BeforeTool, "PreToolUse", qoderTools.guarded()},
			{AfterTool, "PostToolUse", qoderTools.matcher()},
			{AfterTool, "PostToolUseFailure", qoderTools.Runs},
		},
		Handler: usualHandler,
		Windows: shell.POSIX,
	},
	TurnedOff: disablesAllHooks,

	ProjectVariable: "QODER_PROJECT_DIR",
	Tools:           qoderTools,
	sent: func(event gjson.Result) bool {
		return os.Getenv("QODER_PROJECT_DIR") != "" && event.Get("turn_id").Str == ""
	},
	word: func(r Reply) any {
		reply := wordAsClaude(r).(object)
		if r.Denial != "" {
			reply["decision"] = "block"
			reply["reason"] = r.Denial
		}
		return reply
	},

	Transcripts:      []string{"projects/*/*.jsonl"},
	Memory:           []string{"memory", "projects/*/memory"},
	Instructions:     [][]string{{"AGENTS.md"}},
	UserInstructions: []string{"AGENTS.md"},
})
