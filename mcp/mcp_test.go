package mcp

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"memorize/internal/text"
)

func TestArgumentsAreReadAsTheyWereMeant(t *testing.T) {
	type all struct {
		updateArgs
		Limit    int             `json:"limit,omitempty"`
		Metadata json.RawMessage `json:"metadata,omitempty"`
		Merges   []struct {
			Sources []string `json:"sources"`
		} `json:"merges,omitempty"`
	}
	for given, want := range map[string]string{
		`{"limit":"5"}`:                   `"limit":5`,
		`{"Limit":5.0}`:                   `"limit":5`,
		`{"limit":" 5.0 "}`:               `"limit":5`,
		`{"pinned":"True"}`:               `"pinned":true`,
		`{"pinned":"false"}`:              `"pinned":false`,
		`{"files":"[\"a.go\",\"\"]"}`:     `"files":["a.go"]`,
		`{"files":"[slug]/a.go:1-2"}`:     `"files":["[slug]/a.go:1-2"]`,
		`{"text":1.50}`:                   `"text":"1.50"`,
		`{"text":"[1]"}`:                  `"text":"[1]"`,
		`{"metadata":"{\"n\":\"\"}"}`:     `"metadata":{"n":""}`,
		`"{\"limit\":\"2\"}"`:             `"limit":2`,
		`{"merges":[{"sources":"[12]"}]}`: `"merges":[{"sources":["12"]}]`,
		`{"text":"","topic":null,"pinned":"","files":[""],"limit":"null","metadata":[],"question":{}}`: ``,
		`{"merges":[{"sources":[],"text":""}],"files":"","metadata":"","other":""}`:                    ``,
	} {
		var args all
		unknown, err := decode([]byte(given), schemaOf[all](), &args)
		got := strings.TrimPrefix(strings.TrimSuffix(strings.TrimPrefix(text.JSON(args, ""), `{"memory_id":""`), "}"), ",")
		if err != nil || unknown != nil || got != want || args.Files != nil && len(args.Files) == 0 {
			t.Errorf("%s: got %s, unknown %v, error %v; want %s", given, got, unknown, err, want)
		}
	}
	for _, given := range []string{`{"limit":5.5}`, `{"limit":"five"}`, `{"pinned":"maybe"}`, `[1]`} {
		if _, err := decode([]byte(given), schemaOf[all](), new(all)); err == nil {
			t.Errorf("%s was accepted", given)
		}
	}
}

func TestAnEmptyListStillClearsCitations(t *testing.T) {
	var args updateArgs
	if _, err := decode([]byte(`{"files":[]}`), schemaOf[updateArgs](), &args); err != nil || args.Files == nil {
		t.Errorf("got %v, %v", args.Files, err)
	}
}

func TestACancelledCallGetsNoReply(t *testing.T) {
	var out strings.Builder
	l := newLines(strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}
{"jsonrpc":"2.0","id":"1","method":"ping"}
{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`), &out)
	var calls []*jsonrpc.Request
	for range 3 {
		message, err := l.Read(context.Background())
		if err != nil {
			t.Fatal(err)
		}
		calls = append(calls, message.(*jsonrpc.Request))
	}
	for _, call := range calls[:2] {
		if err := l.Write(context.Background(), &jsonrpc.Response{ID: call.ID, Result: []byte("{}")}); err != nil {
			t.Fatal(err)
		}
	}
	if want := `{"jsonrpc":"2.0","id":"1","result":{}}` + "\n"; out.String() != want || l.busy() {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestEveryArgumentIsDescribed(t *testing.T) {
	near, far := sdk.NewInMemoryTransports()
	if _, err := newServer().Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	listed, err := session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	all := gjson.Get(text.JSON(listed, ""), "tools|@dig:properties").Array()
	if len(all) < len(listed.Tools) {
		t.Fatalf("%d tools have %d lists of arguments", len(listed.Tools), len(all))
	}
	for _, arguments := range all {
		for name, schema := range arguments.ForEach {
			if schema.Get("description").Str == "" {
				t.Errorf("%s has no description, in %s", name, arguments.Get("@keys"))
			}
		}
	}
}
