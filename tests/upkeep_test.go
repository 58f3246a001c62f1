package tests

import (
	"fmt"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// withDispute returns two clones that have both edits of one answer.
func withDispute(t *testing.T) (u, mate *user, ours, theirs string) {
	u, _ = newTeam(t)
	id := add(u, "-q", "How long is the session timeout?", "15 minutes")
	u.Commit()
	mate = clone(t, u).With("MEMORIZE_USER_ID=bob")
	mate.Run("edit", id, "20 minutes")
	theirs = mate.JSON("edit", id, "45 minutes").Get("id").Str
	mate.Commit()
	ours = u.JSON("edit", id, "30 minutes").Get("id").Str
	u.Commit()
	pull(u, mate)
	pull(mate, u)
	return u, mate, ours, theirs
}

func reasons(u *user) []string { return stringsAt(u.JSON("review"), "items.#.reason") }

func TestTwoEditsAreDisputedUntilSomeoneDecides(t *testing.T) {
	u, mate, ours, theirs := withDispute(t)
	equal(t, stringsAt(u.JSON("show", ours), "disputed"), []string{theirs})
	equal(t, u.JSON("show", theirs).Get("[author,edited_by,disputed.0]").Value(), []any{"ada", "bob", ours})
	has(t, u.Read(snapshotPath), `"edited_by": "bob"`)
	has(t, u.Prompt("1", "How long is the session timeout?"), "disputed: another edit is "+ours, "another edit is "+theirs)
	has(t, u.Serve().Call("query_qa", object{"question": "session timeout"}).Raw, `"disputed":["`+ours)
	has(t, u.Try("check").Err, "warning", "is disputed")
	u.Run("check")
	fails(t, u.Try("check", "--strict"), "memorize_data.json:", "is disputed")
	equal(t, reasons(u), []string{"disputed"})

	u.Run("forget", theirs)
	u.Run("check", "--strict")
	u.Run("undo")
	u.Serve().Call("update_memory", object{"memory_id": ours, "keep_with": []string{theirs}})
	u.Run("sync")
	u.Commit()
	pull(mate, u)
	equal(t, reasons(mate), []string{})
	mate.Run("edit", theirs, "In tests, an hour")
	mate.Run("check", "--strict")
}

func TestOppositeSettlementsLoseNothing(t *testing.T) {
	u, mate, ours, theirs := withDispute(t)
	u.Run("forget", theirs)
	u.Commit()
	mate.Run("forget", ours)
	mate.Commit()
	pull(u, mate)
	holds(t, u, "30 minutes", "45 minutes")
	equal(t, reasons(u), []string{"disputed"})
}

func TestAnUndoBesideATeammatesEditIsDisputed(t *testing.T) {
	u, _, _, _ := withDispute(t)
	u.Run("undo")
	holds(t, u, "15 minutes", "45 minutes")
	equal(t, reasons(u), []string{"disputed"})
}

func TestRedoBringsNothingPurgedBack(t *testing.T) {
	u, _ := newTeam(t)
	id := add(u, "--global", "my laptop")
	u.Run("move", id, "--to", "project")
	u.Run("undo")
	u.Run("forget", "--purge", id)
	u.Try("redo")
	holds(t, u)
	lacks(t, everyFile(u, ".memorize")+everyFile(u, ".git/memorize"), "my laptop")
}

func TestALineCopiedByHandDisputesNothing(t *testing.T) {
	u, ids := newTeam(t, "first")
	u.Run("edit", ids[0], "second")
	for line := range strings.Lines(u.Read(snapshotPath)) {
		if strings.Contains(line, "second") {
			copied := strings.TrimSpace(strings.Replace(line, "second", "other", 1))
			u.Write(snapshotPath, strings.Replace(u.Read(snapshotPath), line, copied+",\n"+line, 1))
		}
	}
	holds(t, u, "second", "other")
	u.Run("check", "--strict")
}

func TestACorrectionComesFirst(t *testing.T) {
	u := newUser(t)
	for _, text := range []string{
		"The session timeout is 30 minutes", "The billing service listens on port 8001", "We deploy on Tuesdays",
		"The session timeout is 45 minutes for all users", "The search service listens on port 8002",
		"We now deploy on Thursdays, no longer on Tuesdays",
	} {
		add(u, text)
	}
	for query, want := range map[string]string{
		"How long is the session timeout?": "45", "When do we deploy?": "Thursdays", "the port of the billing service": "8001",
	} {
		found := u.JSON("search", query).Get("results")
		has(t, found.Get("0.text").Str, want)
		equal(t, found.Get("0.relevance").Num >= found.Get("1.relevance").Num, true)
	}
	has(t, u.Run("recall", "When do we deploy?"), ") We now deploy")
}

func TestReplacesCorrectsInOneChange(t *testing.T) {
	u, _ := newTeam(t)
	old := add(u, "--global", "--pin", "--topic", "deploy", "Tuesdays")
	saved := u.Serve().Call("add_memory", object{"text": "Thursdays", "replaces": old})
	equal(t, saved.Get("[replaced,topic]").Value(), []any{old, "deploy"})
	equal(t, u.JSON("show", old).Get("[text,pinned]").Value(), []any{"Thursdays", true})
	lacks(t, u.Read(snapshotPath), "Thursdays")
	has(t, u.Run("undo"), "restored", "Tuesdays")
	holds(t, u, "Tuesdays")
	has(t, u.Run("redo"), "Thursdays")
	holds(t, u, "Thursdays")
	fails(t, u.Try("redo"), "nothing to redo")
	u.Run("add", "--replaces", old, "--topic", "deploy", "Thursdays")
	holds(t, u, "Thursdays")
	fails(t, u.Try("add", "--replaces", "ffff", "x"), "replaces: no record")
	fails(t, u.In("../elsewhere").Try("add", "--replaces", add(u.In("../third"), "foreign"), "x"), "correct it there")
	u.Run("undo")

	u.Run("undo")
	u.Run("edit", old, "Fridays")
	fails(t, u.Try("redo"), "has changed since")
	holds(t, u, "Fridays")
}

func TestAnEditOfAnOldVersionIsRefused(t *testing.T) {
	u := newUser(t).WithoutModel()
	id := add(u, "first")
	seen := u.JSON("show", id).Get("version").Str
	u.Run("edit", id, "--pin", "--version", seen)
	fails(t, u.Try("edit", id, "--unpin", "--version", seen), "has changed since")
	u.Run("edit", id, "second", "--version", id[:6])
	_, err := u.Serve().Try("update_memory", object{"memory_id": id, "text": "third", "version": id})
	has(t, fmt.Sprint(err), "has changed since", "second")
	u.Run("edit", id, "third")
	holds(t, u, "third")
}

func TestReviewAtATerminal(t *testing.T) {
	u, _, _, _ := withDispute(t)
	u.Write("a.go", "limit := 3\n")
	add(u, "three tries", "--file", "a.go:1")
	u.Write("a.go", "limit := 5\n")
	add(u, "The nightly backup job runs at two in the morning")
	add(u, "The nightly backup job runs at four in the morning")
	u.Commit()
	u.Git("checkout", "-qb", "doomed")
	add(u, "lost with its branch")
	u.Commit()
	u.Run("list")
	u.Git("checkout", "-q", "main")
	u.Git("branch", "-qD", "doomed")
	equal(t, reasons(u), []string{"disputed", "similar", "stale", "on_no_branch"})
	prompt, err := u.Serve().GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "review"})
	u.Check(err)
	has(t, prompt.Messages[0].Content.(*sdk.TextContent).Text, "case 1, disputed", "45 minutes", "limit := 5", "keep_with")

	editing := u.With("EDITOR=sed -i -e s/three/five/ -e /two/d")
	out := atTerminal(t, editing, "f\nk 2\nm\ne\nf\n", "review")
	has(t, out, "1 of 4: edited in two ways", "as in: f 2", "that was all")
	holds(t, u, "30 minutes", "five tries", "The nightly backup job runs at four in the morning")
	equal(t, reasons(u), []string{})

	add(u, "The nightly backup job runs at two in the morning", "--global")
	out = atTerminal(t, editing, "m\nn\nq\n", "review")
	has(t, out, "give the merged text to the team?", "nothing was changed")
	equal(t, reasons(u), []string{"similar"})
	prompt, err = u.Serve().GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "review"})
	u.Check(err)
	equal(t, strings.Count(prompt.Messages[0].Content.(*sdk.TextContent).Text, ", personal"), 1)
}

