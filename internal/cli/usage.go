package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"memorize/internal/recall/rank"
	"memorize/internal/text"
	"memorize/internal/usecase/usage"
	"memorize/internal/workspace"
)

func usageCommands() []*cli.Command {
	return []*cli.Command{
		{
			Name:      "log",
			Usage:     "show what agents were given, and why",
			ArgsUsage: "[ID]",
			Flags: []cli.Flag{
				limitFlag(20),
				&cli.StringFlag{Name: "session", Usage: "only the conversation whose session `ID` starts so"},
			},
			Action: withStores(0, 1, showLog),
		},
		{
			Name:   "stats",
			Usage:  "count the records, and how they are used",
			Flags:  []cli.Flag{limitFlag(10)},
			Action: withStores(0, 0, stats),
		},
		{
			Name:      "mute",
			Usage:     "keep records out of your injections, but searchable; with no id, list those",
			ArgsUsage: "[ID...]",
			Action:    withStores(0, unlimited, mute),
		},
		{
			Name:      "unmute",
			Usage:     "let them be injected again",
			ArgsUsage: "ID...",
			Action:    withStores(1, unlimited, mute),
		},
	}
}

func showLog(c call) error {
	all, err := get(c, func(w *workspace.Workspace) ([]usage.Delivery, error) {
		return usage.Log(w, c.ref(), c.String("session"), c.Int("limit"))
	})
	if err != nil {
		return err
	}
	return show(c.Context, map[string]any{"log": all}, func() {
		for _, d := range all {
			to := strings.TrimSpace(d.Client + " " + d.Session)
			if d.Title != "" {
				to += ` "` + d.Title + `"`
			}
			when := d.Time.Local().Format(time.DateTime)
			say(when, "  ", bold(d.How), dim("  "+count(d.Bytes, "byte")+"  "+text.OneLine(to)))
			for _, r := range d.Records {
				say("  ", accent(cmp.Or(r.Now, r.ID)), "  ", r.Title)
				say(dim("    " + r.Why))
			}
		}
		if len(all) == 0 {
			say("no agent has been given anything on this machine")
		}
	})
}

func stats(c call) error {
	s, err := use(c, usage.Summarise, c.Int("limit"))
	if err != nil {
		return err
	}
	return show(c.Context, s, func() {
		say(bold("Records"))
		for _, kind := range s.Kinds {
			say(fmt.Sprintf("%6d  ", kind.Records), kind.Name)
		}
		say(bold("\nWeek of     injections    bytes  tool replies    bytes"))
		for _, w := range s.Weeks {
			say(fmt.Sprintf("%s  %10d %8d  %12d %8d", w.Start, w.Injections, w.Bytes, w.Replies, w.ReplyBytes))
		}
		if len(s.MostUsed) > 0 {
			say(bold("\nMost used"))
		}
		for _, r := range s.MostUsed {
			say(fmt.Sprintf("%6d  ", r.Uses), accent(r.ID), "  ", r.Title)
		}
		say(bold(fmt.Sprint("\nNever used: ", s.Unused)), dim("  `memorize list --unused` has them all"))
		for _, r := range s.NeverUsed {
			say("        ", accent(r.ID), "  ", r.Title)
		}
	})
}

func mute(c call) error {
	if c.NArg() == 0 {
		muted, err := get(c, usage.Muted)
		if err != nil {
			return err
		}
		return showMatches(c, rank.Unranked(muted...), "", "no record is muted")
	}
	on := c.Command.Name == "mute"
	ids, err := get(c, func(w *workspace.Workspace) ([]string, error) { return usage.Mute(w, c.refs(), on) })
	if err != nil {
		return err
	}
	status, next := "unmuted", ""
	if on {
		status, next = "muted", "; a search still finds it, and `memorize unmute` takes this back"
	}
	return showChanged(c, map[string]any{"status": status}, status, ids, next)
}
