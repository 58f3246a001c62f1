package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/config"
	"memorize/internal/exchange"
	"memorize/internal/files"
	"memorize/internal/shell"
	"memorize/internal/usecase/capture"
	"memorize/internal/usecase/learn"
	"memorize/internal/workspace"
)

// An offer is a step of the way in. `install` asks whether to take it, and `memorize` alone names its command.
type offer struct {
	command, gain string
	cost          []string
	take          func() error
}

// offers are in order, since each adds to what the next works on. One returns nil if it has nothing to do.
var offers = []func(call) (*offer, error){offerHistory, offerFiles, offerLearning}

// bringWhatYouHave goes on after a step that fails, since the others may do without it.
func bringWhatYouHave(c call) error {
	if !isTerminal(os.Stdin) {
		saySteps(c, nil)
		return nil
	}
	for _, next := range offers {
		o, err := next(c)
		if err == nil && o != nil {
			err = o.ask()
		}
		if errors.Is(err, errQuit) {
			return nil
		}
		if err != nil {
			warn(err.Error())
		}
	}
	err := offerAutoLearning(c.cfg)
	say("\n`memorize` alone shows where you are, and what to do next.")
	return err
}

var errQuit = errors.New("the user has quit")

func (o *offer) ask() error {
	say(bold("\n" + strings.ToUpper(o.gain[:1]) + o.gain[1:]))
	for _, line := range o.cost {
		say("  ", line)
	}
	switch ask("  Do that now? [y/N]") {
	case "y", "yes":
		return o.take()
	case "q", "quit":
		return errQuit
	}
	say(dim("  Later: " + o.command))
	return nil
}

// saySteps lists what is left of the way in, after the steps that it is given.
func saySteps(c call, steps []*offer) {
	for _, next := range offers {
		o, err := next(c)
		if err != nil {
			warn(err.Error())
		} else if o != nil {
			steps = append(steps, o)
		}
	}
	if steps == nil {
		steps = []*offer{{command: "memorize add --rule TEXT", gain: "say a thing once; or just work, and correct your agent"}}
	}
	say(bold("\nNext"))
	for _, o := range steps {
		say("  ", accent(fmt.Sprintf("%-25s  ", o.command)), o.gain)
	}
}

func offerHistory(c call) (*offer, error) {
	if files.Exists(historyMarker()) || !c.cfg.Capture {
		return nil, nil
	}
	found := len(capture.Transcripts())
	if found == 0 {
		return nil, nil
	}
	return &offer{
		command: "memorize import --history",
		gain:    "take in " + count(found, "earlier conversation") + " of your agents",
		cost:    []string{"They stay on this machine, with secrets replaced. That takes about a minute of one core for every 300."},
		take:    func() error { return importHistory(c) },
	}, nil
}

// offerFiles leaves out what an agent has anyway.
func offerFiles(c call) (*offer, error) {
	found := slices.DeleteFunc(exchange.Find(c.cfg.Project), func(f exchange.Found) bool { return !f.IsOurs() || f.LoadedBy != "" })
	if len(found) == 0 {
		return nil, nil
	}
	batch, err := batchOf(c, found)
	if err != nil {
		return nil, err
	}
	preview, err := runImport(c, batch, "", true)
	if err != nil || preview.Added == 0 {
		return nil, err
	}
	o := &offer{gain: "import " + count(preview.Added, "record") + " that your agents do not load, from " + shortPath(c.cfg, found[0].Path)}
	if len(found) > 1 {
		o.gain += fmt.Sprint(" and ", len(found)-1, " more")
	}
	for _, f := range found {
		o.cost = append(o.cost, strings.TrimSpace(shortPath(c.cfg, f.Path)+"  "+remarkOn(c.cfg, f)))
	}
	if slices.ContainsFunc(preview.Stores, isProjectStore) {
		o.cost = append(o.cost, "What is not kept to yourself goes into the team's file.")
	}
	o.cost = append(o.cost, "That takes seconds. The files stay as they are, and agents now write to memorize in place of a MEMORY.md.")
	o.command = "memorize import"
	o.take = func() error {
		batch, err := batchOf(c, found) // as the files are now
		if err != nil {
			return err
		}
		return importBatch(c, batch, "")
	}
	return o, nil
}

// firstLesson is how many conversations the way in has read, so that it ends within minutes.
const firstLesson = 10

func offerLearning(c call) (*offer, error) {
	o := &offer{command: "memorize learn", gain: "learn rules and answers from your conversations"}
	runner := &learn.Runner{Pool: c.pool}
	elsewhere, err := get(c, learn.OtherProject)
	if err != nil {
		return nil, err
	}
	if elsewhere != "" {
		runner.Caller.Projects = []string{elsewhere}
		o.command += " --project " + shell.Quote(elsewhere)
		o.gain += " in " + filepath.Base(elsewhere)
	}
	jobs, _, err := workspace.Call(c.ctx, c.pool, runner.Caller, learn.FirstJobs, firstLesson)
	if err != nil || len(jobs) == 0 {
		return nil, err
	}
	o.cost = append(costsOf(jobs), "That spends its quota, and takes some minutes. Later, `"+o.command+"` reads any older ones.")
	o.take = func() error {
		lock, err := lockLearning(c.ctx)
		if err != nil {
			return err
		}
		defer lock.Close()
		ctx, stop := untilSignal(c.Context)
		defer stop()
		c.ctx = ctx
		return doJobs(c, runner, jobs)
	}
	return o, nil
}

// offerAutoLearning asks once whether servers may learn by themselves, and keeps the answer in the user's settings.
func offerAutoLearning(cfg *config.Config) error {
	if cfg.Learn != "" {
		return nil
	}
	say(bold("\nFrom now on"), "\n  When a conversation is over, the agent that had it can turn it into short answers and rules.")
	say("  That spends its quota: up to ", learn.DailyCap, " requests a day, of about 20 KB each.")
	setting := "MEMORIZE_LEARN=off"
	switch ask("  Learn by itself? [y/N]") {
	case "y", "yes":
		setting = "MEMORIZE_LEARN=auto"
	case "q", "quit":
		return nil
	}
	path := filepath.Join(cfg.Home, config.FileName)
	if err := files.AddLines(path, setting); err != nil {
		return err
	}
	say(dim("  " + setting + " is now in " + path))
	return nil
}
