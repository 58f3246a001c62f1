package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/text"
	"memorize/internal/usecase/usage"
	"memorize/internal/workspace"
)

// What a tool does to the store.
var (
	reads   = &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
	adds    = &sdk.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(false)}
	changes = &sdk.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(false)}
)

// addTool takes the schema from Args. The SDK's typed tools would refuse the
// argument that Gemini adds, and send a second, structured copy of each result.
func addTool[Args any](s service, tool *sdk.Tool, run func(*workspace.Workspace, Args) (any, error)) {
	schema := schemaOf[Args]()
	tool.InputSchema = schema
	s.AddTool(tool, func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		var args Args
		unknown, err := decode(req.Params.Arguments, schema, &args)
		if err != nil {
			return toolResult(nil, err), nil
		}
		value, err := answer(ctx, req, func(w *workspace.Workspace, args Args) (any, error) {
			w.Tell(ignored(unknown))
			value, err := run(w, args)
			if reply, hasRecords := value.(giving); hasRecords && err == nil {
				usage.Gave(w, recipientOf(req), tool.Name, reply.given())
			}
			return value, err
		}, args)
		if err != nil && len(unknown) > 0 {
			err = fmt.Errorf("%w; %s", err, ignored(unknown))
		}
		return toolResult(value, err), nil
	})
}

func schemaOf[Args any]() *jsonschema.Schema {
	schema, err := jsonschema.For[Args](&jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[json.RawMessage](): {Type: "object"}},
	})
	if err != nil {
		panic(err) // Args is one of our own types
	}
	loosen(schema)
	return schema
}

// loosen allows unknown arguments, and leaves one type each, which is all that some model APIs take.
func loosen(s *jsonschema.Schema) {
	s.AdditionalProperties = nil
	if len(s.Types) > 0 {
		s.Type, s.Types = s.Types[len(s.Types)-1], nil
	}
	for _, property := range s.Properties {
		loosen(property)
	}
	if s.Items != nil {
		loosen(s.Items)
	}
}

func toolResult(value any, err error) *sdk.CallToolResult {
	if err != nil {
		return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: err.Error()}}}
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text.JSON(value, "")}}}
}
