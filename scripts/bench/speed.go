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

// twentyTokens has that many with the model's two marks.
const twentyTokens = "how do i read a file line by line and keep only the lines that match a given"

func median(runs int, fn func(i int)) time.Duration {
	times := make([]time.Duration, runs)
	for i := range times {
		start := time.Now()
		fn(i)
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return times[runs/2]
}

func (b *bench) model() *embed.Model {
	model, err := embed.Load("")
	if err != nil {
		b.Fatalf("%v", err)
	}
	return model
}

func (b *bench) unit(model *embed.Model) time.Duration {
	return median(200, func(int) {
		if _, err := model.Embed(twentyTokens); err != nil {
			b.Fatalf("%v", err)
		}
	})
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

// project returns a user in a copy of a git project with n committed records. The original is kept between runs.
func (b *bench) project(n int) *sandbox.User {
	u := b.user()
	kept := filepath.Join(b.kept, fmt.Sprint(n))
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

// table keeps its rows in the order of their first cell.
type table struct {
	names []string
	cells map[string][]any
}

func (t *table) add(name string, cell any) {
	if t.cells[name] == nil {
		t.names = append(t.names, name)
	}
	t.cells[name] = append(t.cells[name], cell)
}

func speed(b *bench) {
	t := &table{cells: map[string][]any{}}
	model := b.model()
	for _, n := range []int{1000, 10_000, 100_000} {
		b.measure(t, model, n)
		b.cleanUp()
	}
	printHeader("Medians", "1,000 records", "10,000", "100,000")
	for _, name := range t.names {
		printRow(append([]any{name}, t.cells[name]...)...)
	}
}

func (b *bench) measure(t *table, model *embed.Model, n int) {
	u := b.project(n)
	queries := b.rows("so-scale-qa", "queries")
	query := func(i int) string { return queries[i%len(queries)].Get("query").Str }
	info, err := os.Stat(u.Path(".memorize/memorize.db"))
	u.Check(err)
	kept := b.approximation(u, model, queries)
	// The machine's speed drifts, so each figure is set against E just before and after it.
	units := []time.Duration{b.unit(model)}
	inE := func(name string, d time.Duration) {
		units = append(units, b.unit(model))
		t.add(name, fmt.Sprintf("%.1f E", 2*float64(d)/float64(units[len(units)-1]+units[len(units)-2])))
	}

	guard := sandbox.Object{
		"hook_event_name": "PreToolUse",
		"tool_name":       "Write",
		"tool_input":      sandbox.Object{"file_path": "MEMORY.md"},
	}
	inE("guard hook", median(101, func(int) { u.Hook("claude", guard) }))
	u.Prompt("later", "ok")
	inE("prompt hook, no server", median(21, func(i int) { u.Prompt("later", query(i)) }))
	var starts []time.Duration
	for range 21 {
		start := time.Now()
		s := u.Connect(&sdk.CommandTransport{Command: u.Program(u.Binary)}, nil, "2025-11-25")
		starts = append(starts, time.Since(start))
		s.Close()
	}
	inE("server start to its reply to `initialize`", slices.Sorted(slices.Values(starts))[10])

	s := u.Serve()
	search := func(i int) { s.Call("search_memories", sandbox.Object{"query": query(i)}) }
	search(0)
	time.Sleep(2 * time.Second)
	inE("search over MCP", median(301, search))
	inE("prompt hook, a server running", median(101, func(i int) { u.Prompt("later", query(i+100)) }))
	inE("the same on a first prompt", median(51, func(i int) { u.Prompt(fmt.Sprint("first", i), query(i)) }))
	inE("taking in a pull that adds 10 records", b.pulls(u, search))
	inE("store over MCP", median(101, func(i int) {
		s.Call("add_memory", sandbox.Object{"text": fmt.Sprint(i, twentyTokens[3:]), "topic": "csharp"})
	}))
	time.Sleep(3 * time.Second)
	median(51, search)
	t.add("resident memory of that server", fmt.Sprint(statusMB(s.Cmd.Process.Pid, "VmRSS"), " MB"))
	before := cpuTicks(s.Cmd.Process.Pid)
	time.Sleep(5 * time.Second)
	t.add("its CPU time in 5 idle seconds", fmt.Sprint(10*(cpuTicks(s.Cmd.Process.Pid)-before), " ms"))
	t.add("database size per record", fmt.Sprintf("%.1f KB", float64(info.Size())/1024/float64(n)))
	t.add("exact top 5 kept", kept)
	t.add("E", fmt.Sprintf("%.1f ms", slices.Sorted(slices.Values(units))[len(units)/2].Seconds()*1000))
}

// pulls times the first search after each pull.
func (b *bench) pulls(u *sandbox.User, search func(int)) time.Duration {
	mate := b.user().WithoutModel()
	mate.Git("clone", "-q", u.Dir, ".")
	var times []time.Duration
	for pull := range 5 {
		var records []sandbox.Object
		for i := range 10 {
			records = append(records, sandbox.Object{"text": fmt.Sprint(pull, i, twentyTokens[6:]), "topic": "csharp"})
		}
		mate.Import(records)
		mate.Commit()
		u.Git("pull", "-q", "--ff-only", mate.Dir, "main")
		times = append(times, median(1, search))
	}
	slices.Sort(times)
	return times[2]
}

// statusMB and cpuTicks read Linux's /proc, and give 0 elsewhere.
func statusMB(pid int, field string) (mb int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	_, _ = fmt.Sscan(rest, &mb)
	return mb / 1024
}

func cpuTicks(pid int) int {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	var user, system int
	if fields := strings.Fields(string(stat)); len(fields) > 14 {
		_, _ = fmt.Sscan(fields[13]+" "+fields[14], &user, &system)
	}
	return user + system
}
