package tests

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"memorize/internal/sandbox"
)

func pair(question, answer, topic string) object {
	return object{"question": question, "answer": answer, "topic": topic}
}

func refused(t *testing.T, s *sandbox.Session, tool string, args object, parts ...string) {
	t.Helper()
	_, err := s.Try(tool, args)
	if !errors.As(err, new(sandbox.ToolError)) {
		t.Fatalf("%s %.200v: want a tool error, got %v", tool, args, err)
	}
	has(t, err.Error(), parts...)
	lacks(t, err.Error(), "\n")
}

// useTools runs on every transport.
func useTools(t *testing.T, s *sandbox.Session) {
	t.Helper()
	equal(t, s.Call("query_qa", object{"question": "anything", "context": "x"}).Get("results").Raw, "[]")
	s.Call("store_qa", pair("How does Go free memory?", "With a garbage collector.", "Go Programming"))
	stored := s.Call("store_qa", pair("What is Rust's ownership?", "Rust manages memory at compile time through the ownership system.", "Rust Programming"))
	equal(t, stored.Get("[status,topic,similar]").Raw, `["stored","Rust Programming",[]]`)
	found := s.Call("query_qa", object{"question": "How does Rust manage memory?", "context": "Programming Languages", "wait_for_previous": true})
	equal(t, found.Get("0.[id,merged]").Raw, fmt.Sprintf(`[%q,false]`, stored.Get("id").Str))
	equal(t, found.Get("0.score").Num < found.Get("1.score").Num, true)

	note := s.Call("add_memory", object{"text": "We deploy on Tuesdays", "pinned": true, "metadata": object{"ticket": 7}}).Get("id").Str
	equal(t, s.Call("search_memories", object{"query": "release day"}).Get("results.0.[id,kind,metadata.ticket]").Raw, fmt.Sprintf(`[%q,"note",7]`, note))
	equal(t, s.Call("update_memory", object{"memory_id": note[:8], "text": "We deploy on Mondays"}).Get("status").Str, "updated")
	equal(t, s.Call("list_memories", object{"memory_id": note}).Get("results.0.[text,pinned]").Raw, `["We deploy on Mondays",true]`)
	first := s.Call("list_memories", object{"limit": 2})
	rest := s.Call("list_memories", object{"cursor": first.Get("next_cursor").Str})
	equal(t, slices.Concat(stringsAt(first, "results.#.topic"), stringsAt(rest, "results.#.topic")), []string{"general", "Rust Programming", "Go Programming"})
	equal(t, s.Call("delete_memory", object{"memory_id": note}).Get("status").Str, "deleted")
	equal(t, s.Call("list_memories", object{"kind": "note"}).Get("results").Raw, "[]")
	refused(t, s, "store_qa", object{"question": "q", "topic": "t"}, "answer")

	prompt, err := s.GetPrompt(context.Background(), &sdk.GetPromptParams{Name: "recall", Arguments: map[string]string{"query": "ownership"}})
	if err != nil {
		t.Fatal(err)
	}
	has(t, prompt.Messages[0].Content.(*sdk.TextContent).Text, "[Memory Recall]", "compile time")
	s.Call("add_memory", object{"text": "部署之前要先备份数据库", "topic": "CI/CD 流程"})
	for _, uri := range []string{"knowledge://CI%2FCD%20%E6%B5%81%E7%A8%8B/%E5%A4%87%E4%BB%BD%2Fx", "knowledge://C++ 流程/备份 a/b 100%"} {
		read, err := s.ReadResource(context.Background(), &sdk.ReadResourceParams{URI: uri})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, read.Contents[0].URI, uri)
		equal(t, gjson.Get(read.Contents[0].Text, "0.[knowledge_text,topic,source_questions]").Raw, `["部署之前要先备份数据库","CI/CD 流程",[]]`)
	}
}

func TestToolsOnStdio(t *testing.T) { useTools(t, newUser(t).Serve()) }

func TestBadArgumentsAreNamedAndChangeNothing(t *testing.T) {
	u := newUser(t).WithoutModel()
	s := u.Serve()
	for _, c := range []struct {
		tool string
		args object
		want string
	}{
		{"store_qa", nil, "question"},
		{"store_qa", pair("q", "a", " "), "topic"},
		{"store_qa", object{"question": true}, "question cannot be a JSON bool"},
		{"store_qa", pair("q", strings.Repeat("a", 64<<10), "t"), "64 KB"},
		{"add_memory", object{"text": "x", "scope": "team"}, "scope"},
		{"add_memory", object{"text": "x", "files": 7}, "files cannot be a JSON number; give an array"},
		{"add_memory", object{"text": "x", "files": []string{"../a.go"}}, "files: "},
		{"add_memory", object{"text": "x", "metadata": []int{1}}, "metadata"},
		{"update_memory", object{"memory_id": "abc", "content": "x"}, "no such argument: content"},
		{"query_qa", object{"context": "x"}, "question"},
		{"search_memories", object{"query": "x", "limit": -1}, "limit"},
		{"search_memories", object{"query": "x", "limit": "many"}, "limit"},
		{"search_memories", object{"query": "x", "kind": "poem"}, "kind"},
		{"list_memories", object{"cursor": "x"}, "cursor"},
		{"update_memory", object{"memory_id": "abc"}, "nothing to change"},
		{"delete_memory", nil, "memory_id"},
		{"merge_knowledge", object{"threshold": 2}, "threshold"},
		{"merge_knowledge", object{"merges": []object{{"text": "x"}}}, "sources"},
	} {
		refused(t, s, c.tool, c.args, c.want)
	}
	holds(t, u)
}

