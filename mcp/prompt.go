package mcp

import (
	"cmp"
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/memory"
	"memorize/internal/recall"
)

func (s service) addPrompts() {
	s.AddPrompt(&sdk.Prompt{
		Name:        "recall",
		Description: "Bring stored memories into the conversation",
		Arguments: []*sdk.PromptArgument{
			{Name: "query", Description: "What to look for; without it, the project's briefing"},
		},
	}, s.getPrompt)
	s.AddPrompt(&sdk.Prompt{
		Name:        "distill",
		Description: "Turn your latest conversations into records for the team",
		Arguments: []*sdk.PromptArgument{
			{Name: "conversation", Description: "The id of one to go through again"},
		},
	}, s.distill)
	s.AddPrompt(&sdk.Prompt{
		Name:        "review",
		Description: "Check disputed, similar and stale records against the code",
	}, s.review)
}

func (s service) getPrompt(ctx context.Context, req *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
	block, err := recalled(ctx, s.caller(req), recipientOf(req), req.Params.Arguments["query"])
	if err != nil {
		return nil, err
	}
	return asUser(cmp.Or(block, "The long-term memory has nothing on this.")), nil
}

func asUser(text string) *sdk.GetPromptResult {
	return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: text}}}}
}

func recalled(ctx context.Context, m *memory.Memory, to memory.Recipient, query string) (string, error) {
	if strings.TrimSpace(query) == "" {
		briefing, err := m.Recall(ctx,
			memory.Prompt{Brief: true, Branch: m.Branch(), Client: to.Client, Conversation: to.Session})
		return briefing.Block, err
	}
	found, err := m.Search(ctx, memory.Search{Text: query, Limit: memory.DefaultLimit})
	if err != nil {
		return "", err
	}
	given := recall.Block(found.Hits, nil)
	if given.Block == "" {
		return "", nil
	}
	for i := range given.Entries {
		given.Entries[i].Why = "You asked for it."
	}
	m.Gave(to, "recall", given.Entries)
	return given.Block + "\nSay what these notes tell about: " + query, nil
}

// distillBudget is in bytes, and the turn that passes it is still taken.
const distillBudget = 24_000

const distillTask = `Above are turns from my private conversations in this project. Store what the team should keep:
- a solved problem, with its cause and its fix, through store_qa;
- a decision, with its reason and what was rejected, or a lasting rule, through add_memory.
Where a later turn corrects an earlier one, keep only the correction. Check each against the code as it is now, ` +
	`and cite that in files. Call search_memories first, and correct an answer or a note with update_memory ` +
	`sooner than add a second. Leave out progress reports, and anything personal or secret. Most turns have ` +
	`nothing to keep. End with a list of what you stored, for me to review.`

func (s service) distill(ctx context.Context, req *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
	again := strings.TrimSpace(req.Params.Arguments["conversation"])
	waiting, err := s.caller(req).Distill(ctx, again, distillBudget)
	if err != nil {
		return nil, err
	}
	if len(waiting.Turns) == 0 {
		return asUser("Tell me that every conversation of this project has been distilled."), nil
	}
	task := distillTask
	if waiting.More {
		task += " Then tell me that more turns are waiting for this prompt."
	}
	return asUser(recall.Transcript(waiting.Turns) + "\n" + task), nil
}
