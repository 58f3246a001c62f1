package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"memorize/internal/recall/rank"
	"memorize/internal/text"
	"memorize/internal/usecase/edit"
	"memorize/internal/usecase/review"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

func historyCommands() []*cli.Command {
	return []*cli.Command{
		{
			Name:      "history",
			Usage:     "list this machine's changes, to one record or to all",
			ArgsUsage: "[ID]",
			Flags:     []cli.Flag{limitFlag(20)},
			Action:    withStores(0, 1, history),
		},
		{
			Name:      "undo",
			Usage:     "reverse the latest change, to one record or to any",
			ArgsUsage: "[ID]",
			Action:    withStores(0, 1, undo),
		},
		{
			Name:   "redo",
			Usage:  "take the latest undo back",
			Action: withStores(0, 0, redo),
		},
		{
			Name:      "restore",
			Usage:     "bring back a deleted record; with no id, list those that no branch holds",
			ArgsUsage: "[ID...]",
			Action:    withStores(0, unlimited, restore),
		},
	}
}

func history(c call) error {
	changes, err := get(c, func(w *workspace.Workspace) ([]edit.Change, error) { return edit.History(w, c.ref(), c.Int("limit")) })
	if err != nil {
		return err
	}
	return show(c.Context, map[string]any{"changes": changes}, func() {
		for _, change := range changes {
			sayChange("", change)
		}
		if len(changes) == 0 {
			say("no changes were made on this machine")
		}
	})
}

func undo(c call) error {
	change, err := use(c, edit.Undo, c.ref())
	if err != nil {
		return err
	}
	return show(c.Context, map[string]any{"status": "undone", "change": change}, func() {
		reversed := map[string]string{"added": "removed", "removed": "restored", "changed": "restored"}
		for i, r := range change.Records {
			change.Records[i].Effect = reversed[r.Effect]
		}
		sayChange("undid the ", change)
		say(dim("`memorize redo` takes this back"))
	})
}

func redo(c call) error {
	change, err := get(c, edit.Redo)
	if err != nil {
		return err
	}
	return show(c.Context, map[string]any{"status": "redone", "change": change}, func() { sayChange("", change) })
}

func restore(c call) error {
	if c.NArg() == 0 {
		cases, err := get(c, review.WithoutBranch)
		if err != nil {
			return err
		}
		var lost []*view.Item
		for _, k := range cases {
			lost = append(lost, k.Records...)
		}
		return showMatches(c, rank.Unranked(lost...), "", "no record has lost its branch; `memorize history` shows what was deleted")
	}
	ids, err := use(c, edit.Restore, c.refs())
	if err != nil {
		return err
	}
	return show(c.Context, map[string]any{"status": "restored", "id": ids[0], "ids": ids}, func() {
		say("restored ", accent(strings.Join(ids, " ")))
	})
}

func sayChange(prefix string, c edit.Change) {
	state := ""
	if c.Undone {
		state = " (undone)"
	}
	say(prefix, bold(c.Action), dim(" by "+c.Author+", "+c.Time.Local().Format(time.DateTime)+state))
	for _, r := range c.Records {
		title := r.Title
		if r.Question != "" {
			title = r.Question + " → " + r.Text
		}
		say(fmt.Sprintf("  %-9s", r.Effect), accent(r.ID), "  ", text.Clip(text.OneLine(title), 100))
	}
	if more := c.Total - len(c.Records); more > 0 {
		say(dim(fmt.Sprint("  and ", more, " more")))
	}
}
