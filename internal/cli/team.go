package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"memorize/internal/exchange"
	"memorize/internal/files"
	"memorize/internal/snapshot"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/edit"
	"memorize/internal/usecase/review"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

func teamCommands() []*cli.Command {
	return []*cli.Command{
		{
			Name:   "init",
			Usage:  "give this project a store to commit, and register the merge driver",
			Action: withStores(0, 0, initStore),
		},
		{
			Name:      "move",
			Usage:     "share records with the project, or take them back",
			ArgsUsage: "ID... or filters, and --to project|personal; or --from-project OLD",
			Flags: filterFlags(
				yesFlag(),
				&cli.StringFlag{Name: "to", Usage: "`project` or personal"},
				&cli.StringFlag{Name: "from-project", Usage: "make all records of the project `OLD` this one's"},
			),
			Action: withStores(0, unlimited, move),
		},
		{
			Name:   "sync",
			Usage:  "bring database and snapshot into step, and repair both",
			Action: withStores(0, 0, syncStores),
		},
		{
			Name:      "check",
			Usage:     "fail on a snapshot with invalid JSON, conflict markers or a secret",
			ArgsUsage: "[FILE...]",
			Flags:     []cli.Flag{&cli.BoolFlag{Name: "strict", Usage: "also fail on disputed and stale records"}},
			Action:    check,
		},
		{
			Name:      "diff",
			Usage:     "list the changes to the team's records since a commit, as Markdown for a pull request",
			ArgsUsage: "[REV]",
			Action:    withStores(0, 1, diff),
		},
		{
			Name:      "merge-driver",
			Hidden:    true,
			ArgsUsage: "BASE OURS THEIRS",
			Action:    mergeDriver,
		},
	}
}

func initStore(c call) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	path, inGit, err := c.pool.Init(c.ctx, binary)
	if err != nil {
		return err
	}
	return show(c.Context, map[string]any{"snapshot": path, "merge_driver": inGit}, func() {
		say("this project's memory is in ", bold(path))
		if inGit {
			say("the merge driver is registered; commit that file, and the .gitattributes beside it")
		} else {
			say("it is in no git repository; after `git init`, run this again for the merge driver")
		}
	})
}

func move(c call) error {
	to := c.String("to")
	if c.IsSet("from-project") {
		to = cmp.Or(to, "personal")
	}
	if to != "project" && to != "personal" {
		return errors.New("say where to, with --to project or --to personal")
	}
	target := view.Personal
	if to == "project" {
		target = view.Team
	}
	result := map[string]any{"status": "moved", "to": to}
	if c.IsSet("from-project") {
		return adopt(c, target, result)
	}
	refs, err := c.chosen("move", " to the "+to+" store", func(it *view.Item) bool {
		return it.Kind.Traits().Shareable && it.In != target
	})
	if err != nil {
		return err
	}
	ids, err := get(c, func(w *workspace.Workspace) ([]string, error) { return edit.Move(w, refs, target) })
	if err != nil {
		return err
	}
	return showChanged(c, result, "moved to the "+to+" store as", ids, "")
}

func adopt(c call, target view.Sharing, result map[string]any) error {
	if c.NArg() > 0 || c.isFiltered() {
		return errors.New("give either ids, filters or --from-project; use: memorize move " + c.Command.ArgsUsage)
	}
	ids, err := get(c, func(w *workspace.Workspace) ([]string, error) { return edit.Adopt(w, c.String("from-project"), target) })
	if err != nil {
		return err
	}
	return showChanged(c, result, "adopted", ids, "")
}

func diff(c call) error {
	all, err := use(c, browse.Diff, cmp.Or(c.Args().First(), "HEAD"))
	if err != nil {
		return err
	}
	byEffect := map[string][]exchange.Difference{"added": {}, "changed": {}, "removed": {}}
	for _, d := range all {
		byEffect[d.Effect()] = append(byEffect[d.Effect()], d)
	}
	return show(c.Context, byEffect, func() { say(strings.TrimSpace(exchange.DiffMarkdown(all))) })
}

func syncStores(c call) error {
	all, notices, err := c.pool.Sync(c.ctx)
	c.tell(notices)
	if err != nil {
		return err
	}
	return show(c.Context, map[string]any{"stores": all}, func() {
		for _, s := range all {
			waiting := ""
			if s.Unembedded > 0 {
				waiting = fmt.Sprintf(", %d without vectors", s.Unembedded)
			}
			say(s.Snapshot, ": in step, ", count(s.Records, "record"), waiting)
		}
	})
}

func check(c *cli.Context) error {
	paths := c.Args().Slice()
	if len(paths) == 0 {
		cfg, err := settings(c)
		if err != nil {
			return err
		}
		paths = []string{workspace.Locations(cfg)[0].Snapshot}
	}
	var problems, warnings []error
	var lines []string
	for _, path := range paths {
		file, found := snapshot.Check(path)
		if file != nil && c.Bool("strict") {
			found = append(found, review.Doubts(path, file)...)
		} else if file != nil {
			warnings = append(warnings, review.Doubts(path, file)...)
		}
		switch {
		case len(found) == 0:
			lines = append(lines, path+": ok")
		case c.NArg() == 0 && errors.Is(found[0], fs.ErrNotExist):
			lines = append(lines, "there is no snapshot to check")
		default:
			problems = append(problems, found...)
		}
	}
	result := map[string]any{"ok": len(problems) == 0, "problems": messages(problems), "warnings": messages(warnings)}
	err := show(c, result, func() {
		for _, warning := range warnings {
			warn("warning: " + warning.Error())
		}
		for _, line := range lines {
			say(line)
		}
	})
	return errors.Join(append(problems, err)...)
}

func messages(all []error) []string {
	texts := []string{}
	for _, err := range all {
		texts = append(texts, err.Error())
	}
	return texts
}

// mergeDriver leaves the result in OURS, as git expects.
func mergeDriver(c *cli.Context) error {
	if err := countArgs(c, 3, 3); err != nil {
		return err
	}
	base := snapshot.New() // git gives an empty file if both branches added theirs
	if path := c.Args().Get(0); files.Size(path) > 0 || !files.Exists(path) {
		var err error
		if base, err = snapshot.Load(path); err != nil {
			return fmt.Errorf("the merge's base cannot be read: %w", err)
		}
	}
	ours, err := snapshot.Load(c.Args().Get(1))
	if err != nil {
		return err
	}
	theirs, err := snapshot.Load(c.Args().Get(2))
	if err != nil {
		return err
	}
	ours.Merge(base, theirs, "merge")
	content := ours.Reader()
	defer content.Close()
	return files.Replace(c.Args().Get(1), 0o644, content)
}
