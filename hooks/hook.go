// Package hooks answers the events of coding agents: it recalls on a prompt,
// captures at the end of a turn, and guards the agents' own memory files.
package hooks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/memory"
	"memorize/internal/remote"
	"memorize/internal/transcript"
)

// Deadline is when Run gives up.
const Deadline = 2 * time.Second

const maxEventBytes = 16 << 20

type event struct {
	Name       string          `json:"hook_event_name"`
	Session    string          `json:"session_id"`
	Transcript string          `json:"transcript_path"`
	Dir        string          `json:"cwd"`
	Prompt     string          `json:"prompt"`
	PromptID   string          `json:"prompt_id"`
	TurnID     string          `json:"turn_id"`
	Agent      string          `json:"agent_id"` // of a subagent, whose session_id is its parent's
	Source     string          `json:"source"`
	Trigger    string          `json:"trigger"`
	Tool       string          `json:"tool_name"`
	Input      json.RawMessage `json:"tool_input"`

	// What a turn's end can offer in place of a transcript.
	Summary  string               `json:"conversation_summary"`
	Reply    string               `json:"last_assistant_message"`
	Response string               `json:"prompt_response"`
	Messages []transcript.Message `json:"messages"`
}

type hook struct {
	event
	client   *client.Client
	flags    config.Flags
	settings func() (*config.Config, error)
	ctx      context.Context
	deadline time.Duration
	timer    *time.Timer

	mu    sync.Mutex // the deadline may come while the work goes on
	task  string     // what a failure counts against
	reply map[string]any
}

// Run reads one event for `memorize hook CLIENT [flags]`, and writes one JSON
// object or nothing. It reports no failure, since that would stop the user's
// agent, and returns at its deadline even if the work has not: exit at once.
func Run(args []string, in io.Reader, out io.Writer) { RunWithin(Deadline, args, in, out) }

// RunWithin is Run with another deadline.
func RunWithin(deadline time.Duration, args []string, in io.Reader, out io.Writer) {
	slog.SetDefault(slog.New(slog.DiscardHandler)) // Gemini shows stderr to the user
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	h := &hook{ctx: ctx, deadline: deadline, timer: time.NewTimer(deadline), task: "event", reply: map[string]any{}}
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("panic: %v", cause)
			}
		}()
		done <- h.run(args, in)
	}()
	var err error
	select {
	case err = <-done:
	case <-h.timer.C:
		err = errors.New("it gave up at its deadline")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.reply) > 0 {
		_ = json.NewEncoder(out).Encode(h.reply) // the client has gone
	}
	recordOutcome(h.task, err)
}

func (h *hook) run(args []string, in io.Reader) error {
	name, err := h.parse(args)
	if err != nil {
		return err
	}
	// A decoder needs no end of input, which a client may never send.
	limited := &io.LimitedReader{R: files.Decode(in), N: maxEventBytes}
	err = json.NewDecoder(limited).Decode(&h.event)
	if limited.N == 0 {
		return errors.New("the event is over the limit of 16 MB")
	}
	if err != nil {
		return fmt.Errorf("the event cannot be read: %w", err)
	}
	h.client, err = client.Named(h.sender(name))
	if err != nil {
		return err
	}
	// The launch folder, as for the server. Claude's cwd follows the model's cd.
	h.settings = sync.OnceValues(func() (*config.Config, error) {
		return config.Load(cmp.Or(os.Getenv(h.client.ProjectVariable), h.Dir, "."), h.flags)
	})
	recordOutcome(h.task, nil)
	switch h.Name {
	case "UserPromptSubmit", "BeforeAgent":
		return h.do(client.Recall, h.recall)
	case "Stop", "AfterAgent", "SessionEnd":
		return h.do(client.Capture, h.capture)
	case "PreToolUse", "BeforeTool":
		return h.do(client.Guard, h.guard)
	}
	if !h.isCompaction() {
		return nil
	}
	return h.withMarker(h.Agent, func(m *marker) error {
		m.compacted()
		return nil
	})
}

func (e event) isCompaction() bool {
	switch e.Name {
	case "PreCompact", "PostCompact":
		return true
	case "PreCompress": // Gemini's automatic one comes before every request, compacting or not
		return e.Trigger == "manual"
	case "SessionStart":
		return e.Source == "compact" || e.Source == "clear"
	}
	return false
}

func (h *hook) parse(args []string) (name string, err error) {
	flags := flag.NewFlagSet("hook", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&h.flags.DBPath, "db-path", "", "")
	flags.StringVar(&h.flags.ModelDir, "model-dir", "", "")
	flags.Bool("debug", false, "")
	if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
		return "", err
	}
	name = flags.Arg(0)
	return name, flags.Parse(flags.Args()[1:])
}

// sender tells apart the three clients that run the one plugin.
func (h *hook) sender(name string) string {
	switch {
	case name != "plugin":
		return name
	case h.TurnID != "":
		return "codex"
	case os.Getenv("QODER_PROJECT_DIR") != "":
		return "qoder"
	case os.Getenv("CLAUDE_PROJECT_DIR") == "":
		return "codex"
	}
	return "claude"
}

func (h *hook) do(job client.Job, work func() error) error {
	h.mu.Lock()
	h.task = h.client.Name + " " + string(job)
	h.mu.Unlock()
	return work()
}

// tell shows the user a line.
func (h *hook) tell(line string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	earlier, _ := h.reply["systemMessage"].(string)
	h.reply["systemMessage"] = strings.TrimSpace(earlier + "\n" + line)
}

// server returns the shared one, or nil. The user hears of one that a project chose before anything is sent to it.
func (h *hook) server(cfg *config.Config) *remote.Server {
	shared := remote.New(cfg)
	if shared != nil && shared.Announcement() != "" {
		h.tell(shared.Announcement())
		shared.Announced()
	}
	return shared
}

func (h *hook) open(cfg *config.Config) *memory.Memory {
	return memory.Open(cfg, memory.Hook(h.deadline), memory.Progress{})
}

func (h *hook) say(key string, value any) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reply[key] = value
}
