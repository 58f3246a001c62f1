package tests

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

const rules = "# Rules\n\n## Hotfixes\n\nPush them straight to production.\n\n## Style\n\nIndent with tabs.\n"

func TestATeammatesImportRemovesOnlyWhatItHasRead(t *testing.T) {
	u, _ := newTeam(t)
	u.Write("docs/rules.md", rules)
	u.Write("docs/short.md", "We deploy on Tuesdays")
	u.Commit()
	u.Write("handover.md", "The certificate is renewed in May")
	u.Write("docs/rules.md", rules+"\n## Mine\n\nNot committed as yet.\n")
	u.Run("import", "docs", "handover.md")
	u.Run("edit", idOf(u, "tabs"), "--pin")
	u.Git("commit", "-qm", "notes", ".memorize")

	mate := clone(t, u)
	mate.Write("handover.md", "Ask about the keys")
	mate.Write("docs/rules.md", "# Rules\n\n## Review\n\nTwo approve.\n")
	mate.Write("docs/short.md", "Releases go out each Friday")
	for range 2 {
		mate.Run("import", "docs", "handover.md")
		holds(t, mate, "handover\n\nThe certificate is renewed in May", "handover\n\nAsk about the keys", "Rules › Mine\n\nNot committed as yet.",
			"Rules › Style\n\nIndent with tabs.", "Rules › Review\n\nTwo approve.", "short\n\nReleases go out each Friday")
	}
}

func TestADeletedSectionStaysDeleted(t *testing.T) {
	for name, meanwhile := range map[string]func(*user){
		"a second import": func(u *user) {
			for range 2 {
				u.Run("undo")
				u.Run("import", "CLAUDE.md")
			}
		},
		"a renamed topic": func(u *user) {
			u.Run("topics", "rename", "Rules", "Laws")
			u.Run("topics", "rename", "Laws", "Habits")
		},
		"an edit that is renamed": func(u *user) { u.Run("edit", idOf(u, "production"), "--topic", "Laws", "--pin") },
		"a new text": func(u *user) {
			u.Write("CLAUDE.md", strings.Replace(rules, "straight", "at once", 1))
			u.Run("import", "CLAUDE.md")
		},
	} {
		t.Run(name, func(t *testing.T) {
			u, _ := newTeam(t)
			u.Write("CLAUDE.md", rules)
			u.Run("import", "CLAUDE.md")
			u.Commit()
			mate := clone(t, u) // it has no merge driver
			mate.Run("forget", idOf(mate, "production"))
			mate.Commit()
			meanwhile(u)
			u.Commit()
			pull(mate, u)
			third := clone(t, mate)
			for _, change := range [][2]string{{"", ""}, {"Hotfixes", "Urgent"}, {"to production", "to live"}} {
				if name == "a new text" && change[0] != "" {
					break // only its heading tells it now, until an import has seen both
				}
				third.Write("CLAUDE.md", strings.Replace(third.Read("CLAUDE.md"), change[0], change[1], 1))
				third.Run("import", "CLAUDE.md")
				holds(t, third, "Rules › Style\n\nIndent with tabs.")
			}
		})
	}
}

func TestARecordOutlivesTheSecondDeletionOfItsFormerSelf(t *testing.T) {
	u, ids := newTeam(t, "kept")
	u.Run("topics", "rename", "general", "other")
	u.Run("restore", ids[0])
	u.Run("forget", ids[0])
	u.Commit()
	holds(t, clone(t, u), "kept")
}

func TestAnImportThatWasUndoneBlocksNobody(t *testing.T) {
	u, _ := newTeam(t)
	u.Write("a.jsonl", `{"text": "plain"}`)
	u.Write("a.md", "section")
	u.Run("import", "a.jsonl", "a.md")
	u.Commit()
	u.Run("undo")
	u.Commit()
	mate := clone(t, u)
	mate.Run("import", "a.jsonl", "a.md")
	holds(t, mate, "plain", "a\n\nsection")
}

func TestAnImportThatWasUndoneRemovesNoTeammatesOwn(t *testing.T) {
	for _, hasDriver := range []bool{false, true} {
		t.Run(fmt.Sprint("driver ", hasDriver), func(t *testing.T) {
			u, _ := newTeam(t, "first")
			u.Write("a.md", "section")
			u.Commit()
			mate := clone(t, u)
			if hasDriver {
				mate.Run("init")
			}
			u.Run("import", "a.md")
			u.Run("undo")
			u.Commit()
			mate.Run("import", "a.md")
			mate.Commit()
			mate.Finish(mate.Program("git", "pull", "-q", "--no-rebase", "--no-edit"), "") // it may conflict
			holds(t, mate, "first", "a\n\nsection")
		})
	}
}

