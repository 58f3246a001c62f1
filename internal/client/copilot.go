package client

import (
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"memorize/internal/shell"
)

// Under Claude's names for events, Copilot sends Claude's keys and names for tools.
var copilotTools = Tools{Reads: "Read", Writes: "Write|Edit|apply_patch", Runs: "Bash"}

var _ = register(&Client{
	Name:     "copilot",
	Title:    "Copilot CLI",
	Command:  "copilot",
	Approval: "restart it; in a project, trust the folder",
	place:    7,

	Folder:         ".copilot",
	FolderVariable: "COPILOT_HOME",
	User:           Settings{"mcp-config.json", "hooks/memorize.json"},
	Project:        Settings{".mcp.json", ".github/hooks/memorize.json"},
	Servers:        usualServers,
	Hooks: Hooks{
		Layout: Flat,
		Events: []Hook{
			{Prompt, "UserPromptSubmit", ""},
			{Compaction, "PreCompact", ""},
			{TurnEnd, "Stop", ""},
			{End, "SessionEnd", ""},
			{BeforeTool, "PreToolUse", copilotTools.guarded()},
			{AfterTool, "PostToolUse", copilotTools.matcher()},
		},
		Handler: func(command string) Handler {
			return Handler{Type: "command", Bash: command, PowerShell: command, TimeoutSec: hookSeconds}
		},
		Windows: shell.PowerShell,
	},
	TurnedOff: disablesAllHooks,

	ProjectVariable: "COPILOT_PROJECT_DIR",
	Tools:           copilotTools,
	sent:            func(gjson.Result) bool { return os.Getenv("COPILOT_PROJECT_DIR") != "" },
	runsClaudes:     true,
	adapt:           adaptCopilot,
	word:            wordCopilot,

	Transcripts:      []string{"session-state/*/events.jsonl"},
	Ending:           Ending{Open: `"type":"assistant.turn_start"`, Closed: `"hookType":"agentStop"`},
	Instructions:     [][]string{{"AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"}},
	UserInstructions: []string{"copilot-instructions.md"},
})

func adaptCopilot(c *Client, raw gjson.Result, e *Event) {
	if e.Moment == End && e.Transcript == "" && filepath.IsLocal(e.Session) {
		e.Transcript = c.Path("session-state/" + e.Session + "/events.jsonl")
	}
	if e.Moment == TurnEnd && e.Agent != "" { // the transcript is its parent's
		e.Moment = 0
	}
	output := raw.Get("tool_result.text_result_for_llm").Str
	if e.Command() != "" && hasFailed(output, " with exit code ") {
		e.Failure = output
	}
}

func wordCopilot(r Reply) any {
	if r.Denial != "" {
		return object{"permissionDecision": "deny", "permissionDecisionReason": r.Denial}
	}
	return object{"additionalContext": r.forModel()}
}
