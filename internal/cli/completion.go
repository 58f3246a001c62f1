package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// completion writes static scripts. The library's own for bash run the command being typed once it has a "--".
func completion(c *cli.Context) error {
	script := ""
	switch c.Args().First() {
	case "fish":
		script, err := c.App.ToFishCompletion()
		fmt.Print(script)
		return err
	case "zsh":
		script = "autoload -U +X compinit bashcompinit\n(( $+functions[compdef] )) || compinit\nbashcompinit\n"
	case "bash":
	default:
		return errors.New("name a shell: memorize completion bash, zsh or fish")
	}
	var names []string
	script += "_memorize() {\n  local word=${COMP_WORDS[COMP_CWORD]} choices\n  case ${COMP_WORDS[1]} in\n"
	for _, command := range c.App.VisibleCommands() {
		names = append(names, command.Name)
		script += fmt.Sprintf("    %s) [[ $word == -* ]] && choices=%q ;;\n", command.Name, flagNames(command.Flags))
	}
	script += fmt.Sprintf("    *) [[ $word == -* ]] && choices=%q || choices=%q ;;\n",
		flagNames(c.App.Flags), strings.Join(names, " "))
	script += "  esac\n  COMPREPLY=($(compgen -W \"$choices\" -- \"$word\"))\n}\n"
	script += "complete -o default -F _memorize memorize\n"
	fmt.Print(script)
	return nil
}

func flagNames(flags []cli.Flag) string {
	var names []string
	for _, f := range flags {
		names = append(names, "--"+f.Names()[0])
	}
	return strings.Join(names, " ")
}