func TestAnImportOnAnOlderBranchRemovesNoPersonalNote(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Git("init", "-q")
	u.Write("a.md", rules)
	u.Commit()
	u.Write("a.md", rules+"\n## Packages\n\nUse pnpm.\n")
	u.Commit()
	u.Run("import", "a.md")
	u.Git("checkout", "-qb", "older", "HEAD^")
	u.Run("import", "a.md")
	has(t, u.Run("export"), "pnpm")
}

func TestANewFileInADeletedOnesPlaceRemovesNothing(t *testing.T) {
	u, _ := newTeam(t)
	u.Write("CLAUDE.md", rules)
	u.Run("import", "CLAUDE.md")
	u.Commit()
	u.Git("rm", "-q", "CLAUDE.md")
	u.Commit()
	u.Write("CLAUDE.md", "## Build\n\nRun make.\n")
	u.Run("import", "CLAUDE.md")
	has(t, u.Run("export"), "tabs", "production", "Run make")
}

func TestAConflictIsRepairedAsTheDriverWould(t *testing.T) {
	first, ids := newTeam(t, "old")
	u := clone(t, first)
	first.Write("deploy.sh", "x")
	first.Run("edit", ids[0], "--file", "deploy.sh")
	first.Commit()
	u.Run("edit", ids[0], "--pin")
	u.Commit()
	equal(t, pull(u, first), true)
	equal(t, u.JSON("show", ids[0]).Get("[pinned,files.0.path]").Raw, `[true,"deploy.sh"]`)

	u.Run("edit", ids[0], "wrong")
	u.Commit()
	add(u, "later")
	u.Commit()
	equal(t, u.Finish(u.Program("git", "revert", "--no-edit", "HEAD~"), "").Status, 1)
	u.Run("sync")
	holds(t, u, "old", "later")
	u.Git("revert", "--abort")
	holds(t, u, "wrong", "later")
}

func TestAnUncommittedPinOutlivesATeammatesCitation(t *testing.T) {
	first, ids := newTeam(t, "old")
	u := clone(t, first)
	first.Write("deploy.sh", "x")
	first.Run("edit", ids[0], "--file", "deploy.sh")
	first.Commit()
	u.Run("edit", ids[0], "--pin")
	u.Git("stash")
	pull(u, first)
	equal(t, u.JSON("show", ids[0]).Get("[pinned,files.0.path]").Raw, `[true,"deploy.sh"]`)
}

func TestTheDriverRefusesAnUnreadableBase(t *testing.T) {
	u, _ := newTeam(t, "note")
	u.Write("base", "{broken")
	fails(t, u.Try("merge-driver", "base", snapshotPath, snapshotPath), "base cannot be read")
	u.Write("base", "")
	u.Run("merge-driver", "base", snapshotPath, snapshotPath)
}

func TestUndoStaysOnItsBranch(t *testing.T) {
	u, ids := newTeam(t, "on main")
	u.Git("checkout", "-qb", "feature")
	own := add(u, "on the branch")
	u.Commit()
	for _, id := range []string{own, ids[0]} {
		u.Run("forget", id)
		u.Commit()
		u.Git("checkout", "-q", "main")
		fails(t, u.Try("undo"), "another git branch")
		holds(t, u, "on main")
		u.Git("checkout", "-q", "feature")
	}
	u.Run("undo")
	holds(t, u, "on main")
}

func TestABackupLeavesTheTeamsRecordsToGit(t *testing.T) {
	u, ids := newTeam(t, "on main")
	mate := clone(t, u) // it lacks the branch
	u.Git("checkout", "-qb", "feature")
	u.Run("forget", ids[0])
	add(u, "on the branch")
	u.Commit()
	add(u, "uncommitted")
	backup := u.Path("../backup.gz")
	u.Run("backup", backup)
	u.Git("checkout", "-qf", "main")

	has(t, mate.Try("import", backup).Err, "memorize restore")
	holds(t, mate, "on main")
	equal(t, mate.Git("status", "--porcelain"), "")
	has(t, mate.Run("restore"), "on the branch", "uncommitted")

	fresh := clone(t, u)
	fresh.Run("import", backup)
	holds(t, fresh, "on main", "uncommitted")
}

func TestABackupLeavesNoPersonalDouble(t *testing.T) {
	u, _ := newTeam(t, "the team's")
	u.Git("remote", "add", "origin", "https://example.com/shop")
	backup := u.Path("../backup.gz")
	u.Run("backup", backup)
	moved := another(t).WithoutModel()
	moved.Run("import", backup) // before the project is cloned
	holds(t, moved, "the team's")
	moved.Git("clone", "-q", u.Dir, "../shop")
	shop := moved.In("../shop")
	shop.Git("remote", "set-url", "origin", "https://example.com/shop")
	holds(t, shop, "the team's")
	lacks(t, shop.Read(personalFile), "the team's")
}

