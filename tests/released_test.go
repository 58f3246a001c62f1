//go:build unix

package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// releasedUser lives in the home folder that a release wrote; testdata/released/make.sh says how.
func releasedUser(t *testing.T, release string) *user {
	u := newUser(t).With("MEMORIZE_LANGUAGES=english") // so that no text is due for the second model
	archive, err := filepath.Abs("testdata/released/" + release + ".tar.gz")
	u.Check(err)
	u.Check(u.Program("tar", "--no-same-owner", "-xzf", archive, "-C", u.Home).Run())
	for path := range tree(u) {
		isStore := strings.Contains(path, ".memorize/") || strings.HasSuffix(path, ".db")
		if text := u.Read(path); !isStore && strings.Contains(text, "/home/user/") {
			u.Write(path, strings.ReplaceAll(text, "/home/user", u.Home))
		}
	}
	u.Check(os.Mkdir(u.Path("~/.memorize-mcp/bin"), 0o755))
	u.Check(os.Symlink(u.Binary, u.Path("~/.memorize-mcp/bin/memorize")))
	return u.In("~/shop")
}

func forEachRelease(t *testing.T, test func(*testing.T, *user)) {
	t.Parallel()
	for _, release := range []string{"175e88c", "b3a9dca"} {
		t.Run(release, func(t *testing.T) { test(t, releasedUser(t, release)) })
	}
}

// keeps checks that got has every key of want at any depth, with the same value. A version is only good for the program that gave it.
func keeps(t *testing.T, got, want gjson.Result) {
	t.Helper()
	switch {
	case want.IsObject():
		for key, value := range want.ForEach {
			if key.Str != "version" {
				keeps(t, got.Map()[key.Str], value)
			}
		}
	case want.IsArray() && len(got.Array()) == len(want.Array()):
		for i, value := range want.Array() {
			keeps(t, got.Array()[i], value)
		}
	default:
		equal(t, got.Value(), want.Value())
	}
}

func listsWhatTheReleaseListed(t *testing.T, u, released *user) []gjson.Result {
	t.Helper()
	records := gjson.Get(released.Read("~/list.json"), "results").Array()
	listed := u.JSON("list", "--limit", "100").Get("results").Array()
	if len(listed) != len(records) {
		t.Fatalf("it lists %d records of %d", len(listed), len(records))
	}
	for i, want := range records {
		keeps(t, listed[i], want)
	}
	return records
}

func TestWhatAReleaseStoredOpensWhole(t *testing.T) {
	forEachRelease(t, func(t *testing.T, u *user) {
		const unmarked = "SELECT count(*) FROM passages WHERE read NOT IN (0, 0.75)" // no model gives this mark
		databases := []string{personalDB, ".memorize/memorize.db"}
		for _, db := range databases {
			query(u, db, "UPDATE passages SET read = 0.75")
		}

		for _, want := range listsWhatTheReleaseListed(t, u, u) {
			found := u.JSON("search", "--kind", want.Get("kind").Str, want.Get("text").Str)
			has(t, found.Get("results.0.[id,metadata.conversation]").Raw, want.Get("id").Str)
			lacks(t, found.Get("notice").Str, "being built")
		}
		equal(t, u.JSON("search", "which weekday is for shipping?").Get("results.0.text").Str, "We deploy on Tuesdays")
		has(t, afterTool(u, "s", "Read", object{"file_path": u.Path("limits.conf")}), "half a minute")
		for _, db := range databases {
			equal(t, query(u, db, unmarked), "0")
		}
		equal(t, u.Git("status", "--porcelain"), "")

		payroll := "It has the salary of everybody in the company, by month, and is never exported."
		u.Hook("claude", object{
			"hook_event_name": "Stop", "session_id": "deleted", "prompt": "What is in the payroll table?", "prompt_response": payroll,
		})
		lacks(t, u.Run("export", "--kind", "session"), "salary")
		u.Run("sync")
		lacks(t, u.Git("diff", "--unified=0"), `-{"question`, "Tuesdays", "Handbook") // only the pending write is new
		u.Git("checkout", "-q", ".")
		u.Git("clean", "-qfdx")
		u.Run("sync")
		has(t, u.Read(snapshotPath), "Releases are tagged by the pipeline")
	})
}

func TestWhatAReleaseChangedCanBeUndone(t *testing.T) {
	forEachRelease(t, func(t *testing.T, u *user) {
		u = u.WithoutModel()
		var seen []string
		for _, want := range gjson.Get(u.Read("~/history.json"), "changes").Array() {
			keeps(t, u.JSON("undo").Get("change"), want)
			seen = append(seen, texts(u)...)
		}
		has(t, strings.Join(seen, "\n"), "on Mondays", "shared note that was deleted", "personal note that was deleted", "salary")
		lacks(t, u.JSON("list").Get("results.#.kind").Raw, "note", "qa", "knowledge")
	})
}

