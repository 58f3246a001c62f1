package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/edit"
	"memorize/internal/usecase/inject"
	"memorize/internal/usecase/usage"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

const listLimit = 20

func findCommands() []*cli.Command {
	return []*cli.Command{
		{
			Name:      "search",
			Usage:     "find records by meaning and keywords",
			ArgsUsage: "QUERY",
			Flags:     filterFlags(limitFlag(browse.DefaultLimit)),
			Action:    withStores(0, unlimited, search),
		},
		{
			Name:      "recall",
			Usage:     "print what a hook would inject for a prompt",
			ArgsUsage: "PROMPT",
			Flags: []cli.Flag{
				&cli.BoolFlag{Name: "explain", Usage: "say why each candidate is in or out"},
				&cli.BoolFlag{Name: "first", Usage: "as a conversation's first prompt, with the briefing"},
				&cli.BoolFlag{Name: "command", Usage: "take it as a shell command, and print the rules that would hold it up"},
			},
			Action: withStores(1, unlimited, recallPrompt),
		},
		{
			Name:  "list",
			Usage: "list records, newest first",
			Flags: filterFlags(
				limitFlag(listLimit),
				&cli.StringFlag{Name: "cursor", Usage: "go on from the `CURSOR` of an earlier list"},
			),
			Action: withStores(0, 0, list),
		},
		{
			Name:      "show",
			Usage:     "print one record or conversation whole",
			ArgsUsage: "ID",
			Action:    withStores(1, 1, showRecord),
		},
		{
			Name:      "why",
			Usage:     "tell which commit and which conversation wrote a line, and why",
			ArgsUsage: "FILE:LINE",
			Action:    withStores(1, 1, explainLine),
		},
		{
			Name:      "topics",
			Usage:     "list the topics, or rename or merge one",
			ArgsUsage: "[rename OLD NEW]",
			Action:    withStores(0, 3, topics),
		},
		{
			Name:  "ui",
			Usage: "browse and edit in a local web page",
			Flags: []cli.Flag{
				&cli.IntFlag{Name: "port", Usage: "listen on `PORT`", DefaultText: "the last one, or any that is free"},
				&cli.BoolFlag{Name: "no-open", Usage: "only print the address"},
			},
			Action: serveUI,
		},
	}
}

func search(c call) error {
	c.pool.Index.Start()
	filter, err := c.filter()
	if err != nil {
		return err
	}
	s := browse.Question{Limit: c.Int("limit"), Filter: filter}
	switch {
	case c.NArg() > 0:
		s.Text, err = textOf(c.Args().Slice())
	case !filter.IsBounded():
		err = countArgs(c.Context, 1, unlimited)
	case !c.IsSet("limit"):
		s.Limit = listLimit
	}
	if err != nil {
		return err
	}
	found, err := use(c, browse.Search, s)
	if err != nil {
		return err
	}
	return showMatches(c, found, "", "nothing matches")
}

func list(c call) error {
	filter, err := c.filter()
	if err != nil {
		return err
	}
	page, err := use(c, browse.List, browse.Listing{
		Filter: filter,
		Limit:  c.Int("limit"),
		Cursor: c.String("cursor"),
	})
	if err != nil {
		return err
	}
	none := "no records; `memorize add` stores one"
	if c.isFiltered() {
		none = "no records match"
	}
	return showMatches(c, rank.Unranked(page.Items...), page.Next, none)
}

