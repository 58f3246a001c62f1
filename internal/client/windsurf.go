package client

var _ = register(&Client{
	Name:     "windsurf",
	Title:    "Windsurf",
	Command:  "windsurf",
	Approval: "restart it",
	place:    12,

	Successor: devin,

	Folder:  ".codeium/windsurf",
	User:    Settings{Server: "mcp_config.json"},
	Servers: usualServers,

	UserFolders: []string{"memories/global_rules.md"},
})