func TestWhatAReleaseInstalledWorks(t *testing.T) {
	forEachRelease(t, func(t *testing.T, u *user) {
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
	})
}

// keepsUpkeep checks the dispute, the kept pair, the mute, the uses and the omitted line of b3a9dca's stores.
func keepsUpkeep(t *testing.T, u, released *user) {
	t.Helper()
	const cases = "items.#.[reason,records.#.text]"
	equal(t, u.JSON("review").Get(cases).Value(), gjson.Get(released.Read("~/review.json"), cases).Value())
	equal(t, stringsAt(u.JSON("mute"), "results.#.text"), []string{"Tabs are four columns wide"})
	keeps(t, u.JSON("log"), gjson.Parse(released.Read("~/log.json")))
	u.Write("handbook.md", u.Read("handbook.md")+"- Drafts need no review\n")
	u.Run("import", "handbook.md")
	note := u.JSON("search", "who approves a change?").Get("results.0.text").Str
	has(t, note, "Drafts need no review")
	lacks(t, note, "on paper")
}

func TestTheUpkeepOfAReleaseIsKept(t *testing.T) {
	u := releasedUser(t, "b3a9dca")
	equal(t, u.Run("export"), u.Read("~/export.jsonl"))
	equal(t, u.Run("export", "--kind", "session"), u.Read("~/conversations.jsonl"))
	has(t, u.Run("search", "--kind", "session", "--file", "limits.conf"), "settlement window")
	keepsUpkeep(t, u, u)
}

func TestTheJournalOfAReleaseIsRead(t *testing.T) {
	u := releasedUser(t, "b3a9dca").WithoutModel()
	u.Git("clean", "-qfdx")
	listsWhatTheReleaseListed(t, u, u)
}

func TestTheBackupOfAReleaseIsRead(t *testing.T) {
	released := releasedUser(t, "b3a9dca")
	u := another(t).With("MEMORIZE_LANGUAGES=english")
	u.Git("init", "-q")
	u.Git("remote", "add", "origin", "git@git.example:acme/shop.git")
	u.Write("limits.conf", released.Read("limits.conf"))
	u.Write("handbook.md", released.Read("handbook.md"))
	u.Run("init")
	u.Run("import", released.Path("~/backup.gz"))
	listsWhatTheReleaseListed(t, u, released)
	keepsUpkeep(t, u, released)
}

func TestTheExportOfAReleaseIsRead(t *testing.T) {
	released := releasedUser(t, "b3a9dca")
	u := another(t).WithoutModel()
	u.Run("import", released.Path("~/export.jsonl"), released.Path("~/conversations.jsonl"))
	const shown = "results.#.[text,edited_by,imported_from,metadata]"
	equal(t, u.JSON("list", "--limit", "100").Get(shown).Value(), gjson.Get(released.Read("~/list.json"), shown).Value())
}

func TestASummaryStaysUntilItsTranscriptIsRead(t *testing.T) {
	u := releasedUser(t, "175e88c")
	id := u.JSON("list", "--kind", "session").Get("results.0.id").Str
	u.Run("edit", id, "--pin")
	has(t, u.Run("search", "too many open files"), "file handles")

	messages := []string{"Why does the nightly export job crash?", "It leaked sockets.", "And the import?", "The disk was full."}
	talk(u, "kept", "2026-01-10", "main", messages...)
	equal(t, stringsAt(u.JSON("show", id), "turns.#.text"), []string{turn(messages[0], messages[1]), turn(messages[2], messages[3])})
	equal(t, u.JSON("show", id).Get("[pinned,turns.#]").Raw, "[true,2]")
	u.Run("forget", "--purge", id)
	lacks(t, everyFile(u, "~/.memorize-mcp"), "nightly", "file handles")
}

func TestAnUpgradeEmbedsOnlyOtherLanguagesAgain(t *testing.T) {
	needLanguages(t)
	u := releasedUser(t, "175e88c").With("MEMORIZE_LANGUAGES=")
	const db = ".memorize/memorize.db"
	const english = "SELECT group_concat(p.n || hex(vector)) FROM passages p JOIN records r ON r.n = p.record WHERE topic = 'api'"
	before := query(u, db, english)
	equal(t, u.JSON("search", "cache keys need the tenant's prefix").Get("results.0.text").Str, "缓存的键必须带上租户前缀")
	equal(t, query(u, db, english), before)
}
