package client

import (
	"io/fs"
	"os"
	"path/filepath"

	"memorize/internal/files"
)

var _ = register(&Client{
	Name:       "claude-desktop",
	Title:      "Claude Desktop",
	ServerName: "claude-ai",
	Approval:   "quit it and start it again",
	place:      10,

	locate:  locateClaudeDesktop,
	User:    Settings{Server: desktopSettings},
	Servers: usualServers,
})

const desktopSettings = "claude_desktop_config.json"

// locateClaudeDesktop prefers the folder of the Microsoft Store's package. That app reads the usual
// file only while the package has none, so a new one there would hide the user's servers.
func locateClaudeDesktop() string {
	usual := inConfigDir("Claude")()
	local := os.Getenv("LOCALAPPDATA")
	packages, _ := fs.Glob(os.DirFS(local), "Packages/Claude_*") // without the variable there are none
	if len(packages) == 0 {
		return usual
	}
	own := filepath.Join(local, packages[0], "LocalCache", "Roaming", "Claude")
	if !files.Exists(filepath.Join(own, desktopSettings)) && files.Exists(filepath.Join(usual, desktopSettings)) {
		return usual
	}
	return own
}