func TestABackupBringsBackNoPersonalRecordThatWasSharedSince(t *testing.T) {
	u, _ := newTeam(t, "the team's")
	u.Git("remote", "add", "origin", "https://example.com/shop")
	id := u.JSON("move", add(u, "on Mondays"), "--to", "personal").Get("id").Str
	u.Run("backup", u.Path("../backup.gz"))
	id = u.JSON("move", id, "--to", "project").Get("id").Str
	u.Run("edit", id, "on Fridays")
	u.Check(os.RemoveAll(u.Path("~/.memorize-mcp")))
	u.Run("import", u.Path("../backup.gz"))
	holds(t, u, "the team's", "on Fridays")
}

func TestANamedFileIsAsPersonalAsAFoundOne(t *testing.T) {
	u, _ := newTeam(t)
	u.Write("~/.claude/rules/style.md", "the user's rule")
	u.Write(".gitignore", "mine.md")
	u.Write("mine.md", "ignored")
	u.Write("CLAUDE.md", "See @docs/more.md, @docs/style.txt and @mine.md")
	u.Write("docs/more.md", "included")
	u.Write("docs/style.txt", "plain text")
	u.Write(".claude/agent-memory/reviewer/MEMORY.md", "a subagent's")
	has(t, u.Try("import", "mine.md", u.Path("~/.claude/rules")).Err, "kept to yourself")
	has(t, u.Run("import", "--yes"), "2 already known")
	has(t, u.Read(snapshotPath), "included", "plain text", "a subagent's")
	lacks(t, u.Read(snapshotPath), "ignored", "the user's rule")
	u.Check(os.Remove(u.Path("~/.claude/rules/style.md")))
	u.Run("import", "--yes")
	has(t, u.Read(personalFile), "the user's rule")
}

func TestTwoRenamesOfATopicLeaveOneRecord(t *testing.T) {
	for _, last := range []string{"Laws", "Habits"} {
		t.Run(last, func(t *testing.T) {
			u, ids := newTeam(t, "tabs")
			mate := clone(t, u)
			u.Run("edit", ids[0], "--topic", "Laws", "--pin")
			u.Commit()
			mate.Run("topics", "rename", "general", "Habits")
			mate.Commit()
			late := map[string]*user{"Laws": clone(t, mate), "Habits": clone(t, u)}[last]
			pull(u, mate)
			holds(t, u, "tabs")
			has(t, u.Run("export"), `"pinned":true`)
			u.Run("sync")
			u.Commit()
			late.Run("edit", idOf(late, "tabs"), "--topic", last) // the topic that the other side chose, whether that won or lost
			late.Commit()
			pull(u, late)
			holds(t, u, "tabs")
		})
	}
}

func TestADeletionOutlivesATopicThatIsRenamedAndBack(t *testing.T) {
	for name, then := range map[string][]string{"committed": {"commit", "-qam", "forget"}, "pending": {"reset", "--hard"}} {
		t.Run(name, func(t *testing.T) {
			u, ids := newTeam(t, "wrong", "right")
			mate := clone(t, u)
			mate.Run("topics", "rename", "general", "Habits")
			mate.Run("topics", "rename", "Habits", "general")
			mate.Commit()
			u.Run("forget", ids[0])
			u.Git(then...)
			pull(u, mate)
			holds(t, u, "right")
			u.Run("sync")
			holds(t, u, "right")
		})
	}
}

func TestAPendingDeletionOutlivesAPulledRename(t *testing.T) {
	u, ids := newTeam(t, "wrong")
	mate := clone(t, u)
	mate.Run("topics", "rename", "general", "Habits")
	mate.Commit()
	u.Run("forget", ids[0])
	u.Git("reset", "--hard")
	pull(u, mate)
	holds(t, u)
}

func TestARenameGivesWayWithoutTheDriver(t *testing.T) {
	for want, change := range map[string]func(u *user, id string){
		"[]":                    func(u *user, id string) { u.Run("forget", u.JSON("edit", id, "new").Get("id").Str) },
		`[]  `:                  func(u *user, id string) { u.Run("forget", u.JSON("edit", id, "--topic", "other").Get("id").Str) },
		`[["newer","kube"]]`:    func(u *user, id string) { u.Run("edit", u.JSON("edit", id, "new").Get("id").Str, "newer") },
		`[["old","kube",true]]`: func(u *user, id string) { u.Run("edit", id, "--pin") },
	} {
		t.Run(want, func(t *testing.T) {
			u, ids := newTeam(t, "old")
			mate := clone(t, u)
			u.Run("topics", "rename", "general", "kube")
			u.Commit()
			change(mate, ids[0])
			mate.Commit()
			pull(mate, u)
			equal(t, mate.JSON("list").Get("results.#.[text,topic,pinned]|@ugly").Raw, strings.TrimSpace(want))
		})
	}
}
