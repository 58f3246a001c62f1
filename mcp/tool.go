package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/memory"
	"memorize/internal/text"
)

// What a tool does to the store.
var (
	reads   = &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
	adds    = &sdk.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(false)}
	changes = &sdk.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(false)}
)

// addTool takes the schema from Args. The SDK's typed tools would refuse the
// argument that Gemini adds, and send a second, structured copy of each result.
func addTool[Args any](s service, tool *sdk.Tool, run func(context.Context, *memory.Memory, Args) (any, error)) {
	schema, err := jsonschema.For[Args](&jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[json.RawMessage](): {Type: "object"}},
	})
	if err != nil {
		panic(err) // Args is one of our own types
	}
	loosen(schema)
	tool.InputSchema = schema
	s.AddTool(tool, func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		var args Args
		if err := decode(req.Params.Arguments, &args); err != nil {
			return toolResult(nil, err), nil
		}
		m := s.caller(req)
		value, err := run(ctx, m, args)
		if reply, hasRecords := value.(giving); hasRecords && err == nil {
			m.Gave(recipientOf(req), tool.Name, reply.given())
		}
		return toolResult(value, err), nil
	})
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

func decode(arguments json.RawMessage, args any) error {
	if len(arguments) == 0 {
		return nil
	}
	var wrong *json.UnmarshalTypeError
	err := json.Unmarshal(arguments, args)
	if !errors.As(err, &wrong) {
		return err
	}
	wanted := map[reflect.Kind]string{
		reflect.String:  "a string",
		reflect.Bool:    "true or false",
		reflect.Int:     "a whole number",
		reflect.Float64: "a number",
		reflect.Slice:   "an array",
	}
	want := cmp.Or(wanted[wrong.Type.Kind()], "an object")
	name := wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]
	return fmt.Errorf("%s cannot be a JSON %.20s; give %s", cmp.Or(name, "arguments"), wrong.Value, want)
}

func toolResult(value any, err error) *sdk.CallToolResult {
	if err != nil {
		return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: err.Error()}}}
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text.JSON(value, "")}}}
}
