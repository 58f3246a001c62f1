package cli

import (
	"slices"
	"strings"
	"unicode"

	"github.com/urfave/cli/v2"
)

// A commandLine has its flags sorted out from its arguments. Users type flags
// anywhere, and urfave/cli stops reading them at the first argument.
type commandLine struct {
	command     string
	flags, args []string
	unfinished  bool // the last flag lacks its value
}

func split(app *cli.App, words []string) (line commandLine) {
	for i := 0; i < len(words); i++ {
		word := words[i]
		name, _, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
		switch {
		case word == "--":
			line.args = append(line.args, words[i+1:]...)
			return line
		case isFlag(word, name):
			line.flags = append(line.flags, word)
			if hasValue || !takesValue(app, name) {
				continue
			}
			i++
			if i == len(words) {
				line.unfinished = true
				return line
			}
			line.flags = append(line.flags, words[i])
		case line.command == "":
			line.command = word
		default:
			line.args = append(line.args, word)
		}
	}
	return line
}

// isFlag leaves "- a bullet", "--force is needed" and "-1" as text.
func isFlag(word, name string) bool {
	return strings.HasPrefix(word, "-") && name != "" && unicode.IsLetter(rune(name[0])) &&
		!strings.ContainsFunc(name, unicode.IsSpace)
}

func takesValue(app *cli.App, name string) bool {
	flags := slices.Clone(app.Flags)
	for _, c := range app.Commands {
		flags = append(flags, c.Flags...)
	}
	return slices.ContainsFunc(flags, func(f cli.Flag) bool {
		return slices.Contains(f.Names(), name) && f.(cli.DocGenerationFlag).TakesValue()
	})
}

func (l commandLine) wantsHelp() bool {
	return slices.Contains(l.flags, "--help") || slices.Contains(l.flags, "-h")
}

func (l commandLine) ordered() []string {
	words := []string{"memorize"}
	if slices.Contains(l.flags, "--version") && l.command != "edit" { // which has a flag of that name
		return append(words, "--version")
	}
	if l.command != "" {
		words = append(words, l.command)
	}
	words = append(words, l.flags...)
	if len(l.args) == 0 || l.unfinished || l.wantsHelp() {
		return words
	}
	return append(append(words, "--"), l.args...)
}
