// Package sandbox runs the built program as a user with a home folder of their
// own would. It serves the tests and the benchmark, and is no part of the program.
package sandbox

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// T is the part of testing.TB that a benchmark can offer too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
	TempDir() string
}

// User runs commands in one folder.
type User struct {
	T
	Binary, Home, Dir string
	Env               []string
}

// New returns a user who has an empty home, an empty project, and this machine's cached model.
func New(t T, binary string) *User {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	u := &User{
		T:      t,
		Binary: binary,
		Home:   filepath.Join(root, "h"),
		Dir:    filepath.Join(root, "project"),
	}
	u.Check(err)
	u.Check(os.Mkdir(u.Dir, 0o755))
	u.Env, err = Environment(u.Home)
	u.Check(err)
	return u
}

// Environment makes a home folder, and returns the variables of a user who lives there.
func Environment(home string) ([]string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	env := []string{
		"HOME=" + home,
		"USERPROFILE=" + home,
		"XDG_CACHE_HOME=" + cache,
		"LOCALAPPDATA=" + cache,
		"MEMORIZE_USER_ID=ada",
		"HF_HUB_OFFLINE=1",
		"ORT_DISABLE_TELEMETRY=1",
		"GORACE=atexit_sleep_ms=0 halt_on_error=1",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test",
		"GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test",
		"GIT_COMMITTER_EMAIL=test@example.com",
	}
	for _, name := range []string{"PATH", "SYSTEMROOT", "PATHEXT", "TEMP", "TMPDIR", "ORT_DYLIB_PATH", "GOCOVERDIR"} {
		env = append(env, name+"="+os.Getenv(name))
	}
	if runtime.GOOS == "darwin" { // no variable moves its cache folder
		_ = os.MkdirAll(filepath.Join(home, "Library"), 0o755)
		return env, os.Symlink(cache, filepath.Join(home, "Library", "Caches"))
	}
	return env, os.MkdirAll(home, 0o755)
}

// Check stops at an error.
func (u *User) Check(err error) {
	u.Helper()
	if err != nil {
		u.Fatalf("%v", err)
	}
}

// In returns the same user in another folder, which it makes.
func (u *User) In(dir string) *User {
	other := *u
	other.Dir = u.Path(dir)
	u.Check(os.MkdirAll(other.Dir, 0o755))
	return &other
}

// With returns the same user with more variables.
func (u *User) With(env ...string) *User {
	other := *u
	other.Env = slices.Concat(u.Env, env)
	return &other
}

// WithoutModel returns the same user with keywords alone.
func (u *User) WithoutModel() *User {
	return u.With("MEMORIZE_MODEL_DIR=" + filepath.Join(u.Home, "no-model"))
}

// Path reads a path from u's folder, or from home after "~/".
func (u *User) Path(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(u.Home, rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(u.Dir, path)
}

// Write makes a file and its folders.
func (u *User) Write(path, text string) {
	u.Helper()
	u.Check(os.MkdirAll(filepath.Dir(u.Path(path)), 0o755))
	u.Check(os.WriteFile(u.Path(path), []byte(text), 0o644))
}

// Read returns a file's text.
func (u *User) Read(path string) string {
	u.Helper()
	text, err := os.ReadFile(u.Path(path))
	u.Check(err)
	return string(text)
}

// Program returns any program's command, not yet started.
func (u *User) Program(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = u.Dir
	cmd.Env = u.Env
	return cmd
}

// Result is how a command ended.
type Result struct {
	Out, Err string
	Status   int
}

// Finish runs cmd with stdin, whatever its exit status.
func (u *User) Finish(cmd *exec.Cmd, stdin string) Result {
	u.Helper()
	var out, complaint bytes.Buffer
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = &out
	cmd.Stderr = &complaint
	err := cmd.Run()
	if cmd.ProcessState == nil { // it did not start
		u.Check(err)
	}
	return Result{out.String(), complaint.String(), cmd.ProcessState.ExitCode()}
}

// Try runs memorize, whatever its exit status.
func (u *User) Try(args ...string) Result { return u.Finish(u.Program(u.Binary, args...), "") }

func (u *User) must(cmd *exec.Cmd, stdin string) string {
	u.Helper()
	r := u.Finish(cmd, stdin)
	if r.Status != 0 {
		u.Fatalf("%.200q exited with %d: %s%s", cmd.Args, r.Status, r.Out, r.Err)
	}
	return r.Out
}

// Run runs memorize, which must succeed, and returns its stdout.
func (u *User) Run(args ...string) string {
	u.Helper()
	return u.must(u.Program(u.Binary, args...), "")
}

// JSON is Run with --json.
func (u *User) JSON(args ...string) gjson.Result {
	u.Helper()
	return gjson.Parse(u.Run(append(args, "--json")...))
}

// Git runs git, which must succeed.
func (u *User) Git(args ...string) string {
	u.Helper()
	return u.must(u.Program("git", args...), "")
}

// Commit commits everything.
func (u *User) Commit() {
	u.Helper()
	u.Git("add", "-A")
	u.Git("commit", "-q", "--allow-empty", "-m", "work")
}

// Import stores records, each as a line of `memorize export` has it.
func (u *User) Import(records []Object, args ...string) {
	u.Helper()
	var lines strings.Builder
	for _, r := range records {
		lines.WriteString(r.String() + "\n")
	}
	u.must(u.Program(u.Binary, append([]string{"import", "-"}, args...)...), lines.String())
}

// Hook sends one event from u's folder. The hook must exit with 0.
func (u *User) Hook(client string, event Object, args ...string) gjson.Result {
	u.Helper()
	full := Object{"cwd": u.Dir}
	maps.Copy(full, event)
	return gjson.Parse(u.must(u.Program(u.Binary, append([]string{"hook", client}, args...)...), full.String()))
}

// Prompt returns what Claude's hook injects.
func (u *User) Prompt(session, prompt string) string {
	u.Helper()
	event := Object{"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": prompt}
	return u.Hook("claude", event).Get("hookSpecificOutput.additionalContext").Str
}

// HeldUp returns the reason for which Claude's hook holds up a command, or "".
func (u *User) HeldUp(session, command string) string {
	u.Helper()
	event := Object{"hook_event_name": "PreToolUse", "session_id": session, "tool_name": "Bash", "tool_input": Object{"command": command}}
	return u.Hook("claude", event).Get("hookSpecificOutput.permissionDecisionReason").Str
}

// Object is a JSON object.
type Object map[string]any

func (o Object) String() string {
	text, _ := json.Marshal(o) // callers give plain values
	return string(text)
}
