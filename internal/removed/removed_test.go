package removed

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"memorize/internal/project"
)

type repo struct {
	t   *testing.T
	dir string
}

func newRepo(t *testing.T) repo {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("USERPROFILE", os.Getenv("HOME"))
	r := repo{t, project.Resolve(t.TempDir())}
	r.git("init", "-q", "-b", "main")
	return r
}

func (r repo) git(args ...string) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "git", append([]string{"-C", r.dir, "-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatal(err, string(out))
	}
	return strings.TrimSpace(string(out))
}

// commit deletes a file whose text is empty.
func (r repo) commit(files map[string]string) string {
	for name, text := range files {
		path := filepath.Join(r.dir, name)
		err := os.WriteFile(path, []byte(text+"\n"), 0o600)
		if text == "" {
			err = os.Remove(path)
		}
		if err != nil {
			r.t.Fatal(err)
		}
	}
	r.git("add", "-A")
	r.git("commit", "-q", "-m", "work")
	return r.git("rev-parse", "--short=12", "HEAD")
}

func (r repo) update() *Index { return Update(r.t.Context(), project.Repository(r.dir)) }

func (r repo) finds(x *Index, text string, want ...string) {
	r.t.Helper()
	var got []string
	for _, n := range x.In(text) {
		got = append(got, n.Name+" "+n.Commit)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Errorf("%s: %s", text, diff)
	}
}

func TestOnlyWhatNoCodeHasIsRemoved(t *testing.T) {
	r := newRepo(t)
	r.finds(r.update(), "retryWithJitter")
	r.commit(map[string]string{
		"a.go":           "retryWithJitter()\nmovedAway()\nmax_attempts\nbackoff\n// JavaScript ENABLE_TESTS",
		"old_queue.go":   "package old",
		"setup.md":       "how to set up",
		"local.json":     "{}",
		"CMakeLists.txt": "ENABLE_TESTS",
		"notes.md":       "retryWithJitter is what we call",
	})
	r.git("rm", "-q", "--cached", "local.json")
	gone := r.commit(map[string]string{"a.go": "done()", "b.go": "movedAway()", "old_queue.go": "", "setup.md": "", ".gitignore": "local.json"})
	x := r.update()
	r.finds(x, "Call retryWithJitter, retryWithJitter and 设置max_attempts", "retryWithJitter "+gone, "max_attempts "+gone)
	r.finds(x, "It is in ./old_queue.go, as setup.md says.", "old_queue.go "+gone, "setup.md "+gone)
	r.finds(x, "/etc/setup.md, ENABLE_TESTS and local.json")
	r.finds(x, "movedAway has a backoff, in JavaScript, as retryWithJitterTwice has")
	r.finds(x, "`JavaScript` is a type", "JavaScript "+gone)

	r.commit(map[string]string{"c.go": "retryWithJitter()"})
	r.finds(Read(project.Repository(r.dir)), "retryWithJitter", "retryWithJitter "+gone)
	r.finds(r.update(), "retryWithJitter and max_attempts", "max_attempts "+gone)
}

func TestTheIndexFollowsTheBranch(t *testing.T) {
	r := newRepo(t)
	r.commit(map[string]string{"a.go": "firstName()\nsecondName()\nthirdName()"})
	first := r.commit(map[string]string{"a.go": "secondName()\nthirdName()"})
	const all = "firstName secondName onlyOnSide"
	r.update()
	r.git("checkout", "-q", "-b", "side")
	r.finds(Read(project.Repository(r.dir)), all, "firstName "+first)
	second := r.commit(map[string]string{"a.go": "firstName()\nthirdName()\nonlyOnSide()"})
	third := r.commit(map[string]string{"a.go": "firstName()\nthirdName()"})
	r.finds(r.update(), all, "secondName "+second, "onlyOnSide "+third)

	r.git("checkout", "-q", "main")
	r.finds(Read(project.Repository(r.dir)), all, "firstName "+first)
	r.git("merge", "-q", "--no-ff", "-m", "merge", "side")
	r.finds(r.update(), all, "secondName "+second, "onlyOnSide "+third)
	r.git("reset", "-q", "--hard", first)
	r.finds(r.update(), all, "firstName "+first)

	shallow := repo{t, project.Resolve(t.TempDir())}
	r.git("clone", "-q", "--no-local", "--depth=2", "-b", "side", ".", shallow.dir)
	r.finds(shallow.update(), all, "onlyOnSide "+third)
	r.finds(repo{t, t.TempDir()}.update(), all)
}
