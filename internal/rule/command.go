// Package rule tells whether a shell command or a file is one that a rule is about.
package rule

import (
	"iter"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"memorize/internal/files"
)

const (
	maxLineBytes = 128 << 10
	maxDepth     = 4 // of shells that start shells
	// unknown stands for a part of a word that only the shell can expand.
	unknown = "$?"
)

// A Command is the words of one program's call, with the variables and wrappers in front.
type Command []string

// Commands returns what a command line would run. It returns none for a line that it cannot read.
func Commands(line string) []Command { return commandsIn(line, 0) }

// walk visits nothing of a line that it cannot read, or of a function's definition.
func walk(line string, visit func(syntax.Node)) {
	if len(line) > maxLineBytes {
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		visit(node)
		_, isDefinition := node.(*syntax.FuncDecl)
		return !isDefinition
	})
}

func commandsIn(line string, depth int) (all []Command) {
	walk(line, func(node syntax.Node) {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall || len(call.Args) == 0 {
			return
		}
		c := wordsOf(call)
		all = append(all, c)
		for inner := range c.layers() {
			if script := inner.script(); script != "" && depth < maxDepth {
				all = append(all, commandsIn(script, depth+1)...)
			}
		}
	})
	return all
}

// Redirected returns the files into which a command line sends output. It knows none after a change of folder.
func Redirected(line string) (paths []string) {
	hasMoved := false
	walk(line, func(node syntax.Node) {
		switch node := node.(type) {
		case *syntax.CallExpr:
			hasMoved = hasMoved || len(node.Args) > 0 && node.Args[0].Lit() == "cd"
		case *syntax.Redirect:
			file := literal(node.Word.Parts)
			isKnown := !strings.Contains(file, unknown) && !strings.HasPrefix(file, "/dev/") && (path.IsAbs(file) || !hasMoved)
			if isKnown && (node.Op == syntax.RdrOut || node.Op == syntax.AppOut) {
				paths = append(paths, file)
			}
		}
	})
	return paths
}

func wordsOf(call *syntax.CallExpr) (words Command) {
	for _, variable := range call.Assigns {
		if variable.Name != nil && variable.Value != nil {
			words = append(words, variable.Name.Value+"="+literal(variable.Value.Parts))
		}
	}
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

// wrappers run the rest of their words as a command, or as a script. Each has its options that take a value.
var wrappers = map[string]string{
	"sudo": "-u -g", "env": "-u -C", "nice": "-n", "timeout": "-s -k", "xargs": "-n -I -P -L -d",
	"command": "", "exec": "", "nohup": "", "time": "", "npx": "-p", "bunx": "", "uvx": "",
	"uv run": "--with --group --extra --project --python --directory", "poetry run": "", "bundle exec": "", "pnpm exec": "",
	"python -m": "", "python3 -m": "", "sh": "-o", "bash": "-o -euo -eo", "zsh": "-o",
}

var shells = []string{"sh", "bash", "zsh", "dash", "ksh"}

// layers yields a command from its program on, and then each that it wraps.
func (c Command) layers() iter.Seq[Command] {
	return func(yield func(Command) bool) {
		inner := c.afterOptions("")
		for depth := 0; len(inner) > 0 && depth <= maxDepth && yield(inner); depth++ {
			inner = inner.wrapped()
		}
	}
}

// script returns the command line that c gives a shell, or "".
func (c Command) script() string {
	name := program(c[0])
	if name == "eval" {
		return strings.Join(c[1:], " ")
	}
	at := slices.IndexFunc(c, func(word string) bool { return isOption(word) && word[1] != '-' && strings.HasSuffix(word, "c") })
	if at < 0 || !slices.Contains(shells, name) {
		return ""
	}
	for _, word := range c[at+1:] {
		if !isOption(word) {
			return word
		}
	}
	return ""
}

func (c Command) wrapped() Command {
	name, rest := program(c[0]), c[1:]
	valued, wraps := wrappers[name]
	if !wraps && len(rest) > 0 {
		valued, wraps = wrappers[name+" "+rest[0]]
		rest = rest[1:]
	}
	onlyLooks := name == "command" && c.has("-v") || slices.Contains(shells, name) && slices.Contains(c, "-n")
	if !wraps || onlyLooks || c.script() != "" {
		return nil
	}
	return rest.afterOptions(valued)
}

// afterOptions also skips variables, and a number such as timeout's.
func (c Command) afterOptions(valued string) Command {
	for len(c) > 0 && (isOption(c[0]) || strings.Contains(c[0], "=") || strings.Trim(c[0], "0123456789.smh") == "" && c[0] < "a") {
		if slices.Contains(strings.Fields(valued), c[0]) && len(c) > 1 {
			c = c[1:]
		}
		c = c[1:]
	}
	return c
}

func program(word string) string {
	return strings.TrimSuffix(path.Base(files.Slashed(word)), ".exe")
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }
