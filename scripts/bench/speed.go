package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/embed"
	"memorize/internal/sandbox"
)

const someQuery = "how do i read a file line by line and keep only the lines that match a given"

var guardEvent = sandbox.Object{
	"hook_event_name": "PreToolUse",
	"tool_name":       "Write",
	"tool_input":      sandbox.Object{"file_path": "MEMORY.md"},
}

func (b *bench) model() *embed.Model {
	model, err := embed.Load("")
	if err != nil {
		b.Fatalf("%v", err)
	}
	return model
}

// scale returns the first n of the pairs, which run out at 25,450, and then of the titles.
func (b *bench) scale(n int) (records []sandbox.Object) {
	for _, m := range slices.Concat(b.rows("so-scale-qa", "memories"), b.rows("so-scale-titles", "memories"))[:n] {
		question, answer, topic := m.Get("question").Str, m.Get("answer").Str, m.Get("topic").Str
		r := sandbox.Object{"question": question, "answer": answer, "topic": topic}
		if answer == "" {
			r = sandbox.Object{"text": question, "topic": topic}
		}
		records = append(records, r)
	}
	return records
}

func keptStore(u *sandbox.User, n int) string {
	return filepath.Join(filepath.Dir(u.Binary), "stores", fmt.Sprint(n))
}

// withRecords puts u in a copy of a git project with n committed records. The original is kept between runs.
func (b *bench) withRecords(u *sandbox.User, n int) *sandbox.User {
	kept := keptStore(u, n)
	if _, err := os.Stat(kept); err != nil {
		u.Check(os.RemoveAll(kept + ".partial"))
		maker := u.In(kept + ".partial")
		maker.Git("init", "-q", "-b", "main")
		maker.Run("init")
		maker.Import(b.scale(n))
		maker.Commit()
		maker.Run("sync")
		u.Check(os.Rename(maker.Dir, kept))
	}
	u.Check(os.CopyFS(u.Dir, os.DirFS(kept)))
	u.Run("sync")
	return u
}

// speed sets today's program against the other, on stores of three sizes.
func speed(b *bench) {
	var t table
	model := b.model()
	for _, n := range []int{1000, 10_000, 100_000} {
		b.measure(&t, model, n)
		b.cleanUp()
	}
	t.print("Median (times the other program)", "1,000 records", "10,000", "100,000")
}

func (b *bench) measure(t *table, model *embed.Model, n int) {
	users := b.users()
	for _, u := range users {
		b.withRecords(u, n)
		u.Prompt("later", "ok")
	}
	queries := b.rows("so-scale-qa", "queries")
	query := func(i int) string { return queries[i%len(queries)].Get("query").Str }
	size := fileSize(users[today], ".memorize/memorize.db")
	kept := b.approximation(users[today], model, queries)

	prompt := func(side, i int) { users[side].Prompt("later", query(i)) }
	t.add("guard hook", ratio(race(201, func(side, _ int) { users[side].Hook("claude", guardEvent) })))
	toolHooks(t, users)
	t.add("prompt hook, no server", ratio(race(101, prompt)))
	t.add("server start, to its reply to `initialize`", ratio(inTurn(31, func(side, _ int) time.Duration {
		return serverStart(users[side])
	})))

	servers := serve(users)
	search := func(side, i int) { servers[side].Call("search_memories", sandbox.Object{"query": query(i)}) }
	t.add("search over MCP", ratio(race(401, search)))
	t.add("prompt hook, a server running", ratio(race(201, func(side, i int) { prompt(side, i+100) })))
	t.add("the same on a first prompt", ratio(race(101, func(side, i int) {
		users[side].Prompt(fmt.Sprint("first", i), query(i))
	})))
	t.add("`memorize review`", ratio(race(5, func(side, _ int) { users[side].Run("review") })))
	t.add("taking in a pull that adds 10 records", ratio(b.pulls(users, search)))
	t.add("store over MCP", ratio(race(201, func(side, i int) {
		servers[side].Call("add_memory", sandbox.Object{"text": fmt.Sprint(i, someQuery[3:]), "topic": "csharp"})
	})))
	time.Sleep(5 * time.Second)
	race(51, search)
	pid := servers[today].Cmd.Process.Pid
	resident := statusMB(pid, "VmRSS")
	t.add("resident memory of that server", fmt.Sprintf("%d MB (%.2f×)", resident,
		float64(resident)/float64(statusMB(servers[other].Cmd.Process.Pid, "VmRSS"))))
	before := cpuTicks(pid)
	time.Sleep(5 * time.Second)
	t.add("its CPU time in 5 idle seconds", fmt.Sprint(10*(cpuTicks(pid)-before), " ms"))

	t.add("a fresh clone, until keywords answer", ratio(inTurn(5, func(side, _ int) time.Duration {
		clone := b.clone(users[side])
		return timed(func() { clone.Run("search", someQuery) })
	})))
	t.add("prompts until its hook answers, with no command run", b.promptsUntilRecall(users[today]))
	upgrader := b.user().WithoutModel()
	upgrader.Check(os.CopyFS(upgrader.Dir, os.DirFS(keptStore(users[other], n))))
	t.add("opening the other program's database", brief(timed(func() { upgrader.Run("list") })))
	t.add("database size per record", fmt.Sprintf("%.1f KB", float64(size)/1024/float64(n)))
	t.add("exact top 5 that the approximate search keeps", kept)
}

