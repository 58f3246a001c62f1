package client

var _ = register(&Client{
	Name:     "vscode",
	Title:    "VS Code",
	Command:  "code",
	Approval: "trust the memorize server when it asks",
	place:    11,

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
})
