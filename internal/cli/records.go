package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/remote"
	"memorize/internal/secret"
	"memorize/internal/shell"
	"memorize/internal/text"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/edit"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

func recordFlags(more ...cli.Flag) []cli.Flag {
	return append([]cli.Flag{
		&cli.StringFlag{Name: "question", Aliases: []string{"q"}, Usage: "the `QUESTION` that the text answers"},
		&cli.StringFlag{Name: "topic", Aliases: []string{"t"}, Usage: "a short `SUBJECT`"},
		&cli.BoolFlag{Name: "pin", Aliases: []string{"pinned"}, Usage: "show it at the start of every conversation"},
		&cli.StringSliceFlag{Name: "file", Usage: "cite `PATH` or PATH:10-30, and be told when it changes"},
		&cli.BoolFlag{Name: "rule", Usage: "it says how to work, and comes in every conversation"},
		&cli.StringSliceFlag{Name: "before", Usage: "hold up this shell `COMMAND` once, with the rule as the reason"},
		&cli.StringSliceFlag{Name: "unless", Usage: "but not if it has this `WORD`"},
		&cli.StringSliceFlag{Name: "on", Usage: "give the rule when a file that matches `GLOB` is first touched"},
	}, more...)
}

func scopeFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "scope", Value: "project", Usage: "`project`, personal to keep it from the team, or global for all your projects"},
		&cli.BoolFlag{Name: "global", Usage: "the same as --scope global"},
	}
}

// scope is "" if the user has named none.
func (c call) scope() string {
	if c.Bool("global") {
		return "global"
	}
	if !c.IsSet("scope") {
		return ""
	}
	return c.String("scope")
}

