//go:build unix

package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"memorize/internal/sandbox"
)

// releasedUser lives in the home folder that the release wrote; testdata/released/make.sh says how.
func releasedUser(t *testing.T) *user {
	u := newUser(t)
	archive, err := filepath.Abs("testdata/released/" + sandbox.Release + ".tar.gz")
	u.Check(err)
	u.Check(u.Program("tar", "--no-same-owner", "-xzf", archive, "-C", u.Home).Run())
	for path := range tree(u) {
		if text := u.Read(path); !strings.Contains(path, ".memorize/") && strings.Contains(text, "/home/user/") {
			u.Write(path, strings.ReplaceAll(text, "/home/user", u.Home))
		}
	}
	u.Check(os.Mkdir(u.Path("~/.memorize-mcp/bin"), 0o755))
	u.Check(os.Symlink(u.Binary, u.Path("~/.memorize-mcp/bin/memorize")))
	return u.In("~/shop")
}

// keeps checks that got has every key of want, with the same value.
func keeps(t *testing.T, got, want gjson.Result) {
	t.Helper()
	for key, value := range want.ForEach {
		equal(t, []any{key.Str, got.Get(key.Str).Value()}, []any{key.Str, value.Value()})
	}
}

func TestWhatTheReleaseStoredOpensWhole(t *testing.T) {
	u := releasedUser(t)
	const marked = "SELECT count(*) FROM passages WHERE read = 0.75" // no model gives this mark
	const all = "SELECT count(*) FROM passages WHERE source = 0"     // one note is Chinese
	databases := []string{personalDB, ".memorize/memorize.db"}
	for _, db := range databases {
		query(u, db, "UPDATE passages SET read = 0.75")
	}

	records := gjson.Get(u.Read("~/list.json"), "results").Array()
	listed := u.JSON("list", "--limit", "100").Get("results").Array()
	equal(t, len(listed), len(records))
	for i, want := range records {
		keeps(t, listed[i], want)
		found := u.JSON("search", "--kind", want.Get("kind").Str, want.Get("text").Str)
		equal(t, found.Get("[results.0.id,notice]").Value(), []any{want.Get("id").Str})
	}
	equal(t, u.JSON("search", "which weekday is for shipping?").Get("results.0.text").Str, "We deploy on Tuesdays")
	for _, db := range databases {
		equal(t, query(u, db, marked), query(u, db, all))
	}
	equal(t, u.Git("status", "--porcelain"), "")

	payroll := "It has the salary of everybody in the company, by month, and is never exported."
	u.Hook("claude", object{"hook_event_name": "Stop", "session_id": "deleted", "prompt": "And?", "prompt_response": payroll})
	lacks(t, u.Run("export", "--kind", "session"), "salary")
	u.Git("clean", "-qfdx")
	u.Run("sync")
	has(t, u.Read(snapshotPath), "Releases are tagged by the pipeline")
}

func TestWhatTheReleaseChangedCanBeUndone(t *testing.T) {
	u := releasedUser(t).WithoutModel()
	changes := gjson.Get(u.Read("~/history.json"), "changes").Array()
	var seen []string
	for _, want := range changes {
		keeps(t, u.JSON("undo").Get("change"), want)
		seen = append(seen, texts(u)...)
	}
	has(t, strings.Join(seen, "\n"), "on Mondays", "shared note that was deleted", "personal note that was deleted", "salary")
	equal(t, stringsAt(u.JSON("list"), "results.#.kind"), []string{"session", "session"})
}

func TestWhatTheReleaseInstalledWorks(t *testing.T) {
	u := releasedUser(t)
	has(t, u.Run("doctor"), "Claude Code", "Gemini CLI", "Qoder", "OpenCode", "Codex")
	for _, path := range []string{"~/.claude/settings.json", ".claude/settings.json", ".codex/hooks.json"} {
		command := settingsIn(u, path).Get("hooks.UserPromptSubmit.0.hooks.0.command").Str
		event := object{"hook_event_name": "UserPromptSubmit", "session_id": path, "prompt": "When do we deploy?"}
		has(t, u.Finish(u.Program("sh", "-c", command), event.String()).Out, "Tuesdays", "British English")
	}
	u.Run("uninstall")
	u.Run("uninstall", "--global")
	for path, text := range tree(u) {
		if !strings.Contains(path, ".memorize/") && filepath.Dir(path) != u.Home {
			lacks(t, text, "memorize")
		}
	}
}

func TestAServerOfTheReleaseCanKeepRunning(t *testing.T) {
	u := releasedUser(t)
	old := onRelease(t, u).Serve()
	old.Call("search_memories", object{"query": "deploy"})
	want := texts(u)
	add(u, "written by the new program")
	for _, scope := range []string{"project", "global"} {
		doomed := old.Call("add_memory", object{"text": "doomed", "scope": scope}).Get("id").Str
		old.Call("update_memory", object{"memory_id": doomed, "text": "The automobile is " + scope})
		want = append(want, "The automobile is "+scope)
	}
	has(t, old.Call("search_memories", object{"query": "new program"}).Raw, "written by the new program")
	old.Close()

	holds(t, u, append(want, "written by the new program")...)
	has(t, u.JSON("search", "car", "--limit", "2").Raw, "automobile is project", "automobile is global")
	equal(t, u.Try("sync").Err, "")
	for _, db := range []string{personalDB, ".memorize/memorize.db"} {
		equal(t, query(u, db, "PRAGMA integrity_check"), "ok")
	}
}

