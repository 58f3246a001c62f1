package tests

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/sandbox"
	"memorize/internal/snapshot"
)

var soak = flag.Duration("soak", 8*time.Second, "how long TestSoak runs")

// A worker runs one process after another, and kills some of them.
type worker struct {
	*user
	t            *testing.T
	random       *rand.Rand
	name         string
	count        int
	acknowledged []string
	transcript   string
}

func (w *worker) text() string {
	w.count++
	return fmt.Sprint("write ", w.count, " of ", w.name, ", with enough words for a hook to keep it")
}

// crashed tells a panic or a data race from a kill, whose status is -1, or 1 on Windows.
func crashed(cmd *exec.Cmd) bool { return cmd.ProcessState.ExitCode() > 1 }

// run reports whether the process succeeded. One that was not killed must.
func (w *worker) run(stdin string, args ...string) bool {
	cmd := w.Program(w.Binary, args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	if err := cmd.Start(); err != nil {
		w.t.Error(err)
		return false
	}
	doomed := w.random.IntN(3) == 0
	if doomed {
		defer time.AfterFunc(time.Duration(w.random.IntN(600))*time.Millisecond, func() { _ = cmd.Process.Kill() }).Stop()
	}
	err := cmd.Wait()
	if err != nil && !doomed || crashed(cmd) || strings.Contains(stderr.String(), "lock") || strings.Contains(stderr.String(), "damaged") {
		w.t.Errorf("%q: %v: %s", args, err, &stderr)
	}
	return err == nil
}

func (w *worker) command() {
	text := w.text()
	args := []string{"add", text}
	if w.random.IntN(4) == 0 {
		args = append(args, "--rule", "--before", "git push")
	}
	if w.run("", args...) {
		w.acknowledged = append(w.acknowledged, text)
	}
	w.run("", [][]string{{"search", "write"}, {"list"}}[w.random.IntN(2)]...)
}

// soakReader finds one answer in each request that is about a conversation, and no habit.
const soakReader = `grep -q '"outcome"' || exec echo '{"records": []}'
echo '{"title": "Writes", "records": [{"question": "What is reply '$$'?", "answer": "Number '$$'", "turn": "1", "quote": "enough words for a hook"}]}'
`

func (w *worker) learn() { w.run("", "learn", "--yes") }

// hook goes through one turn of a conversation, whose transcript grows.
func (w *worker) hook() {
	send := func(name string, event object) {
		event["hook_event_name"] = name
		event["session_id"] = w.name
		w.run(event.String(), "hook", "claude")
	}
	request := w.text()
	send("UserPromptSubmit", object{"prompt": request})
	send("PreToolUse", object{"tool_name": "Bash", "tool_input": object{"command": "git push"}})
	send("PostToolUse", object{"tool_name": "Read", "tool_input": object{"file_path": w.Path("cited.txt")}})
	send("PostToolUseFailure", object{"tool_name": "Bash", "error": "error: cannot " + request})
	say := func(role, said string) {
		w.transcript += object{"type": role, "uuid": said, "message": object{"content": said}}.String() + "\n"
	}
	say("user", request)
	say("assistant", "I have done "+request)
	path := w.Path("~/" + w.name + ".jsonl")
	if err := os.WriteFile(path, []byte(w.transcript), 0o644); err != nil {
		w.t.Error(err)
	}
	send("Stop", object{"transcript_path": path})
}

func (w *worker) server() {
	cmd := w.Program(w.Binary)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	s, err := sdk.NewClient(&sdk.Implementation{Name: "soak"}, nil).Connect(context.Background(), &sdk.CommandTransport{Command: cmd}, nil)
	if err != nil {
		w.t.Error(err)
		return
	}
	defer func() {
		if s.Close(); crashed(cmd) {
			w.t.Errorf("a server crashed: %s", &stderr)
		}
	}()
	defer time.AfterFunc(time.Duration(w.random.IntN(4000))*time.Millisecond, func() { _ = cmd.Process.Kill() }).Stop()
	for {
		text := w.text()
		_, err := (&sandbox.Session{ClientSession: s}).Try("add_memory", object{"text": text})
		if errors.As(err, new(sandbox.ToolError)) {
			w.t.Error(err)
		}
		if err != nil {
			return
		}
		w.acknowledged = append(w.acknowledged, text)
		time.Sleep(time.Duration(w.random.IntN(100)) * time.Millisecond)
	}
}

// Sixteen processes start on a project with no database, while git switches between two branches.
func TestSoak(t *testing.T) {
	u := another(t) // it runs alone, so that other tests' hooks keep their deadlines
	u.Write("~/reader.sh", soakReader)
	u = u.With(`MEMORIZE_LEARN_COMMAND=sh "` + u.Path("~/reader.sh") + `"`)
	u.Git("init", "-q", "-b", "main")
	u.Run("init")
	u.Write("cited.txt", "a line")
	u.Run("add", "what a reader of that file should know", "--file", "cited.txt")
	u.Commit()
	u.Git("checkout", "-q", "-b", "other")
	add(u, "only on the other branch")
	u.Commit()
	u.Git("clean", "-qfdx")
	u.Git("checkout", "-q", "main")

	ctx, cancel := context.WithTimeout(context.Background(), *soak)
	defer cancel()
	var running sync.WaitGroup
	workers := make([]*worker, 16)
	for i := range workers {
		w := &worker{user: u, t: t, random: rand.New(rand.NewPCG(1, uint64(i))), name: fmt.Sprint("worker ", i)}
		workers[i] = w
		if i%2 == 1 {
			w.user = u.WithoutModel() // these write much more often
		}
		running.Go(func() {
			for work := []func(){w.server, w.command, w.hook, w.server, w.command, w.hook, w.learn}[i%7]; ctx.Err() == nil; {
				work()
			}
		})
	}
	for random := rand.New(rand.NewPCG(2, 0)); ctx.Err() == nil; time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond) {
		if text, err := os.ReadFile(u.Path(snapshotPath)); err == nil {
			equal(t, snapshot.SyntaxError("", string(text)), nil)
		}
		u.Finish(u.Program("git", "checkout", "-qf", []string{"main", "other"}[random.IntN(2)]), "") // it can lose a race for the file
	}
	running.Wait()

	u.Git("checkout", "-qf", "main")
	u.Run("sync")
	live, file, total := texts(u), u.Read(snapshotPath), 0
	for _, w := range workers {
		for _, text := range w.acknowledged {
			total++
			if !slices.Contains(live, text) || !strings.Contains(file, text) {
				t.Errorf("%q is lost", text)
			}
		}
	}
	turns := 0
	for _, w := range workers {
		if w.transcript == "" {
			continue
		}
		// Whatever a killed hook has missed, the next one takes.
		stop := object{"hook_event_name": "Stop", "session_id": w.name, "transcript_path": w.Path("~/" + w.name + ".jsonl")}
		u.Hook("claude", stop)
		turns += w.count
	}
	equal(t, strings.Count(u.Run("export", "--kind", "session"), "\n"), turns)
	u.Run("learn", "--yes")
	has(t, u.Run("learn", "--yes"), "no conversation of this project is waiting")
	lessons := u.JSON("list", "--learned", "--limit", "1000").Get("results.#").Int()
	t.Log(total, "acknowledged writes,", turns, "turns, and", lessons, "learned answers")
	equal(t, total > 0 && lessons > 0, true)
	u.Run("add", "--rule", "The last rule", "--before", "make deploy")
	has(t, u.HeldUp("after", "make deploy"), "The last rule")
	lacks(t, file, "only on the other branch")
	for _, database := range []string{".memorize/memorize.db", "~/.memorize-mcp/memorize.db"} {
		equal(t, query(u, database, "PRAGMA integrity_check"), "ok")
	}
	log, _ := os.ReadFile(u.Path("~/.memorize-mcp/state/hooks.log"))
	lacks(t, string(log), "lock")
}
