// Package client describes the coding agents that memorize supports.
package client

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"memorize/internal/files"
)

// A Job is one thing that hooks do.
type Job string

// The jobs.
const (
	Recall  Job = "recall"
	Capture Job = "capture"
	Guard   Job = "guard"
)

// Event is a hook to register.
type Event struct {
	Job           Job
	Name, Matcher string
}

// Settings are a client's files: from its folder for the user, and from the root for a project.
type Settings struct{ Server, Hooks string }

// Client is one agent. Its paths have slashes.
type Client struct {
	Name, Title, Command string
	// Folder is its own, from the home folder, unless FolderVariable names another.
	Folder, FolderVariable string
	ProjectVariable        string // holds the folder that it was launched in
	User, Project          Settings
	Events                 []Event // none if its hooks are a JavaScript plugin
	HookTimeout            int     // ten seconds, in its unit
	Deny                   func(reason string) map[string]any
	// LogsCompaction marks a client that has no event for it, but a line in its transcript.
	LogsCompaction bool
	PlainJSON      bool     // it drops a hooks file that has a comment
	HidesTokens    bool     // it keeps variables with such names from a server
	Transcripts    []string // patterns, from its folder
	Memory         []string
	// Instructions are the files that it loads by itself, in each folder from the root down to its own.
	// It takes the first list of which there is any. UserInstructions and Index are in its folder.
	Instructions     [][]string
	UserInstructions []string
	Rules, Index     string
	Includes         bool   // its instructions can name more files, as @path
	Approval         string // what the user must still do after an install
}

func permission(reason string) map[string]any {
	return map[string]any{"hookSpecificOutput": map[string]string{
		"hookEventName":            "PreToolUse",
		"permissionDecision":       "deny",
		"permissionDecisionReason": reason,
	}}
}

func decision(reason string) map[string]any {
	return map[string]any{"decision": "deny", "reason": reason}
}

func blockAndPermission(reason string) map[string]any {
	reply := permission(reason)
	reply["decision"] = "block"
	reply["reason"] = reason
	return reply
}

