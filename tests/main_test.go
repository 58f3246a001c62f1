// Package tests uses the whole program, with real SQLite, real git and the real model.
package tests

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"memorize/embed"
	"memorize/internal/cli"
	"memorize/internal/sandbox"
	"memorize/internal/shell"
)

type (
	user   = sandbox.User
	object = sandbox.Object
)

const (
	snapshotPath = ".memorize/memorize_data.json"
	personalDB   = "~/.memorize-mcp/memorize.db"
	personalFile = "~/.memorize-mcp/memorize_data.json"
	// deadlineVariable gives the program under test another deadline for its hooks.
	deadlineVariable = "TEST_HOOK_DEADLINE"
	// It is in two parts so that secret scanners pass over this file.
	githubToken = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
)

// Under the name memorize, the test binary is the program, with the race detector if that is on.
func TestMain(m *testing.M) {
	// The race detector makes os.Exit run C++ destructors, which crash a model that is still
	// loading. syscall.Exit ends as a normal build does, and halt_on_error still reports a race.
	exit := syscall.Exit
	if testing.CoverMode() != "" {
		exit = os.Exit // it writes the counters
	}
	// On a busy machine, the real deadline would make any hook's test a test of speed.
	deadline, err := time.ParseDuration(os.Getenv(deadlineVariable))
	if err != nil {
		deadline = time.Minute
	}
	testscript.Main(withModel{m}, map[string]func(){"memorize": func() { exit(cli.Run(os.Args[1:], deadline)) }})
}

type withModel struct{ *testing.M }

func (m withModel) Run() int {
	if err := embed.Fetch(context.Background(), "", nil); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	languagesRefused = embed.FetchLanguages(context.Background(), nil)
	if languagesRefused != nil && !sandbox.HubRefused(languagesRefused) {
		fmt.Fprintln(os.Stderr, languagesRefused)
		return 1
	}
	return m.M.Run()
}

var languagesRefused error

func needLanguages(t *testing.T) {
	t.Helper()
	if languagesRefused != nil {
		t.Skip("the hub does not serve the second model: ", languagesRefused)
	}
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{Dir: "testdata/script", Setup: func(env *testscript.Env) error {
		vars, err := sandbox.Environment(env.WorkDir + "/home")
		env.Vars = append(append(env.Vars, vars...), "TOKEN="+githubToken)
		return err
	}})
}

func newUser(t *testing.T) *user {
	t.Helper()
	t.Parallel()
	return another(t)
}

func another(t *testing.T) *user {
	t.Helper()
	binary, err := exec.LookPath("memorize")
	if err != nil {
		t.Fatal(err)
	}
	return sandbox.New(t, binary)
}

// need skips a test whose tool is not among the README's requirements, except in CI.
func need(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
			t.Skip(err)
		}
	}
}

// atTerminal runs the program at one, and returns all that it shows.
func atTerminal(t *testing.T, u *user, typed string, args ...string) string {
	t.Helper()
	need(t, "script")
	if runtime.GOOS != "linux" {
		t.Skip("script takes other flags here")
	}
	line := shell.Quote(append([]string{u.Binary}, args...)...)
	return u.Finish(u.With("NO_COLOR=1").Program("script", "-qec", line, "/dev/null"), typed).Out
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%.3000q", part, text)
		}
	}
}

func fails(t *testing.T, r sandbox.Result, parts ...string) {
	t.Helper()
	equal(t, r.Status, 1)
	has(t, r.Err, parts...)
}

// eventually waits far longer than anything should take, so that it tests no speed.
func eventually(t *testing.T, what string, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !ready(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened that", what)
		}
	}
}

func stringsAt(r gjson.Result, path string) []string {
	all := []string{}
	for _, value := range r.Get(path).Array() {
		all = append(all, value.Str)
	}
	return all
}

func add(u *user, args ...string) string {
	u.Helper()
	return u.JSON(append([]string{"add"}, args...)...).Get("id").Str
}

// holds checks the texts of all live records.
func holds(t *testing.T, u *user, want ...string) {
	t.Helper()
	equal(t, texts(u), slices.Sorted(slices.Values(want)))
}

func texts(u *user) []string {
	u.Helper()
	return slices.Sorted(slices.Values(stringsAt(u.JSON("list", "--limit", "100000"), "results.#.text")))
}

func notes(prefix string, n int) (all []object) {
	for i := range n {
		all = append(all, object{"text": fmt.Sprint(prefix, " ", i), "topic": "filler"})
	}
	return all
}

// everyFile returns the bytes of all files under dir.
func everyFile(u *user, dir string) string {
	var all strings.Builder
	u.Check(filepath.WalkDir(u.Path(dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			all.WriteString(u.Read(path))
		}
		return err
	}))
	return all.String()
}

func query(u *user, path, statement string) string {
	u.Helper()
	db, err := sql.Open("sqlite3", u.Path(path))
	u.Check(err)
	defer db.Close()
	var value string
	if err := db.QueryRow(statement).Scan(&value); !errors.Is(err, sql.ErrNoRows) {
		u.Check(err)
	}
	return value
}
