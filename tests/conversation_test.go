package tests

import (
	"context"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/sandbox"
)

// talk captures a conversation of Claude's. Its messages take turns, and one that starts with "+" is an edit of that file.
func talk(u *user, session, day, branch string, messages ...string) {
	more := object{"sessionId": session, "timestamp": day + "T12:00:00Z", "gitBranch": branch, "cwd": u.Dir}
	var lines strings.Builder
	roles := []string{"user", "assistant"}
	for _, message := range messages {
		if path, isEdit := strings.CutPrefix(message, "+"); isEdit {
			use := object{"type": "tool_use", "id": path, "name": "Edit", "input": object{"file_path": u.Path(path)}}
			fmt.Fprintln(&lines, claudeLine("assistant", []object{use}, more))
			fmt.Fprintln(&lines, claudeLine("user", []object{{"type": "tool_result", "tool_use_id": path}}, more))
			continue
		}
		fmt.Fprintln(&lines, claudeLine(roles[0], message, more))
		roles[0], roles[1] = roles[1], roles[0]
	}
	u.Write("~/"+session+".jsonl", lines.String())
	u.Hook("claude", object{"hook_event_name": "Stop", "session_id": session, "transcript_path": u.Path("~/" + session + ".jsonl")})
}

func withConversations(t *testing.T) *user {
	u := newUser(t)
	u.Git("init", "-q", "-b", "main")
	talk(u, "mail", "2026-01-10", "main",
		"Some invoice mails never arrive. Why?",
		"+mail/send.go",
		"The invoice mails are rejected because the SPF record lacks our new sender. "+strings.Repeat("I checked the headers of each bounce. ", 30),
		"No, SPF passes. They are over 10 MB, and the relay drops those.",
		"+mail/attach.go",
		"Attachments are now links, so nothing reaches the relay's limit.",
		"commit this",
		"Committed as 1a2b3c4.")
	talk(u, "menu", "2026-02-20", "menu",
		"Make the sidebar collapsible",
		"+web/sidebar.ts",
		"The sidebar now collapses, and remembers that in local storage.",
		"commit this",
		"Committed as 5d6e7f8.")
	return u
}

func later(u *user, session, prompt string) string {
	u.In("../elsewhere").Prompt(session, "ok") // that spends the briefing
	return u.Prompt(session, prompt)
}

func TestACorrectionComesAlongAndRoutineGetsNothing(t *testing.T) {
	u := withConversations(t)
	s := u.Serve()
	const asked = "Invoice mails are rejected again, is it the SPF record?"
	found := s.Call("search_memories", object{"query": asked}).Get("results")
	equal(t, found.Get("0.[kind,metadata.session_id]").Raw, `["session","mail"]`)
	has(t, found.Get("0.text").Str, "User: Some invoice mails never arrive", "(later) User: No, SPF passes")
	lacks(t, found.Get("1.metadata").Raw, "mail")

	has(t, later(u, "new", asked), "SPF record lacks", "the relay drops those")
	equal(t, u.Prompt("new", asked+" Still?"), "")
	equal(t, later(u, "mail", asked), "")
	for _, prompt := range []string{"commit this", "push it", "How do I center a div?"} {
		equal(t, later(u, prompt, prompt), "")
	}
	has(t, u.Run("recall", "--explain", "commit this"), "of the evidence that it needs")

	has(t, s.Call("query_qa", object{"question": asked}).Get("notice").Str, "conversation matches better", "search_memories")
	s.Call("store_qa", pair("How do I center a div?", "With flexbox.", "CSS"))
	equal(t, s.Call("query_qa", object{"question": "center a div"}).Get("0.notice").Str, "")
}

func TestARetractionComesAlongInOtherWords(t *testing.T) {
	u := withConversations(t)
	talk(u, "doubt", "2026-03-01", "main", "Why do uploads time out?", "Uploads time out because nginx waits only 30 seconds.",
		"Are you sure?", "I was wrong: it is the balancer's idle limit.")
	talk(u, "dates", "2026-03-02", "main", "Which library should we use for dates?", "Use the moment library for dates.",
		"ok", "Installed.", "No, that is deprecated. Take Luxon.", "Swapped.")
	has(t, u.Run("search", "why did uploads time out?"), "idle limit")
	has(t, later(u, "one", "why did uploads time out?"), "(later) ")
	has(t, later(u, "two", "Which library do we use for dates?"), "Luxon")
}

