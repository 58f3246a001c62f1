package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"memorize/embed"
	"memorize/hooks"
	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/doctor"
	"memorize/internal/install"
	"memorize/internal/record"
)

func installFlags(more ...cli.Flag) []cli.Flag {
	return append([]cli.Flag{
		&cli.StringSliceFlag{
			Name:        "platform",
			Usage:       "a `CLIENT`: " + client.Names() + " or all",
			DefaultText: "those found",
		},
		&cli.BoolFlag{Name: "global", Usage: "for all your projects, not only this one"},
		&cli.StringFlag{Name: "type", Value: "all", Usage: "`read` (recall), write (capture and guard) or all"},
		&cli.BoolFlag{Name: "dry-run", Usage: "only say what would change"},
	}, more...)
}

func setupCommands() []*cli.Command {
	return []*cli.Command{
		{
			Name:   "install",
			Usage:  "register the server and the hooks with your agents",
			Flags:  installFlags(),
			Action: installClients,
		},
		{
			Name:  "uninstall",
			Usage: "take them out again; memories stay",
			Flags: installFlags(&cli.BoolFlag{
				Name:  "remove-sessions",
				Usage: "also clear the markers of what each conversation was shown",
			}),
			Action: uninstallClients,
		},
		{
			Name:  "setup",
			Usage: "fetch the model and its runtime now",
			Flags: []cli.Flag{&cli.StringFlag{
				Name:  "languages",
				Value: "english",
				Usage: "`all` also fetches the model for other languages",
			}},
			Action: setup,
		},
		{
			Name:   "doctor",
			Usage:  "check everything, and name the fixes",
			Action: runDoctor,
		},
		{
			Name:      "completion",
			Usage:     "print a completion script",
			ArgsUsage: "bash|zsh|fish",
			Action:    completion,
		},
		{
			Name:      "hook",
			Usage:     "answer one event on stdin; agents call this",
			ArgsUsage: "CLIENT",
		},
	}
}

func setup(c *cli.Context) error {
	cfg, err := settings(c)
	if err != nil {
		return err
	}
	languages := strings.ToLower(c.String("languages"))
	if languages != "all" && languages != "english" {
		return fmt.Errorf("--languages is %.40q; use all or english", languages)
	}
	if err := fetch(c, cfg); err != nil {
		return err
	}
	// A second model that is there already is mended too.
	if languages == "all" || embed.HasLanguages() && !cfg.EnglishOnly {
		if err := fetchLanguages(c); err != nil {
			return err
		}
	}
	if languages == "all" && cfg.EnglishOnly {
		warn("MEMORIZE_LANGUAGES is english, so the model for other languages will not be used")
	}
	library, _ := embed.CheckRuntime() // both have just loaded
	model, _ := embed.ModelPath(cfg.ModelDir)
	return show(c, map[string]string{"runtime": library, "model": model}, func() {
		say("ready")
		say(dim("runtime  "), library, dim("\nmodel    "), model)
	})
}

func fetch(c *cli.Context, cfg *config.Config) error {
	embed.Recheck()
	if err := embed.Fetch(c.Context, cfg.ModelDir, progress.Download); err != nil {
		return err
	}
	_, err := embed.Load(cfg.ModelDir)
	return err
}

func fetchLanguages(c *cli.Context) error {
	if err := embed.FetchLanguages(c.Context, progress.Download); err != nil {
		return err
	}
	_, err := embed.Unmapped() // so that no hook has to prepare it
	return err
}

func request(c *cli.Context) (req install.Request, cfg *config.Config, err error) {
	if err := countArgs(c, 0, 0); err != nil {
		return req, nil, err
	}
	if cfg, err = settings(c); err != nil {
		return req, nil, err
	}
	req = install.Request{
		Project: cfg.Project,
		Global:  c.Bool("global"),
		DryRun:  c.Bool("dry-run"),
		Flags: config.Flags{
			DBPath:   config.Absolute(".", c.String("db-path")),
			ModelDir: config.Absolute(".", c.String("model-dir")),
		},
	}
	switch c.String("type") {
	case "read":
		req.Jobs = []client.Job{client.Recall, client.ToolRecall}
	case "write":
		req.Jobs = []client.Job{client.Capture, client.Guard}
	case "all":
		req.Jobs = client.Jobs
	default:
		return req, nil, fmt.Errorf("--type is %.40q; use read, write or all", c.String("type"))
	}
	if cfg.Project.IsHome() && !req.Global {
		warn("the project here is your home folder, so this is for all your projects, as with --global")
		req.Global = true
	}
	platforms := strings.Join(c.StringSlice("platform"), ",")
	for _, name := range strings.FieldsFunc(platforms, func(r rune) bool { return r == ',' }) {
		name = strings.TrimSpace(name)
		named, err := client.Named(name)
		switch {
		case name == "all":
			req.Clients = within(req.Global, client.All)
		case err != nil:
			return req, nil, fmt.Errorf("--platform: %w", err)
		case named.Successor != nil && named.Successor.Found():
			req.Clients = record.Union(req.Clients, within(req.Global, []*client.Client{named, named.Successor}))
		default:
			req.Clients = record.Union(req.Clients, []*client.Client{named})
		}
	}
	return req, cfg, nil
}

