package tests

import (
	"os"
	"strings"
	"testing"
)

func TestAnAcknowledgedWriteOutlivesGit(t *testing.T) {
	for name, commands := range map[string]string{
		"clean":                 "reset --hard; clean -fdx",
		"stash and clean":       "stash; stash drop; clean -fdx",
		"sparse checkout":       "reset --hard; sparse-checkout set src",
		"reset of its commit":   "commit -am x; reset --hard HEAD~",
		"soft reset and stash":  "commit -am x; LOOK; reset --soft HEAD~; stash",
		"reset and clean":       "commit -am x; LOOK; reset --hard HEAD~; clean -fdx",
		"amend that drops it":   "commit -am x; LOOK; checkout HEAD~ -- .; commit --amend --allow-empty -m y",
		"aborted rebase":        "stash; rebase --exec false HEAD~; stash pop; commit -am x; LOOK; rebase --abort",
		"reset on a new branch": "checkout -b f; commit -am x; LOOK; reset --hard main; checkout main",
	} {
		t.Run(name, func(t *testing.T) {
			u, ids := newTeam(t, "base", "doomed")
			u.Commit()
			add(u, "mine")
			u.Run("forget", ids[1])
			for command := range strings.SplitSeq(commands, "; ") {
				switch {
				case command == "LOOK":
					holds(t, u, "base", "mine")
				case strings.Contains(command, "--exec"):
					equal(t, u.Finish(u.Program("git", strings.Fields(command)...), "").Status, 1)
				default:
					u.Git(strings.Fields(command)...)
				}
			}
			holds(t, u, "base", "mine")
			u.Run("sync")
			has(t, u.Read(snapshotPath), "mine")
		})
	}
}

func TestAStoreThatWasNeverCommittedOutlivesAClean(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Git("init", "-q")
	u.Commit()
	u.Run("init")
	id := add(u, "mine")
	u.Git("clean", "-qfdx")
	holds(t, u, "mine")
	u.Run("move", id, "--to", "personal")
	u.Git("clean", "-qfdx")
	add(u, "another")
	equal(t, u.Git("status", "--porcelain", "--ignored"), "")
}

func TestARemovedWorkTreeLeavesItsWritesToTheMainOne(t *testing.T) {
	u, _ := newTeam(t, "base")
	holds(t, u, "base")
	u.Git("worktree", "add", "-q", "../tree", "-b", "feature")
	tree := u.In("../tree")
	add(tree, "uncommitted")
	holds(t, u, "base")
	u.Git("worktree", "remove", "--force", "../tree")
	has(t, u.Try("list").Err, "removed work tree")
	holds(t, u, "base", "uncommitted")

	u.Git("worktree", "add", "-q", "../tree", "feature")
	id := add(tree, "committed")
	tree.Commit()
	u.Git("worktree", "remove", "../tree")
	holds(t, u, "base", "uncommitted")
	fails(t, u.Try("show", id), "another git branch, feature")
}

func TestWhatNoBranchHoldsIsShownAndRestored(t *testing.T) {
	u, ids := newTeam(t, "base", "deleted")
	u.Git("checkout", "-q", "-b", "feature")
	id := add(u, "on the branch")
	u.Commit()
	u.Git("branch", "kept")
	u.Git("reset", "-q", "--hard", "main")
	holds(t, u, "base", "deleted") // another branch has it, so it follows that
	equal(t, u.JSON("restore").Get("results").Raw, "[]")

	u.Git("branch", "-D", "kept")
	u.Git("clean", "-qfdx")
	equal(t, u.JSON("show", id).Get("[text,on_no_branch]").Raw, `["on the branch",true]`)
	has(t, u.Run("restore"), "on the branch", "no branch holds it")
	fails(t, u.Try("edit", id, "--pin"), "memorize restore "+id)
	u.Run("forget", ids[1])
	u.Run("restore", id[:6], ids[1])
	holds(t, u, "base", "deleted", "on the branch")
	has(t, u.Read(snapshotPath), "on the branch")
	u.Run("undo")
	holds(t, u, "base")
}

