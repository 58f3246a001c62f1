package tests

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// commitOn commits everything an hour after the conversations that talk has for that day.
func commitOn(u *user, day, subject string) string {
	dated := u.With("GIT_AUTHOR_DATE="+day+"T13:00:00Z", "GIT_COMMITTER_DATE="+day+"T13:00:00Z")
	dated.Git("add", "-A")
	dated.Git("commit", "-q", "-m", subject)
	return strings.TrimSpace(u.Git("rev-parse", "--short=7", "HEAD"))
}

func withRemoval(t *testing.T) (u *user, removal string) {
	u = newUser(t)
	u.Git("init", "-q", "-b", "main")
	u.Write("upload.go", "package upload\n\nfunc retryWithJitter() {}\n")
	talk(u, "built", "2026-01-10", "main", "How should failed uploads be retried?", "+upload.go",
		"Failed uploads are retried by retryWithJitter, which waits a random time between attempts.")
	commitOn(u, "2026-01-10", "Retry uploads")
	u.Write("upload.go", "package upload\n\nfunc enqueue() {}\n")
	talk(u, "replaced", "2026-02-20", "queue", "Use the broker for this", "+upload.go",
		"I deleted retryWithJitter, since the broker redelivers each message until it is acknowledged.")
	return u, commitOn(u, "2026-02-20", "Leave it to the broker")
}

func TestARemovedNameIsToldWhereverItIsShown(t *testing.T) {
	u, removal := withRemoval(t)
	u.Import([]object{
		{"question": "How are thumbnails retried?", "answer": "By retryWithJitter", "created_at": "2026-01-11T00:00:00Z"},
		{"question": "How are the thumbnails retried at night?", "answer": "By the broker", "created_at": "2026-01-09T00:00:00Z"},
	})
	told := "retryWithJitter was removed in " + removal + " on 2026-02-2"
	has(t, u.Run("search", "failed uploads retried", "--limit", "2"), told, "the broker redelivers")
	has(t, later(u, "new", "How should failed uploads be retried between attempts?"), told, "I deleted retryWithJitter")
	has(t, later(u, "quoted", "Failed uploads are retried, and a random time is waited between attempts?"), told, "Assistant: Failed uploads are retried")
	equal(t, u.JSON("search", "How are thumbnails retried?").Get("results.0.text").Str, "By the broker")
	found := u.Serve().Call("search_memories", object{"query": "thumbnails retryWithJitter"}).Get("results.0")
	equal(t, found.Get("[text,removed.0.name]").Value(), []any{"By retryWithJitter", "retryWithJitter"})

	equal(t, reasons(u), []string{"stale"})
	u.Run("stale", "--confirm", found.Get("id").Str)
	equal(t, reasons(u), []string{})

	u.Git("checkout", "-q", "-b", "before", "HEAD~")
	lacks(t, u.Run("search", "retryWithJitter"), "was removed")
}

func TestWhyGivesTheTurnThatWroteALineOrSaysThatItCannot(t *testing.T) {
	u, removal := withRemoval(t)
	u = u.WithoutModel()
	add(u, "The queue must be durable", "--file", "upload.go:3")
	add(u, "The package is named for its route", "--file", "upload.go:1")
	out := u.Run("why", "upload.go:3")
	has(t, out, removal, "Leave it to the broker", "Use the broker for this", "redelivers", "must be durable")
	lacks(t, out, "random time", "named for its route")
	equal(t, u.JSON("why", "upload.go:1").Get("turn.metadata.session_id").Str, "built")
	found := u.Serve().Call("search_memories", object{"file": "upload.go:3"})
	equal(t, found.Get("results.#.kind").Raw, `["note","session"]`)
	has(t, found.Get("notice").Str, removal)

	u.Write("upload.go", u.Read("upload.go")+"// by hand\n")
	has(t, u.Run("why", "upload.go:4"), "in no commit", "no conversation is known")
	commitOn(u, "2026-03-01", "By hand")
	has(t, u.Run("why", "upload.go:4"), "By hand", "no conversation is known")

	// A teammate's line is not from the turn that has changed the file earlier that day.
	u.Write("upload.go", u.Read("upload.go")+"const uploadTimeout = 30\n")
	talk(u, "timeout", "2026-04-01", "main", "Wait longer", "+upload.go", "I set uploadTimeout to 30.", "Add a banner", "+upload.go", "It is there.")
	commitOn(u, "2026-04-01", "Mine")
	u.Write("upload.go", u.Read("upload.go")+"// theirs\n")
	commitOn(u.With("GIT_AUTHOR_NAME=teammate"), "2026-04-01", "Theirs")
	u.Git("config", "blame.ignoreRevsFile", "missing")
	has(t, u.Run("why", "upload.go:5"), "Wait longer")
	has(t, u.Run("why", "upload.go:6"), "by teammate", "no conversation is known")
	u.Git("clone", "-q", "--no-local", "--depth=1", ".", "../shallow")
	fails(t, u.In("../shallow").Try("why", "upload.go:1"), "shallow clone")
	fails(t, u.Try("why", "upload.go"), "names no line")
	fails(t, u.Try("why", "upload.go:99"), "upload.go")
}