func recordCommands() []*cli.Command {
	return []*cli.Command{
		{
			Name:      "add",
			Usage:     "store a note, an answer with --question, or a rule with --rule",
			ArgsUsage: "[TEXT, or stdin]",
			Flags: recordFlags(append(scopeFlags(),
				&cli.StringFlag{Name: "replaces", Usage: "correct the record with this `ID`, which is then deleted"},
			)...),
			Action: withStores(0, unlimited, add),
		},
		{
			Name:      "edit",
			Usage:     "change a record; with no text or flag, open it in $EDITOR",
			ArgsUsage: "ID [TEXT, or stdin]",
			Flags: recordFlags(
				&cli.StringFlag{Name: "text", Usage: "the new `TEXT`"},
				&cli.BoolFlag{Name: "unpin", Usage: "take a pin back"},
				&cli.StringFlag{Name: "version", Usage: "refuse unless the record is still at this `VERSION` or id"},
			),
			Action: withStores(1, unlimited, editRecord),
		},
		{
			Name:      "forget",
			Usage:     "delete records",
			ArgsUsage: "ID..., or filters",
			Flags: filterFlags(yesFlag(),
				&cli.BoolFlag{Name: "purge", Usage: "erase them and their history for good"}),
			Action: withStores(0, unlimited, forget),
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

func (c call) ruleEdit() (e edit.RuleEdit) {
	list := func(flag string) []string {
		if !c.IsSet(flag) {
			return nil
		}
		return append([]string{}, c.StringSlice(flag)...)
	}
	if c.IsSet("rule") {
		e.IsRule = new(c.Bool("rule"))
	}
	e.Before = list("before")
	e.Unless = list("unless")
	e.On = list("on")
	return e
}

func add(c call) error {
	c.pool.Index.Start()
	body, err := textOf(c.Args().Slice())
	if err != nil {
		return err
	}
	saved, err := use(c, edit.Add, edit.Draft{
		Question: c.String("question"),
		Text:     body,
		Topic:    c.String("topic"),
		Scope:    c.scope(),
		Pinned:   c.Bool("pin"),
		Files:    c.cited(),
		Replaces: c.String("replaces"),
		RuleEdit: c.ruleEdit(),
	})
	if err != nil {
		return err
	}
	return showSaved(c, saved)
}

func showSaved(c call, saved edit.Saved) error {
	saved.Notice = c.notice()
	return show(c.Context, saved, func() {
		if saved.Duplicate {
			saved.Status = "already stored"
		}
		say(saved.Status, " ", accent(saved.ID), " in ", bold(saved.Topic))
		if saved.Replaced != "" {
			say(dim("in place of " + saved.Replaced))
		}
		sayRedacted(saved.Redacted)
		for _, s := range saved.Similar {
			say(dim("similar to " + s.ID + ": " + text.Clip(text.OneLine(cmp.Or(s.Question, s.Text)), 70)))
		}
	})
}

func sayRedacted(kinds []string) {
	if slices.Contains(kinds, secret.PrivateKind) {
		say(alert("what stood between <private> tags was left out"))
	}
	if kinds = slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool { return kind == secret.PrivateKind }); len(kinds) > 0 {
		say(alert("secrets were replaced by [REDACTED]: " + strings.Join(kinds, ", ")))
	}
}

func editRecord(c call) error {
	given := func(flag string) *string {
		if !c.IsSet(flag) {
			return nil
		}
		return new(c.String(flag))
	}
	ref := workspace.Ref{ID: c.Args().First(), Seen: c.String("version")}
	words := c.Args().Tail()
	e := edit.Edit{Text: given("text"), Question: given("question"), Topic: given("topic"), Files: c.cited(), RuleEdit: c.ruleEdit()}
	if c.IsSet("pin") || c.IsSet("unpin") {
		e.Pinned = new(c.Bool("pin") && !c.Bool("unpin"))
	}
	bare := e.IsEmpty() && len(words) == 0
	switch {
	case len(words) > 0 && e.Text != nil:
		return errors.New("the text is given twice; put all of it in quotes after --text")
	case bare && isTerminal(os.Stdin):
		return editByHand(c, ref)
	case bare || len(words) > 0:
		body, err := textOf(words)
		if err != nil {
			return err
		}
		e.Text = &body
	}
	e.Approve = e.Text != nil || e.Before != nil
	saved, err := update(c, ref, e)
	if err != nil {
		return err
	}
	return showSaved(c, saved)
}

func update(c call, ref workspace.Ref, e edit.Edit) (edit.Saved, error) {
	return get(c, func(w *workspace.Workspace) (edit.Saved, error) { return edit.Update(w, ref, e) })
}

func editByHand(c call, ref workspace.Ref) error {
	it, err := use(c, browse.Get, ref)
	if err != nil {
		return err
	}
	return inEditor(c, it.Text, func(edited string) (edit.Saved, error) {
		return update(c, workspace.Ref{ID: it.ID, Seen: cmp.Or(ref.Seen, it.ID)}, edit.Edit{Text: &edited, Approve: true})
	})
}

// inEditor saves what the user makes of a text. If that fails, their file stays.
func inEditor(c call, start string, save func(string) (edit.Saved, error)) error {
	dir, err := os.MkdirTemp("", "memorize")
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "record.md")
	edited, err := runEditor(path, start)
	if err != nil {
		os.RemoveAll(dir)
		return err
	}
	saved, err := save(edited)
	if err != nil {
		return fmt.Errorf("%w\nyour text is in %s", err, path)
	}
	os.RemoveAll(dir)
	return showSaved(c, saved)
}

func runEditor(path, start string) (string, error) {
	if err := os.WriteFile(path, []byte(start+"\n"), 0o600); err != nil {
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
	remove := edit.Delete
	verb, next := "delete", undoHint
	if c.Bool("purge") {
		remove = edit.Purge
		verb, next = "purge", "; a commit that has the text keeps it"
	}
	refs, err := c.chosen(verb, "", func(*view.Item) bool { return true })
	if err != nil {
		return err
	}
	ids, err := use(c, remove, refs)
	if shared := remote.New(c.cfg); shared != nil && c.Bool("purge") && c.NArg() > 0 {
		ids, err = purgeOnServer(c, shared, ids, err)
	}
	if err != nil {
		return err
	}
	return showChanged(c, map[string]any{"status": verb + "d"}, verb+"d", ids, next)
}

// purgeOnServer follows a purge of the local stores, with its ids and its error. A record need only be in one of the two.
func purgeOnServer(c call, shared *remote.Server, ids []string, local error) ([]string, error) {
	if local != nil && !errors.As(local, new(workspace.NotFound)) {
		return nil, local
	}
	there, err := shared.Purge(c.ctx, c.Args().Slice())
	if local == nil && errors.Is(err, remote.ErrNotFound) {
		return ids, nil
	}
	if local == nil && err != nil {
		return nil, fmt.Errorf("it is purged on this machine, but %w", err)
	}
	return record.Union(ids, there), err
}