// toolHooks times the hooks after a tool, when they have nothing to say.
func toolHooks(t *table, users both[*sandbox.User]) {
	read := sandbox.Object{
		"hook_event_name": "PostToolUse",
		"session_id":      "tools",
		"tool_name":       "Read",
		"tool_input":      sandbox.Object{"file_path": "main.go"},
	}
	failure := failureEvent("tools", "error: the frobnicator has no spare sprockets left")
	t.add("hook after a read", ratio(race(201, func(side, _ int) { users[side].Hook("claude", read) })))
	t.add("hook after a failed command", ratio(race(201, func(side, _ int) { users[side].Hook("claude", failure) })))
}

func fileSize(u *sandbox.User, path string) int64 {
	info, err := os.Stat(u.Path(path))
	u.Check(err)
	return info.Size()
}

func serverStart(u *sandbox.User) time.Duration {
	start := time.Now()
	s := u.Connect(&sdk.CommandTransport{Command: u.Program(u.Binary)}, nil, "2025-11-25")
	defer s.Close()
	return time.Since(start)
}

// warmServer returns one that has loaded its model.
func warmServer(u *sandbox.User) *sandbox.Session {
	s := u.Serve()
	s.Call("search_memories", sandbox.Object{"query": someQuery})
	time.Sleep(time.Second)
	return s
}

func serve(users both[*sandbox.User]) both[*sandbox.Session] {
	return both[*sandbox.Session]{warmServer(users[other]), warmServer(users[today])}
}

// clone returns a teammate of u, who has the same program and no model.
func (b *bench) clone(u *sandbox.User) *sandbox.User {
	mate := sandbox.New(b, u.Binary).WithoutModel()
	mate.Git("clone", "-q", u.Dir, ".")
	return mate
}

func (b *bench) promptsUntilRecall(u *sandbox.User) int {
	clone := b.clone(u)
	question := b.scale(1)[0]["question"].(string)
	for prompts := 1; prompts <= 100; prompts++ {
		if strings.Contains(clone.Prompt("s", question), question) {
			return prompts
		}
	}
	return -1
}

// pulls times the first search after each pull.
func (b *bench) pulls(users both[*sandbox.User], search func(side, i int)) both[time.Duration] {
	mates := both[*sandbox.User]{b.clone(users[other]), b.clone(users[today])}
	return inTurn(7, func(side, pull int) time.Duration {
		var records []sandbox.Object
		for i := range 10 {
			records = append(records, sandbox.Object{"text": fmt.Sprint(pull, i, someQuery[6:]), "topic": "csharp"})
		}
		mates[side].Import(records)
		mates[side].Commit()
		users[side].Git("pull", "-q", "--ff-only", mates[side].Dir, "main")
		return timed(func() { search(side, pull) })
	})
}