const handshake = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

func TestServerGoesOnAfterBadLines(t *testing.T) {
	u := newUser(t).WithoutModel()
	r := u.Finish(u.Program(u.Binary, "--debug"), handshake+"not json\n\n[1]\n"+`{"id":"half"}`+"\r\n"+
		`{"jsonrpc":"2.0","id":"big","method":"ping","params":{"x":"`+strings.Repeat("x", 8<<20)+"\"}}\n"+
		`{"jsonrpc":"2.0","id":"list","method":"tools/list"}`)
	var outcomes []string
	for line := range strings.Lines(r.Out) {
		equal(t, gjson.Get(line, "jsonrpc").Str, "2.0")
		outcomes = append(outcomes, gjson.Get(line, "[id,error.code]").Raw)
		if gjson.Get(line, "id").Str == "list" {
			equal(t, len(line) < 8500, true)
			equal(t, stringsAt(gjson.Parse(line), "result.tools.#(annotations.readOnlyHint==true)#.name"), []string{"list_memories", "query_qa", "search_memories"})
			equal(t, gjson.Get(line, "result.tools.#").Int(), int64(9))
		}
	}
	slices.Sort(outcomes)
	equal(t, outcomes, []string{`["big",-32600]`, `["half",-32600]`, `["list"]`, `[0]`, `[null,-32600]`, `[null,-32700]`})
	equal(t, r.Status, 0)
}

func TestRepliesAreBoundedAndTheWholeIsAtHand(t *testing.T) {
	u := newUser(t).WithoutModel()
	s := u.Serve()
	long := strings.Repeat("Nothing much happens in this sentence. ", 500) + "The flux capacitor needs plutonium."
	for i := range 10 {
		s.Call("add_memory", object{"text": fmt.Sprint(i, long)})
	}
	found := s.Call("search_memories", object{"query": "flux capacitor", "limit": 10})
	equal(t, len(found.Raw) < 8000 && len(s.Call("list_memories", nil).Raw) < 8000, true)
	has(t, found.Get("results.0.text").Str, "plutonium")
	equal(t, found.Get("results.0.truncated").Bool(), true)
	has(t, s.Call("list_memories", object{"memory_id": found.Get("results.0.id").Str}).Get("results.0.text").Str, long)
}

func TestAnUpdateTakesAnAnswerAndNamesWhatItIgnores(t *testing.T) {
	s := newUser(t).WithoutModel().Serve()
	id := s.Call("store_qa", pair("Which port does staging use?", "8080", "staging")).Get("id").Str
	now := func() string {
		return s.Call("list_memories", object{"limit": "1"}).Get("results.0.[question,text,topic]").Raw
	}
	saved := s.Call("update_memory", object{"memory_id": id, "answer": 9443, "question": "", "topic": "", "tags": "ports"})
	has(t, saved.Get("notice").Str, "no such argument: tags")
	equal(t, now(), `["Which port does staging use?","9443","staging"]`)
	saved = s.Call("update_memory", object{"memory_id": id, "answer": "1", "text": "2", "wait_for_previous": true})
	has(t, saved.Get("notice").Str, "answer was ignored")
	lacks(t, saved.Raw, "wait_for_previous")
	equal(t, now(), `["Which port does staging use?","2","staging"]`)
}

func TestBatchesAreAnsweredWhereTheProtocolHasThem(t *testing.T) {
	u := newUser(t).WithoutModel()
	batch := `[{"jsonrpc":"2.0","id":1,"method":"ping"},{"jsonrpc":"2.0","method":"notifications/roots/list_changed"},7,` +
		`{"jsonrpc":"2.0","id":"r","method":"resources/read","params":{"uri":"knowledge://a/b"}}]`
	out := u.Finish(u.Program(u.Binary), strings.Replace(handshake, "2025-06-18", "2025-03-26", 1)+batch).Out
	answers := gjson.Get(out, "..1")
	equal(t, slices.Sorted(strings.SplitSeq(strings.Trim(answers.Get("#.id").Raw, "[]"), ",")), []string{`"r"`, "1", "null"})
	equal(t, answers.Get(`#(id=="r").result.cacheScope`).Str, "private")
	has(t, u.Finish(u.Program(u.Binary), handshake+batch).Out, `{"jsonrpc":"2.0","id":null,"error":{"code":-32600`)
}
