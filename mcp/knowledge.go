package mcp

import (
	"context"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/memory"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/text"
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

// unescape takes what is not valid percent-encoding, such as "100%", as it stands.
func unescape(s string) string {
	plain, err := url.PathUnescape(s)
	if err != nil {
		return s
	}
	return plain
}

func splitURI(uri string) (topic, query string) {
	topic, query, _ = strings.Cut(strings.TrimPrefix(uri, scheme), "/")
	return unescape(topic), unescape(query)
}

func (s service) readKnowledge(ctx context.Context, req *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
	type entry struct {
		Text      string   `json:"knowledge_text"`
		Topic     string   `json:"topic"`
		Questions []string `json:"source_questions"`
		Score     float64  `json:"score"`
		ID        string   `json:"id"`
		Truncated bool     `json:"truncated,omitempty"`
		memory.Marks
	}
	topic, query := splitURI(req.Params.URI)
	found, err := s.caller(req).Search(ctx, memory.Search{
		Text:   query,
		Favour: topic,
		Limit:  memory.DefaultLimit,
		Filter: recall.Filter{Kinds: []record.Kind{record.Knowledge, record.Note}},
	})
	if err != nil {
		return nil, err
	}
	entries := []entry{}
	shown := results{Results: excerpts(found.Hits)}
	s.caller(req).Gave(recipientOf(req), "knowledge", shown.given())
	for i, r := range shown.Results {
		h := found.Hits[i]
		entries = append(entries, entry{
			Text:      r.Text,
			Topic:     r.Topic,
			Questions: append([]string{}, h.SourceQuestions...),
			Score:     h.Distance(),
			ID:        r.ID,
			Truncated: r.Truncated,
			Marks:     r.Marks,
		})
	}
	return private(&sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: text.JSON(entries, "")}}}), nil
}

// private keeps a cache from giving one user's records to another.
func private(result *sdk.ReadResourceResult) *sdk.ReadResourceResult {
	result.CacheScope = "private"
	return result
}
