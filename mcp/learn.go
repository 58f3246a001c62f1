package mcp

import (
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/usecase/learn"
	"memorize/internal/workspace"
)

const learnTool = "distill"

const distillTask = `
Do not write that JSON to me. Call the tool ` + learnTool + ` with it as reply, and with the token %q. Only then do these turns count as done. ` +
	`Then tell me what was stored and how many conversations wait, and ask whether to go on.`

func distillPrompt(w *workspace.Workspace, req *sdk.GetPromptRequest) (string, error) {
	return nextToDistill(w, strings.TrimSpace(req.Params.Arguments["conversation"]))
}

func nextToDistill(w *workspace.Workspace, again string) (string, error) {
	next, err := learn.Next(w, again)
	if err != nil || next.Text == "" {
		return "Tell me that every conversation of this project has been distilled.", err
	}
	return next.Text + fmt.Sprintf(distillTask, next.Token), nil
}

type distillArgs struct {
	Token string          `json:"token,omitempty" jsonschema:"From the request"`
	Reply json.RawMessage `json:"reply,omitempty" jsonschema:"The JSON that it asks for"`
}

func distill(w *workspace.Workspace, a distillArgs) (any, error) {
	if a.Token == "" && a.Reply == nil {
		request, err := nextToDistill(w, "")
		return map[string]string{"request": request}, err
	}
	lesson, err := learn.Take(w, a.Token, string(a.Reply))
	if err != nil {
		return nil, err
	}
	if _, err := w.Place("personal"); err != nil {
		w.Tell("this store has no personal part, so the team has these records")
	}
	waiting, err := learn.Waiting(w, "")
	return struct {
		learn.Lesson
		Waiting int    `json:"conversations_waiting"`
		Notice  string `json:"notice,omitempty"`
	}{lesson, waiting, w.Notice()}, err
}
