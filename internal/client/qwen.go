package client

import (
	"cmp"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/shell"
)

var qwenTools = Tools{Reads: "read_file", Writes: "write_file|edit|notebook_edit", Runs: "run_shell_command"}

var _ = register(&Client{
	Name:     "qwen",
	Title:    "Qwen Code",
	Command:  "qwen",
	Approval: "restart it; in a project, trust the folder and approve the memorize server",
	place:    6,

	Folder:         ".qwen",
	FolderVariable: "QWEN_HOME",
	User:           Settings{"settings.json", "settings.json"},
	Project:        Settings{".qwen/settings.json", ".qwen/settings.json"},
	Servers:        usualServers,
	Hooks: Hooks{
		Layout: Grouped,
		Events: []Hook{
			{Prompt, "UserPromptSubmit", ""},
			{Compaction, "PostCompact", ""},
			{TurnEnd, "Stop", ""},
			{End, "SessionEnd", ""},
			{BeforeTool, "PreToolUse", qwenTools.guarded()},
			{AfterTool, "PostToolUse", qwenTools.matcher()},
			{AfterTool, "PostToolUseFailure", qwenTools.Runs},
		},
		Handler: usualHandler,
		Windows: shell.Cmd,
	},
	TurnedOff: disablesAllHooks,

	ProjectVariable: "QWEN_PROJECT_DIR",
	Tools:           qwenTools,
	sent:            func(gjson.Result) bool { return os.Getenv("QWEN_PROJECT_DIR") != "" },
	adapt:           adaptQwen,
	word:            wordAsClaude,

	Transcripts:      []string{"projects/*/chats/*.jsonl"},
	Memory:           []string{"memories", "projects/*/memory"},
	Instructions:     [][]string{{"QWEN.md", "AGENTS.md"}},
	UserInstructions: []string{"QWEN.md"},
	Index:            "projects/*/memory/MEMORY.md",
	Includes:         true,
})

func adaptQwen(_ *Client, raw gjson.Result, e *Event) {
	e.Prompt = cmp.Or(e.Prompt, raw.Get("submitted_prompt").Str)
	if e.Moment == Prompt && e.Prompt == "" { // it comes again after each tool
		e.Moment = 0
	}
	if _, output, isFramed := strings.Cut(e.Failure, "\nOutput: "); isFramed {
		e.Failure = output
	}
}