func TestPurgeReachesTheCopies(t *testing.T) {
	u, _ := newTeam(t, "base")
	id := add(u, "regretted first")
	u.Run("edit", id, "regretted second")
	u.Git("clean", "-qfdx")
	has(t, everyFile(u, ".git"), "regretted")
	u.Run("forget", "--purge", u.JSON("show", id).Get("id").Str)
	lacks(t, everyFile(u, "..")+everyFile(u, "~/"), "regretted")
	u.Git("clean", "-qfdx")
	fails(t, u.Try("restore", id), "no record")
	holds(t, u, "base")
}

// startUp lets a server do all that it does on its own.
func startUp(t *testing.T, u *user) {
	u.Write(personalFile, `{"knowledge": [{"knowledge_text": "without an id"}]}`)
	s := u.Serve()
	// The personal store comes last.
	eventually(t, "the server synced", func() bool { return strings.Contains(u.Read(personalFile), `"id"`) })
	s.Close()
}

func TestStartingAServerStaysOutOfGitsWay(t *testing.T) {
	u, _ := newTeam(t, "base")
	add(u, "stashed")
	u.Git("stash", "-q")
	startUp(t, u)
	u.Git("stash", "pop", "-q")

	u.Git("reset", "-q", "--hard")
	u.Git("bisect", "start")
	startUp(t, u)
	equal(t, u.Git("status", "--porcelain"), "")
	u.Git("bisect", "reset")
	startUp(t, u)
	has(t, u.Read(snapshotPath), "stashed")
}

func TestASecondImportUndoesNoDeletion(t *testing.T) {
	u, _ := newTeam(t)
	u.Write("../notes.md", "# A\nwrong\n# B\nright\n")
	u.Git("checkout", "-q", "-b", "feature")
	u.Run("import", "../notes.md")
	u.Run("forget", u.JSON("search", "wrong").Get("results.0.id").Str)
	u.Commit()
	u.Git("checkout", "-q", "main")
	u.Run("import", "../notes.md")
	u.Commit()
	u.Git("merge", "-q", "--no-edit", "feature")
	holds(t, u, "notes › B\n\nright")
}

func TestASharedFileFollowsTheBranchOnceItIsCommitted(t *testing.T) {
	u, _ := newTeam(t, "base")
	const shared = ".memorize/mate_shared.json"
	u.Git("checkout", "-q", "-b", "feature")
	u.Write(shared, `{"knowledge": [{"knowledge_text": "committed"}]}`)
	holds(t, u, "base", "committed")
	u.Commit()
	startUp(t, u)
	u.Git("checkout", "-q", "main")
	holds(t, u, "base", "without an id")

	u.Write(shared, `{"knowledge": [{"knowledge_text": "dropped in"}]}`)
	has(t, u.Try("list").Err, "imported 1 records")
	u.Check(os.Remove(u.Path(shared)))
	holds(t, u, "base", "without an id", "dropped in")
}

func TestMemoryFollowsTheBranchThroughAFilter(t *testing.T) {
	need(t, "tr")
	u, _ := newTeam(t)
	for _, direction := range []string{"clean", "smudge"} {
		u.Git("config", "filter.turn."+direction, "tr 'a-z{}' 'n-za-m}{'")
	}
	u.Write(".gitattributes", "*.json filter=turn")
	add(u, "base")
	u.Commit()
	u.Git("checkout", "-q", "-b", "feature")
	add(u, "on the branch")
	u.Commit()
	lacks(t, u.Git("show", "HEAD:"+snapshotPath), "base")
	u.Git("checkout", "-q", "main")
	holds(t, u, "base")
}

