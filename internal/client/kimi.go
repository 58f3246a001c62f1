package client

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/shell"
)

var kimiTools = Tools{Writes: "Write|Edit", Runs: "Bash"}

const kimiLog = "agents/main/wire.jsonl"

// Kimi drops what a hook says after a tool, and reads no hooks from a project.
var _ = register(&Client{
	Name:     "kimi",
	Title:    "Kimi Code",
	Command:  "kimi",
	Approval: "restart it; in a project, trust the folder",
	place:    8,

	Folder:         ".kimi-code",
	FolderVariable: "KIMI_CODE_HOME",
	User:           Settings{"mcp.json", "config.toml"},
	Project:        Settings{Server: ".mcp.json"},
	Servers:        usualServers,
	Hooks: Hooks{
		Layout: Tables,
		Events: []Hook{
			{Prompt, "UserPromptSubmit", ""},
			{Compaction, "PostCompact", ""},
			{TurnEnd, "Stop", ""},
			{End, "SessionEnd", ""},
			{BeforeTool, "PreToolUse", kimiTools.guarded()},
		},
		Handler: func(command string) Handler { return Handler{Command: command, Timeout: hookSeconds} },
		Windows: shell.Cmd,
	},

	Tools: kimiTools,
	adapt: adaptKimi,
	word: func(r Reply) any {
		if r.Denial != "" {
			return wordAsClaude(r)
		}
		return strings.TrimSpace(r.Notice + "\n" + r.Context)
	},

	Transcripts: []string{"sessions/*/*/" + kimiLog},
	Ending:      Ending{Open: `"type":"step.begin"`, Closed: `"finishReason":"end_turn"`},
	Origin: func(_ *Client, path string) (id, dir string) {
		return filepath.Base(strings.TrimSuffix(filepath.ToSlash(path), kimiLog)), ""
	},
	Instructions:     [][]string{{"AGENTS.md", ".kimi-code/AGENTS.md"}},
	UserInstructions: []string{"AGENTS.md"},
})

func adaptKimi(c *Client, raw gjson.Result, e *Event) {
	for _, text := range raw.Get(`prompt.#(type=="text")#.text`).ForEach {
		e.Prompt = strings.TrimSpace(e.Prompt + "\n" + text.Str)
	}
	if e.Moment.Job() != Capture && e.Moment != Compaction || e.Session == "" {
		return
	}
	if logs := c.Glob("sessions/*/" + e.Session + "/" + kimiLog); len(logs) > 0 {
		e.Transcript = logs[0]
	}
}
