package sandbox

import (
	"context"
	"errors"
	"os/exec"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// Session is an MCP client's connection.
type Session struct {
	*sdk.ClientSession
	Cmd  *exec.Cmd // the server, on stdio
	user *User
}

// Serve starts the stdio server.
func (u *User) Serve(args ...string) *Session {
	u.Helper()
	cmd := u.Program(u.Binary, args...)
	return u.Connect(&sdk.CommandTransport{Command: cmd}, nil, "")
}

// Connect speaks a protocol version, or the latest for "".
func (u *User) Connect(transport sdk.Transport, options *sdk.ClientOptions, version string) *Session {
	u.Helper()
	client := sdk.NewClient(&sdk.Implementation{Name: "sandbox", Version: "1"}, options)
	session, err := client.Connect(context.Background(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	u.Check(err)
	u.Cleanup(func() { session.Close() })
	s := &Session{ClientSession: session, user: u}
	if stdio, ok := transport.(*sdk.CommandTransport); ok {
		s.Cmd = stdio.Command
	}
	return s
}

// ToolError is a result that the server marked as an error.
type ToolError string

func (e ToolError) Error() string { return string(e) }

// Try calls a tool.
func (s *Session) Try(tool string, args Object) (gjson.Result, error) {
	result, err := s.CallTool(context.Background(), &sdk.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return gjson.Result{}, err
	}
	if len(result.Content) != 1 || result.StructuredContent != nil {
		return gjson.Result{}, errors.New("the result is not one text block")
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError {
		return gjson.Result{}, ToolError(text)
	}
	return gjson.Parse(text), nil
}

// Call calls a tool, which must succeed.
func (s *Session) Call(tool string, args Object) gjson.Result {
	s.user.Helper()
	result, err := s.Try(tool, args)
	s.user.Check(err)
	return result
}
