package client

import "runtime"

// Devin Desktop is what Windsurf has become.
var devin = register(&Client{
	Name:     "devin",
	Title:    "Devin Desktop",
	Command:  "devin",
	Approval: "restart it",
	place:    12,

	locate: func() string {
		if runtime.GOOS == "windows" {
			return inConfigDir("devin")()
		}
		return (&Client{Folder: ".config/devin", FolderVariable: "XDG_CONFIG_HOME/devin"}).Path("")
	},
	User:    Settings{Server: "mcp_config.json"},
	Project: Settings{Server: ".devin/mcp_config.json"},
	Servers: usualServers,

	UserInstructions: []string{"AGENTS.md"},
})
