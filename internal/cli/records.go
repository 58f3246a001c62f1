package cli

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"memorize/internal/files"
	"memorize/internal/memory"
	"memorize/internal/shell"
	"memorize/internal/text"
)

func recordFlags(more ...cli.Flag) []cli.Flag {
	return append([]cli.Flag{
		&cli.StringFlag{Name: "question", Aliases: []string{"q"}, Usage: "the `QUESTION` that the text answers"},
		&cli.StringFlag{Name: "topic", Aliases: []string{"t"}, Usage: "a short `SUBJECT`"},
		&cli.BoolFlag{Name: "pin", Aliases: []string{"pinned"}, Usage: "show it at the start of every conversation"},
		&cli.StringSliceFlag{Name: "file", Usage: "cite `PATH` or PATH:10-30, and be told when it changes"},
	}, more...)
}

func scopeFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "scope", Value: "project", Usage: "`project`, or global for all your projects"},
		&cli.BoolFlag{Name: "global", Usage: "the same as --scope global"},
	}
}

func (c call) scope() string {
	if c.Bool("global") {
		return "global"
	}
	return c.String("scope")
}

func recordCommands() []*cli.Command {
	const category = "Records"
	return []*cli.Command{
		{
			Name:      "add",
			Category:  category,
			Usage:     "store a note, or with --question an answer",
			ArgsUsage: "[TEXT, or stdin]",
			Flags:     recordFlags(scopeFlags()...),
			Action:    withMemory(0, unlimited, add),
		},
		{
			Name:      "edit",
			Category:  category,
			Usage:     "change a record; with nothing to go by, in $EDITOR",
			ArgsUsage: "ID [TEXT, or stdin]",
			Flags: recordFlags(
				&cli.StringFlag{Name: "text", Usage: "the new `TEXT`"},
				&cli.BoolFlag{Name: "unpin", Usage: "take a pin back"},
			),
			Action: withMemory(1, unlimited, edit),
		},
		{
			Name:      "forget",
			Category:  category,
			Usage:     "delete records",
			ArgsUsage: "ID...",
			Flags:     []cli.Flag{&cli.BoolFlag{Name: "purge", Usage: "erase them and their history for good"}},
			Action:    withMemory(1, unlimited, forget),
		},
	}
}

// textOf joins the words, or reads stdin if there are none or "-".
func textOf(words []string) (string, error) {
	if joined := strings.Join(words, " "); len(words) > 0 && joined != "-" {
		return joined, nil
	}
	if isTerminal(os.Stdin) {
		warn("type the text, and end it with Ctrl-D")
	}
	return readInput()
}

// cited reads --file from the working folder, as a shell completes it.
func (c call) cited() []string {
	var paths []string
	for _, path := range c.StringSlice("file") {
		path, _ = filepath.Abs(path) // config.Load has used the working folder
		paths = append(paths, path)
	}
	return paths
}

func add(c call) error {
	body, err := textOf(c.Args().Slice())
	if err != nil {
		return err
	}
	saved, err := c.Add(c.ctx, memory.Draft{
		Question: c.String("question"),
		Text:     body,
		Topic:    c.String("topic"),
		Scope:    c.scope(),
		Pinned:   c.Bool("pin"),
		Files:    c.cited(),
	})
	if err != nil {
		return err
	}
	return showSaved(c, saved)
}

func showSaved(c call, saved memory.Saved) error {
	warn(saved.Notice)
	return show(c.Context, saved, func() {
		if saved.Duplicate {
			saved.Status = "already stored"
		}
		say(saved.Status, " ", accent(saved.ID), " in ", bold(saved.Topic))
		sayRedacted(saved.Redacted)
		for _, s := range saved.Similar {
			say(dim("similar to " + s.ID + ": " + text.Clip(text.OneLine(cmp.Or(s.Question, s.Text)), 70)))
		}
	})
}

func sayRedacted(kinds []string) {
	if len(kinds) > 0 {
		say(alert("secrets were replaced by [REDACTED]: " + strings.Join(kinds, ", ")))
	}
}

func edit(c call) (err error) {
	given := func(flag string) *string {
		if !c.IsSet(flag) {
			return nil
		}
		return new(c.String(flag))
	}
	id, words := c.Args().First(), c.Args().Tail()
	e := memory.Edit{Text: given("text"), Question: given("question"), Topic: given("topic"), Files: c.cited()}
	if c.IsSet("pin") || c.IsSet("unpin") {
		e.Pinned = new(c.Bool("pin") && !c.Bool("unpin"))
	}
	var body string
	bare := e.IsEmpty() && len(words) == 0
	switch {
	case len(words) > 0 && e.Text != nil:
		return errors.New("the text is given twice; put all of it in quotes after --text")
	case bare && isTerminal(os.Stdin):
		body, err = inEditor(c, id)
		e.Text = &body
	case bare || len(words) > 0:
		body, err = textOf(words)
		e.Text = &body
	}
	if err != nil {
		return err
	}
	saved, err := c.Update(c.ctx, id, e)
	if err != nil {
		return err
	}
	return showSaved(c, saved)
}

func inEditor(c call, id string) (string, error) {
	hit, err := c.Get(c.ctx, id)
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "memorize")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, hit.ID+".md")
	if err := os.WriteFile(path, []byte(hit.Text+"\n"), 0o600); err != nil {
		return "", err
	}
	words := append(shell.Split(cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")), path)
	editor := exec.Command(words[0], words[1:]...)
	editor.Stdin, editor.Stdout, editor.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := editor.Run(); err != nil {
		return "", errors.New("the editor failed: " + err.Error() + "; set EDITOR, or use --text")
	}
	return files.ReadText(path, 1<<20)
}

func forget(c call) error {
	remove := c.Delete
	status, next := "deleted", "`memorize undo` takes this back"
	if c.Bool("purge") {
		remove = c.Purge
		status, next = "purged", "a commit that has the text keeps it"
	}
	ids, err := remove(c.ctx, c.Args().Slice()...)
	if err != nil {
		return err
	}
	return show(c.Context, map[string]any{"status": status, "id": ids[0], "ids": ids}, func() {
		say(status, " ", accent(strings.Join(ids, " ")), dim("; "+next))
	})
}
