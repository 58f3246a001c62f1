// Package hooks answers the events of coding agents: it recalls on a prompt and after a tool,
// captures at the end of a turn, holds up a command that has rules, and guards the agents' own memory files.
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

	"github.com/tidwall/gjson"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/workspace"
)

// Deadline is when a hook gives up.
const Deadline = 2 * time.Second

const maxEventBytes = 16 << 20

type hook struct {
	client.Event
	client   *client.Client
	flags    config.Flags
	settings func() (*config.Config, error)
	ctx      context.Context
	deadline time.Duration
	timer    *time.Timer
	pool     *workspace.Pool // once the local stores are in use

	mu    sync.Mutex // the deadline may come while the work goes on
	task  string     // what a failure counts against
	reply client.Reply
}

// Run reads one event for `memorize hook CLIENT [flags]`, and writes one
// reply or nothing. It reports no failure, since that would stop the user's
// agent, and returns at its deadline even if the work has not: exit at once.
func Run(deadline time.Duration, args []string, in io.Reader, out io.Writer) {
	slog.SetDefault(slog.New(slog.DiscardHandler)) // Gemini shows stderr to the user
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	h := &hook{ctx: ctx, deadline: deadline, timer: time.NewTimer(deadline), task: "event"}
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
	if h.reply != (client.Reply{}) {
		_, _ = out.Write(h.client.Word(h.reply)) // the client has gone
	}
	recordOutcome(h.task, err)
}

func (h *hook) run(args []string, in io.Reader) error {
	name, err := h.parse(args)
	if err != nil || os.Getenv(config.ReaderVariable) != "" {
		return err
	}
	event, err := readEvent(in)
	if err != nil {
		return err
	}
	h.client, err = client.Sender(name, event)
	if err != nil {
		return err
	}
	h.Event = h.client.Read(event)
	// The launch folder, as for the server. Claude's cwd follows the model's cd.
	h.settings = sync.OnceValues(func() (*config.Config, error) {
		return config.Load(cmp.Or(os.Getenv(h.client.ProjectVariable), h.Dir, "."), h.flags)
	})
	recordOutcome(h.task, nil)
	switch h.Moment {
	case client.Start, client.Prompt:
		return h.do(h.recall)
	case client.AfterTool:
		return h.do(h.afterTool)
	case client.TurnEnd, client.End:
		return h.do(h.capture)
	case client.BeforeTool:
		return h.do(h.beforeTool)
	case client.Compaction:
		return h.do(func() error { return h.withMarker(h.Agent, h.afterCompaction) })
	case client.Subagent:
		return h.do(func() error { return h.withMarker(h.Agent, h.giveRules) })
	}
	return nil
}

// readEvent needs no end of input, which a client may never send.
func readEvent(in io.Reader) (gjson.Result, error) {
	var raw json.RawMessage
	limited := &io.LimitedReader{R: files.Decode(in), N: maxEventBytes}
	err := json.NewDecoder(limited).Decode(&raw)
	if limited.N == 0 {
		return gjson.Result{}, errors.New("the event is over the limit of 16 MB")
	}
	if err != nil {
		return gjson.Result{}, fmt.Errorf("the event cannot be read: %w", err)
	}
	return gjson.ParseBytes(raw), nil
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

func (h *hook) do(work func() error) error {
	h.mu.Lock()
	h.task = h.client.Name + " " + string(h.Moment.Job())
	h.mu.Unlock()
	err := work()
	if h.pool != nil {
		h.pool.Close()
	}
	return err
}

// tell shows the user a line.
func (h *hook) tell(line string) {
	h.say(func(r *client.Reply) { r.Notice = strings.TrimSpace(r.Notice + "\n" + line) })
}

func (h *hook) say(add func(*client.Reply)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reply.Event = h.Name
	add(&h.reply)
}

func (h *hook) inject(block string) {
	h.say(func(r *client.Reply) { r.Context = strings.TrimSpace(r.Context + "\n" + block) })
}
