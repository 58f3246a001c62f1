package cli

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"memorize/internal/exchange"
	"memorize/internal/files"
	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/shell"
	"memorize/internal/text"
	"memorize/internal/usecase/backup"
	"memorize/internal/usecase/browse"
	"memorize/internal/view"
)

func exchangeCommands() []*cli.Command {
	return []*cli.Command{
		{
			Name:      "import",
			Usage:     "take in documents, other tools' memory, transcripts or a backup; alone, find what there is",
			ArgsUsage: "[FILE|FOLDER|-... or --history]",
			Flags: append(scopeFlags(),
				&cli.BoolFlag{Name: "history", Usage: "take in the conversations that are on this machine"},
				&cli.BoolFlag{Name: "dry-run", Usage: "only say what would be added, replaced and removed"},
				&cli.StringFlag{Name: "encoding", Usage: "read text files as `NAME`, such as windows-1252 or gbk"},
				yesFlag(),
			),
			Action: withStores(0, unlimited, importFiles),
		},
		{
			Name:   "export",
			Usage:  "print the records as JSON Lines or Markdown; sessions only on request",
			Flags:  filterFlags(&cli.StringFlag{Name: "format", Value: "jsonl", Usage: "`jsonl` or markdown"}),
			Action: withStores(0, 0, export),
		},
		{
			Name:      "backup",
			Usage:     "write everything, conversations and history too, to one file that import takes",
			ArgsUsage: "FILE",
			Action:    withStores(1, 1, writeBackup),
		},
	}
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
	listing := browse.Listing{Filter: filter, Turns: true, Limit: 1000}
	for more := true; more; more = listing.Cursor != "" {
		page, err := use(c, browse.List, listing)
		if err != nil {
			return errors.Join(err, out.Flush())
		}
		for _, it := range page.Items {
			if !markdown {
				fmt.Fprintln(out, exchange.Line(&it.Record, it.In == view.Team))
			} else if !it.Merged { // its knowledge has the text
				records = append(records, &it.Record)
			}
		}
		listing.Cursor = page.Next
	}
	if markdown {
		fmt.Fprint(out, text.Printable(exchange.Markdown(records)))
	}
	return out.Flush()
}

func writeBackup(c call) error {
	path := c.Args().First()
	if info, err := os.Stat(path); err == nil && (info.IsDir() || info.Size() > 0 && !exchange.IsBackup(path)) {
		return fmt.Errorf("%s is there already, and is no backup; name another file", path)
	}
	b, err := get(c, backup.Take)
	if err != nil {
		return err
	}
	var content bytes.Buffer
	if err := b.Write(&content); err != nil {
		return err
	}
	if path == "-" {
		_, err := content.WriteTo(os.Stdout)
		return err
	}
	if err := files.Replace(path, 0o600, &content); err != nil {
		return err
	}
	if project.Sees(path) {
		warn("git does not ignore " + path + ", and it has your private records; do not commit it")
	}
	records, conversations := b.Live()
	return show(c.Context, map[string]any{"file": path, "records": records, "conversations": conversations}, func() {
		say("wrote ", count(records, "record"), " and ", count(conversations, "conversation"), " to ", bold(path))
		say(dim("`memorize import " + shell.Quote(path) + "`, run in the same project, brings them back"))
	})
}
