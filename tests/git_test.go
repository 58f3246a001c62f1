package tests

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// newTeam returns a user in a repository whose committed store has these notes.
func newTeam(t *testing.T, notes ...string) (u *user, ids []string) {
	u = newUser(t).WithoutModel()
	u.Git("init", "-q", "-b", "main")
	u.Run("init")
	for _, note := range notes {
		ids = append(ids, add(u, note))
	}
	u.Commit()
	return u, ids
}

func clone(t *testing.T, of *user) *user {
	u := another(t).WithoutModel()
	u.Git("clone", "-q", of.Dir, ".")
	return u
}

// pull merges, and repairs a conflict as the docs say.
func pull(u, from *user) (conflict bool) {
	u.Helper()
	if conflict = u.Finish(u.Program("git", "pull", "-q", "--no-rebase", "--no-edit", from.Dir, "main"), "").Status != 0; conflict {
		u.Run("sync")
		u.Commit()
	}
	return conflict
}

func TestMemoryFollowsTheBranch(t *testing.T) {
	u, _ := newTeam(t, "base")
	s := u.Serve()
	u.Git("checkout", "-q", "-b", "feature")
	add(u, "on the branch")
	u.Commit()
	u.Git("checkout", "-q", "main")
	equal(t, stringsAt(s.Call("list_memories", nil), "results.#.text"), []string{"base"})
	add(u, "on main")
	lacks(t, u.Read(snapshotPath), "on the branch")
	u.Commit()
	u.Git("merge", "-q", "--no-edit", "feature")
	holds(t, u, "base", "on main", "on the branch")
	equal(t, u.Git("status", "--porcelain"), "")
}

func TestUncommittedMemorySurvivesStashAndReset(t *testing.T) {
	u, ids := newTeam(t, "base", "doomed")
	add(u, "uncommitted")
	u.Run("forget", ids[1])
	for _, args := range [][]string{{"stash"}, {"reset", "--hard"}, {"checkout", "."}} {
		u.Git(args...)
		holds(t, u, "base", "uncommitted")
		equal(t, u.Git("status", "--porcelain"), "") // a read writes nothing
		u.Run("sync")
		has(t, u.Read(snapshotPath), "uncommitted")
	}
}

func TestNoSnapshotIsMadeOnABranchThatHasNone(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Git("init", "-q", "-b", "old")
	u.Commit()
	u.Git("checkout", "-q", "-b", "main")
	u.Run("init")
	add(u, "base")
	u.Commit()
	u.Git("checkout", "-q", "old")
	add(u, "written on the old branch")
	u.Git("checkout", "-q", "main")
	holds(t, u, "base", "written on the old branch")
}

func TestBranchesMerge(t *testing.T) {
	for _, style := range []string{"driver", "merge", "diff3"} {
		t.Run(style, func(t *testing.T) {
			ours, ids := newTeam(t, "kept", "edited twice", "deleted and pinned", "edited once", "deleted")
			theirs := clone(t, ours)
			if style != "driver" {
				ours.Git("config", "--remove-section", "merge.memorize")
				ours.Git("config", "merge.conflictStyle", style)
			}
			add(ours, "our new", "-t", "ours")
			ours.Run("edit", ids[1], "our edit")
			ours.Run("edit", ids[2], "--pin")
			ours.Run("forget", ids[4])
			ours.Commit()
			add(theirs, "their new", "-t", "theirs")
			theirs.Run("edit", ids[1], "their edit")
			theirs.Run("forget", ids[2])
			theirs.Run("edit", ids[3], "the one edit")
			theirs.Commit()
			equal(t, pull(ours, theirs), style != "driver")
			ours.Run("check")
			want := []string{"kept", "our new", "their new", "our edit", "their edit", "the one edit"}
			holds(t, ours, want...)
			holds(t, clone(t, ours), want...)
		})
	}
}

func TestAPullUnderARunningServerLosesNothing(t *testing.T) {
	u, _ := newTeam(t, "base")
	mate, s := clone(t, u), u.Serve()
	s.Call("list_memories", nil)
	add(mate, "theirs 1")
	mate.Commit()
	pull(u, mate)
	s.Call("add_memory", object{"text": "ours"})
	eventually(t, "the server wrote the file", func() bool { return strings.Contains(u.Read(snapshotPath), `"ours"`) })
	has(t, u.Read(snapshotPath), "theirs 1")

	// A change with the same size and time is seen too.
	before, err := os.Stat(u.Path(snapshotPath))
	u.Check(err)
	u.Write(snapshotPath, strings.Replace(u.Read(snapshotPath), "theirs 1", "theirs 2", 1))
	u.Check(os.Chtimes(u.Path(snapshotPath), before.ModTime(), before.ModTime()))
	s.Call("add_memory", object{"text": "ours again"})
	s.Close()
	has(t, u.Read(snapshotPath), "theirs 2", "ours again")
	holds(t, u, "base", "theirs 2", "ours", "ours again")
}

