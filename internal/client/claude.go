package client

import "memorize/internal/shell"

var claudeTools = Tools{Reads: "Read", Writes: "Write|Edit|MultiEdit|NotebookEdit", Runs: "Bash|PowerShell"}

var claude = register(&Client{
	Name:     "claude",
	Title:    "Claude Code",
	Command:  "claude",
	Approval: "restart it; in a project, approve the memorize server when asked, and start it in the project's root",
	place:    1,

	Folder:         ".claude",
	FolderVariable: "CLAUDE_CONFIG_DIR",
	User:           Settings{"../.claude.json", "settings.json"},
	Project:        Settings{".mcp.json", ".claude/settings.json"},
	Servers:        usualServers,
	Hooks: Hooks{
		Layout: Grouped,
		Events: []Hook{
			{Prompt, "UserPromptSubmit", ""},
			{Compaction, "SessionStart", "compact"},
			{Subagent, "SubagentStart", ""},
			{TurnEnd, "Stop", ""},
			{End, "SessionEnd", ""},
			{BeforeTool, "PreToolUse", claudeTools.guarded()},
			{AfterTool, "PostToolUse", claudeTools.matcher()},
			{AfterTool, "PostToolUseFailure", claudeTools.Runs},
		},
		Handler:   usualHandler,
		Windows:   shell.POSIX, // Git Bash
		PlainJSON: true,
	},
	TurnedOff: disablesAllHooks,

	ProjectVariable: "CLAUDE_PROJECT_DIR",
	Tools:           claudeTools,
	word:            wordAsClaude,
	Headless:        headlessClaude,

	Transcripts:      []string{"projects/*/*.jsonl"},
	Memory:           []string{"memory", "projects/*/memory"},
	Instructions:     [][]string{{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"}, {"AGENTS.md"}},
	UserInstructions: []string{"CLAUDE.md"},
	UserFolders:      []string{"rules", "agent-memory"},
	Rules:            ".claude/rules",
	Index:            "projects/*/memory/MEMORY.md",
	Includes:         true,
})

// headlessClaude does without --bare, which takes no login but an API key.
func headlessClaude(*Client, string, Query) (Call, error) {
	return Call{
		Args: []string{
			"--print", "--tools=", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence",
			"--settings", "settings.json", "--system-prompt", systemPrompt,
		},
		// With CLAUDECODE, as in its own shell or servers, some versions refuse to start.
		Env:   []string{"CLAUDECODE=", "CLAUDE_CODE_SAFE_MODE=1", "CLAUDE_CODE_DISABLE_ATTACHMENTS=1"},
		Files: map[string]string{"settings.json": `{"disableAllHooks": true, "autoMemoryEnabled": false}`},
	}, nil
}
