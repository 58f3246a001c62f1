package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"memorize/internal/sandbox"
)

const globalDatabase = "~/.memorize-mcp/memorize.db"

// history sets today's program against the other on real conversations, and then on ten times as many.
func history(b *bench) {
	var t table
	questions := b.rows("conversations", "questions")
	for _, copies := range []int{1, 10} {
		var users both[*sandbox.User]
		var stored, whole time.Duration
		// One import says little, since a machine's speed drifts within its minute.
		spent := inTurn(max(3/copies, 1), func(side, _ int) time.Duration {
			u := b.users()[side]
			users[side] = u
			if repository := os.Getenv("REPOSITORY"); repository != "" {
				u.Git("clone", "-q", repository, ".")
			}
			for i := range copies {
				b.copyTranscripts(u, "conversations", i)
			}
			var cpu time.Duration
			stored, whole, cpu = importHistory(u) // an odd number of runs ends with today's
			return cpu
		})
		for side, u := range users {
			u.Import(b.manyRules(side == other && os.Getenv("AGAINST") != ""))
			u.Run("search", someQuery) // it reads the removed names
		}
		t.add("`import --history`, until keywords find them all", brief(stored))
		t.add("until all have vectors", brief(whole))
		t.add("CPU time until then", ratio(spent))
		t.add("prompt hook, no server", ratio(race(101, prompter(users, questions))))
		servers := serve(users)
		t.add("prompt hook, a server running", ratio(race(2*len(questions), prompter(users, questions))))
		t.add("search over MCP", ratio(race(3*len(questions), searcher(servers, questions))))
		t.add("database (times its text)", sizeOverText(users[today]))
		b.cleanUp()
	}
	t.add("CPU time to capture one more turn of a 28 MB transcript", ratio(b.oneMoreTurn()))
	t.print("Median (times the other program)", "274 conversations", "2,740")
}

func stopEvent(transcript string) sandbox.Object {
	return sandbox.Object{
		"hook_event_name": "Stop",
		"session_id":      strings.TrimSuffix(filepath.Base(transcript), ".jsonl"),
		"transcript_path": transcript,
	}
}

// prompter asks as a later prompt of a conversation that has been shown little.
func prompter(users both[*sandbox.User], questions []gjson.Result) func(side, i int) {
	const sessions = 20
	prefix := time.Now().String()
	for _, u := range users {
		for i := range sessions {
			u.Prompt(fmt.Sprint(prefix, i), "ok")
		}
	}
	return func(side, i int) {
		users[side].Prompt(fmt.Sprint(prefix, i%sessions), questions[i%len(questions)].Get("prompt").Str)
	}
}

func searcher(servers both[*sandbox.Session], questions []gjson.Result) func(side, i int) {
	return func(side, i int) {
		servers[side].Call("search_memories", sandbox.Object{"query": questions[i%len(questions)].Get("query").Str})
	}
}

func importHistory(u *sandbox.User) (stored, whole, cpu time.Duration) {
	cmd := u.Program(u.Binary, "import", "--history")
	out, err := cmd.StdoutPipe()
	u.Check(err)
	start := time.Now()
	u.Check(cmd.Start())
	_, err = bufio.NewReader(out).ReadString('\n') // it reports once all is stored, and then embeds
	u.Check(err)
	stored = time.Since(start)
	_, err = io.Copy(io.Discard, out)
	u.Check(cmp.Or(err, cmd.Wait()))
	return stored, time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// oneMoreTurn makes one conversation of them all.
func (b *bench) oneMoreTurn() both[time.Duration] {
	users := b.users()
	capture := func(u *sandbox.User) time.Duration {
		cmd := u.Program(u.Binary, "hook", "claude")
		u.Finish(cmd, stopEvent(u.Path("~/long.jsonl")).String())
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	for _, u := range users {
		var all strings.Builder
		for _, path := range b.copyTranscripts(u, "conversations", 0) {
			all.WriteString(u.Read(path))
		}
		u.Write("~/long.jsonl", all.String())
		for range 10 { // each takes what it has time for
			capture(u)
		}
		u.Run("sync")
	}
	for _, s := range serve(users) {
		defer s.Close()
	}
	pairs := b.scale(21)
	return inTurn(len(pairs), func(side, i int) time.Duration {
		u := users[side]
		f, err := os.OpenFile(u.Path("~/long.jsonl"), os.O_WRONLY|os.O_APPEND, 0)
		u.Check(err)
		fmt.Fprintln(f, message("user", i, pairs[i]["question"]))
		fmt.Fprintln(f, message("assistant", i, pairs[i]["answer"]))
		u.Check(f.Close())
		before := u.WithoutModel().Run("export", "--kind", "session")
		took := capture(u)
		if before == u.WithoutModel().Run("export", "--kind", "session") {
			b.Fatalf("turn %d was not captured", i)
		}
		return took
	})
}

func message(role string, turn int, text any) sandbox.Object {
	return sandbox.Object{
		"type":    role,
		"uuid":    fmt.Sprint(role, turn),
		"message": sandbox.Object{"role": role, "content": []sandbox.Object{{"type": "text", "text": text}}},
	}
}

func sizeOverText(u *sandbox.User) string {
	bytes := 0
	for line := range strings.Lines(u.Run("export", "--kind", "session")) {
		bytes += len(gjson.Get(line, "text").Str)
	}
	size := fileSize(u, globalDatabase)
	return fmt.Sprintf("%.0f MB (%.1f×)", float64(size)/(1<<20), float64(size)/float64(bytes))
}
