package mcp

import (
	"context"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/record"
	"memorize/internal/remote"
	"memorize/internal/text"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/usage"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

const scheme = "knowledge://"

func (s service) addKnowledge() {
	s.AddResourceTemplate(&sdk.ResourceTemplate{
		Name:        "knowledge",
		URITemplate: scheme + "{topic}/{query}",
		MIMEType:    "application/json",
		Description: "Knowledge and notes that match a query, favouring a topic. Percent-encode both.",
	}, s.readKnowledge)
	// The SDK's matcher misses the raw spaces, Chinese and "C++" that clients send.
	s.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			read, ok := req.(*sdk.ReadResourceRequest)
			if !ok || read.Params == nil || !strings.HasPrefix(read.Params.URI, scheme) {
				return next(ctx, method, req)
			}
			asked := read.Params.URI
			topic, query := splitURI(asked)
			read.Params.URI = scheme + escape(topic) + "/" + escape(query)
			result, err := next(ctx, method, req)
			if err != nil {
				return result, err
			}
			result.(*sdk.ReadResourceResult).Contents[0].URI = asked
			return result, nil
		}
	})
}

func escape(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }

func splitURI(uri string) (topic, query string) {
	topic, query, _ = strings.Cut(strings.TrimPrefix(uri, scheme), "/")
	return remote.Unescape(topic), remote.Unescape(query)
}

type knowledge struct {
	Text      string   `json:"knowledge_text"`
	Topic     string   `json:"topic"`
	Questions []string `json:"source_questions"`
	Score     float64  `json:"score"`
	ID        string   `json:"id"`
	Truncated bool     `json:"truncated,omitempty"`
	view.Marks
}

func (s service) readKnowledge(ctx context.Context, req *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
	entries, err := answer(ctx, req, findKnowledge, req)
	if err != nil {
		return nil, err
	}
	result := &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: text.JSON(entries, "")}}}
	result.CacheScope = "private" // so that no cache gives one user's records to another
	return result, nil
}

func findKnowledge(w *workspace.Workspace, req *sdk.ReadResourceRequest) ([]knowledge, error) {
	topic, query := splitURI(req.Params.URI)
	found, err := browse.Search(w, browse.Question{
		Text:   query,
		Favour: topic,
		Limit:  browse.DefaultLimit,
		Filter: view.Filter{Kinds: record.Briefed},
	})
	if err != nil {
		return nil, err
	}
	entries := []knowledge{}
	shown := results{Results: excerpts(found)}
	usage.Gave(w, recipientOf(req), "knowledge", shown.given())
	for i, r := range shown.Results {
		entries = append(entries, knowledge{
			Text:      r.Text,
			Topic:     r.Topic,
			Questions: append([]string{}, found[i].SourceQuestions...),
			Score:     found[i].Distance(),
			ID:        r.ID,
			Truncated: r.Truncated,
			Marks:     r.Marks,
		})
	}
	return entries, nil
}
