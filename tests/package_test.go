//go:build unix

package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/files"
)

// developer runs a command in this machine's own environment, with its Go caches.
func developer(t *testing.T, dir string, command ...string) string {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	// The scripts add to CGO_CFLAGS, and a second value would compile SQLite again.
	cmd.Env = append(os.Environ(), "CGO_CFLAGS=", "GOFLAGS=-buildvcs=false")
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(command, err, string(out))
	}
	return string(out)
}

func storesAndRecalls(t *testing.T, u *user, binary string) {
	t.Helper()
	s := u.Connect(&sdk.CommandTransport{Command: u.Program(binary, "--db-path", t.TempDir())}, nil, "")
	s.Call("store_qa", pair("The automobile will not start", "Charge the battery.", "cars"))
	equal(t, s.Call("query_qa", object{"question": "my car is broken"}).Get("0.[answer,notice]").Raw, `["Charge the battery."]`)
	s.Close()
}

func TestACloneAndItsPackagesRun(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the program twice")
	}
	u := newUser(t)
	// The work tree as it is now, committed or not.
	source := u.In("../source")
	for name := range strings.SplitSeq(developer(t, "..", "git", "ls-files", "-zco", "--exclude-standard"), "\x00") {
		if info, err := os.Stat("../" + name); err == nil && !info.IsDir() {
			u.Check(files.Copy("../"+name, source.Path(name), info.Mode()))
		}
	}
	source.Git("init", "-q")
	source.Commit()
	u.Git("clone", "-q", "file://"+source.Dir, "../a clone")
	clone := u.Path("../a clone")
	console := strings.Split(u.Read(clone+"/README.md"), "```")[1]
	examples := strings.Split(console, "$ ")[1:]
	equal(t, len(examples), 2)
	for _, example := range examples {
		command, shown, _ := strings.Cut(example, "\n")
		equal(t, developer(t, clone, "sh", "-c", command), shown)
	}
	equal(t, u.In(clone).Git("status", "--porcelain"), "")
	storesAndRecalls(t, u, clone+"/build/memorize")

	need(t, "npm", "pip3")
	developer(t, clone, "scripts/package.sh", u.Path("../dist"))
	packages, _ := filepath.Glob(u.Path("../dist/*.tgz"))
	archives, _ := filepath.Glob(u.Path("../dist/*.tar.gz"))
	u.Check(os.RemoveAll(clone))
	offline := u.With("XDG_CACHE_HOME="+u.Path("../no-cache"), "ORT_DYLIB_PATH=")
	developer(t, u.Dir, "tar", "-xzf", archives[0], "--strip-components=1")
	has(t, everyFile(u, "licenses"), "Apache License", "Microsoft", "go-sqlite3")
	storesAndRecalls(t, offline, u.Path("memorize"))

	developer(t, u.In("../npm").Dir, append([]string{"npm", "install", "--offline", "--silent", "--no-audit", "--prefix", "."}, packages...)...)
	launcher := u.Path("../npm/node_modules/.bin/memorize")
	storesAndRecalls(t, offline, launcher)
	equal(t, offline.Finish(offline.Program(launcher, "show", "nothing"), "").Status, 1)
	offline.Finish(offline.Program(launcher, "install", "--global", "--platform", "claude"), "")
	u.Check(os.RemoveAll(u.Path("../npm")))
	storesAndRecalls(t, offline, u.Path("~/.memorize-mcp/bin/memorize"))
}
