package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"memorize/hooks"
	"memorize/internal/exchange"
	"memorize/internal/files"
	"memorize/internal/memory"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/text"
)

func exchangeCommands() []*cli.Command {
	const category = "Team"
	return []*cli.Command{
		{
			Name:      "import",
			Category:  category,
			Usage:     "take in snapshots, JSON Lines, Markdown, or your agents' transcripts",
			ArgsUsage: "FILE|FOLDER|-... or --history",
			Flags: append(scopeFlags(),
				&cli.BoolFlag{Name: "history", Usage: "take in the conversations that are on this machine"},
			),
			Action: withMemory(0, unlimited, importFiles),
		},
		{
			Name:     "export",
			Category: category,
			Usage:    "print the records as JSON Lines or Markdown; sessions only on request",
			Flags:    filterFlags(&cli.StringFlag{Name: "format", Value: "jsonl", Usage: "`jsonl` or markdown"}),
			Action:   withMemory(0, 0, export),
		},
	}
}

func importFiles(c call) error {
	if c.Bool("history") && c.NArg() == 0 {
		return importHistory(c)
	}
	if c.Bool("history") || c.NArg() == 0 {
		return errors.New("give either files or --history; see `memorize import --help`")
	}
	var items []exchange.Item
	var problems []string
	for _, arg := range c.Args().Slice() {
		paths, err := filesIn(arg)
		if err != nil {
			return err
		}
		for _, path := range paths {
			more, skipped, err := readItems(path)
			if err != nil {
				return fmt.Errorf("%w (nothing was imported)", err)
			}
			items = append(items, more...)
			problems = append(problems, skipped...)
		}
	}
	out, err := c.Import(c.ctx, items, c.scope())
	if err != nil {
		return err
	}
	out.Problems = append(problems, out.Problems...)
	err = show(c.Context, out, func() {
		deleted := ""
		if out.Deleted > 0 {
			deleted = fmt.Sprintf(", and deleted %d as the snapshot has it", out.Deleted)
		}
		say("imported ", count(out.Added, "record"), deleted, "; ", out.Known, " already known")
		if out.Gone > 0 {
			say("left out ", count(out.Gone, "record"),
				" that had been deleted or edited here; `memorize add` stores one again")
		}
		sayRedacted(out.Redacted)
	})
	if len(out.Problems) > 0 {
		return errors.New(strings.Join(out.Problems, "\n"))
	}
	return err
}

// filesIn takes of a folder its Markdown files.
func filesIn(path string) (paths []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // reading it gives the error
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && slices.Contains([]string{".git", "node_modules"}, entry.Name()) {
			return fs.SkipDir
		}
		if !entry.IsDir() && exchange.IsMarkdown(name) {
			paths = append(paths, filepath.Join(path, name))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s has no Markdown files; name a snapshot or a JSON Lines file itself", path)
	}
	return paths, nil
}

func readItems(path string) (items []exchange.Item, problems []string, err error) {
	name := path
	if path == "-" {
		name = "stdin"
		path, err = spoolInput(exchange.Limit(name))
		defer os.Remove(path)
		if err != nil {
			return nil, nil, err
		}
	}
	content, err := files.ReadText(path, exchange.Limit(name))
	if err != nil {
		return nil, nil, err
	}
	return exchange.Parse(name, content)
}

// spoolInput copies stdin into a file, so that input over the limit is refused without being held in memory.
func spoolInput(limit int64) (path string, err error) {
	f, err := os.CreateTemp("", "memorize")
	if err != nil {
		return "", err
	}
	size, err := io.Copy(f, io.LimitReader(os.Stdin, limit+1))
	if size > limit {
		err = fmt.Errorf("stdin is over the limit of %d MB; split it", limit>>20)
	}
	return f.Name(), errors.Join(err, f.Close())
}

func importHistory(c call) error {
	all := hooks.Transcripts()
	done := bar("reading "+count(len(all), "transcript"), int64(max(len(all), 1)), false)
	saved := 0
	skipped := map[string]int{}
	var failures []error
	for _, t := range all {
		why, err := t.Take(c.ctx, c.Memory)
		switch {
		case c.ctx.Err() != nil:
			return c.ctx.Err()
		case err != nil:
			failures = append(failures, err)
			skipped["that could not be read"]++
		case why != "":
			skipped[why]++
		default:
			saved++
		}
		_ = done.Add(1) // the bar is only a help
	}
	done.Close()
	err := show(c.Context, map[string]any{"transcripts": len(all), "added": saved, "skipped": skipped}, func() {
		say("imported ", count(saved, "conversation"), " from ", count(len(all), "transcript"))
		for _, why := range slices.Sorted(maps.Keys(skipped)) {
			say("skipped ", skipped[why], " ", why)
		}
	})
	// Keywords find them from here on, and a server goes on with the vectors if this is stopped.
	return errors.Join(append(failures, err, c.Embed(c.ctx))...)
}

func export(c call) error {
	filter, err := c.filter()
	if err != nil {
		return err
	}
	if filter.Kinds == nil {
		filter.Kinds = record.Shareable
	}
	markdown := slices.Contains([]string{"markdown", "md"}, c.String("format"))
	if !markdown && c.String("format") != "jsonl" {
		return fmt.Errorf("--format is %.40q; use jsonl or markdown", c.String("format"))
	}
	out := bufio.NewWriter(os.Stdout)
	var records []*record.Record
	err = c.Each(c.ctx, memory.Listing{Filter: filter}, func(h *recall.Hit) error {
		if !markdown {
			return exchange.WriteLine(out, &h.Record, h.Shared)
		}
		if !h.Merged { // its knowledge has the text
			records = append(records, &h.Record)
		}
		return nil
	})
	if err != nil {
		return errors.Join(err, out.Flush())
	}
	if markdown {
		fmt.Fprint(out, text.Printable(exchange.Markdown(records)))
	}
	return out.Flush()
}
