package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"memorize/internal/text"
)

// geminiArgument is one that Gemini adds to every tool, for its own use.
const geminiArgument = "wait_for_previous"

// decode reads a call's arguments into args, and returns the names of those that the tool does not have.
func decode(arguments json.RawMessage, schema *jsonschema.Schema, args any) (unknown []string, err error) {
	mended := mend(gjson.ParseBytes(arguments), schema)
	if mended == "" {
		return nil, nil
	}
	if err := json.Unmarshal([]byte(mended), args); err != nil {
		return nil, explain(err)
	}
	for name, value := range gjson.Parse(mended).ForEach {
		if schema.Properties[strings.ToLower(name.Str)] == nil && name.Str != geminiArgument && !isBlank(value) {
			unknown = append(unknown, name.Str)
		}
	}
	return unknown, nil
}

// mend returns the JSON that a model or a client meant by a value, or "" if it meant to leave it out.
func mend(value gjson.Result, schema *jsonschema.Schema) string {
	if schema == nil {
		return value.Raw
	}
	if value.Type == gjson.String && schema.Type != "string" {
		value = unquoted(value, schema)
	}
	switch {
	case schema.Type == "object" && value.IsObject():
		return mendObject(value, schema)
	case schema.Type == "array" && value.IsArray():
		return mendArray(value, schema)
	case isBlank(value):
		return ""
	case value.Type != gjson.Number:
	case schema.Type == "string":
		return strconv.Quote(value.Raw)
	case schema.Type == "integer" && value.Num == math.Trunc(value.Num) && math.Abs(value.Num) < 1e15:
		return strconv.FormatInt(int64(value.Num), 10)
	}
	return value.Raw
}

// unquoted reads a string that stands for another type.
func unquoted(value gjson.Result, schema *jsonschema.Schema) gjson.Result {
	inside := strings.TrimSpace(value.Str)
	if schema.Type == "boolean" {
		inside = strings.ToLower(inside)
	}
	isList := gjson.Valid(inside) && (inside[0] == '[' || inside == "null")
	switch {
	case inside == "":
		return value
	case schema.Type == "array" && schema.Items.Type == "string" && !isList:
		return gjson.Parse("[" + value.Raw + "]")
	case gjson.Valid(inside):
		return gjson.Parse(inside)
	}
	return value
}

func mendObject(object gjson.Result, schema *jsonschema.Schema) string {
	if schema.Properties == nil {
		return object.Raw
	}
	var members []string
	for name, value := range object.ForEach {
		if mended := mend(value, schema.Properties[strings.ToLower(name.Str)]); mended != "" {
			members = append(members, name.Raw+":"+mended)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// mendArray keeps an empty one, which clears a record's citations.
func mendArray(array gjson.Result, schema *jsonschema.Schema) string {
	var items []string
	for _, item := range array.ForEach {
		if !isBlank(item) {
			items = append(items, cmp.Or(mend(item, schema.Items), "null"))
		}
	}
	if len(items) == 0 && len(array.Array()) > 0 {
		return ""
	}
	return "[" + strings.Join(items, ",") + "]"
}

// isBlank looks two levels deep, as far as any of our arguments goes.
func isBlank(value gjson.Result) bool {
	isEmpty := func(v gjson.Result) bool {
		return v.Type == gjson.Null || v.Raw == `""` || v.Type == gjson.JSON && strings.Trim(v.Raw, "[]{} \t\r\n") == ""
	}
	if value.Type != gjson.JSON {
		return isEmpty(value)
	}
	for _, inner := range value.ForEach {
		if !isEmpty(inner) {
			return false
		}
	}
	return true
}

func explain(err error) error {
	var wrong *json.UnmarshalTypeError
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

// ignored words the notice for arguments that had no effect.
func ignored(names []string) string {
	if len(names) == 0 {
		return ""
	}
	slices.Sort(names)
	return "ignored, since this tool has no such argument: " + text.Clip(text.OneLine(strings.Join(names, ", ")), 200)
}