func TestASubagentUsesUpNothingOfItsParents(t *testing.T) {
	u := withStack(t)
	event := object{"hook_event_name": "UserPromptSubmit", "session_id": "s", "agent_id": "child", "prompt": logsAsked}
	has(t, u.Hook("codex", event).Raw, "logrotate")
	delete(event, "agent_id")
	has(t, u.Hook("codex", event).Raw, "logrotate", stackNote)
}

func TestTheBriefingStartsWhereThisBranchEnded(t *testing.T) {
	u := withConversations(t)
	u.Import([]object{{"text": "We deploy on Tuesdays"}, {"text": "Key points:"}, {"text": "2026-01-01"}, {"text": "Use tabs", "pinned": true}})
	block := u.Prompt("on main", "hello")
	has(t, block, "1. (", "where the last conversation ended)", "Attachments are now links", "Tuesdays")
	lacks(t, block, "1a2b3c4", "sidebar", "Key points", ") 2026-01-01")
	equal(t, strings.Index(block, "Attachments") < strings.Index(block, "Use tabs"), true)
	u.Git("checkout", "-q", "-b", "new")
	has(t, u.Prompt("on a new branch", "hello"), "on menu", "now collapses")
	equal(t, strings.Count(u.Prompt("matching", "Does the sidebar collapse, and remember it in local storage?"), "now collapses"), 1)
}

func TestSearchByFileDateAndAuthor(t *testing.T) {
	u := withConversations(t).WithoutModel()
	u.Write("mail/send.go", "package mail\n")
	add(u.With("MEMORIZE_USER_ID=grace"), "Sending is retried twice", "--file", "mail/send.go")
	add(u, "Never log bodies in mail/send.go.")
	add(u, "This is about gmail/send.go and mail/send.golden")
	add(u.In("../other"), "Another project's mail/send.go")
	for args, want := range map[string][]string{
		"--file mail/send.go":                     {"Never log", "Sending is", "User: Some"},
		"--file ./mail/ --kind session":           {"User: No, SPF", "User: Some"},
		"--file mail/send.go retried":             {"Sending is"},
		"--author Grace":                          {"Sending is"},
		"--until 2026-01-11 committed":            {"User: commit this\n\nAssistant: Committed as 1a"},
		"--since 2026-02-19 --kind session zebra": {},
		"--since 2026-02-19 committed":            {"User: commit this\n\nAssistant: Committed as 5d"},
	} {
		got := stringsAt(u.JSON(append([]string{"search"}, strings.Fields(args)...)...), "results.#.text")
		equal(t, []any{args, len(got)}, []any{args, len(want)})
		has(t, strings.Join(got, "|"), want...)
	}
	equal(t, u.In("mail").JSON("search", "--file", "send.go").Get("results.#").Int(), int64(3))
	fails(t, u.Try("search", "--since", "last week"), "since", "2026-01-31")
	fails(t, u.Try("search"), "wrong number of arguments")
	s := u.Serve()
	has(t, s.Call("search_memories", object{"file": "web/sidebar.ts"}).Raw, "now collapses")
	lacks(t, s.Call("search_memories", object{"query": "sidebar", "since": "7d"}).Raw, "now collapses")
	refused(t, s, "search_memories", object{"topic": "general"}, "query is missing")
}

