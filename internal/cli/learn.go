package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"memorize/internal/headless"
	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/internal/usecase/learn"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

func learnCommands() []*cli.Command {
	limit := limitFlag(0).(*cli.IntFlag)
	limit.Usage = "read at most `N` conversations"
	limit.DefaultText = "all"
	return []*cli.Command{{
		Name:      "learn",
		Usage:     "have your agent turn this project's conversations into answers and rules",
		ArgsUsage: "[ID of a conversation to read again...]",
		Flags: filterFlags(limit, yesFlag(),
			&cli.BoolFlag{Name: "rules", Usage: "only look for what you keep asking for"},
			&cli.BoolFlag{Name: "dry-run", Usage: "print what would be sent"},
			&cli.StringFlag{Name: "with", Usage: "send everything to this `CLIENT`: claude, codex, gemini or opencode"},
		),
		Action: withStores(0, unlimited, runLearn),
	}}
}

func runLearn(c call) error {
	ctx, stop := untilSignal(c.Context)
	defer stop()
	filter, err := c.filter()
	if err != nil {
		return err
	}
	if c.IsSet("with") {
		if _, err := headless.Agent(c.String("with")); err != nil {
			return fmt.Errorf("--with: %w; use claude, codex, gemini or opencode", err)
		}
	}
	runner := &learn.Runner{Pool: c.pool}
	if filter.Project != "" && !slices.Contains(c.cfg.Names(), filter.Project) {
		runner.Caller = view.Caller{Projects: []string{filter.Project}}
	}
	selection := learn.Selection{Filter: filter, Limit: c.Int("limit"), RulesOnly: c.Bool("rules"), Reader: c.String("with")}
	selection.IDs = append(selection.IDs, c.Args().Slice()...)
	c.ctx = ctx
	if !c.Bool("dry-run") {
		lock, err := lockLearning(ctx)
		if err != nil {
			return err
		}
		defer lock.Close()
	}
	plan, _, err := workspace.Call(ctx, c.pool, runner.Caller, learn.Prepare, selection)
	if err != nil {
		return err
	}
	for _, why := range slices.Sorted(maps.Keys(plan.Unread)) {
		warn(fmt.Sprintf("this leaves out %s, since %s; name another reader with --with or MEMORIZE_LEARN_COMMAND, "+
			"or run the distill prompt in that agent", count(plan.Unread[why], "conversation"), why))
	}
	if len(plan.Jobs) == 0 && len(plan.Unread) > 0 {
		return errors.New("nothing was learned")
	}
	for _, cost := range costsOf(plan.Jobs) {
		warn(cost)
	}
	if c.Bool("dry-run") {
		return showRequests(c, runner.Caller, plan.Jobs)
	}
	if len(plan.Jobs) > 0 && !c.Bool("yes") {
		if !isTerminal(os.Stdin) {
			return errors.New("add --yes to send that, or see it with --dry-run")
		}
		stop() // or Ctrl-C would not end the question
		if err := askFirst("send that?"); err != nil {
			return err
		}
		c.ctx, stop = untilSignal(c.Context)
		defer stop()
	}
	return doJobs(c, runner, plan.Jobs)
}

func lockLearning(ctx context.Context) (io.Closer, error) {
	return learn.Lock(ctx, func() { warn("another process is learning; waiting for it") })
}

// costsOf says what each reader will be sent.
func costsOf(jobs []learn.Job) (all []string) {
	for _, reader := range readersOf(jobs) {
		var conversations []string
		var parts []string
		requests, size := 0, 0
		for _, job := range jobs {
			switch {
			case job.Program.Title != reader:
			case job.Conversation == "":
				parts = append(parts, fmt.Sprintf("one page of %s, of up to %d KB", job.Title, job.Bytes/1000))
			default:
				conversations = record.Union(conversations, []string{job.Conversation})
				requests++
				size += job.Bytes
			}
		}
		if requests > 0 {
			parts = slices.Insert(parts, 0, fmt.Sprintf("%s: %d KB in %s, each with up to %d KB of related records",
				count(len(conversations), "conversation"), size/1000+1, count(requests, "request"), learn.KnownBudget/1000))
		}
		all = append(all, reader+" will be sent "+strings.Join(parts, "; and "))
	}
	return all
}

func readersOf(jobs []learn.Job) (all []string) {
	for _, job := range jobs {
		all = record.Union(all, []string{job.Program.Title})
	}
	return all
}

func showRequests(c call, caller view.Caller, jobs []learn.Job) error {
	requests := []map[string]string{}
	for i, job := range jobs {
		sent, notices, err := workspace.Call(c.ctx, c.pool, caller, learn.Text, job)
		c.tell(notices)
		if err != nil {
			return err
		}
		if sent == "" {
			continue
		}
		requests = append(requests, map[string]string{"to": job.Program.Title, "conversation": job.Conversation, "text": sent})
		if !c.Bool("json") {
			say(bold(fmt.Sprintf("==== %d of %d, to %s: %s", i+1, len(jobs), job.Program.Title, job.Title)), "\n", sent)
		}
	}
	return show(c.Context, map[string]any{"requests": requests}, func() {
		if len(requests) == 0 {
			say("there is nothing to send")
		}
	})
}

func doJobs(c call, runner *learn.Runner, jobs []learn.Job) error {
	lessons := []learn.Lesson{}
	kinds := map[record.Kind]int{}
	failed := 0
	for i, job := range jobs {
		lesson, err := runner.Do(c.ctx, job)
		place := fmt.Sprintf("%d of %d", i+1, len(jobs))
		switch {
		case errors.Is(err, learn.ErrNothing):
		case err != nil:
			failed++
			if c.ctx.Err() == nil && !errors.Is(err, learn.ErrGivenUp) {
				warn(fmt.Sprintf("%s, %s: %v", place, job.Title, err))
			}
		default:
			lessons = append(lessons, lesson)
			for _, r := range lesson.Records {
				kinds[r.Kind]++
			}
			if !c.Bool("json") {
				sayLesson(place, cmp.Or(lesson.Title, job.Title), lesson)
			}
		}
	}
	err := show(c.Context, map[string]any{"lessons": lessons, "failed": failed}, func() {
		switch {
		case len(kinds) > 0:
			say("learned ", count(kinds[record.QA], "answer"), " and ", count(kinds[record.Rule], "rule"), dim(undoHint))
		case len(jobs) == 0 && c.isFiltered():
			say("no conversation that passes the filters is waiting")
		case len(jobs) == 0:
			say("no conversation of this project is waiting", dim("; `memorize import --history` brings earlier ones, and --project chooses another"))
		case failed == 0:
			say("there was nothing to keep")
		}
		if kinds[record.Rule] > 0 {
			say("a learned rule holds up no command until you confirm it in `memorize review`")
		}
	})
	if failed > 0 {
		return fmt.Errorf("%d of %s not done; run `memorize learn` again, which tries the failed ones last", failed, count(len(jobs), "request"))
	}
	return err
}

func sayLesson(place, title string, lesson learn.Lesson) {
	say(dim(place+"  "), bold(title))
	if lesson.Outcome != "" {
		say("  ", dim(lesson.Outcome))
	}
	for _, r := range lesson.Records {
		said := "rule: " + r.Text
		if r.Rule == nil {
			said = r.Question + " → " + r.Text
		}
		say("  ", accent(r.ID), "  ", text.Clip(text.OneLine(said), 200))
	}
	if len(lesson.Replaced) > 0 {
		say("  ", dim("in place of "+strings.Join(lesson.Replaced, ", ")))
	}
	for _, why := range lesson.Dropped {
		say("  ", dim("dropped one, since "+why))
	}
}
