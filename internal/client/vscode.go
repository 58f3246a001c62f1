package client

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// VS Code has no hooks of its own here, since it runs those of Copilot CLI and of Claude.
var vscode = register(&Client{
	Name:       "vscode",
	Title:      "VS Code",
	Command:    "code",
	ServerName: "Visual Studio Code",
	Approval:   "trust the memorize server when it asks",
	place:      11,

	locate:  inConfigDir("Code/User"),
	User:    Settings{Server: "mcp.json"},
	Project: Settings{Server: ".vscode/mcp.json"},
	Servers: Servers{
		Key:    "servers",
		EnvKey: "env",
		Fill: func(entry map[string]any, command []string) {
			entry["type"] = "stdio"
			fillCommand(entry, command)
		},
	},

	Tools: Tools{
		Reads:  "read_file",
		Writes: "create_file|replace_string_in_file|insert_edit_into_file|apply_patch",
		Runs:   "run_in_terminal",
	},
	adapt: adaptVSCode,
	word:  wordAsClaude,

	Instructions: [][]string{{"AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"}},
})

// isFromVSCode goes by the time in its events, which Claude's lack, and by the lack of any client's variable.
// hook is the client for which the hook was installed.
func isFromVSCode(hook string, event gjson.Result) bool {
	hasVariable := func(c *Client) bool { return c != claude && os.Getenv(c.ProjectVariable) != "" }
	if !event.Get("timestamp").Exists() || event.Get("cursor_version").Exists() || slices.ContainsFunc(All, hasVariable) {
		return false
	}
	if hook == "copilot" {
		transcript := event.Get("transcript_path").Str
		return transcript != "" && !strings.Contains(transcript, "session-state")
	}
	return hook == claude.Name || hook == pluginName
}

// adaptVSCode also takes the keys that its documentation has.
func adaptVSCode(_ *Client, raw gjson.Result, e *Event) {
	e.Name = cmp.Or(e.Name, raw.Get("hookEventName").Str)
	e.Session = cmp.Or(e.Session, raw.Get("sessionId").Str)
	e.Moment = momentOf(e.Name, raw.Map())
}
