package main

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"time"

	"memorize/internal/sandbox"
	"memorize/internal/text"
)

// limits times input that is far too large, with no server running.
func limits(b *bench) {
	u := b.withRecords(b.user(), 1000)
	filler := func(size int) string {
		return strings.Repeat("panic: index out of range in parser.go line 120 ", size/48)
	}
	prompt := func(size int) string {
		return sandbox.Object{
			"hook_event_name": "UserPromptSubmit",
			"session_id":      fmt.Sprint(size),
			"prompt":          filler(size) + "How do I parse a date in C#?",
		}.String()
	}
	reply := sandbox.Object{"type": "assistant", "message": sandbox.Object{"content": filler(2000)}}.String() + "\n"
	toolResult := sandbox.Object{"type": "tool_result", "content": filler(20_000)}
	output := sandbox.Object{"type": "user", "message": sandbox.Object{"content": []any{toolResult}}}.String() + "\n"
	stop := sandbox.Object{"hook_event_name": "Stop", "session_id": "s", "transcript_path": "../transcript.jsonl"}
	u.Write("../transcript.jsonl", strings.Repeat(reply+output, 100<<20/len(reply+output)))
	u.Write("../huge/memorize_data.json", "{")
	u.Check(os.Truncate(u.Path("../huge/memorize_data.json"), 5<<30))
	printHeader("Input", "time", "peak memory", "outcome")
	for _, c := range []struct {
		name, stdin string
		args        []string
	}{
		{"a 5 MB prompt", prompt(5 << 20), []string{"hook", "claude"}},
		{"a 160 MB hook event", prompt(160 << 20), []string{"hook", "claude"}},
		{"a 100 MB transcript", stop.String(), []string{"hook", "claude"}},
		{"a 640 KB record", filler(640 << 10), []string{"add"}},
		{"an 80 MB protocol message", filler(80<<20) + "\n", nil},
		{"a 5 GB snapshot", "", []string{"sync", "--db-path", "../huge"}},
	} {
		cmd := u.Program(u.Binary, c.args...)
		var said bytes.Buffer
		cmd.Stdin = strings.NewReader(c.stdin)
		cmd.Stdout = &said
		cmd.Stderr = &said
		start := time.Now()
		u.Check(cmd.Start())
		done := make(chan error, 1)
		go func() { done <- cmd.Wait() }()
		// The rusage of a child would include this process's own peak.
		peak := 0
		for len(done) == 0 {
			time.Sleep(time.Millisecond)
			peak = max(peak, statusMB(cmd.Process.Pid, "VmHWM"))
		}
		printRow(c.name, time.Since(start).Round(time.Millisecond), fmt.Sprint(peak, " MB"),
			fmt.Sprintf("exit %d: %s", cmd.ProcessState.ExitCode(), text.Clip(text.OneLine(said.String()), 130)))
	}
}