func TestThePredecessorsRewriteLosesNothing(t *testing.T) {
	u := newUser(t).WithoutModel()
	add(u, "-q", "Port?", "8080")
	add(u, "-q", "Shell?", "zsh", "--global", "--pin")
	u.Run("forget", add(u, "-q", "Host?", "forgotten"))
	u.Run("forget", "--purge", add(u, "-q", "Key?", "purged"))
	want := u.Run("export")
	var pairs []object
	for question, answer := range map[string]string{"Port?": "8080", "Shell?": "zsh", "Host?": "forgotten", "Key?": "purged"} {
		pairs = append(pairs, object{"question": question, "answer": answer, "topic": "general", "merged": false})
	}
	u.Write(personalFile, object{"version": 1, "qa_records": append(pairs, pair("New?", "Yes", "general"))}.String())
	u.Run("sync")
	lacks(t, u.Read(personalFile), "forgotten", "purged")
	u.Check(os.Remove(u.Path(personalDB)))
	has(t, u.Run("export"), want)
	holds(t, u, "8080", "zsh", "Yes")
}

func TestBranchesOfAReftableRepositoryWriteApart(t *testing.T) {
	u := newUser(t).WithoutModel()
	if u.Finish(u.Program("git", "init", "-q", "-b", "main", "--ref-format=reftable"), "").Status != 0 {
		t.Skip("reftable needs git 2.45")
	}
	u.Run("init")
	u.Import(notes("base", 200))
	u.Commit()
	places := map[int]bool{}
	for _, branch := range []string{"a", "b", "c", "d"} {
		u.Git("checkout", "-q", "-b", branch, "main")
		id := add(u, "on "+branch, "--topic", "filler")
		places[strings.Count(strings.Split(u.Read(snapshotPath), id)[0], "\n")] = true
		u.Commit()
	}
	equal(t, len(places) > 1, true)
	equal(t, len(texts(u)), 201)
}

func TestStartingAServerLetsAMergeBeAbortedAndAStashBePopped(t *testing.T) {
	u, _ := newTeam(t, "base")
	for _, branch := range []string{"one", "two"} {
		u.Git("checkout", "-q", "-b", branch, "main")
		u.Write("README", branch)
		add(u, "on "+branch)
		u.Commit()
	}
	add(u, "pending")
	u.Git("checkout", "-q", ".")
	equal(t, u.Finish(u.Program("git", "merge", "one"), "").Status, 1)
	startUp(t, u)
	u.Git("merge", "--abort")

	u.Write(snapshotPath, strings.Replace(u.Read(snapshotPath), `"base"`, `"edited by hand"`, 1))
	u.Git("stash", "-q")
	startUp(t, u)
	u.Git("stash", "pop", "-q")
}

func TestWhatAWorkTreeCommittedGoesWithItsBranch(t *testing.T) {
	u, ids := newTeam(t, "base")
	u.Git("worktree", "add", "-q", "../tree", "-b", "abandoned")
	tree := u.In("../tree")
	tree.Run("forget", ids[0])
	add(tree, "committed")
	tree.Commit()
	u.Git("worktree", "remove", "../tree")
	u.Git("branch", "-qD", "abandoned")
	holds(t, u, "base")
	has(t, u.Run("restore"), "committed")
}

func TestANewWorkTreeDoesNotPassForARemovedOne(t *testing.T) {
	u, _ := newTeam(t, "base")
	u.Git("worktree", "add", "-q", "../tree", "-b", "one")
	add(u.In("../tree"), "uncommitted")
	u.Git("worktree", "remove", "--force", "../tree")
	u.Git("worktree", "add", "-q", "../tree", "-b", "two")
	holds(t, u.In("../tree"), "base")
	holds(t, u, "base", "uncommitted")
}

func TestRestoreFindsTheTextInGitsHistory(t *testing.T) {
	u, ids := newTeam(t, "base", "deleted")
	u.Run("forget", ids[1])
	u.Commit()
	mate := clone(t, u)
	mate.Run("restore", ids[1])
	holds(t, mate, "base", "deleted")
}

func TestAWriteThatOnlyAMergeCommittedOutlivesARebase(t *testing.T) {
	u, _ := newTeam(t, "base")
	for _, branch := range []string{"side", "upstream", "work"} {
		u.Git("checkout", "-q", "-b", branch, "main")
		u.Write(branch, "")
		u.Commit()
	}
	u.Git("merge", "--no-commit", "side")
	add(u, "in the merge")
	u.Commit()
	holds(t, u, "base", "in the merge")
	u.Git("rebase", "upstream")
	holds(t, u, "base", "in the merge")
}
