package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"memorize/internal/passage"
	"memorize/internal/recall/block"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/capture"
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
		Description: "Turn your latest conversations into records for the team",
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
	injection := block.ForPrompt(found, nil)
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

// distillBudget is in bytes, and the turn that passes it is still taken.
const distillBudget = 24_000

const distillTask = `Above are turns from my private conversations in this project. Store what the team should keep:
- a solved problem, with its cause and its fix, through store_qa;
- a decision, with its reason and what was rejected, or a lasting rule, through add_memory.
Where a later turn corrects an earlier one, keep only the correction. Check each against the code as it is now, ` +
	`and cite that in files. Call search_memories first, and correct an answer or a note with update_memory ` +
	`sooner than add a second. Leave out progress reports, and anything personal or secret. Most turns have ` +
	`nothing to keep. End with a list of what you stored, for me to review.`

func distillPrompt(w *workspace.Workspace, req *sdk.GetPromptRequest) (string, error) {
	waiting, err := capture.Distill(w, strings.TrimSpace(req.Params.Arguments["conversation"]), distillBudget)
	if err != nil || len(waiting.Turns) == 0 {
		return "Tell me that every conversation of this project has been distilled.", err
	}
	var turns []block.Labelled
	for _, turn := range waiting.Turns {
		label := fmt.Sprintf("%s, turn %d of conversation %s", turn.Date(), max(turn.Origin.Turn, 1), turn.Conversation())
		if len(turn.Origin.Files) > 0 {
			label += ", changed " + strings.Join(turn.Origin.Files, " ")
		}
		turns = append(turns, block.Labelled{Label: label, Text: passage.Plain(turn.Text)})
	}
	task := distillTask
	if waiting.More {
		task += " Then tell me that more turns are waiting for this prompt."
	}
	return block.Whole(turns) + "\n" + task, nil
}