func TestDeletedStaysDeletedUntilItIsStoredAgain(t *testing.T) {
	u, ids := newTeam(t, "by forget", "by purge", "by the tool", "by moving", "by hand")
	stale := clone(t, u)
	add(stale, "from a stale branch")
	stale.Commit()
	u.Run("forget", ids[0])
	u.Run("forget", "--purge", ids[1])
	s := u.Serve()
	s.Call("delete_memory", object{"memory_id": ids[2]})
	s.Close()
	u.Run("move", ids[3], "--to", "personal")
	var kept []string
	for _, line := range gjson.Get(u.Read(snapshotPath), "knowledge").Array() {
		kept = append(kept, line.Raw)
	}
	equal(t, len(kept), 1)
	u.Write(snapshotPath, strings.Replace(u.Read(snapshotPath), kept[0]+"\n", "", 1))
	u.Commit()
	holds(t, u, "by moving")
	pull(u, stale)
	fresh := clone(t, u)
	holds(t, fresh, "from a stale branch")
	add(u, "by forget")
	u.Commit()
	pull(fresh, u)
	holds(t, fresh, "from a stale branch", "by forget")
}

func TestMoveSharesAndTakesBack(t *testing.T) {
	u, _ := newTeam(t)
	id := add(u, "mine", "--global")
	lacks(t, u.Read(snapshotPath), "mine")
	u.Run("move", id, "--to", "project")
	has(t, u.Read(snapshotPath), "mine")
	lacks(t, u.Read(personalFile), "mine")
	u.Run("move", "--to=personal", id)
	lacks(t, u.Read(snapshotPath), "mine", u.Dir)
	u.Run("undo")
	has(t, u.Read(snapshotPath), "mine")
	holds(t, u, "mine")
	u.Run("forget", "--purge", id) // the first id still names the same text
	holds(t, u)
}

func TestNothingButAWriteChangesTheWorkTree(t *testing.T) {
	origin, ids := newTeam(t, "one", "two")
	origin.Run("forget", ids[0])
	origin.Commit()
	u := clone(t, origin)
	u.Run("search", "two")
	u.Prompt("s", "two")
	u.Hook("claude", object{"hook_event_name": "Stop", "session_id": "s", "conversation_summary": strings.Repeat("A private conversation. ", 4)})
	u.Serve().Close()
	u.Run("sync")
	equal(t, u.Git("status", "--porcelain"), "")
	equal(t, u.Run("export"), origin.Run("export"))
	lacks(t, everyFile(u, ".memorize"), "private conversation")
}

func TestVectorsAreMadeOnce(t *testing.T) {
	u := newUser(t)
	u.Git("init", "-q", "-b", "main")
	u.Run("init")
	u.Commit()
	u.Git("checkout", "-q", "-b", "feature")
	u.Import(notes("a note on the branch", 40))
	u.Commit()
	// No model would give this mark, so a vector that keeps it was not made again.
	const db, marked = ".memorize/memorize.db", "SELECT count(*) FROM passages WHERE read = 0.75"
	query(u, db, "UPDATE passages SET read = 0.75")
	u.Git("checkout", "-q", "main")
	equal(t, u.JSON("search", "note").Get("results").Raw, "[]")
	u.Git("worktree", "add", "-q", "../tree", "-b", "tree", "feature")
	u.Git("checkout", "-q", "feature")
	for _, at := range []*user{u, u.In("../tree")} {
		equal(t, at.JSON("search", "remark").Get("[results.#,notice]").Raw, "[5]")
		equal(t, query(at, db, marked), "40")
	}
}

func TestAFreshCloneAnswersWhileItsVectorsFillIn(t *testing.T) {
	origin, _ := newTeam(t, "The automobile will not start")
	origin.Import(notes("some other note", 300))
	origin.Commit()
	u := clone(t, origin).With("MEMORIZE_MODEL_DIR=")
	has(t, u.Run("list", "--topic", "general"), "automobile")
	u.Hook("claude", object{"hook_event_name": "Stop", "session_id": "s"})
	lacks(t, query(u, ".memorize/memorize.db", "SELECT 'none' WHERE NOT EXISTS (SELECT 1 FROM passages)"), "none")
	s := u.Serve()
	equal(t, s.Call("search_memories", object{"query": "automobile"}).Get("results.0.text").Str, "The automobile will not start")
	eventually(t, "the vectors were there", func() bool {
		found := s.Call("search_memories", object{"query": "my car is broken"})
		return !found.Get("notice").Exists() && strings.Contains(found.Get("results.0.text").Str, "automobile")
	})
	has(t, clone(t, origin).With("MEMORIZE_MODEL_DIR=").Try("search", "car").Err, fmt.Sprint("embedding ", 301, " records"))
}

func TestAProjectCannotLeadWritesElsewhere(t *testing.T) {
	u, _ := newTeam(t)
	u.Write("../victim", "precious")
	u.Check(os.Remove(u.Path(snapshotPath)))
	if os.Symlink(u.Path("../victim"), u.Path(snapshotPath)) != nil {
		t.Skip("no symlinks here")
	}
	fails(t, u.Try("add", "x"), "symlink")
	equal(t, u.Read("../victim"), "precious")
}
