package client

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/shell"
	"memorize/internal/text"
)

var geminiTools = Tools{Reads: "read_file", Writes: "write_file|replace", Runs: "run_shell_command"}

var _ = register(&Client{
	Name:     "gemini",
	Title:    "Gemini CLI",
	Command:  "gemini",
	Approval: "restart it and trust the folder; in an untrusted one it runs no hooks and no servers",
	place:    2,

	Folder:         ".gemini",
	FolderVariable: "GEMINI_CLI_HOME/.gemini",
	User:           Settings{"settings.json", "settings.json"},
	Project:        Settings{".gemini/settings.json", ".gemini/settings.json"},
	Servers:        usualServers,
	Hooks: Hooks{
		Layout: Grouped,
		Events: []Hook{
			{Prompt, "BeforeAgent", ""},
			{Compaction, "PreCompress", "manual"},
			{TurnEnd, "AfterAgent", ""},
			{End, "SessionEnd", ""},
			{BeforeTool, "BeforeTool", geminiTools.guarded()},
			{AfterTool, "AfterTool", geminiTools.matcher()},
		},
		Handler: func(command string) Handler {
			return Handler{Type: "command", Command: command, Timeout: hookSeconds * 1000}
		},
		Windows: shell.PowerShell,
	},
	TurnedOff:   geminiTurnedOff,
	HidesTokens: true,

	ProjectVariable: "GEMINI_PROJECT_DIR",
	Tools:           geminiTools,
	adapt:           adaptGemini,
	word:            wordAsGemini,
	Headless:        headlessGemini,
	LogsCompaction:  true,

	Transcripts:      []string{"tmp/*/chats/*.jsonl", "tmp/*/chats/*.json"},
	Origin:           geminiOrigin,
	Memory:           []string{"tmp/*/memory"},
	Instructions:     [][]string{{"GEMINI.md"}},
	UserInstructions: []string{"GEMINI.md"},
	Includes:         true,
})

func geminiTurnedOff(setting func(string) gjson.Result) string {
	switch {
	case setting("hooksConfig.enabled").Type == gjson.False:
		return "hooksConfig.enabled: false"
	case strings.Contains(setting("hooksConfig.disabled").Raw, " hook gemini"):
		return "our hook in hooksConfig.disabled"
	case strings.Contains(setting("mcp.excluded").Raw, `"memorize"`):
		return "memorize in mcp.excluded"
	}
	return ""
}

func adaptGemini(_ *Client, raw gjson.Result, e *Event) {
	if e.Moment != AfterTool {
		return
	}
	if raw.Get("tool_response.error").IsObject() { // it would drop the context
		e.Moment = 0
	}
	output := raw.Get("tool_response.llmContent").Str
	if e.Command() != "" && hasFailed(output, "\nExit Code: ") {
		e.Failure = strings.Replace(output, "Output: ", "", 1)
	}
}

// hasFailed reads the exit status that follows the last label in a command's output.
func hasFailed(output, label string) bool {
	at := strings.LastIndex(output, label)
	return at >= 0 && !strings.HasPrefix(output[at+len(label):], "0")
}

// geminiOrigin reads the two places where Gemini notes a project's folder.
func geminiOrigin(c *Client, path string) (id, dir string) {
	own := filepath.Dir(filepath.Dir(path))
	if root, err := os.ReadFile(filepath.Join(own, ".project_root")); err == nil {
		return "", strings.TrimSpace(string(root))
	}
	index, _ := os.ReadFile(c.Path("projects.json")) // without it the project is unknown
	for folder, name := range gjson.GetBytes(index, "projects").ForEach {
		if name.Str == filepath.Base(own) {
			return "", folder.Str
		}
	}
	return "", ""
}

// headlessGemini has no flag to keep a conversation from being saved. It also leaves the prompt of a failed call in a temporary file.
func headlessGemini(c *Client, dir string, _ Query) (Call, error) {
	settings := object{
		"tools":       object{"core": []string{}},
		"hooksConfig": object{"enabled": false},
		"skills":      object{"enabled": false},
	}
	return Call{
		Args:  []string{"--extensions", "none", "--allowed-mcp-server-names", "none"},
		Env:   []string{"GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_SYSTEM_MD=system.md", "NO_BROWSER=1", "TMPDIR=" + dir, "TEMP=" + dir},
		Files: map[string]string{".gemini/settings.json": text.JSON(settings, ""), "system.md": systemPrompt},
		Tidy: func() {
			for _, path := range c.Glob("tmp/*/chats/*") {
				if _, of := geminiOrigin(c, path); strings.EqualFold(of, dir) {
					os.RemoveAll(path)
				}
			}
		},
	}, nil
}
