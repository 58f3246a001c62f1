package tests

import (
	"os"
	"strings"
	"testing"
)

func idOf(u *user, part string) string {
	u.Helper()
	for _, r := range u.JSON("list", "--limit", "1000").Get("results").Array() {
		if strings.Contains(r.Get("text").Str, part) {
			return r.Get("id").Str
		}
	}
	u.Fatalf("no record has %q", part)
	return ""
}

func staleTexts(u *user) []string { return stringsAt(u.JSON("stale"), "results.#.text") }

func TestAnImportKeepsADocumentCurrent(t *testing.T) {
	u, _ := newTeam(t)
	const before = "# T\n## Go\n- 1.25\n## Same\nsame\n## Old\nold\n## Wrong\nwrong\n## Mine\nmine\n## Name\nname\n"
	u.Write("docs/t.md", before)
	u.Run("import", "docs")
	u.Run("edit", idOf(u, "1.25"), "--pin", "--topic", "build")
	u.Run("forget", idOf(u, "wrong"))
	u.Run("edit", idOf(u, "mine"), "my own words")
	equal(t, staleTexts(u), []string{})
	u.Commit()
	mate := clone(t, u).WithoutModel()
	was := texts(u)

	const after = "# T\nintro\n## Go\n- 1.25\n- with cgo\n## Same\nsame\n## Wrong\nwrong too\n## Mine\nmine too\n## Renamed\nname\n"
	u.Write("docs/t.md", after)
	equal(t, len(staleTexts(u)), 4)
	lacks(t, strings.Join(staleTexts(u), " "), "same")
	has(t, u.Run("import", "docs/t.md", "--dry-run"), "project's store", "replace T › Go", "remove  T › Old", "add     T ")
	equal(t, texts(u), was)
	has(t, u.Run("import", "docs/t.md"), "imported 1 record, replaced 2, removed 1; 1 already known\nleft out 2")
	now := []string{"T\n\nintro", "T › Go\n\n- 1.25\n- with cgo", "T › Same\n\nsame", "T › Renamed\n\nname", "my own words"}
	holds(t, u, now...)
	equal(t, u.JSON("show", idOf(u, "cgo")).Get("[pinned,topic,imported_from]").Value(), []any{true, "build", "docs/t.md"})
	equal(t, staleTexts(u), []string{"my own words"})
	u.Run("stale", "--confirm", idOf(u, "my own"))
	equal(t, staleTexts(u), []string{})

	u.Commit()
	pull(mate, u)
	has(t, mate.Run("import", "docs"), "imported 0 records; 4 already known")
	equal(t, mate.Git("status", "--porcelain"), "")

	u.Write("docs/t.md", before)
	u.Run("import", "docs")
	equal(t, texts(u), was)
	u.Run("undo")
	holds(t, u, now...)

	u.Write("docs/u.md", after)
	u.Write("docs/other.md", "other")
	u.Check(os.Remove(u.Path("docs/t.md")))
	u.Run("import", "docs")
	equal(t, u.JSON("show", idOf(u, "cgo")).Get("[pinned,imported_from]").Value(), []any{true, "docs/u.md"})
	u.Check(os.Remove(u.Path("docs/u.md")))
	u.Run("import", "docs")
	has(t, u.Run("stale"), "docs/u.md is gone") // that is no evidence against its notes
	has(t, strings.Join(texts(u), "|"), "my own words", "other\n\nother", "with cgo", "T › Same")
}

func TestARenamedDocumentKeepsWhatWasDoneToItsNotes(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Write("docs/g.md", "## A\ndeleted\n## B\nedited\n## C\nsame\n")
	u.Run("import", "docs")
	u.Run("forget", idOf(u, "deleted"))
	u.Run("edit", idOf(u, "edited"), "mine")
	u.Check(os.Rename(u.Path("docs/g.md"), u.Path("docs/h.md")))
	for range 2 {
		u.Run("import", "docs")
		holds(t, u, "mine", "h › C\n\nsame")
	}
}