func TestAFileBringsItsLastConversationAFewTimes(t *testing.T) {
	u, _ := withRemoval(t)
	u = u.WithoutModel()
	read := func(session, file string) string {
		event := object{"hook_event_name": "PostToolUse", "session_id": session, "tool_name": "Read", "tool_input": object{"file_path": u.Path(file)}}
		return u.Hook("claude", event).Get("hookSpecificOutput.additionalContext").Str
	}
	has(t, read("new", "upload.go"), "2026-02-2", "on queue", "Use the broker for this")
	equal(t, read("new", "upload.go"), "")
	equal(t, read("replaced", "upload.go"), "")
	told := 0
	for i := range 5 {
		file := fmt.Sprintf("part%d.go", i)
		u.Write(file, "package upload\n")
		talk(u, file, "2026-03-01", "main", "Write "+file, "+"+file, "It has the package's clause, and nothing else yet.")
		if read("many", file) != "" {
			told++
		}
	}
	equal(t, told, 3)
}

func TestConversationsAreListedByDayAndBranch(t *testing.T) {
	u := withConversations(t).WithoutModel()
	yesterday := time.Now().AddDate(0, 0, -1)
	for i := range 27 {
		more := object{"sessionId": fmt.Sprint("day", i), "timestamp": yesterday.Format(time.RFC3339), "cwd": u.Dir}
		u.Write(fmt.Sprintf("~/.claude/projects/p/day%d.jsonl", i), fmt.Sprintln(claudeLine("user", fmt.Sprint("Look at ticket ", i), more))+
			fmt.Sprintln(claudeLine("assistant", strings.Repeat("The ticket describes a slow page. ", 40), more)))
	}
	u.Run("import", "--history")
	s := u.Serve()
	for _, day := range []string{"yesterday", yesterday.Format("Monday")} {
		results := s.Call("list_memories", object{"kind": "session", "since": day, "until": day}).Get("results")
		equal(t, results.Get(`#(text!="")#.title|#`).Int(), int64(27))
	}
	onMenu := s.Call("list_memories", object{"branch": "menu"}).Get("results.#.[title,changed]")
	equal(t, onMenu.Raw, `[["Make the sidebar collapsible",["web/sidebar.ts"]]]`)
	equal(t, u.JSON("list", "--branch", "main").Get("results.#.metadata.session_id").Raw, `["mail"]`)
}

func TestATurnAndItsConversationAreMutedTogether(t *testing.T) {
	u := withConversations(t)
	const asked = "Invoice mails are rejected again, is it the SPF record?"
	correction := u.JSON("search", "--file", "mail/attach.go").Get("results.0")
	u.Run("mute", correction.Get("id").Str)
	equal(t, later(u, "muted", asked), "")
	u.Run("unmute", correction.Get("metadata.conversation").Str)
	has(t, later(u, "unmuted", asked), "the relay drops those")
}

func TestAnImportedNoteHasItsFilesDate(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Git("init", "-q", "-b", "main")
	u.Write("docs/a.md", "# Deploys\nThey run on Tuesdays.\n")
	commitOn(u, "2025-05-05", "Document deploys")
	u.Write("docs/b.md", "# Backups\nThey run at night.\n")
	written := time.Date(2025, 7, 7, 12, 0, 0, 0, time.UTC)
	u.Check(os.Chtimes(u.Path("docs/b.md"), written, written))
	u.Run("import", "docs")
	equal(t, stringsAt(u.JSON("list"), "results.#.created_at"), []string{"2025-07-07T12:00:00Z", "2025-05-05T13:00:00Z"})
}