// within leaves out the clients that have no settings for a project, unless the scope is global.
func within(global bool, clients []*client.Client) []*client.Client {
	isLeftOut := func(k *client.Client) bool { return !global && k.Project.Server == "" }
	return slices.DeleteFunc(slices.Clone(clients), isLeftOut)
}

func installClients(c *cli.Context) error {
	req, cfg, err := request(c)
	if err != nil {
		return err
	}
	if req.Clients == nil {
		found := client.Present()
		req.Clients = within(req.Global, found)
		if len(req.Clients) == 0 {
			req.Clients = found // to be told why not
		}
	}
	if len(req.Clients) == 0 {
		return errors.New("no coding agent was found; name one with --platform: " + client.Names())
	}
	report, err := install.Install(req)
	if len(report.Clients) == 0 {
		return err
	}
	// Hooks never download.
	if _, missing := embed.ModelPath(cfg.ModelDir); missing != nil && !req.DryRun && cfg.Server.URL == "" {
		if failure := fetch(c, cfg); failure != nil {
			warn("recall will go by keywords alone: " + failure.Error())
		}
	}
	err = errors.Join(err, show(c, report, func() {
		sayChanges(report, req.DryRun)
		say(bold("\nStill to do"))
		for _, name := range report.Clients {
			k, _ := client.Named(name) // it came from the table
			say("  ", k.Title, ": ", k.Approval)
		}
		for _, warning := range report.Warnings {
			say("  ", alert(warning))
		}
	}))
	if c.Bool("json") || req.DryRun || cfg.Server.URL != "" {
		return err
	}
	return errors.Join(err, withAgentsStores(c, cfg, bringWhatYouHave))
}

func sayChanges(report install.Report, dryRun bool) {
	for _, change := range report.Changes {
		if dryRun {
			say(dim("would have "), change.Action, " ", change.Path)
		} else {
			say(change.Action, " ", change.Path)
		}
	}
	if len(report.Changes) == 0 {
		say("nothing to change")
	}
}

func uninstallClients(c *cli.Context) error {
	req, _, err := request(c)
	if err != nil {
		return err
	}
	if req.Clients == nil {
		req.Clients = client.All
	}
	report, err := install.Uninstall(req)
	if c.Bool("remove-sessions") && !req.DryRun {
		err = errors.Join(err, hooks.RemoveMarkers())
	}
	return errors.Join(err, show(c, report, func() {
		sayChanges(report, req.DryRun)
		if len(report.Changes) == 0 && !req.Global {
			say(dim("this was for the project; --global is for your own settings"))
		}
		if c.Bool("remove-sessions") && !req.DryRun {
			say("cleared the conversations' markers")
		}
	}))
}

func runDoctor(c *cli.Context) error {
	cfg, err := settings(c)
	if err != nil {
		return err
	}
	checks := doctor.Run(c.Context, cfg)
	failed := slices.DeleteFunc(slices.Clone(checks), func(k doctor.Check) bool { return k.State != doctor.Failed })
	err = show(c, map[string]any{"ok": len(failed) == 0, "checks": checks}, func() {
		styles := map[string]func(string) styled{doctor.OK: dim, doctor.Note: accent, doctor.Failed: alert}
		for _, k := range checks {
			style := styles[k.State]
			say(style(fmt.Sprintf("%-5s", k.State)), bold(fmt.Sprintf("%-17s", k.Name)), k.Detail)
		}
	})
	if len(failed) > 0 {
		return errors.New(count(len(failed), "check") + " failed")
	}
	return err
}
