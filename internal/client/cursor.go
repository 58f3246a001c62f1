package client

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/config"
	"memorize/internal/shell"
)

var cursorTools = Tools{Reads: "Read", Writes: "Write|StrReplace", Runs: "Shell"}

var _ = register(&Client{
	Name:     "cursor",
	Title:    "Cursor",
	Command:  "cursor",
	Approval: "restart it, and enable the memorize server; in a project, trust the folder",
	place:    9,

	Folder:  ".cursor",
	User:    Settings{"mcp.json", "hooks.json"},
	Project: Settings{".cursor/mcp.json", ".cursor/hooks.json"},
	Servers: Servers{Key: "mcpServers", EnvKey: "env", Fill: fillCursor},
	Hooks: Hooks{
		Layout: Flat,
		Events: []Hook{
			{Start, "sessionStart", ""}, // the prompt's event takes context too, but that is not documented
			{Prompt, "beforeSubmitPrompt", ""},
			{Compaction, "preCompact", ""},
			{TurnEnd, "stop", ""},
			{End, "sessionEnd", ""},
			{BeforeTool, "preToolUse", cursorTools.guarded()},
			{AfterTool, "postToolUse", cursorTools.matcher()},
			{AfterTool, "postToolUseFailure", cursorTools.Runs},
		},
		Handler: func(command string) Handler { return Handler{Command: command, Timeout: hookSeconds} },
		Windows: shell.PowerShell,
	},

	ProjectVariable: "CURSOR_PROJECT_DIR",
	Tools:           cursorTools,
	sent:            func(event gjson.Result) bool { return event.Get("cursor_version").Exists() },
	runsClaudes:     true,
	adapt:           adaptCursor,
	word:            wordCursor,

	Transcripts:  []string{"projects/*/agent-transcripts/*.jsonl", "projects/*/agent-transcripts/*/*.jsonl"},
	Ending:       Ending{Open: `"role":"`, Closed: `"turn_ended"`},
	Origin:       cursorOrigin,
	Instructions: [][]string{{"AGENTS.md", "CLAUDE.md", ".cursorrules"}},
	Rules:        ".cursor/rules",
})

// fillCursor tells the server its project, since Cursor may start it in the home folder.
func fillCursor(entry map[string]any, command []string) {
	fillCommand(entry, command)
	env := object{config.ProjectVariable: "${workspaceFolder}"}
	own, _ := entry["env"].(object)
	maps.Copy(env, own)
	entry["env"] = env
}

func adaptCursor(_ *Client, raw gjson.Result, e *Event) {
	e.Session = cmp.Or(raw.Get("conversation_id").Str, e.Session)
	e.PromptID = raw.Get("generation_id").Str
	e.Dir = cmp.Or(e.Dir, raw.Get("workspace_roots.0").Str)
	e.Failure = raw.Get("error_message").Str
	output := gjson.Parse(raw.Get("tool_output").String())
	if e.Command() != "" && output.Get("exitCode").Int() != 0 {
		e.Failure = output.Get("output").Str + "\n" + output.Get("stdout").Str + "\n" + output.Get("stderr").Str
	}
}

func wordCursor(r Reply) any {
	if r.Denial != "" {
		return object{"permission": "deny", "user_message": r.Denial, "agent_message": r.Denial}
	}
	reply := object{"additional_context": r.forModel()}
	if strings.Contains(r.Event, "Prompt") {
		reply["continue"] = true
	}
	return reply
}

// cursorOrigin finds the project by its folder's name, which is the path with hyphens for all other signs.
func cursorOrigin(c *Client, path string) (id, dir string) {
	rel, _ := filepath.Rel(c.Path("projects"), path) // it was found there
	name, _, _ := strings.Cut(filepath.ToSlash(rel), "/")
	root := "/"
	if filepath.VolumeName(path) != "" {
		drive, rest, _ := strings.Cut(name, "-")
		root, name = drive+":/", rest
	}
	return "", unslug(root, strings.Trim(name, "-"))
}

func unslug(dir, rest string) string {
	if rest == "" {
		return dir
	}
	entries, _ := os.ReadDir(dir) // what is no folder leads nowhere
	for _, entry := range entries {
		name := strings.Trim(slug(entry.Name()), "-")
		after, isNext := strings.CutPrefix(rest+"-", name+"-")
		if !isNext {
			continue
		}
		if found := unslug(filepath.Join(dir, entry.Name()), strings.Trim(after, "-")); found != "" {
			return found
		}
	}
	return ""
}