func showRecord(c call) error {
	it, err := use(c, browse.Get, c.ref())
	if err != nil {
		return err
	}
	counts, err := get(c, usage.Counts)
	if err != nil {
		return err
	}
	whole := it.Whole()
	whole.Uses = new(counts[it.ID].Count)
	used := count(*whole.Uses, "time")
	if it.Kind == record.Rule {
		whole.Held = new(counts[it.ID].Held)
		used = usesOfRule(whole)
	}
	for _, turn := range it.Turns {
		whole.Turns = append(whole.Turns, turn.Public())
	}
	return show(c.Context, whole, func() {
		sayHeading(it, 0, it.Text)
		fact := func(name string, values ...string) {
			for _, value := range values {
				if value != "" {
					say(dim(fmt.Sprintf("  %-9s", name)), text.OneLine(value))
				}
			}
		}
		if it.In == view.Team {
			fact("project", "this one, shared through git")
		} else {
			fact("project", cmp.Or(it.Project, "all"))
		}
		fact("author", it.Author)
		if whole.EditedAt != "" {
			fact("created", (&record.Record{Attrs: record.Attrs{Created: it.Created}}).Date())
		}
		fact("version", whole.Seen)
		fact("used", used)
		for _, file := range it.Files {
			fact("cites", file.String())
		}
		fact("sources", strings.Join(it.Sources, " "))
		fact("answers", it.SourceQuestions...)
		fact("replaces", it.Replaces)
		fact("metadata", string(whole.Metadata))
		say()
		if title := cmp.Or(it.Name, it.Question); title != "" {
			say(bold(title), "\n")
		}
		say(it.Transcript())
	})
}

func topics(c call) error {
	if c.NArg() > 0 {
		return renameTopic(c)
	}
	cells, err := get(c, browse.Tally)
	if err != nil {
		return err
	}
	o := browse.OverviewOf(cells)
	return show(c.Context, map[string]any{"topics": o.Topics}, func() {
		for _, t := range o.Topics {
			say(dim(fmt.Sprintf("%6d  ", t.Records)), text.OneLine(t.Name))
		}
		if len(o.Topics) == 0 {
			say("no topics yet")
		}
	})
}

func renameTopic(c call) error {
	if c.NArg() != 3 || c.Args().First() != "rename" {
		return errors.New("use: memorize topics rename OLD NEW, with quotes around a name that has a space")
	}
	to := c.Args().Get(2)
	ids, err := get(c, func(w *workspace.Workspace) ([]string, error) { return edit.RenameTopic(w, c.Args().Get(1), to) })
	if err != nil {
		return err
	}
	return show(c.Context, map[string]any{"status": "renamed", "topic": to, "count": len(ids), "ids": ids}, func() {
		say("moved ", count(len(ids), "record"), " to the topic ", bold(to), dim(undoHint))
	})
}

func recallPrompt(c call) error {
	prompt, err := textOf(c.Args().Slice())
	if err != nil {
		return err
	}
	if c.Bool("command") {
		return recallCommand(c, prompt)
	}
	out, err := get(c, func(w *workspace.Workspace) (inject.Explained, error) {
		return inject.Explain(w, prompt, c.Bool("first"))
	})
	if err != nil {
		return err
	}
	out.Notice = c.notice()
	if !c.Bool("explain") {
		out.Candidates = nil
		out.Silence = ""
	}
	return show(c.Context, out, func() {
		switch {
		case out.Block != "":
			say(out.Block)
		case c.Bool("explain"):
			say("nothing would be injected\n", dim(out.Silence))
		case isTerminal(os.Stderr):
			warn("nothing would be injected; --explain says why")
		}
		for _, k := range out.Candidates {
			verdict := dim("out")
			if k.In {
				verdict = bold("in ")
			}
			say("\n", verdict, " ", accent(k.ID), "  ", k.Title)
			words := cmp.Or(strings.Join(k.Words, " "), "none")
			say(dim(fmt.Sprintf("    cosine %.2f, closeness %.2f, words: %s; %s",
				k.Cosine, k.Closeness, words, k.Why)))
		}
	})
}

func recallCommand(c call, line string) error {
	reason, err := use(c, inject.TryLine, line)
	if err != nil {
		return err
	}
	return show(c.Context, inject.Explained{Block: reason}, func() {
		if reason != "" {
			say(reason)
		} else if isTerminal(os.Stderr) {
			warn("no rule would hold it up")
		}
	})
}
