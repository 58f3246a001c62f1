package mcp

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/config"
	"memorize/internal/remote"
)

// forwarder sends each call to a shared server. Lists are answered here, so a client starts even while that is down.
type forwarder struct {
	to      *remote.Server
	mu      sync.Mutex
	session *sdk.ClientSession
}

func (f *forwarder) middleware(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		switch p := req.GetParams().(type) {
		case *sdk.CallToolParamsRaw:
			params := &sdk.CallToolParams{Name: p.Name}
			if len(p.Arguments) > 0 {
				params.Arguments = p.Arguments
			}
			result, err := send(ctx, f, (*sdk.ClientSession).CallTool, params)
			if err != nil {
				return toolResult(nil, err), nil
			}
			return &sdk.CallToolResult{Content: result.Content, IsError: result.IsError}, nil
		case *sdk.ReadResourceParams:
			return send(ctx, f, (*sdk.ClientSession).ReadResource, &sdk.ReadResourceParams{URI: p.URI})
		case *sdk.GetPromptParams:
			params := &sdk.GetPromptParams{Name: p.Name, Arguments: p.Arguments}
			return send(ctx, f, (*sdk.ClientSession).GetPrompt, params)
		}
		return next(ctx, method, req)
	}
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