func TestAFolderSharesNoFileThatGitDoesNot(t *testing.T) {
	u, _ := newTeam(t)
	u.Write(".gitignore", "mine.md\n")
	u.Write("rules/team.md", "for all")
	u.Write("rules/mine.md", "ignored")
	u.Write("~/own.md", "linked")
	u.Write("~/key", "no document")
	u.Check(os.Symlink(u.Path("~/own.md"), u.Path("rules/link.md")))
	u.Check(os.Symlink(u.Path("~/key"), u.Path("rules/key.md")))
	u.Run("import", "rules")
	holds(t, u, "team\n\nfor all", "mine\n\nignored", "own\n\nlinked")
	lacks(t, u.Read(snapshotPath), "ignored", "linked")
}

func TestANoteWithASecretIsNotStale(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Write("a.md", "Push with "+githubToken)
	has(t, u.Run("import", "a.md"), "secrets were replaced")
	equal(t, staleTexts(u), []string{})
	has(t, u.Run("import", "a.md"), "1 already known")
}

func TestAnAgentIsNotToldItsOwnInstructions(t *testing.T) {
	u := newUser(t)
	u.Write("CLAUDE.md", "@docs/more.md\n# Deploys\nWe deploy the shop on Tuesdays only.\n")
	u.Write("docs/more.md", "# Releases\nEach deploy of the shop is signed with cosign.\n")
	u.Write("AGENTS.md", "# Deploys\nThe shop is deployed by the pipeline.\n")
	u.Run("import", ".")
	ask := func(client, session string) string {
		event := object{"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": "How do we deploy the shop?"}
		return u.Hook(client, event).Get("hookSpecificOutput.additionalContext").Str
	}
	claude, codex := ask("claude", "1"), ask("codex", "1")
	has(t, claude, "pipeline")
	lacks(t, claude, "Tuesdays", "cosign")
	has(t, codex, "Tuesdays", "cosign")
	lacks(t, codex, "pipeline")

	u.Write("CLAUDE.md", "# Deploys\nWe deploy the shop on Fridays only.\n")
	lacks(t, ask("claude", "2"), "Tuesdays")
	has(t, ask("codex", "2"), "stale: CLAUDE.md has changed")
}

func TestARuleIsFoundByItsGlobs(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Write(".cursor/rules/ts.mdc", "---\nglobs: src/**/*.{ts,tsx}\n---\nNo default exports")
	u.Run("import", ".cursor")
	for file, want := range map[string]int64{"src/a/b.tsx": 1, "src/b.ts": 1, "src/b.go": 0, ".cursor": 1} {
		equal(t, []any{file, u.JSON("search", "--file", file).Get("results.#").Int()}, []any{file, want})
	}
}

