package tests

import (
	"context"
	"errors"
	"fmt"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/sandbox"
)

var (
	resetQuestions = []string{"How do I reset my password?", "How can I reset my password?", "How to reset my password"}
	resetAnswers   = []string{"Use the link on the login page.", "Ask the help desk.", "Run the account tool."}
)

const distilled = "Accounts: use the login link, the help desk or the account tool."

func storeCluster(t *testing.T, s *sandbox.Session, n int) (ids []string) {
	t.Helper()
	for i, q := range resetQuestions[:n] {
		saved := s.Call("store_qa", pair(q, resetAnswers[i], "accounts"))
		equal(t, saved.Get("merge_hint").Exists(), i > 0)
		ids = append(ids, saved.Get("id").Str)
	}
	s.Call("store_qa", pair(resetQuestions[0], "In another topic.", "printers"))
	return ids
}

func TestAgentMergesInASecondCall(t *testing.T) {
	u := newUser(t)
	s := u.Serve()
	ids := storeCluster(t, s, 2)
	before := u.Run("export")
	pending := s.Call("merge_knowledge", nil)
	equal(t, pending.Get("[status,clusters.#]").Raw, `["pending",1]`)
	equal(t, stringsAt(pending, "clusters.0.sources"), ids)
	merge := object{"merges": []object{{"sources": ids, "text": distilled}}}
	equal(t, s.Call("merge_knowledge", merge).Get("[status,total_merges]").Raw, `["merged",1]`)
	for _, q := range resetQuestions[:2] {
		found := s.Call("query_qa", object{"question": q, "context": "accounts"})
		equal(t, stringsAt(found, `#(topic=="accounts")#.answer`), []string{distilled})
		block := u.Run("recall", q)
		has(t, block, distilled)
		lacks(t, block, resetAnswers...)
	}
	equal(t, s.Call("merge_knowledge", nil).Get("status").Str, "no_merges")
	u.Run("undo")
	equal(t, u.Run("export"), before)

	// A later pair joins the entry.
	s.Call("merge_knowledge", merge)
	has(t, s.Call("store_qa", pair(resetQuestions[2], resetAnswers[2], "accounts")).Get("merge_hint").Str, "merge_knowledge")
	pending = s.Call("merge_knowledge", object{"topic": "accounts"})
	equal(t, pending.Get("clusters.0.records.0.knowledge_text").Str, distilled)
	s.Call("merge_knowledge", object{"merges": []object{{"sources": stringsAt(pending, "clusters.0.sources"), "text": "All three ways."}}})
	knowledge := u.JSON("list", "--kind", "knowledge")
	equal(t, stringsAt(knowledge, "results.#.text"), []string{"All three ways."})
	equal(t, stringsAt(knowledge, "results.0.source_questions"), resetQuestions)
}

func TestAMergeWithAChangedSourceChangesNothing(t *testing.T) {
	u := newUser(t)
	s := u.Serve()
	ids := storeCluster(t, s, 3)
	fourth := s.Call("store_qa", pair("Forgot my password", "Reset it.", "accounts")).Get("id").Str
	u.Run("edit", ids[2], "changed meanwhile")
	before := u.Run("export")
	refused(t, s, "merge_knowledge", object{"merges": []object{{"sources": ids[:2], "text": "sound"}, {"sources": []string{fourth, ids[2]}, "text": "late"}}}, "merges[1]", "meanwhile")
	equal(t, u.Run("export"), before)
}

func TestClustersComeAFewAtATime(t *testing.T) {
	u := newUser(t)
	var records []object
	for i := range 14 {
		records = append(records, pair(resetQuestions[i%2], "Somehow.", fmt.Sprint("topic ", i/2)))
	}
	u.Import(records)
	s := u.Serve()
	equal(t, s.Call("merge_knowledge", nil).Get("[clusters.#,remaining]").Raw, "[5,2]")
	equal(t, s.Call("merge_knowledge", object{"skip": 5}).Get("[clusters.#,remaining]").Raw, "[2]")
}

func TestSampling(t *testing.T) {
	for _, version := range []string{"2025-06-18", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			u := newUser(t)
			var reply func(context.Context) (*sdk.CreateMessageResult, error)
			s := u.Connect(&sdk.CommandTransport{Command: u.Program(u.Binary)}, &sdk.ClientOptions{
				CreateMessageHandler: func(ctx context.Context, req *sdk.CreateMessageRequest) (*sdk.CreateMessageResult, error) {
					has(t, req.Params.Messages[0].Content.(*sdk.TextContent).Text, resetAnswers...)
					return reply(ctx)
				}}, version)
			says := func(text, stop string) func(context.Context) (*sdk.CreateMessageResult, error) {
				return func(context.Context) (*sdk.CreateMessageResult, error) {
					return &sdk.CreateMessageResult{Role: "assistant", Content: &sdk.TextContent{Text: text}, StopReason: stop}, nil
				}
			}
			storeCluster(t, s, 3)
			before := u.Run("export")
			refuses := func(context.Context) (*sdk.CreateMessageResult, error) { return nil, errors.New("the user said no") }
			for _, reply = range []func(context.Context) (*sdk.CreateMessageResult, error){refuses, says(" ", "endTurn"), says("Cut off in the mid", "maxTokens")} {
				result, _ := s.Try("merge_knowledge", nil)
				lacks(t, result.Get("status").Str, "merged")
				equal(t, u.Run("export"), before)
			}
			// A reply that comes after the call has timed out.
			ctx, timeOut := context.WithCancel(context.Background())
			ended := make(chan struct{})
			reply = func(sampling context.Context) (*sdk.CreateMessageResult, error) {
				defer close(ended)
				timeOut()
				<-sampling.Done() // the server has given up
				return says("Too late.", "endTurn")(sampling)
			}
			_, err := s.CallTool(ctx, &sdk.CallToolParams{Name: "merge_knowledge"})
			<-ended
			equal(t, err != nil, true)
			equal(t, u.Run("export"), before)

			reply = says(distilled, "endTurn")
			equal(t, s.Call("merge_knowledge", nil).Get("[status,details.0.merged_count]").Raw, `["merged",3]`)
			equal(t, stringsAt(u.JSON("list", "--kind", "knowledge"), "results.#.text"), []string{distilled})
		})
	}
}
