package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"memorize/internal/cite"
	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/edit"
	"memorize/internal/usecase/usage"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

func filterFlags(more ...cli.Flag) []cli.Flag {
	return append([]cli.Flag{
		&cli.StringFlag{Name: "topic", Aliases: []string{"t"}, Usage: "only this `TOPIC`"},
		&cli.StringFlag{Name: "kind", Usage: "only this `KIND`: qa, knowledge, note, rule or session"},
		&cli.StringFlag{Name: "project", Usage: "only this `PROJECT`: its name, . for this one, or global"},
		&cli.StringFlag{Name: "author", Usage: "only what this `USER` wrote or edited"},
		&cli.StringFlag{Name: "file", Usage: "only what is about this `PATH`, or PATH:12"},
		&cli.StringFlag{Name: "branch", Usage: "only conversations on this `BRANCH`"},
		&cli.StringFlag{Name: "since", Usage: "only from this `DATE`, such as 2026-01-31, 7d, yesterday or friday"},
		&cli.StringFlag{Name: "until", Usage: "only up to and on this `DATE`"},
		&cli.BoolFlag{Name: "unused", Usage: "only what no agent was given on this machine"},
		&cli.BoolFlag{Name: "learned", Usage: "only what was learned from conversations"},
	}, more...)
}

// isFiltered takes a blank value for none, so that an unset variable in a script does not select everything.
func (c call) isFiltered() bool {
	return c.Bool("unused") || c.Bool("learned") || slices.ContainsFunc(filterFlags(), func(f cli.Flag) bool {
		_, isText := f.(*cli.StringFlag)
		return isText && strings.TrimSpace(c.String(f.Names()[0])) != ""
	})
}

func (c call) filter() (view.Filter, error) {
	kinds, err := record.ParseKind(c.String("kind"))
	if err != nil {
		return view.Filter{}, err
	}
	bounds := browse.Bounds{
		Since:  c.String("since"),
		Until:  c.String("until"),
		File:   fromHere(c.String("file")),
		Branch: c.String("branch"),
		Author: c.String("author"),
	}
	return get(c, func(w *workspace.Workspace) (filter view.Filter, err error) {
		filter = view.Filter{Topic: c.String("topic"), Kinds: kinds}
		filter.Learned = c.Bool("learned")
		if name := c.String("project"); name != "" {
			filter.Project, err = browse.ProjectNamed(w, name)
		}
		if err == nil && c.Bool("unused") {
			err = usage.Unused(w, &filter)
		}
		err = cmp.Or(err, browse.Narrow(w, &filter, bounds))
		return filter, err
	})
}

// fromHere reads a path, with or without a line, as a shell has completed it. One that is not there is from the project's root.
func fromHere(spec string) string {
	if c, _ := cite.Parse(spec); c.Path != "" && files.Exists(c.Path) { // the use case reports a bad line
		return config.Absolute(".", spec)
	}
	return spec
}

const maxPreviewed = 10

// chosen returns the records among the arguments, or else those that pass the filters and applies, once the user agrees.
func (c call) chosen(verb, where string, applies func(*view.Item) bool) ([]workspace.Ref, error) {
	if c.isFiltered() == (c.NArg() > 0) {
		return nil, errors.New("give either ids or filters; use: " + c.Command.HelpName + " " + c.Command.ArgsUsage)
	}
	if c.NArg() > 0 {
		return c.refs(), nil
	}
	for _, f := range filterFlags() {
		if name := f.Names()[0]; c.IsSet(name) && strings.TrimSpace(c.String(name)) == "" {
			return nil, fmt.Errorf("--%s is blank; give it a value, or leave it out", name)
		}
	}
	filter, err := c.filter()
	if err != nil {
		return nil, err
	}
	page, err := use(c, browse.List, browse.Listing{Filter: filter, Limit: browse.Everything})
	if err != nil {
		return nil, err
	}
	if c.Bool("purge") {
		dead, err := use(c, edit.Erasable, filter)
		if err != nil {
			return nil, err
		}
		page.Items = append(page.Items, dead...)
	}
	var items []*view.Item
	var refs []workspace.Ref
	foreign, global := 0, 0
	for _, it := range page.Items {
		switch {
		case it.Foreign != "" && filter.Project == "":
			foreign++
		case applies(it):
			items = append(items, it)
			refs = append(refs, workspace.Ref{ID: it.ID, Seen: it.ID})
			if it.IsGlobal() {
				global++
			}
		}
	}
	if foreign > 0 {
		warn(fmt.Sprintf("this leaves alone %s of other projects; --project chooses one of those", count(foreign, "record")))
	}
	if global > 0 && filter.Project == "" {
		warn(fmt.Sprintf("this includes %s for all your projects; `--project .` leaves those out",
			count(global, "global record")))
	}
	if len(items) == 0 || c.Bool("yes") {
		return refs, nil
	}
	return refs, agree(verb, where, items)
}

func agree(verb, where string, items []*view.Item) error {
	what := count(len(items), "record")
	isSession := func(it *view.Item) bool { return it.Kind == record.Session }
	if others := len(slices.DeleteFunc(slices.Clone(items), isSession)); others < len(items) {
		what = count(others, "record") + " and " + count(len(items)-others, "conversation")
	}
	what += where
	if !isTerminal(os.Stdin) {
		return fmt.Errorf("this would %s %s; add --yes to go ahead, or see them with `memorize list`", verb, what)
	}
	for _, it := range items[:min(len(items), maxPreviewed)] {
		say(accent(it.ID), "  ", it.Title())
	}
	if more := len(items) - maxPreviewed; more > 0 {
		say(dim(fmt.Sprint("and ", more, " more")))
	}
	return askFirst(verb + " " + what + "?")
}

func askFirst(question string) error {
	if answer := ask(question + " [y/N]"); answer != "y" && answer != "yes" {
		return errors.New("nothing was changed")
	}
	return nil
}

// showChanged says what was done to some records: by their ids if those were given, and otherwise by their number.
func showChanged(c call, result map[string]any, done string, ids []string, next string) error {
	result["ids"] = append([]string{}, ids...)
	result["count"] = len(ids)
	if len(ids) > 0 {
		result["id"] = ids[0]
	}
	return show(c.Context, result, func() {
		switch {
		case len(ids) == 0:
			say("no record matches, so nothing was changed")
		case c.NArg() > 0:
			say(done, " ", accent(strings.Join(ids, " ")), dim(next))
		default:
			say(strings.TrimSuffix(done, " as"), " ", count(len(ids), "record"), dim(cmp.Or(next, undoHint)))
		}
	})
}

const undoHint = "; `memorize undo` takes this back"
