package client

import (
	"os"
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
