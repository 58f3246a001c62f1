package tests

import (
	"os"
	"testing"
)

func briefed(u *user) string { return u.Run("recall", "--first", "hello") }

func TestAProjectKeepsItsNotesThroughRenames(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Git("init", "-q")
	add(u, "before the folder moved")
	u.Check(os.Rename(u.Dir, u.Path("../moved")))
	u = u.In("../moved")
	u.Git("remote", "add", "origin", "git@git.example:old/shop.git")
	add(u, "before the origin moved")
	converse(u)
	u.Git("remote", "set-url", "origin", "https://git.example/new/shop")
	has(t, briefed(u), "folder moved", "origin moved", "salaries")

	// Where no clone remembers the old name, the doctor points it out.
	u.Check(os.RemoveAll(u.Path("~/.memorize-mcp/state/projects")))
	other := u.In("../other")
	other.Git("init", "-q")
	other.Git("remote", "add", "origin", "https://git.example/new/shop")
	equal(t, briefed(other), "")
	has(t, other.Try("doctor").Out, "memorize move --from-project git.example/old/shop")
	fails(t, other.Try("move", "--from-project", "git.example/nobody"), "no record is of")
	has(t, other.Run("move", "--from-project", "git.example/old/shop"), "adopted 2 records")
	has(t, briefed(other), "origin moved", "salaries")
	other.Run("undo")
	equal(t, briefed(other), "")
}

func TestFoldersUnderADotfilesRepositoryAreProjectsOfTheirOwn(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.In("~/").Git("init", "-q")
	add(u.In("~/first"), "only for the first")
	equal(t, briefed(u.In("~/second")), "")
	equal(t, u.In("~/second").JSON("init").Get("snapshot").Str, u.Path("~/second/"+snapshotPath))
}

func TestAStoreInASubfolderIsUsedFromThere(t *testing.T) {
	u, _ := newTeam(t, "of the root")
	u.Run("init", "--db-path", "packages/api/.memorize")
	inside := u.In("packages/api/src")
	add(inside, "of the package")
	has(t, u.Read("packages/api/"+snapshotPath), "of the package")
	holds(t, inside, "of the root", "of the package")
	holds(t, u, "of the root")
}

func TestConversationsThatAnotherUserIDHidesArePointedOut(t *testing.T) {
	u := newUser(t).WithoutModel().With("MEMORIZE_DB_PATH=store")
	converse(u)
	renamed := u.With("MEMORIZE_USER_ID=other")
	equal(t, briefed(renamed), "")
	has(t, renamed.Try("doctor").Out, `conversations of the user "ada" are not recalled`)
}

func TestAnImportRespectsDeletionsUnderAnEarlierName(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Git("init", "-q")
	u.Write("../notes.md", "# A\nwrong\n# B\nright\n")
	u.Run("import", "../notes.md")
	u.Run("forget", u.JSON("search", "wrong").Get("results.0.id").Str)
	u.Git("remote", "add", "origin", "https://git.example/acme/shop")
	u.Run("import", "../notes.md")
	holds(t, u, "notes › B\n\nright")
	u.Run("init")
	u.Run("import", "../notes.md", "--scope", "project")
	has(t, u.Read(snapshotPath), "right")
	lacks(t, u.Read(snapshotPath), "wrong")
}

func TestNamesFollowTheRepositoryAndNotItsPlace(t *testing.T) {
	u := newUser(t).WithoutModel()
	withOrigin := func(dir, name string) *user {
		at := u.In(dir)
		at.Git("init", "-q")
		at.Git("config", "remote.origin.url", "https://git.example/acme/"+name)
		at.Run("recall", "--first", "hello")
		return at
	}
	first := u.In("../first")
	first.Git("init", "-q")
	add(first, "--pin", "named by its folder")
	add(withOrigin("../first", "old"), "--pin", "named by its origin")
	u.Check(os.Rename(first.Dir, u.Path("../moved")))
	has(t, withOrigin("../moved", "new").Prompt("moved", "hello"), "by its folder", "by its origin")
	has(t, withOrigin("../second", "new").Prompt("second", "hello"), "by its origin")
	equal(t, withOrigin("../first", "unrelated").Prompt("unrelated", "hello"), "")
}
