package mcp

import (
	"cmp"
	"context"
	"strings"

	"memorize/internal/recall/block"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/inject"
	"memorize/internal/usecase/usage"
	"memorize/internal/workspace"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func (s service) addPrompts() {
	s.addPrompt(&sdk.Prompt{
		Name:        "recall",
		Description: "Bring stored memories into the conversation",
		Arguments: []*sdk.PromptArgument{
			{Name: "query", Description: "What to look for; without it, the project's briefing"},
		},
	}, recallPrompt)
	s.addPrompt(&sdk.Prompt{
		Name:        "distill",
		Description: "Turn your latest conversations into short answers and rules",
		Arguments: []*sdk.PromptArgument{
			{Name: "conversation", Description: "The id of one to go through again"},
		},
	}, distillPrompt)
	s.addPrompt(&sdk.Prompt{
		Name:        "review",
		Description: "Check disputed, similar and stale records against the code",
	}, reviewPrompt)
}

// addPrompt sends what run returns as the user's message.
func (s service) addPrompt(prompt *sdk.Prompt, run func(*workspace.Workspace, *sdk.GetPromptRequest) (string, error)) {
	s.AddPrompt(prompt, func(ctx context.Context, req *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
		said, err := answer(ctx, req, run, req)
		if err != nil {
			return nil, err
		}
		return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: said}}}}, nil
	})
}

func recallPrompt(w *workspace.Workspace, req *sdk.GetPromptRequest) (string, error) {
	const nothing = "The long-term memory has nothing on this."
	to := recipientOf(req)
	query := req.Params.Arguments["query"]
	if strings.TrimSpace(query) == "" {
		p := inject.Prompt{Brief: true, Client: to.Client, Conversation: to.Session}
		if !w.Caller.Remote { // a shared server does not know its caller's branch
			p.Branch = w.Config.Project.BranchName()
		}
		briefing, err := inject.ForPrompt(w, p)
		return cmp.Or(briefing.Block, nothing), err
	}
	found, err := browse.Search(w, browse.Question{Text: query, Limit: browse.DefaultLimit})
	injection := block.ForPrompt(block.Chosen{Quotes: found, Branch: w.Config.Project.BranchName()})
	if err != nil || injection.Block == "" {
		return nothing, err
	}
	var given []usage.Given
	for _, e := range injection.Entries {
		given = append(given, usage.Given{ID: e.ID, Why: "You asked for it.", Bytes: e.Bytes})
	}
	usage.Gave(w, to, "recall", given)
	return injection.Block + "\nSay what these notes tell about: " + query, nil
}
