package client

import "github.com/tidwall/gjson"

// A Call runs a client with no tools, servers or hooks, so that it prints its answer to stdin and keeps nothing of it.
type Call struct {
	Args, Env []string
	Files     map[string]string // for the empty folder that it runs in
	Tidy      func()            // removes what it keeps all the same
	Hint      string            // for a client that does not say why it has failed
}

// A Query runs the client in that folder, for something that it prints as JSON.
type Query func(args ...string) (gjson.Result, error)

// systemPrompt takes the place of a client's own, which is long and is about writing code.
const systemPrompt = "You distil records from text. Do as the request says, and reply with JSON alone."
