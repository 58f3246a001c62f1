package cli

import (
	"cmp"
	"strings"

	"github.com/urfave/cli/v2"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/install"
	"memorize/internal/record"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/learn"
	"memorize/internal/usecase/review"
	"memorize/internal/view"
)

// connected returns the titles of the agents that have our server here, and the flags that they give it.
func connected(cfg *config.Config) (titles []string, flags config.Flags) {
	for _, agent := range client.Present() {
		for _, global := range []bool{true, false} {
			if r, err := install.Inspect(agent, cfg.Project, global); err == nil && r.Server != nil { // doctor names a fault
				titles = record.Union(titles, []string{agent.Title})
				flags = cmp.Or(r.ServerFlags(), flags)
			}
		}
	}
	return titles, flags
}

// withAgentsStores runs a call on the store that the agents use, which an earlier install may have named.
func withAgentsStores(c *cli.Context, cfg *config.Config, run func(call) error) error {
	_, flags := connected(cfg)
	cfg, err := config.Load(cfg.Project.Root, cmp.Or(flags, config.Flags{DBPath: cfg.DBPath, ModelDir: cfg.ModelDir}))
	if err != nil {
		return err
	}
	return runCall(c, cfg, run)
}

// status is `memorize` alone, at a terminal.
func status(c *cli.Context) error {
	cfg, err := settings(c)
	if err != nil {
		return err
	}
	sayIfShared(cfg)
	return withAgentsStores(c, cfg, sayStatus)
}

func sayStatus(c call) error {
	cells, err := get(c, browse.Tally)
	if err != nil {
		return err
	}
	name := c.cfg.Names()[0]
	here := map[record.Kind]int{}
	for _, cell := range cells {
		if cell.Project == name || cell.Project == view.NoProject {
			here[cell.Kind] += cell.Records
		}
	}
	waiting, err := use(c, learn.Waiting, "")
	if err != nil {
		return err
	}
	agents, _ := connected(c.cfg)
	learning := "when you run `memorize learn`"
	if c.cfg.Learn == "auto" {
		learning = "by itself"
	}
	say(bold("memorize "+config.Version), " in ", name)
	say(dim("  agents    "), cmp.Or(strings.Join(agents, ", "), "none is connected"))
	say(dim("  memory    "), count(here[record.Rule], "rule"), ", ", count(here[record.QA]+here[record.Knowledge], "answer"), ", ",
		count(here[record.Note], "note"), " and ", count(here[record.Session], "conversation"))
	say(dim("  learning  "), learning, "; ", count(waiting, "conversation"), " not read yet")

	var steps []*offer
	if agents == nil {
		steps = append(steps, &offer{command: "memorize install --global", gain: "connect your agents, unless you use the plugin"})
	}
	cases, err := get(c, review.Pressing)
	if err != nil {
		return err
	}
	if len(cases) > 0 {
		steps = append(steps, &offer{command: "memorize review", gain: "look at " + count(len(cases), "case") + " of new rules, or of records in doubt"})
	}
	saySteps(c, steps)
	say(dim("\n`memorize --help` lists the commands, and `memorize doctor` checks everything."))
	return nil
}