func TestATeammateOnTheReleaseLosesNothing(t *testing.T) {
	u := releasedUser(t).WithoutModel()
	add(u, "-q", "Who is on call?", "See the rota", "--pin", "--file", "limits.conf")
	u.Run("edit", add(u, "a first draft"), "a second draft")
	u.Run("forget", add(u, "a mistake"))
	u.Commit()
	laterKeys := regexp.MustCompile(`(?m),"other_keys":.*\}$`)
	shared := func(at *user) string {
		return laterKeys.ReplaceAllString(at.With("MEMORIZE_DB_PATH=.memorize").Run("export"), "}")
	}

	mate := onRelease(t, clone(t, u))
	mate.Run("check")
	equal(t, shared(mate), shared(u))
	add(mate, "from the teammate")
	mate.Commit()
	lacks(t, mate.Git("show", "--format=", "--unified=0"), "\n-{")
	pull(u, mate)
	equal(t, shared(u), shared(mate))
	has(t, shared(u), "from the teammate", "See the rota", "a second draft")
}

func TestASummaryStaysUntilItsTranscriptIsRead(t *testing.T) {
	u, f := newUser(t), formats["claude"]
	old := onRelease(t, u)
	messages := []string{"1: Why is the nightly export slow?", reply(1, 120) + " An index was missing.", "2: No, the disk", "Moved it."}
	f.write(u, messages...)
	eventually(t, "the release has captured", func() bool {
		f.stop(old, "claude") // its deadline is real
		return len(texts(old)) == 1
	})
	id := old.JSON("list").Get("results.0.id").Str
	old.Run("edit", id, "--pin")

	equal(t, u.JSON("search", "missing index").Get("results.0.id").Str, id)
	has(t, u.Run("recall", "The nightly export is slow; is an index missing?"), "was missing")
	u.Run("import", "--history")
	equal(t, turns(u), []string{turn(messages[0], messages[1]), turn(messages[2], messages[3])})
	equal(t, u.JSON("show", id).Get("[pinned,turns.#]").Raw, "[true,2]")
	u.Run("forget", "--purge", id)
	lacks(t, everyFile(u, "~/.memorize-mcp"), "nightly", "missing")
}

func TestASharedServerOfTheReleaseStillGetsSummaries(t *testing.T) {
	u, f := newUser(t).WithoutModel(), formats["claude"]
	host := onRelease(t, another(t)).WithoutModel()
	u = u.With("MEMORIZE_API_URL=" + serveHTTP(host))
	messages := []string{"Why is the export slow?", "An index was missing.", "And the import?", "The disk was full."}
	for _, n := range []int{2, 4} {
		f.write(u, messages[:n]...)
		f.stop(u, "claude")
	}
	want := turn(messages[0], messages[1]) + "\n\n" + turn(messages[2], messages[3])
	holds(t, host, want)

	// That server goes on writing summaries after the store has been migrated.
	host.Binary = u.Binary
	holds(t, host, want)
	f.write(u, append(messages, "And the backup?", "It was a zeppelin.")...)
	f.stop(u, "claude")
	has(t, host.Run("search", "zeppelin"), "It was a zeppelin.")
}

func TestAnUpgradeEmbedsOnlyOtherLanguagesAgain(t *testing.T) {
	needLanguages(t)
	u := newUser(t)
	old := onRelease(t, u).Serve()
	english := old.Call("add_memory", object{"text": "Cookies are added while embedding"}).Get("id").Str
	old.Call("add_memory", object{"text": invoicesInVietnamese})
	vector := "SELECT p.n || hex(vector) FROM passages p JOIN records r ON r.n = p.record WHERE r.id = '" + english + "'"
	before := query(u, personalDB, vector)

	// A hook comes first, and the old server goes on writing.
	u.Prompt("s", "Where are cookies added?")
	old.Call("add_memory", object{"text": invoicesInSpanish})
	old.Call("search_memories", object{"query": "cookies"})
	old.Close()

	has(t, u.JSON("search", aboutInvoices, "--limit", "2").Raw, "Hóa đơn", "Las facturas")
	equal(t, query(u, personalDB, "SELECT group_concat(source, '') FROM (SELECT source FROM passages ORDER BY 1)"), "011")
	equal(t, query(u, personalDB, vector), before)
	for word, want := range map[string]string{"cookie": "Cookies", "hoa don": "Hóa", "dia": "día"} {
		has(t, u.WithoutModel().Run("search", word), want)
	}
}

func TestTurnsHaveCoarseVectorsOnlyWhereTheReleaseCannotRead(t *testing.T) {
	for want, maker := range map[string]func(*user) *user{
		"384": func(u *user) *user { return onRelease(t, u) },
		"193": func(u *user) *user { return u },
	} {
		u := another(t)
		maker(u).Run("sync")
		u.Import([]object{{"kind": "session", "text": "User: Why do uploads fail?\n\nAssistant: It was the proxy."}})
		const sizes = "SELECT group_concat(DISTINCT length(vector)) FROM passages"
		equal(t, query(u, personalDB, sizes), want)
	}
}
