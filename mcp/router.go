package mcp

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"memorize/internal/files"
	"memorize/internal/project"
	"memorize/internal/remote"
	"memorize/internal/workspace"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Memory is where a project's calls go: to Shared, or if that is nil, to Pool.
type Memory struct {
	Pool   *workspace.Pool
	Shared *remote.Server
}

// A Router gives each call its Memory.
type Router struct {
	Memory
	// Open is set if the server's folder does not tell the project. It gets the
	// client's first root, or "" if there is none, and its result replaces Memory.
	Open func(dir string) (Memory, error)

	mu                 sync.Mutex
	isLocated, wasLate bool
	forwarder          *forwarder
	lastCall           time.Time // that was answered
}

type poolKey struct{}

func (r *Router) route(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		if !needsMemory(req) {
			return next(ctx, method, req)
		}
		pool, shared := r.current()
		if shared != nil {
			return shared.middleware(next)(ctx, method, req)
		}
		return next(context.WithValue(ctx, poolKey{}, pool), method, req)
	}
}

func needsMemory(req sdk.Request) bool {
	switch req.GetParams().(type) {
	case *sdk.CallToolParamsRaw, *sdk.ReadResourceParams, *sdk.GetPromptParams:
		return true
	}
	return false
}

func (r *Router) current() (*workspace.Pool, *forwarder) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Shared == nil {
		return r.Pool, nil
	}
	if r.forwarder == nil || r.forwarder.to != r.Shared {
		r.forwarder = &forwarder{to: r.Shared}
	}
	return nil, r.forwarder
}

// locate finds the project before the first call, and again when the client's roots have changed.
func (r *Router) locate(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		if r.Open == nil {
			return next(ctx, method, req)
		}
		question, err := r.settle(ctx, method, req)
		if question != nil || err != nil {
			return question, err
		}
		return next(ctx, method, req)
	}
}

const (
	rootsKey      = "roots"
	rootsPatience = 3 * time.Second
)

// settle returns a result if the client has to call again with its roots.
//
//nolint:staticcheck // roots are deprecated, and still the only word that some clients give of the project
func (r *Router) settle(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.isLocated = r.isLocated && method != "notifications/roots/list_changed"
	listed, isAnswer := takeRoots(req)
	if !needsMemory(req) || r.isLocated && !isAnswer {
		return nil, nil
	}
	client := req.(interface {
		ClientCapabilities() *sdk.ClientCapabilities
		ProtocolVersion() string
	})
	isLate := false
	capabilities := client.ClientCapabilities()
	switch {
	case isAnswer || capabilities == nil || capabilities.RootsV2 == nil:
	case client.ProtocolVersion() >= roundTripVersion:
		return askForRoots(req), nil
	default:
		ctx, cancel := context.WithTimeout(ctx, rootsPatience)
		defer cancel()
		listed, _ = req.GetSession().(*sdk.ServerSession).ListRoots(ctx, nil) // then there is no project
		isLate = ctx.Err() != nil
	}
	memory, err := r.Open(firstFolder(listed))
	if err != nil {
		return nil, err
	}
	r.Memory = memory
	r.isLocated = !isLate || r.wasLate // a client that is still starting gets a second chance
	r.wasLate = isLate
	return nil, nil
}

//nolint:staticcheck // see settle
func askForRoots(req sdk.Request) sdk.Result {
	question := sdk.InputRequestMap{rootsKey: &sdk.ListRootsParams{}}
	switch req.GetParams().(type) {
	case *sdk.GetPromptParams:
		return &sdk.GetPromptResult{InputRequests: question}
	case *sdk.ReadResourceParams:
		return &sdk.ReadResourceResult{InputRequests: question}
	}
	return &sdk.CallToolResult{InputRequests: question}
}

// takeRoots removes from a call the answer to askForRoots.
//
//nolint:staticcheck // see settle
func takeRoots(req sdk.Request) (listed *sdk.ListRootsResult, isAnswer bool) {
	answers := new(sdk.InputResponseMap)
	switch p := req.GetParams().(type) {
	case *sdk.CallToolParamsRaw:
		answers = &p.InputResponses
	case *sdk.GetPromptParams:
		answers = &p.InputResponses
	case *sdk.ReadResourceParams:
		answers = &p.InputResponses
	}
	listed, isAnswer = (*answers)[rootsKey].(*sdk.ListRootsResult)
	if isAnswer {
		*answers = nil
	}
	return listed, isAnswer
}

// firstFolder prefers a root that has a store.
//
//nolint:staticcheck // see settle
func firstFolder(listed *sdk.ListRootsResult) (first string) {
	if listed == nil {
		return ""
	}
	for _, root := range listed.Roots {
		address, err := url.Parse(root.URI)
		if err != nil || address.Scheme != "file" {
			continue
		}
		dir := address.Path
		if withDrive := strings.TrimPrefix(dir, "/"); filepath.VolumeName(withDrive) != "" {
			dir = withDrive
		}
		if files.Exists(filepath.Join(dir, project.StoreDir)) {
			return dir
		}
		if first == "" && files.Exists(dir) {
			first = dir
		}
	}
	return first
}
