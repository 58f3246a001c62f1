// Package rule tells whether a shell command or a file is one that a rule is about.
package rule

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxLineBytes = 128 << 10
	maxDepth     = 4 // of shells that start shells
	// unknown stands for a part of a word that only the shell can expand.
	unknown = "$?"
)

// A Command is the words of one program's call, without the variables and wrappers in front.
type Command []string

// Commands returns what a command line would run. It returns none for a line that it cannot read.
func Commands(line string) []Command { return commandsIn(line, 0) }

func commandsIn(line string, depth int) (all []Command) {
	if len(line) > maxLineBytes || depth > maxDepth {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, isCall := node.(*syntax.CallExpr); isCall && len(call.Args) > 0 {
			all = append(all, unwrapped(wordsOf(call), depth)...)
		}
		_, isDefinition := node.(*syntax.FuncDecl)
		return !isDefinition
	})
	return all
}

func wordsOf(call *syntax.CallExpr) (words Command) {
	for _, word := range call.Args {
		words = append(words, literal(word.Parts))
	}
	return words
}

var unescape = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, "$", `\ `, " ", `\'`, "'")

func literal(parts []syntax.WordPart) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(unescape.Replace(part.Value))
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(literal(part.Parts))
		default:
			word.WriteString(unknown)
		}
	}
	return word.String()
}

// wrappers run the rest of their words as a command. Each has its options that take a value.
var wrappers = map[string]string{
	"sudo": "-u -g", "env": "-u -C", "nice": "-n", "timeout": "-s -k", "xargs": "-n -I -P -L -d",
	"command": "", "exec": "", "nohup": "", "time": "", "npx": "-p", "bunx": "", "uvx": "",
	"uv run": "--with", "poetry run": "", "bundle exec": "", "pnpm exec": "",
}

var shells = []string{"sh", "bash", "zsh", "dash", "ksh"}

// unwrapped returns a command, and those that it is told to run.
func unwrapped(c Command, depth int) []Command {
	name := program(c[0])
	if name == "eval" {
		return commandsIn(strings.Join(c[1:], " "), depth+1)
	}
	givesScript := func(word string) bool { return isOption(word) && word[1] != '-' && strings.HasSuffix(word, "c") }
	if at := slices.IndexFunc(c, givesScript); slices.Contains(shells, name) && at > 0 && at+1 < len(c) {
		return commandsIn(c[at+1], depth+1)
	}
	rest := c.wrapped()
	if len(rest) == 0 || depth > maxDepth {
		return []Command{c}
	}
	return append([]Command{c}, unwrapped(rest, depth+1)...)
}

// wrapped returns the command that a wrapper runs, or the script that a shell does.
func (c Command) wrapped() Command {
	name, rest := program(c[0]), c[1:]
	valued, wraps := wrappers[name]
	if !wraps && len(rest) > 0 {
		valued, wraps = wrappers[name+" "+rest[0]]
		rest = rest[1:]
	}
	if slices.Contains(shells, name) && !slices.Contains(c, "-n") {
		wraps, rest = true, c[1:]
	}
	if !wraps || name == "command" && c.has("-v") {
		return nil
	}
	for len(rest) > 0 && (isOption(rest[0]) || strings.Contains(rest[0], "=") || strings.IndexAny(rest[0], "0123456789") == 0) {
		if slices.Contains(strings.Fields(valued), rest[0]) && len(rest) > 1 {
			rest = rest[1:]
		}
		rest = rest[1:]
	}
	return rest
}

func program(word string) string {
	return strings.TrimSuffix(path.Base(strings.ReplaceAll(word, `\`, "/")), ".exe")
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }
