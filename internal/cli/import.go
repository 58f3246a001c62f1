package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"memorize/internal/config"
	"memorize/internal/exchange"
	"memorize/internal/privacy"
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
	return importBatch(c, batch, c.scope())
}

func runImport(c call, batch exchange.Batch, scope string, dryRun bool) (importer.Report, error) {
	return get(c, func(w *workspace.Workspace) (importer.Report, error) {
		plan, err := importer.NewPlan(w, batch, scope)
		if err != nil {
			return importer.Report{}, err
		}
		if dryRun {
			return plan.Preview(w)
		}
		return plan.Apply(w)
	})
}

func importBatch(c call, batch exchange.Batch, scope string) error {
	out, err := runImport(c, batch, scope, c.Bool("dry-run"))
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

func isProjectStore(folder string) bool { return filepath.Base(folder) != config.HomeDir }

func sayPlanned(out importer.Report) {
	for _, store := range out.Stores {
		kind := "the personal store, "
		if isProjectStore(store) {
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
		if at := slices.IndexFunc(all, func(f exchange.Found) bool { return f.Has(old.Path) }); at >= 0 {
			all[at].CopyOf = "" // the user has chosen it before
		} else {
			all = append(all, old)
		}
	}
	ours := slices.DeleteFunc(slices.Clone(all), func(f exchange.Found) bool { return !f.IsOurs() })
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
	if len(ours) == 0 {
		say("nothing was imported")
		return nil
	}
	batch, err := batchOf(c, ours)
	if err != nil {
		return err
	}
	return importBatch(c, batch, c.scope())
}

func batchOf(c call, all []exchange.Found) (exchange.Batch, error) {
	batch := exchange.Batch{Encoding: c.String("encoding")}
	for _, f := range all {
		if err := batch.Add(f.Path, f.Scope); err != nil {
			return batch, fmt.Errorf("%w (nothing was imported)", err)
		}
	}
	return batch, nil
}

func sayFound(cfg *config.Config, all []exchange.Found) {
	number := 0
	for _, f := range all {
		label := ""
		if f.IsOurs() {
			number++
			label = fmt.Sprint(number)
		}
		say(accent(fmt.Sprintf("%3s  ", label)), shortPath(cfg, f.Path), dim("  "+remarkOn(cfg, f)))
	}
	if len(all) == 0 {
		say("found no rules or memory files here; name a file or a folder, or use --history for conversations")
	}
}

func remarkOn(cfg *config.Config, f exchange.Found) string {
	if f.CopyOf != "" {
		return "mostly a copy of " + shortPath(cfg, f.CopyOf) + "; name it to import it"
	}
	remark := map[string]string{
		privacy.Personal:  "kept to yourself",
		privacy.Global:    "kept to yourself, for all your projects",
		privacy.Elsewhere: "another project's; import it from there",
	}[f.Scope]
	if f.LoadedBy != "" {
		return strings.TrimPrefix(remark+"; "+f.LoadedBy+" loads it already", "; ")
	}
	return remark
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