// All is the table of clients.
var All = []*Client{{
	Name:            "claude",
	Title:           "Claude Code",
	Command:         "claude",
	Folder:          ".claude",
	FolderVariable:  "CLAUDE_CONFIG_DIR",
	ProjectVariable: "CLAUDE_PROJECT_DIR",
	User:            Settings{"../.claude.json", "settings.json"},
	Project:         Settings{".mcp.json", ".claude/settings.json"},
	Events: []Event{
		{Recall, "UserPromptSubmit", ""},
		{Recall, "SessionStart", "compact"},
		{Capture, "Stop", ""},
		{Guard, "PreToolUse", "Write|Edit|MultiEdit|NotebookEdit"},
	},
	HookTimeout:      10,
	Deny:             permission,
	PlainJSON:        true,
	Transcripts:      []string{"projects/*/*.jsonl"},
	Memory:           []string{"memory", "projects/*/memory"},
	Instructions:     [][]string{{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"}, {"AGENTS.md"}},
	UserInstructions: []string{"CLAUDE.md"},
	Rules:            ".claude/rules",
	Index:            "projects/*/memory/MEMORY.md",
	Includes:         true,
	Approval:         "restart it; in a project, approve the memorize server when asked, and start it in the project's root",
}, {
	Name:            "gemini",
	Title:           "Gemini CLI",
	Command:         "gemini",
	Folder:          ".gemini",
	ProjectVariable: "GEMINI_PROJECT_DIR",
	User:            Settings{"settings.json", "settings.json"},
	Project:         Settings{".gemini/settings.json", ".gemini/settings.json"},
	Events: []Event{
		{Recall, "BeforeAgent", ""},
		{Recall, "PreCompress", "manual"},
		{Capture, "AfterAgent", ""},
		{Guard, "BeforeTool", "write_file|replace"},
	},
	HookTimeout:      10000,
	Deny:             decision,
	LogsCompaction:   true,
	HidesTokens:      true,
	Transcripts:      []string{"tmp/*/chats/*.jsonl", "tmp/*/chats/*.json"},
	Memory:           []string{"tmp/*/memory"},
	Instructions:     [][]string{{"GEMINI.md"}},
	UserInstructions: []string{"GEMINI.md"},
	Includes:         true,
	Approval:         "restart it and trust the folder; in an untrusted one it runs no hooks and no servers",
}, {
	Name:            "qoder",
	Title:           "Qoder",
	Command:         "qodercli",
	Folder:          ".qoder",
	ProjectVariable: "QODER_PROJECT_DIR",
	User:            Settings{"settings.json", "settings.json"},
	Project:         Settings{".mcp.json", ".qoder/settings.json"},
	Events: []Event{
		{Recall, "UserPromptSubmit", ""},
		{Recall, "PostCompact", ""},
		{Capture, "Stop", ""},
		{Guard, "PreToolUse", "Write|Edit|SearchReplace|NotebookEdit"},
	},
	HookTimeout:      10,
	Deny:             blockAndPermission,
	Transcripts:      []string{"projects/*/*.jsonl"},
	Memory:           []string{"memory", "projects/*/memory"},
	Instructions:     [][]string{{"AGENTS.md"}},
	UserInstructions: []string{"AGENTS.md"},
	Approval:         "restart it; in a project, trust the folder and enable the memorize server",
}, {
	Name:             "opencode",
	Title:            "OpenCode",
	Command:          "opencode",
	Folder:           ".config/opencode",
	FolderVariable:   "XDG_CONFIG_HOME/opencode",
	User:             Settings{"opencode.json", "plugins/memorize.js"},
	Project:          Settings{"opencode.json", ".opencode/plugins/memorize.js"},
	Deny:             decision,
	Instructions:     [][]string{{"AGENTS.md"}, {"CLAUDE.md"}},
	UserInstructions: []string{"AGENTS.md"},
	Approval:         "restart it",
}, {
	Name:           "codex",
	Title:          "Codex",
	Command:        "codex",
	Folder:         ".codex",
	FolderVariable: "CODEX_HOME",
	User:           Settings{"config.toml", "hooks.json"},
	Project:        Settings{".codex/config.toml", ".codex/hooks.json"},
	Events: []Event{
		{Recall, "UserPromptSubmit", ""},
		{Recall, "SessionStart", "compact"},
		{Capture, "Stop", ""},
		{Guard, "PreToolUse", "apply_patch|Write|Edit|Bash"}, // a patch can come as a shell command
	},
	HookTimeout: 10,
	Deny:        permission,
	PlainJSON:   true,
	Transcripts: []string{
		"sessions/*/*/*/*.jsonl", "sessions/*/*/*/*.jsonl.zst", "sessions/*.jsonl", "sessions/*.json",
		"archived_sessions/*.jsonl", "archived_sessions/*.jsonl.zst",
	},
	Memory:           []string{"memories"},
	Instructions:     [][]string{{"AGENTS.override.md"}, {"AGENTS.md"}},
	UserInstructions: []string{"AGENTS.md"},
	Approval: "start it and approve the hooks on its review screen, or it skips them; " +
		"in a project, trust the folder too",
}}

// Named returns the client that has a name or a command.
func Named(name string) (*Client, error) {
	name = strings.ToLower(name)
	var names []string
	for _, c := range All {
		if name == c.Name || name == c.Command || name == strings.ReplaceAll(strings.ToLower(c.Title), " ", "-") {
			return c, nil
		}
		names = append(names, c.Name)
	}
	return nil, fmt.Errorf("there is no client %.40q; use %s", name, strings.Join(names, ", "))
}

// Path returns where a file of c's own folder is.
func (c *Client) Path(file string) string {
	variable, below, _ := strings.Cut(c.FolderVariable, "/")
	if dir := os.Getenv(variable); dir != "" {
		return filepath.Join(dir, below, strings.TrimPrefix(file, "../")) // what lay beside the folder moves into it
	}
	home, _ := os.UserHomeDir() // config has checked it
	return filepath.Join(home, c.Folder, file)
}

// Glob returns the files in c's folder that a pattern matches.
func (c *Client) Glob(pattern string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(c.Path("")), pattern) // our patterns are valid
	for _, name := range names {
		paths = append(paths, c.Path(name))
	}
	return paths
}

// OpenCodeDatabases returns where OpenCode, which writes no transcripts, keeps its conversations.
func OpenCodeDatabases() []string {
	data := Client{Folder: ".local/share/opencode", FolderVariable: "XDG_DATA_HOME/opencode"}
	return data.Glob("opencode*.db")
}

// Found reports whether c seems to be on this machine.
func (c *Client) Found() bool {
	_, err := exec.LookPath(c.Command)
	return err == nil || files.Exists(c.Path(""))
}