func TestAnAgentReadsAroundAHitAndThroughAConversation(t *testing.T) {
	u := withConversations(t).WithoutModel()
	long := strings.Repeat("日志很长。", 2000) + "The end."
	talk(u, "long", "2026-03-01", "main", "First?", "One.", "Second?", "Two.", "Show the zebra log", long, "Fourth?", "Four.")
	s := u.Serve()
	hit := s.Call("search_memories", object{"query": "zebra"}).Get("results.0.id").Str
	page := s.Call("list_memories", object{"memory_id": hit})
	equal(t, stringsAt(page, "turns_before.#.text"), []string{turn("First?", "One."), turn("Second?", "Two.")})
	equal(t, stringsAt(page, "turns_after.#.text"), []string{turn("Fourth?", "Four.")})

	conversation := page.Get("results.0.metadata.conversation").Str
	whole := ""
	for cursor := ""; ; {
		page = s.Call("list_memories", object{"memory_id": conversation, "cursor": cursor})
		equal(t, len(page.Raw) < 7000, true)
		whole += page.Get("results.0.text").Str
		if cursor = page.Get("next_cursor").Str; cursor == "" {
			break
		}
	}
	has(t, whole, "(turn 3, "+hit+", 2026-03-01, on main)\n\n"+turn("Show the zebra log", long))
	has(t, u.Run("show", conversation), whole)
	equal(t, stringsAt(s.Call("list_memories", nil), "results.#.title"), []string{"First?", "Make the sidebar collapsible", "Some invoice mails never arrive. Why?"})
	equal(t, u.JSON("topics").Get("topics.0.records").Int(), int64(3))
}

func TestAConversationIsExportedRestoredAndPurgedWhole(t *testing.T) {
	u := withConversations(t).WithoutModel()
	all := turns(u)
	u.Write("../turns.jsonl", u.Run("export", "--kind", "session"))
	elsewhere := another(t).WithoutModel()
	elsewhere.Run("import", u.Path("../turns.jsonl"))
	ids := stringsAt(u.JSON("list"), "results.#.id")
	equal(t, elsewhere.JSON("show", ids[1]).Get("text").Str, u.JSON("show", ids[1]).Get("text").Str)

	u.Run("forget", ids[1])
	fails(t, u.Try("show", ids[1]), "memorize restore "+ids[1])
	u.Run("restore", ids[1])
	equal(t, turns(u), all)
	u.Run("forget", u.JSON("show", ids[1]).Get("turns.1.id").Str)
	u.Run("forget", "--purge", ids[1])
	lacks(t, everyFile(u, "~/.memorize-mcp"), "invoice", "relay", "attach")
	equal(t, stringsAt(u.JSON("list"), "results.#.id"), ids[:1])
}

func distill(u *user, s *sandbox.Session, conversation string) string {
	params := &sdk.GetPromptParams{Name: "distill", Arguments: map[string]string{"conversation": conversation}}
	prompt, err := s.GetPrompt(context.Background(), params)
	u.Check(err)
	return prompt.Messages[0].Content.(*sdk.TextContent).Text
}

func TestASharedServerGetsTurnsAndKeepsThemPrivate(t *testing.T) {
	host := newUser(t).WithoutModel()
	address := serveHTTP(host.With("MEMORIZE_API_TOKEN=sesame"))
	first, second := member(t, address, "ada", "api"), member(t, address, "grace", "api")
	talk(first, "s", "2026-01-10", "main", "Why so slow? <private>It is for the audit.</private>", "+db.go", "An index was missing.", "And now?", "Fast.")
	equal(t, turns(host), []string{turn("And now?", "Fast."), turn("Why so slow?", "An index was missing.")})
	has(t, first.Serve().Call("search_memories", object{"file": "db.go"}).Raw, "index was missing")
	s := second.Serve()
	lacks(t, s.Call("search_memories", object{"query": "index"}).Raw+distill(second, s, ""), "index was missing")
	refused(t, s, "list_memories", object{"memory_id": host.JSON("list").Get("results.0.id").Str}, "no record")
}

func TestOneLongRecordOrConversationHidesNoOther(t *testing.T) {
	u := newUser(t)
	const attempt = "Attempt %d: the database has run out of client slots again, so no new client can connect to it. "
	var note strings.Builder
	var messages []string
	for i := range 80 {
		note.WriteString(strings.Repeat(fmt.Sprintf(attempt, i), 3) + "\n\n")
		messages = append(messages, fmt.Sprint("And run ", i, "?"), fmt.Sprintf(attempt, i))
	}
	add(u, note.String())
	add(u, "Restart the Postgres pool when connections are exhausted.")
	talk(u, "long", "2026-01-02", "main", messages...)
	talk(u, "short", "2026-01-01", "main", "Why the outage?", "MySQL had too many open connections.")
	has(t, u.Run("search", "database has run out of client slots"), "Postgres", "MySQL")
}
