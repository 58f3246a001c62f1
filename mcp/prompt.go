package mcp

import (
	"cmp"
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/memory"
	"memorize/internal/recall"
)

func (s service) addPrompt() {
	s.AddPrompt(&sdk.Prompt{
		Name:        "recall",
		Description: "Bring stored memories into the conversation",
		Arguments: []*sdk.PromptArgument{
			{Name: "query", Description: "What to look for; without it, the project's briefing"},
		},
	}, s.getPrompt)
}

func (s service) getPrompt(ctx context.Context, req *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
	block, err := recalled(ctx, s.caller(req), req.Params.Arguments["query"])
	if err != nil {
		return nil, err
	}
	content := &sdk.TextContent{Text: cmp.Or(block, "The long-term memory has nothing on this.")}
	return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: content}}}, nil
}

func recalled(ctx context.Context, m *memory.Memory, query string) (string, error) {
	if strings.TrimSpace(query) == "" {
		briefing, err := m.Recall(ctx, memory.Prompt{Brief: true})
		return briefing.Block, err
	}
	found, err := m.Search(ctx, memory.Search{Text: query, Limit: memory.DefaultLimit})
	if err != nil {
		return "", err
	}
	block, _ := recall.Block(found.Hits, nil)
	if block != "" {
		block += "\nSay what these notes tell about: " + query
	}
	return block, nil
}