func TestUseIsNotedAndFollowsARecord(t *testing.T) {
	u, ids := newTeam(t, "The quarterly invoices are exported by cron", "Nobody asks about zebras")
	const prompt = "How are the quarterly invoices exported?"
	ask := func(session string) string {
		u.In("../elsewhere").Prompt(session, "ok")
		return u.Prompt(session, prompt)
	}
	u.Run("recall", prompt)
	has(t, u.Run("log"), "no agent has been given")
	has(t, ask("first"), "cron")
	u.Serve().Call("search_memories", object{"query": "invoices"})
	equal(t, u.Git("status", "--porcelain"), "")
	id := u.JSON("edit", ids[0], "The quarterly invoices are exported by a timer").Get("id").Str
	equal(t, u.JSON("show", id).Get("uses").Int(), int64(2))
	log := u.JSON("log").Get("log")
	equal(t, stringsAt(log, "#.how"), []string{"search_memories", "injected"})
	equal(t, log.Get("1.[client,session_id,records.0.now]").Value(), []any{"claude", "first", id})
	has(t, log.Get("1.records.0.why").Str, "enough evidence", "Words in common", "invoices")
	stats := u.JSON("stats")
	equal(t, stats.Get("[most_used.0.id,most_used.0.uses,unused,never_used.0.id]").Value(), []any{id, 2.0, 1.0, ids[1]})
	equal(t, stats.Get("weeks|@reverse|0.[injections,tool_replies]").Value(), []any{1.0, 1.0})
	equal(t, stringsAt(u.JSON("list", "--unused"), "results.#.id"), ids[1:])

	u.Run("mute", id)
	u.Run("edit", id, "--pin", "--topic", "billing")
	equal(t, ask("second"), "")
	lacks(t, u.Prompt("third", prompt), "timer")
	has(t, u.Run("search", "invoices"), "muted", "timer")
	u.Run("unmute", id)
	has(t, ask("fourth"), "timer")

	u.Run("forget", "--purge", idOf(u, "timer"))
	lacks(t, u.Run("log"), "invoices")
	lacks(t, everyFile(u, "~/.memorize-mcp"), "invoices")
}

