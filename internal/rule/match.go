package rule

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/shell"
	"memorize/internal/text"
)

// Holding returns those of the triggers' commands that are among the given ones, with no word that exempts them.
func Holding(t *record.Triggers, commands []Command) (matched []string) {
	for _, before := range t.Before {
		isHeld := func(c Command) bool { return c.Is(before) && !c.isExempt(t.Unless) }
		if slices.ContainsFunc(commands, isHeld) {
			matched = append(matched, before)
		}
	}
	return matched
}

// Is reports whether c, or a command that it wraps, calls a pattern's program with its subcommands,
// and has its options and their values anywhere. Asking for help is no such call.
func (c Command) Is(pattern string) bool {
	for inner := range c.layers() {
		// Most patterns end here, before they are split.
		if strings.Contains(pattern, program(inner[0])) && inner.calls(shell.Split(pattern)) {
			return !c.has("--help")
		}
	}
	return false
}

func (c Command) calls(wanted []string) bool {
	if len(wanted) == 0 || program(wanted[0]) != program(c[0]) {
		return false
	}
	options := slices.IndexFunc(wanted[1:], isOption) + 1
	if options == 0 {
		options = len(wanted)
	}
	return startsWith(c[1:], wanted[1:options]) && c.hasAll(wanted[options:])
}

// startsWith passes over options and what may be their values, and over words such as V=1 and +nightly.
func startsWith(words, subcommands []string) bool {
	mayBeValue := false
	for _, word := range words {
		switch {
		case len(subcommands) == 0:
			return true
		case isOption(word):
			mayBeValue = !strings.Contains(word, "=") && !strings.HasPrefix(word, "--no-")
			continue
		case fits(word, subcommands[0]):
			subcommands = subcommands[1:]
		case !mayBeValue && !strings.Contains(word, "=") && !strings.HasPrefix(word, "+"):
			return false
		}
		mayBeValue = false
	}
	return len(subcommands) == 0
}

// fits also takes a path below the wanted one, and a wildcard.
func fits(word, wanted string) bool {
	isMatch, _ := path.Match(wanted, word) // a bad pattern is only compared
	return isMatch || word == wanted || strings.Contains(wanted, "/") && strings.HasPrefix(strings.TrimPrefix(word, "/"), strings.Trim(wanted, "/")+"/")
}

func (c Command) isExempt(unless []string) bool {
	return slices.ContainsFunc(unless, func(words string) bool { return c.hasAll(shell.Split(words)) })
}

func (c Command) hasAll(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !c.has(word) })
}

// has knows the spellings of an option: with its value after "=" or a space, and joined with others as in -rf.
func (c Command) has(wanted string) bool {
	name, value, hasValue := strings.Cut(wanted, "=")
	letters := ""
	for i, word := range c {
		switch given, isSet := strings.CutPrefix(word, name+"="); {
		case word == wanted:
			return true
		case !isOption(wanted):
		case isSet && (hasValue && slices.Contains(strings.Split(given, ","), value) || !hasValue && given != "false"):
			return true
		case word == name && hasValue && i+1 < len(c) && c[i+1] == value:
			return true
		case isLetters(word):
			letters += word[1:]
		}
	}
	return isLetters(wanted) && strings.Trim(wanted[1:], letters) == ""
}

// isLetters tells joined short options from a long one with one hyphen, such as -race.
func isLetters(word string) bool { return isOption(word) && word[1] != '-' && len(word) <= len("-abc") }

const (
	maxTriggers = 20 // of each sort
	maxBytes    = 200
)

// Checked returns triggers as they are stored, or says why one could never match.
func Checked(t record.Triggers) (*record.Triggers, error) {
	var failures []error
	each := func(name string, given []string, mend func(string) (string, error)) (kept []string) {
		if len(given) > maxTriggers {
			failures = append(failures, fmt.Errorf("%s has %d entries, and the limit is %d", name, len(given), maxTriggers))
			return nil
		}
		for _, entry := range given {
			entry = text.OneLine(entry)
			if entry == "" {
				continue
			}
			mended, err := mend(entry)
			if len(entry) > maxBytes {
				err = fmt.Errorf("the limit is %d bytes", maxBytes)
			}
			if err != nil {
				failures = append(failures, fmt.Errorf("%s is %.40q; %w", name, entry, err))
			}
			kept = record.Union(kept, []string{mended})
		}
		return kept
	}
	t.Before = each("before", t.Before, checkCommand)
	t.Unless = each("unless", t.Unless, func(word string) (string, error) { return word, nil })
	t.On = each("on", t.On, checkGlob)
	if len(t.Unless) > 0 && len(t.Before) == 0 {
		failures = append(failures, errors.New("unless needs a command in before"))
	}
	return &t, errors.Join(failures...)
}

func checkCommand(before string) (string, error) {
	before = strings.TrimSuffix(strings.TrimSuffix(before, ":*"), " *") // as Claude's permissions are written
	commands := Commands(before)
	if len(commands) == 0 || !commands[0].Is(before) || strings.Contains(before, ", ") {
		return "", errors.New("give the start of one shell command, such as git push")
	}
	return before, nil
}

func checkGlob(glob string) (string, error) {
	glob = files.Slashed(glob)
	if !doublestar.ValidatePattern(glob) || path.IsAbs(glob) || strings.HasPrefix(glob, "../") || strings.Contains(glob, ":/") {
		return "", errors.New("give a glob from the project's root, such as **/*_test.go")
	}
	return glob, nil
}
