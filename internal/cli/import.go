package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"memorize/internal/config"
	"memorize/internal/exchange"
	"memorize/internal/privacy"
	"memorize/internal/usecase/capture"
	"memorize/internal/usecase/importer"
	"memorize/internal/workspace"
)

func importFiles(c call) error {
	switch {
	case c.Bool("history") && c.NArg() > 0:
		return errors.New("give either files or --history; see `memorize import --help`")
	case c.Bool("history"):
		return importHistory(c)
	case c.NArg() == 0:
		return importFound(c)
	}
	batch := exchange.Batch{Encoding: c.String("encoding")}
	for _, name := range c.Args().Slice() {
		if err := batch.Add(name, ""); err != nil {
			return fmt.Errorf("%w (nothing was imported)", err)
		}
	}
	return importBatch(c, batch)
}

func importBatch(c call, batch exchange.Batch) error {
	out, err := get(c, func(w *workspace.Workspace) (importer.Report, error) {
		plan, err := importer.NewPlan(w, batch, c.scope())
		if err != nil {
			return importer.Report{}, err
		}
		if c.Bool("dry-run") {
			return plan.Preview(w)
		}
		return plan.Apply(w)
	})
	if err != nil {
		return err
	}
	err = show(c.Context, out, func() { sayImported(out, c.Bool("dry-run")) })
	if len(out.Problems) > 0 {
		return errors.New(strings.Join(out.Problems, "\n"))
	}
	return err
}

func sayImported(out importer.Report, dryRun bool) {
	summary := "imported " + count(out.Added, "record")
	if out.Replaced > 0 {
		summary += fmt.Sprint(", replaced ", out.Replaced)
	}
	if out.Removed > 0 {
		summary += fmt.Sprint(", removed ", out.Removed)
	}
	if out.Deleted > 0 {
		summary += fmt.Sprintf(", and deleted %d as the snapshot has it", out.Deleted)
	}
	if dryRun {
		summary = "would have " + summary
		sayPlanned(out)
	}
	say(summary, "; ", out.Known, " already known")
	if out.Gone > 0 {
		say("left out ", count(out.Gone, "record"),
			" that had been deleted or edited here; `memorize add` stores one again")
	}
	if !dryRun && len(out.Stores) > 0 {
		say(dim("in " + strings.Join(out.Stores, " and ") + undoHint))
	}
	sayRedacted(out.Redacted)
}

func sayPlanned(out importer.Report) {
	for _, store := range out.Stores {
		kind := "the personal store, "
		if filepath.Base(store) != config.HomeDir {
			kind = "the project's store, "
		}
		say("in ", kind, bold(store))
		for _, change := range out.Changes {
			if change.Store == store {
				say(fmt.Sprintf("  %-8s", change.Effect), change.Title, dim("  "+change.Place))
			}
		}
	}
}

// importFound lists what there is to import, and takes it if the user says so.
func importFound(c call) error {
	outdated, err := get(c, importer.Outdated)
	if err != nil {
		return err
	}
	all := exchange.Find(c.cfg.Project)
	for _, old := range outdated {
		if !slices.ContainsFunc(all, func(f exchange.Found) bool { return f.Has(old.Path) }) {
			all = append(all, old)
		}
	}
	ours := slices.DeleteFunc(slices.Clone(all), func(f exchange.Found) bool { return f.Scope == privacy.Elsewhere })
	goesOn := len(ours) > 0 && (c.Bool("yes") || c.Bool("dry-run"))
	if c.Bool("json") && !goesOn {
		return show(c.Context, map[string]any{"found": append([]exchange.Found{}, all...)}, nil)
	}
	if !c.Bool("json") {
		sayFound(c.cfg, all)
	}
	switch {
	case goesOn:
	case len(ours) == 0:
		return nil
	case isTerminal(os.Stdin):
		ours = choose(ours)
	default:
		say("nothing was imported; `memorize import --yes` takes all of these, and --dry-run shows their notes")
		return nil
	}
	batch := exchange.Batch{Encoding: c.String("encoding")}
	for _, f := range ours {
		if err := batch.Add(f.Path, f.Scope); err != nil {
			return fmt.Errorf("%w (nothing was imported)", err)
		}
	}
	if len(ours) == 0 {
		say("nothing was imported")
		return nil
	}
	return importBatch(c, batch)
}

