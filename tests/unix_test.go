//go:build unix

package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gofrs/flock"

	"memorize/internal/files"
	"memorize/internal/sandbox"
)

func TestAFullDiskLeavesBothFilesValid(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Import(notes(strings.Repeat("long ", 200), 300))
	limited := func(blocks int, args ...string) sandbox.Result {
		return u.Finish(u.Program("sh", append([]string{"-c", fmt.Sprint("ulimit -f ", blocks, `; exec "$0" "$@"`), u.Binary}, args...)...), "")
	}
	file := u.Read(personalFile)
	fails(t, limited(70, "add", strings.Repeat("refused ", 8000)), "file too large")
	has(t, limited(500, "add", "acknowledged").Err, "cannot write", "kept in the database")
	equal(t, u.Read(personalFile), file)
	u.Run("sync")
	has(t, u.Read(personalFile), "acknowledged")
	lacks(t, u.Read(personalFile), "refused")
	equal(t, query(u, personalDB, "PRAGMA integrity_check"), "ok")
}

func TestAReadOnlyStoreCanBeSearched(t *testing.T) {
	u := newUser(t).WithoutModel()
	add(u, "We deploy on Tuesdays", "--db-path", "store")
	u.Check(files.Copy(u.Binary, u.Path("memorize"), 0o755))
	for path, mode := range map[string]os.FileMode{"store/memorize.db": 0o444, "store": 0o555, "..": 0o755, "../..": 0o755} {
		u.Check(os.Chmod(u.Path(path), mode))
	}
	t.Cleanup(func() { _ = os.Chmod(u.Path("store"), 0o755) })
	run := func(args ...string) sandbox.Result {
		cmd := u.Program(filepath.Join(u.Dir, "memorize"), append(args, "--db-path", "store")...)
		if os.Getuid() == 0 { // permissions do not bind root
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		return u.Finish(cmd, "")
	}
	before := everyFile(u, "store")
	has(t, run("search", "deploy").Out, "Tuesdays")
	fails(t, run("add", "more"), "read-only")
	equal(t, everyFile(u, "store") == before, true)
}

func TestTheServerWritesTheSnapshotAsItExits(t *testing.T) {
	u := newUser(t)
	for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, nil} {
		s, text := u.Serve(), fmt.Sprint("before ", signal)
		s.Call("add_memory", object{"text": text})
		if signal != nil {
			u.Check(s.Cmd.Process.Signal(signal))
			_ = s.Wait() // its stdout has closed
		}
		s.Close()
		equal(t, s.Cmd.ProcessState.ExitCode(), 0)
		has(t, u.Read(personalFile), text)
	}
	sockets, _ := os.ReadDir(u.Path("~/.memorize-mcp/state/run"))
	equal(t, len(sockets), 0)
}

func TestAServerStopsWhileAnotherProcessHasTheLocks(t *testing.T) {
	u := newUser(t).WithoutModel()
	s := u.Serve()
	s.Call("list_memories", nil)
	file := flock.New(u.Path(personalDB + ".lock"))
	u.Check(file.Lock())
	s.Call("add_memory", object{"text": "acknowledged"})
	unlock := lock(u)
	go func() { _, _ = s.Try("add_memory", object{"text": "waiting"}) }()
	u.Check(s.Cmd.Process.Signal(syscall.SIGTERM))
	_ = s.Wait() // its stdout has closed
	s.Close()
	equal(t, s.Cmd.ProcessState.ExitCode(), 0)
	unlock()
	u.Check(file.Close())
	holds(t, u, "acknowledged")
}

func TestNoConversationIsKeptWhereGitHasStagedTheDatabase(t *testing.T) {
	u := newUser(t).WithoutModel()
	dotfiles := u.In("../dotfiles")
	dotfiles.Git("init", "-q")
	u.Check(os.Symlink(dotfiles.In("memory").Dir, u.Path("~/.memorize-mcp")))
	add(u, "a note")
	dotfiles.Git("add", "-f", "memory/memorize.db")
	converse(u)
	holds(t, u, "a note")
	has(t, u.Try("doctor").Out, "git does not ignore")
}

func TestTheNextCallFinishesAPurgeThatMetAFullDisk(t *testing.T) {
	u, _ := newTeam(t)
	u.Import(notes(strings.Repeat("filler ", 40), 1000))
	u.Commit()
	for _, blocks := range []int{20, 300, 900} {
		id := add(u, fmt.Sprint(marked, blocks))
		full := u.Program("sh", "-c", fmt.Sprint("ulimit -f ", blocks, `; exec "$0" forget --purge `, id), u.Binary)
		if r := u.Finish(full, ""); !strings.Contains(r.Err, "the next call goes on") {
			equal(t, blocks, 20) // not even the store could be opened
			u.Run("forget", "--purge", id)
		}
		u.In("../elsewhere").Run("list")
		lacks(t, everyFile(u, ".."), marked)
	}
}
