package client

var _ = register(&Client{
	Name:     "claude-desktop",
	Title:    "Claude Desktop",
	Approval: "quit it and start it again",
	place:    10,

	locate:  inConfigDir("Claude"),
	User:    Settings{Server: "claude_desktop_config.json"},
	Servers: usualServers,
})
