package tests

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

var rewritePinned = flag.Bool("rewrite-pinned", false, "write testdata/pinned.txt anew, after a deliberate change to recall")

func withPinnedStore(t *testing.T) *user {
	u := newUser(t).With("TZ=UTC")
	u.Git("init", "-q", "-b", "main")
	u.Git("remote", "add", "origin", "git@git.example:acme/shop.git")
	u.Write("pool.go", numberedLines(20))
	on := func(day string, r object) object {
		r["created_at"] = "2026-" + day + "T12:00:00Z"
		return r
	}
	u.Import([]object{
		on("01-05", pair("Why are some customers charged twice?", "The provider repeats a webhook until it gets a 200. Store the event id first.", "payments")),
		on("01-06", pair("The build stops with ERR_4012", "Clear the linker's cache, which keeps a path from the old toolchain.", "build")),
		on("01-07", pair("dial tcp: lookup ledger.internal: no such host", "Connect to the office VPN first.", "network")),
		on("01-08", object{"text": "We deploy on Tuesdays", "topic": "releases"}),
		on("02-09", object{"text": "We now deploy on Thursdays, since Tuesdays clashed with the audit", "topic": "releases"}),
		on("01-10", object{"text": "Answer in British English", "pinned": true}),
		on("01-11", object{"text": "The shop is a Go service with Postgres behind it", "topic": "stack"}),
		on("01-12", object{"text": "Tabs are four columns wide in every editor", "topic": "style"}),
		on("01-13", object{"text": "The pool has ten connections", "files": []object{{"path": "pool.go"}}}),
		on("01-14", object{"topic": "runbook", "text": strings.Repeat("Check the dashboards before you wake anyone. ", 40) +
			"When the queue of thumbnails backs up, restart the resizer with more memory. " +
			strings.Repeat("Write down what you did in the incident log. ", 40)}),
		on("01-15", object{"question": "How do I undo a commit?", "answer": "Run git reset --soft HEAD~1.", "project": "git.example/acme/blog"}),
		on("01-16", object{"text": "The blog deploys on Tuesdays too", "project": "git.example/acme/blog"}),
	})
	u.Run("mute", idOf(u, "four columns"))
	talk(u, "mail", "2026-01-20", "main",
		"Some invoice mails never arrive. Why?",
		"+mail/send.go",
		"Let me look at the bounces. The invoice mails are rejected because the SPF record lacks our new sender.",
		"No, SPF passes. They are over 10 MB, and the relay drops those.",
		"Attachments are now links, so no invoice mail reaches the relay's limit.",
		"commit this",
		"Committed as 1a2b3c4.")
	talk(u, "menu", "2026-02-20", "main",
		"Make the sidebar collapsible",
		"The sidebar now collapses, and remembers that in local storage.",
		"commit this",
		"Committed as 5d6e7f8.")
	u.Run("sync")
	return u
}

// The file has what an agent gets and why, but no cosines, whose last digits depend on the processor.
func TestRankingGateAndBlockAreAsPinned(t *testing.T) {
	u := withPinnedStore(t)
	var got strings.Builder
	for _, prompt := range []string{
		"A customer was billed two times",
		"when do we deploy?",
		"Ticket 88 mentions ERR_4012, and wants a new logo for the newsletter",
		"How do I undo a commit?",
		"How wide are tabs in the editor?",
		"The queue of thumbnails backs up; should I restart the resizer?",
		"Invoice mails are rejected again; is it the SPF record of the sender?",
		"commit this",
		"Rename this variable",
		"ok, continue",
	} {
		explained := u.JSON("recall", "--explain", prompt)
		fmt.Fprintf(&got, "== recall: %s\n%s\n", prompt, explained.Get("context").Str)
		for i, k := range explained.Get("candidates").Array() {
			if k.Get("injected").Bool() || i == 0 && k.Get("words.#").Int() > 0 {
				fmt.Fprintln(&got, k.Get("[injected,title,words,why]|@ugly").Raw)
			}
		}
	}
	fmt.Fprintf(&got, "== first prompt\n%s\n", u.Prompt("first", "Does the sidebar remember that it collapses, in local storage?"))
	fmt.Fprintf(&got, "== what it has been shown\n%s\n", u.Prompt("first", "when do we deploy?"))
	fmt.Fprintf(&got, "== a read\n%s\n", afterTool(u, "tools", "Read", object{"file_path": u.Path("pool.go")}))
	fmt.Fprintf(&got, "== a failure\n%s\n", afterFailure(u, "tools", "error: dial tcp: lookup ledger.internal: no such host"))
	server := u.Serve()
	for _, query := range []string{"release day", "why do invoice mails bounce", "restart the resizer"} {
		fmt.Fprintf(&got, "== search: %s\n", query)
		for _, result := range server.Call("search_memories", object{"query": query, "limit": 1}).Get("results").Array() {
			fmt.Fprintf(&got, "%s %s\n", result.Get("id").Str, result.Get("text").Str)
		}
	}

	const path = "testdata/pinned.txt"
	said := regexp.MustCompile(`has \d+%`).ReplaceAllString(got.String(), "has N%")
	if *rewritePinned {
		u.Check(os.WriteFile(path, []byte(said), 0o644))
	}
	want, err := os.ReadFile(path)
	u.Check(err)
	equal(t, said, string(want))
}
