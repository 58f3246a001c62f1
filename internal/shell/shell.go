// Package shell writes and reads the words of command lines.
package shell

import "strings"

const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:"

// A Dialect is a kind of shell.
type Dialect int

// The dialects.
const (
	POSIX Dialect = iota
	PowerShell
	Cmd
)

// callOperator makes PowerShell run a quoted word, and not print it.
const callOperator = "& "

// PowerShell takes typographic quotes for quotes too.
var doubleQuotes = strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’")

// Quote returns a command line that gives the program exactly these words.
func (d Dialect) Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case word != "" && strings.Trim(word, plain) == "":
			quoted[i] = word
		case d == PowerShell:
			quoted[i] = "'" + doubleQuotes.Replace(word) + "'"
		case d == Cmd:
			quoted[i] = `"` + word + `"` // no path there has this sign
		default:
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	line := strings.Join(quoted, " ")
	if d == PowerShell && strings.HasPrefix(line, "'") {
		return callOperator + line
	}
	return line
}

// Quote is for a POSIX shell.
func Quote(words ...string) string { return POSIX.Quote(words...) }

var undoubleQuotes = strings.NewReplacer("''", `'\''`, "‘‘", "‘", "’’", "’")

// Split returns the words of a line that Quote wrote.
func (d Dialect) Split(line string) []string {
	if d == PowerShell {
		line = undoubleQuotes.Replace(strings.TrimPrefix(line, callOperator))
	}
	return Split(line)
}

// Split returns the words of a command line. It knows quotes and backslashes, and expands nothing.
func Split(line string) (words []string) {
	var word strings.Builder
	var quote rune
	escaped := false
	for _, r := range line + " " {
		switch {
		case escaped:
			word.WriteRune(r)
			escaped = false
		case r == quote:
			quote = 0
		case quote == 0 && r == '\\':
			escaped = true
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		case quote != 0 || r != ' ':
			word.WriteRune(r)
		case word.Len() > 0:
			words = append(words, word.String())
			word.Reset()
		}
	}
	return words
}
