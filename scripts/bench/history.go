package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"memorize/internal/sandbox"
)

const globalDatabase = "~/.memorize-mcp/memorize.db"

// history sets today's program against the other on real conversations, and against itself on ten times as many.
func history(b *bench) {
	var t table
	users := b.users()
	questions := b.rows("conversations", "questions")
	b.copyTranscripts(users[other], "conversations", "")
	users[other].Run("import", "--history")
	b.copyTranscripts(users[today], "conversations", "")
	importWhileAsking(&t, users[today], questions)

	t.add("prompt hook, no server", ratio(race(41, prompter(users, questions))))
	t.add("CPU time to capture one more turn of a 28 MB transcript", ratio(b.oneMoreTurn()))
	servers := serve(users)
	t.add("prompt hook, a server running", ratio(race(2*len(questions), prompter(users, questions))))
	t.add("search over MCP", ratio(race(3*len(questions), searcher(servers, questions))))
	t.add("database (times its text)", sizeOverText(users[today]))

	heavy := b.user()
	for i := range 10 {
		b.copyTranscripts(heavy, "conversations", fmt.Sprint("-", i))
	}
	heavy.Run("import", "--history")
	t.add("ten times as many: database (times its text)", sizeOverText(heavy))
	users = both[*sandbox.User]{users[today], heavy}
	servers = both[*sandbox.Session]{servers[today], warmServer(heavy)}
	t.add("ten times as many: prompt hook (times the above)", ratio(race(2*len(questions), prompter(users, questions))))
	t.add("ten times as many: search (times the above)", ratio(race(3*len(questions), searcher(servers, questions))))
	t.print("274 conversations", "Median (times the other program)")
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

// importWhileAsking sends a prompt each second, with no server, for as long as the import runs.
func importWhileAsking(t *table, u *sandbox.User, questions []gjson.Result) {
	cmd := u.Program(u.Binary, "import", "--history")
	out, err := cmd.StdoutPipe()
	u.Check(err)
	start := time.Now()
	u.Check(cmd.Start())
	_, err = bufio.NewReader(out).ReadString('\n') // it reports once all is stored, and then embeds
	u.Check(err)
	t.add("`import --history`, until keywords find them all", brief(time.Since(start)))
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	var times []time.Duration
	for i := 0; len(done) == 0; i++ {
		times = append(times, timed(func() { u.Prompt("busy", questions[i%len(questions)].Get("prompt").Str) }))
		time.Sleep(time.Second)
	}
	u.Check(<-done)
	took := time.Since(start)
	cores := float64(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()) / float64(took)
	t.add("until all have vectors", fmt.Sprintf("%s, on %.1f cores", brief(took), cores))
	t.add("prompt hooks meanwhile, no server", fmt.Sprint(brief(middle(times)), ", at most ", brief(slices.Max(times))))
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
		for _, path := range b.copyTranscripts(u, "conversations", "") {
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