func TestTopicsAreOneWhateverTheirCase(t *testing.T) {
	u, _ := newTeam(t)
	u.Import([]object{{"text": "a", "topic": "Café"}, {"text": "b", "topic": "CAFÉ"}, {"text": "c", "topic": "Café"}})
	u.Import([]object{{"text": "d", "topic": "café"}, {"text": "e", "topic": "food"}}, "--global")
	equal(t, u.JSON("topics").Get("topics.0").Value(), map[string]any{"name": "Café", "records": 4.0})
	equal(t, u.JSON("list", "--topic", "cafÉ").Get("results.#").Int(), int64(4))
	has(t, u.Run("topics", "rename", "café", "food"), "4 records")
	equal(t, u.JSON("topics").Get("topics.#.records").Value(), []any{5.0})
	lacks(t, u.Read(snapshotPath), `"d"`)
	u.Run("undo")
	equal(t, u.JSON("topics").Get("topics.#.records").Value(), []any{4.0, 1.0})
	fails(t, u.Try("topics", "rename", "none", "x"), "no answer or note")
}

func TestTheOtherStoresTopicsAreEmbeddedOnce(t *testing.T) {
	u := newUser(t)
	u.Run("init")
	u.Import([]object{{"text": "a", "topic": "gardening"}, {"text": "b", "topic": "sailing"}}, "--global")
	add(u, "c", "--topic", "compilers")
	equal(t, query(u, personalDB, "SELECT count(vector) FROM topics"), "2")
}

func TestAChangeByFilterAsksAndIsOneUndo(t *testing.T) {
	u, _ := newTeam(t)
	u.Import([]object{
		{"text": "old", "topic": "x", "author": "bob", "created_at": "2020-01-01"},
		{"text": "new", "topic": "x"},
		{"text": "other", "topic": "y"},
	})
	add(u.In("../elsewhere"), "foreign", "--topic", "x")
	has(t, u.Run("export", "--author", "bob", "--until", "2020-01-01", "--project", "."), "old")
	equal(t, stringsAt(u.JSON("list", "--project", "elsewhere"), "results.#.text"), []string{"foreign"})
	fails(t, u.Try("forget", "--topic", "x"), "would delete 2 records; add --yes")
	fails(t, u.Try("forget", "--yes"), "ids or filters")
	fails(t, u.Try("forget", "--yes", "--topic", "", "--kind", "note"), "--topic is blank")
	has(t, u.Run("forget", "--topic", "x", "--yes"), "deleted 2 records")
	holds(t, u, "other", "foreign")
	u.Run("undo")
	u.Run("move", "--since", "7d", "--to", "personal", "--yes")
	lacks(t, u.Read(snapshotPath), `"new"`, `"other"`)
	u.Run("move", "--topic", "x", "--to", "project", "--yes")
	has(t, u.Read(snapshotPath), `"new"`, `"old"`)
	lacks(t, u.Read(snapshotPath), "foreign")
}

func TestDatesAreLocal(t *testing.T) {
	u := newUser(t).WithoutModel().With("TZ=America/Los_Angeles")
	u.Import([]object{{"text": "evening", "created_at": "2026-03-01T18:30:00-08:00"}, {"text": "day", "created_at": "2026-03-01"}})
	equal(t, strings.Count(u.Run("list", "--since", "2026-03-01", "--until", "2026-03-01"), "2026-03-01"), 2)
}

func TestDiffIsForAPullRequest(t *testing.T) {
	u, ids := newTeam(t, "one\ntwo", "doomed", "pinned")
	u.Git("checkout", "-qb", "feature")
	u.Git("checkout", "-q", "main")
	add(u, "only on main")
	u.Commit()
	u.Git("checkout", "-q", "feature")
	u.Run("edit", u.JSON("edit", ids[0], "between").Get("id").Str, "one\nthree")
	u.Run("forget", ids[1])
	u.Run("edit", ids[2], "--pin")
	add(u, "Fixes #1\n```\n@all")
	add(u, "--global", "private")
	u.Commit()
	has(t, u.Run("diff"), "No record has changed")
	out := u.Run("diff", "main")
	has(t, out, "### Added (1)", "``````diff\n+ Fixes #1\n+ ```\n", "### Changed (2)", "  one\n- two\n+ three\n", "+ Pinned",
		"### Removed (1)", "- doomed")
	lacks(t, out, "only on main", "private", "between")
	fails(t, u.Try("diff", "nowhere"), `no commit "nowhere"`)
}
