package mcp

import (
	"context"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/recall/block"
	"memorize/internal/remote"
	"memorize/internal/text"
	"memorize/internal/usecase/inject"
	"memorize/internal/usecase/usage"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// newConversation is the pause after which a call may be another conversation's, since some clients keep one server for all.
const newConversation = 30 * time.Minute

// withRules adds the rules to a conversation's first tool result, unless the client's hooks have given them.
func (r *Router) withRules(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		call, isCall := req.(*sdk.CallToolRequest)
		if !isCall || call.Params == nil {
			return next(ctx, method, req)
		}
		out, err := next(ctx, method, req)
		result, _ := out.(*sdk.CallToolResult)
		if err != nil || result == nil || result.IsError || len(result.Content) != 1 {
			return out, err
		}
		said := result.Content[0].(*sdk.TextContent) // all our tools answer so
		// Of an array, the first element takes them.
		at := strings.Index(said.Text, `{"`)
		if at < 0 || at > 1 || !r.isFirstCall() {
			return out, nil
		}
		if rules := r.rulesFor(ctx, recipientOf(call)); rules != "" {
			said.Text = said.Text[:at+1] + `"rules":` + text.JSON(rules, "") + "," + said.Text[at+1:]
		}
		return out, nil
	}
}

func (r *Router) isFirstCall() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	isFirst := time.Since(r.lastCall) > newConversation
	r.lastCall = time.Now()
	return isFirst
}

// started is a little before this process began, since a client may start its server and its first hook together.
var started = time.Now().Add(-time.Minute)

// rulesFor returns "" on a failure, which is not worth the call's result.
func (r *Router) rulesFor(ctx context.Context, to usage.Recipient) string {
	call := inject.RuleCall{Client: to.Client, Conversation: to.Session, Unhooked: true}
	isWanted := func(cfg *config.Config) bool {
		return cfg.Recall != "off" && !client.HasPrompted(to.Client, cfg.Project, started)
	}
	var out block.Injection
	switch pool, shared := r.current(); {
	case shared != nil && isWanted(shared.to.Config):
		out, _ = shared.to.Rules(ctx, call)
	case shared == nil && isWanted(pool.Config):
		out, _ = inject.Rules(ctx, pool, view.Caller{}, call)
	}
	return out.Block
}

// instructWithRules is for HTTP, where no call is known to be a conversation's first.
func instructWithRules(pool *workspace.Pool) sdk.Middleware {
	return func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			out, err := next(ctx, method, req)
			var instructions *string
			switch result := out.(type) {
			case *sdk.InitializeResult:
				instructions = &result.Instructions
			case *sdk.DiscoverResult:
				instructions = &result.Instructions
			}
			header := req.GetExtra().Header
			if err != nil || instructions == nil || header.Get("User-Agent") == remote.UserAgent {
				return out, err
			}
			rules, _ := inject.Rules(ctx, pool, remote.Caller(header), inject.RuleCall{Unhooked: true}) // the tools report a failure
			*instructions = strings.TrimSpace(*instructions + "\n" + rules.Block)
			return out, nil
		}
	}
}