func TestImportAloneFindsWhatThereIs(t *testing.T) {
	u, _ := newTeam(t)
	slug := strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\:._`, r) {
			return '-'
		}
		return r
	}, u.Dir)
	own := "~/.claude/projects/" + slug + "/memory/style.md"
	u.Write(own, "likes short commits")
	u.Write("~/.claude/projects/-other/memory/x.md", "of another project")
	u.Write("~/.codex/AGENTS.md", "answers in French")
	u.Write("api/AGENTS.md", "the api is versioned")
	u.Write("CLAUDE.local.md", "my sandbox is blue")
	u.Write("memory.json", `{"heap": 512}`)
	u.Write("../secret.txt", "a private key")
	u.Check(os.Symlink("../secret.txt", u.Path(".cursorrules")))
	listed := u.Run("import")
	has(t, listed, "api/AGENTS.md", "CLAUDE.local.md", slug, "another project's", "--yes")
	lacks(t, listed, "memory.json", "cursorrules")
	holds(t, u)

	u.Run("import", "--yes")
	equal(t, len(texts(u)), 4)
	has(t, u.Read(snapshotPath), "versioned")
	lacks(t, u.Read(snapshotPath), "short commits", "French", "blue")
	u.Write(own, "likes long commits")
	equal(t, staleTexts(u), []string{"style\n\nlikes short commits"})
	u.Run("import", u.Path(own))
	lacks(t, u.Read(snapshotPath), "commits")
	u.Run("move", "--to", "project", idOf(u, "long commits"))
	lacks(t, u.Read(snapshotPath)+u.Run("export"), slug)
}

func TestEngramIsKeptCurrentAndPrivate(t *testing.T) {
	u, _ := newTeam(t)
	chunk := func(name string, observations ...object) {
		u.Write(".engram/chunks/"+name+".jsonl", object{"observations": observations}.String())
		u.Check(u.Program("gzip", ".engram/chunks/"+name+".jsonl").Run())
	}
	seen := func(id, text, day string) object {
		return object{"sync_id": id, "content": text, "project": "project", "updated_at": "2026-04-" + day + " 10:00:00"}
	}
	mine, other, deleted := seen("c", "mine", "01"), seen("d", "other", "01"), seen("b", "doomed", "01")
	mine["scope"] = "personal"
	other["project"] = "payroll"
	chunk("f", seen("a", "first", "01"), deleted, mine, other)
	u.Run("import", ".engram")
	holds(t, u, "first", "doomed", "mine")
	deleted["deleted_at"] = "2026-04-02 10:00:00"
	chunk("0", seen("a", "second", "02"), deleted)
	u.Run("import", ".engram")
	holds(t, u, "second", "mine")
	u.Run("import", ".engram/chunks/f.jsonl.gz")
	lacks(t, u.Run("export"), "first")
	lacks(t, u.Read(snapshotPath), "mine")
}

func TestABackupMovesToAnotherMachine(t *testing.T) {
	u := withConversations(t)
	u.Git("init", "-q")
	add(u, "a private note")
	u.Run("init")
	u.Commit()
	mate := clone(t, u).With("MEMORIZE_USER_ID=bob", "MEMORIZE_MODEL_DIR=")
	add(u, "--global", "--pin", "a global note")
	u.Run("edit", add(u, "an uncommitted note"), "an edited note")
	deleted := add(u, "--global", "a deleted note")
	u.Run("forget", deleted)
	server := u.Serve()
	server.Call("add_memory", object{"text": "a note of a running server"})
	file := u.Path("~/backup")
	u.Run("backup", file)
	fails(t, u.Try("backup", snapshotPath), "is no backup")

	has(t, mate.Run("import", file, "--dry-run"), "a private note")
	holds(t, mate)
	mate.Run("import", file)
	equal(t, texts(mate), texts(u))
	seen := func(u *user) any {
		return u.JSON("search", "--limit", "4", "a note").Get("results.#.[text,relevance,from_project,pinned]").Value()
	}
	equal(t, seen(mate), seen(u))
	equal(t, briefed(mate) != "", true)
	has(t, mate.Read(snapshotPath), "an edited note", "running server")
	lacks(t, mate.Read(snapshotPath), "private", "global", "User:")
	has(t, mate.Run("history", idOf(mate, "edited")), "an uncommitted note")
	has(t, mate.Run("import", file), "imported 0 records")
	mate.Run("restore", deleted)

	// In another project, nothing of it is shared or injected.
	stranger := another(t).In("../elsewhere")
	stranger.Run("init")
	stranger.Run("import", file)
	equal(t, texts(stranger), texts(u))
	lacks(t, stranger.Read(snapshotPath), "note")
	lacks(t, stranger.Prompt("1", "a private note"), "private", "conversation ended")
}

func TestAnExportKeepsWhatARecordIs(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Write("a.go", "one\ntwo\n")
	add(u, "-q", "Why?", "Because", "--pin", "--file", "a.go:2")
	u.Write("a.md", "imported")
	u.Write("old.json", `{"version": 1, "qa_records": [], "knowledge": [{"knowledge_text": "undated", "source_questions": ["q"]}]}`)
	u.Run("import", "a.md", "old.json")
	u.Write("all.jsonl", u.Run("export"))
	u.Run("import", "all.jsonl", "--db-path", "../other")
	const facts = "results.#.[kind,text,created_at,pinned,files,imported_from,author]"
	equal(t, u.JSON("list", "--db-path", "../other").Get(facts).Value(), u.JSON("list").Get(facts).Value())
}

func TestImportingOnesOwnExportSharesNothing(t *testing.T) {
	u, _ := newTeam(t)
	add(u, "for the team")
	u.Run("add", "--global", "for all my projects")
	add(u.In("../other"), "of another project")
	u.Write("../all.jsonl", u.Run("export"))
	equal(t, u.JSON("import", "../all.jsonl").Get("[added,known]").Raw, "[0,3]")
	lacks(t, u.Read(snapshotPath), "my projects", "another project")
	equal(t, u.JSON("import", "../all.jsonl", "--scope", "project").Get("added").Int(), int64(2))
}
