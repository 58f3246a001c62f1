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

	// Another clone cannot know, so the doctor points it out.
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
