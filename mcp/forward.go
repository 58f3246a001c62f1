package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/config"
	"memorize/internal/privacy"
	"memorize/internal/remote"
	"memorize/internal/secret"
	"memorize/internal/text"
)

// forwarder sends each call to a shared server. Lists are answered here, so a client starts even while that is down.
type forwarder struct {
	to        *remote.Server
	announced atomic.Bool

	mu      sync.Mutex
	session *sdk.ClientSession
}

func (f *forwarder) middleware(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		switch p := req.GetParams().(type) {
		case *sdk.CallToolParamsRaw:
			return f.callTool(ctx, p), nil
		case *sdk.ReadResourceParams:
			return f.readResource(ctx, p.URI)
		case *sdk.GetPromptParams:
			params := &sdk.GetPromptParams{Name: p.Name, Arguments: p.Arguments}
			return send(ctx, f, (*sdk.ClientSession).GetPrompt, params)
		}
		return next(ctx, method, req)
	}
}

// callTool redacts here, and not only as the request leaves, so that the result can say so.
func (f *forwarder) callTool(ctx context.Context, p *sdk.CallToolParamsRaw) *sdk.CallToolResult {
	params := &sdk.CallToolParams{Name: p.Name}
	found := secret.Found{Screen: privacy.Screen(f.to.Config)}
	if len(p.Arguments) > 0 {
		arguments, err := found.JSON("", string(p.Arguments))
		if err != nil {
			return toolResult(nil, err)
		}
		params.Arguments = json.RawMessage(arguments)
	}
	result, err := send(ctx, f, (*sdk.ClientSession).CallTool, params)
	if err != nil {
		return toolResult(nil, err)
	}
	var reply map[string]json.RawMessage
	if result.IsError || json.Unmarshal([]byte(textOf(result.Content...)), &reply) != nil || reply == nil {
		return &sdk.CallToolResult{Content: result.Content, IsError: result.IsError}
	}
	if len(found.Kinds) > 0 {
		reply["redacted"] = json.RawMessage(text.JSON(found.Kinds, ""))
	}
	// Without hooks, this is the only way to the user.
	if announcement := remote.Announcement(f.to.Config); announcement != "" && !f.announced.Swap(true) {
		reply["notice"] = json.RawMessage(text.JSON("tell the user: "+announcement, ""))
	}
	return toolResult(reply, nil)
}

// readResource decodes the query, in which a secret would not be recognised.
func (f *forwarder) readResource(ctx context.Context, uri string) (*sdk.ReadResourceResult, error) {
	params := &sdk.ReadResourceParams{URI: uri}
	topic, query := splitURI(uri)
	if redacted := new(secret.Found).Text(query); redacted != query {
		params.URI = scheme + escape(topic) + "/" + escape(redacted)
	}
	return send(ctx, f, (*sdk.ClientSession).ReadResource, params)
}

func send[P, R any](
	ctx context.Context, f *forwarder, method func(*sdk.ClientSession, context.Context, P) (R, error), params P,
) (result R, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	session, err := f.connect(ctx)
	if err != nil {
		return result, f.failed(session, err)
	}
	result, err = method(session, ctx, params)
	if err != nil {
		return result, f.failed(session, err)
	}
	return result, nil
}

// failed drops the session, unless the server only refused the call's arguments.
func (f *forwarder) failed(session *sdk.ClientSession, err error) error {
	var answered *jsonrpc.Error
	if errors.As(err, &answered) && answered.Code == jsonrpc.CodeInvalidParams {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if session != nil && f.session == session {
		f.session = nil // the next call connects anew
		go session.Close()
	}
	return fmt.Errorf("the shared server failed: %w; check MEMORIZE_API_URL and MEMORIZE_API_TOKEN", err)
}

func (f *forwarder) connect(ctx context.Context) (session *sdk.ClientSession, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.session != nil {
		return f.session, nil
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "memorize", Version: config.Version}, nil)
	transport := &sdk.StreamableClientTransport{
		Endpoint:             f.to.URL + "/mcp",
		HTTPClient:           f.to.Client(),
		MaxRetries:           -1,
		DisableStandaloneSSE: true,
	}
	f.session, err = client.Connect(ctx, transport, nil)
	return f.session, err
}
