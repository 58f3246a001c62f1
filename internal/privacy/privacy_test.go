package privacy

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/project"
	"memorize/internal/record"
)

type home struct {
	*testing.T
	dir string
}

func newHome(t *testing.T) home {
	h := home{t, project.Resolve(t.TempDir())}
	t.Setenv("HOME", h.dir)
	t.Setenv("USERPROFILE", h.dir)
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	h.git("", "init", "shop")
	h.git("shop", "commit", "--allow-empty", "-m", "first")
	return h
}

func (h home) check(err error) {
	if h.Helper(); err != nil {
		h.Fatal(err)
	}
}

func (h home) git(dir string, args ...string) {
	h.Helper()
	h.check(exec.Command("git", append([]string{"-C", filepath.Join(h.dir, dir), "-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...).Run())
}

func (h home) write(path, content string) {
	h.check(files.Replace(filepath.Join(h.dir, path), 0o600, strings.NewReader(content)))
}

func (h home) settings(dir string) *config.Config {
	cfg, err := config.Load(filepath.Join(h.dir, dir), config.Flags{})
	h.check(err)
	return cfg
}

func (h home) wantKeptOut(want bool, dirs ...string) {
	h.Helper()
	for _, dir := range dirs {
		if why, err := KeptOut(h.settings(dir)); (why != "") != want || err != nil {
			h.Errorf("%s: got %q and %v", dir, why, err)
		}
	}
}

func TestOnlyTheUserTurnsCaptureOnAgain(t *testing.T) {
	h := newHome(t)
	h.git("shop", "checkout", "-b", "older")
	h.write("shop/.memorize/memorize.conf", "MEMORIZE_CAPTURE=on")
	h.git("shop", "add", ".")
	h.git("shop", "commit", "-m", "on")
	h.git("shop", "checkout", "-")
	h.git("shop", "worktree", "add", "../tree")
	h.git("shop", "init", "vendor/nested")
	h.wantKeptOut(false, "shop", "tree")

	h.write("shop/.memorize/memorize.conf", "MEMORIZE_CAPTURE=off")
	h.wantKeptOut(true, "shop", "tree", "shop/vendor/nested")
	h.git("shop", "clean", "-fdx")
	h.git("shop", "checkout", "older")
	h.git("shop", "worktree", "remove", "../tree")
	h.check(os.Rename(filepath.Join(h.dir, "shop"), filepath.Join(h.dir, "store")))
	h.wantKeptOut(true, "store", "store/vendor/nested", "shop", "tree")
	h.wantKeptOut(false, "other")

	h.write("store/.memorize/memorize.conf", "MEMORIZE_CAPTURE=on # again")
	h.wantKeptOut(false, "store", "store/vendor/nested", "tree")
}

func TestATurnThatWasKeptOutStaysOut(t *testing.T) {
	h := newHome(t)
	cfg := h.settings("shop")
	h.write(".memorize-mcp/state/sessions/"+record.Hash("claude", "s", "capture"), `{"kept_out": ["noted by 0.2"]}`)
	out := record.Turn{ID: "a", At: time.Unix(1e9, 0)}
	h.check(TurnsOf(cfg, "claude", "s").KeepOut(out, record.Turn{ID: "undated"}))
	h.check(os.RemoveAll(config.StateDir("sessions")))
	turns := []record.Turn{out, {ID: "undated"}, {ID: "noted by 0.2"}, {ID: "new"}}
	for session, want := range map[string]int{"s": 1, "fork": 3} {
		if allowed, err := TurnsOf(cfg, "claude", session).Allowed(turns); len(allowed) != want || err != nil {
			t.Errorf("%s: got %v and %v", session, allowed, err)
		}
	}
}

func TestTheUsersOwnFilesAreKnownByTheirPaths(t *testing.T) {
	h := newHome(t)
	want := map[string]string{
		".claude/rules/a.md": Global, "notes/me.md": Global, ".claude/projects/other/memory/a.md": Elsewhere,
		"shop/ignored.md": Personal, "shop/sub/CLAUDE.local.md": Personal, "shop/.claude/agent-memory-local/a/MEMORY.md": Personal,
		"mine.md": Personal, "shop/docs/a.md": "", "Downloads/faq.csv": "",
	}
	var paths []string
	for path := range want {
		h.write(path, "text")
		paths = append(paths, filepath.Join(h.dir, path))
	}
	h.write(".claude/CLAUDE.md", "See @~/notes/me.md")
	h.write("shop/CLAUDE.md", "@docs/a.md and @~/mine.md")
	h.write("shop/.gitignore", "ignored.md")
	scopes := ScopesOf(h.settings("shop").Project, paths)
	for path, scope := range want {
		if got := scopes[filepath.Join(h.dir, path)]; got != scope {
			t.Errorf("%s is %q", path, got)
		}
	}
}
