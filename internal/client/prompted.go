package client

import (
	"os"
	"strings"
	"time"

	"memorize/internal/config"
	"memorize/internal/project"
	"memorize/internal/record"
)

// A client's prompt hook touches a file, so that its server knows whether hooks are at work in the project.
func promptedPath(name string, in project.Project) string {
	return config.StateDir("sessions/prompted-" + record.Hash(name, in.Root))
}

// NotePrompt reports no failure, which only has the rules given twice.
func NotePrompt(name string, in project.Project) {
	_ = os.WriteFile(promptedPath(name, in), []byte("\n"), 0o600)
}

// HasPrompted reports whether a client's prompt hook has run in a project since a time.
func HasPrompted(name string, in project.Project, since time.Time) bool {
	info, err := os.Stat(promptedPath(name, in))
	return err == nil && info.ModTime().After(since)
}

// OfServer returns the name of the client that calls itself so to an MCP server, as in codex-mcp-client, or else that word.
func OfServer(told string) string {
	for _, c := range All {
		if c.ServerName != "" && strings.HasPrefix(told, c.ServerName) {
			return c.Name
		}
	}
	for word := range strings.SplitSeq(told, "-") {
		if c, err := Named(word); err == nil {
			return c.Name
		}
	}
	return told
}