func sayFound(cfg *config.Config, all []exchange.Found) {
	remarks := map[string]string{
		privacy.Personal:  "kept to yourself",
		privacy.Global:    "kept to yourself, for all your projects",
		privacy.Elsewhere: "another project's; import it from there",
	}
	number := 0
	for _, f := range all {
		label := ""
		if f.Scope != privacy.Elsewhere {
			number++
			label = fmt.Sprint(number)
		}
		say(accent(fmt.Sprintf("%3s  ", label)), shortPath(cfg, f.Path), dim("  "+remarks[f.Scope]))
	}
	if len(all) == 0 {
		say("found no rules or memory files here; name a file or a folder, or use --history for conversations")
	}
}

func shortPath(cfg *config.Config, path string) string {
	if rel, inside := cfg.Project.Rel(path); inside {
		return rel
	}
	return path
}

func choose(all []exchange.Found) []exchange.Found {
	for {
		answer := ask("import these? yes, no, or some of the numbers:")
		switch answer {
		case "y", "yes", "a", "all":
			return all
		case "", "n", "no", "q", "quit":
			return nil
		}
		words := strings.Fields(strings.ReplaceAll(answer, ",", " "))
		var chosen []exchange.Found
		for _, word := range words {
			if n, err := strconv.Atoi(word); err == nil && n >= 1 && n <= len(all) {
				chosen = append(chosen, all[n-1])
			}
		}
		if len(chosen) == len(words) {
			return chosen
		}
	}
}

func importHistory(c call) error {
	all := capture.Transcripts()
	done := bar("reading "+count(len(all), "transcript"), int64(max(len(all), 1)), false)
	saved := 0
	skipped := map[string]int{}
	var failures []error
	for i, queue := 0, all; i < len(queue); i++ {
		t := queue[i]
		err := importTranscript(c, t, i >= len(all))
		if errors.Is(err, errLater) {
			queue = append(queue, t)
			continue
		}
		why, isSkipped := errors.AsType[capture.Skip](err)
		switch {
		case c.ctx.Err() != nil:
			return c.ctx.Err()
		case isSkipped:
			skipped[string(why)]++
		case err != nil:
			failures = append(failures, fmt.Errorf("%s: %w", t.Path, err))
			skipped["that could not be read"]++
		default:
			saved++
		}
		_ = done.Add(1) // the bar is only a help
	}
	done.Close()
	err := show(c.Context, map[string]any{"transcripts": len(all), "added": saved, "skipped": skipped}, func() {
		verb := "imported "
		if c.Bool("dry-run") {
			verb = "would have imported into the personal store "
		}
		say(verb, count(saved, "conversation"), " from ", count(len(all), "transcript"))
		for _, why := range slices.Sorted(maps.Keys(skipped)) {
			say("skipped ", skipped[why], " ", why)
		}
	})
	if c.Bool("dry-run") {
		return errors.Join(append(failures, err)...)
	}
	// Keywords find them from here on, and a server goes on with the vectors if this is stopped.
	c.pool.Index.SpareCore()
	notices, embedErr := c.pool.Embed(c.ctx)
	c.tell(notices)
	return errors.Join(append(failures, err, embedErr)...)
}

var errLater = errors.New("it has to wait for the others")

func importTranscript(c call, t capture.Transcript, isLast bool) error {
	said, caller, err := t.Load(c.cfg)
	switch {
	case err != nil:
		return err
	case said.Untraced && !isLast:
		return errLater
	case said.Untraced && capture.MayBeKeptOut() != nil:
		return capture.MayBeKeptOut()
	}
	keep := capture.Keep
	if c.Bool("dry-run") {
		keep = capture.Preview
	}
	_, err = c.pool.Do(c.ctx, caller, func(w *workspace.Workspace) error {
		w.EmbedLater() // so that keywords find every conversation first
		out, err := keep(w, said)
		return cmp.Or(err, out.Skipped())
	})
	return err
}
