package client

import (
	"os"
	"path/filepath"
	"runtime"
)

var _ = register(&Client{
	Name:     "zed",
	Title:    "Zed",
	Command:  "zed",
	Approval: "restart it; in a project, trust the folder",
	place:    13,

	locate: func() string {
		if runtime.GOOS != "darwin" {
			return inConfigDir("zed")()
		}
		home, _ := os.UserHomeDir() // config has checked it
		return filepath.Join(home, ".config", "zed")
	},
	User:    Settings{Server: "settings.json"},
	Project: Settings{Server: ".zed/settings.json"},
	Servers: Servers{Key: "context_servers", EnvKey: "env", Fill: fillCommand},
})
