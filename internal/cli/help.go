package cli

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"
)

var everyday = []string{"install", "learn", "review", "search", "show", "add", "edit", "forget", "undo", "ui", "doctor"}

func shortHelp(commands []*cli.Command) string {
	help := "memorize: long-term memory for coding agents. Alone, it shows the state and the next step.\n\n"
	for _, name := range everyday {
		at := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.Name == name })
		help += fmt.Sprintf("  %-9s%s\n", name, commands[at].Usage)
	}
	return help + "\n`memorize COMMAND --help` has its flags. `memorize help all` has the rest: teams, import, upkeep and the server.\n"
}

func helpCommand() *cli.Command {
	return &cli.Command{
		Name:      "help",
		Aliases:   []string{"h"},
		Usage:     "describe the everyday commands, one command, or all",
		ArgsUsage: "[COMMAND|all]",
		Action: func(c *cli.Context) error {
			root := c.Lineage()[1]
			switch c.Args().First() {
			case "all":
				c.App.CustomAppHelpTemplate = ""
			case "":
			default:
				return cli.ShowCommandHelp(root, c.Args().First())
			}
			return cli.ShowAppHelp(root)
		},
		HideHelpCommand: true,
	}
}
