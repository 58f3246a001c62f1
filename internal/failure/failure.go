// Package failure finds the error messages in a command's output, and tells whether a text quotes one.
// Paths and numbers do not count, since they differ each time.
// An error code such as EADDRINUSE is enough by itself, if few records have it.
package failure

import (
	"slices"
	"strings"

	"memorize/internal/terms"
	"memorize/internal/text"
)

const (
	scannedBytes = 8 << 10 // at each end of an output
	maxLineBytes = 400
	maxLines     = 8
	// In an output of fewLines, each is taken for the error.
	fewLines = 3

	minCore  = 3 // words
	maxCore  = 8
	maxTerms = 3
	// A text quotes a message if it has the core, and around it half of the telling words, or enough.
	enough = 4
)

// Lines returns those of an output that may state an error: the first and the last few.
func Lines(output string, hasFailed bool) []string {
	var all []string
	for line := range strings.Lines(withoutColours(text.Ends(output, 2*scannedBytes))) {
		line = strings.TrimSpace(line)
		if line != "" && !isStatus(line) && !slices.Contains(all, line) {
			all = append(all, text.Clip(line, maxLineBytes))
		}
	}
	if len(all) > fewLines || !hasFailed {
		all = slices.DeleteFunc(all, func(line string) bool { return !soundsWrong(line) })
	}
	all = slices.DeleteFunc(all, func(line string) bool { return Parse(line).core == nil })
	if len(all) > maxLines {
		all = slices.Delete(all, maxLines/2, len(all)-maxLines/2)
	}
	return all
}

// Message is one line of an error.
type Message struct {
	line  string
	words []string
	core  []string // the most telling clause, which a text must have
	start int      // of the core among the words
	// literal is set for a message of two words, as "undefined: errors", which could also be prose.
	literal string
	// Code is a name for this very error, such as EADDRINUSE, or "".
	Code string
}

// Parse cuts a line into clauses, as in "tool: what it was doing: what went wrong".
func Parse(line string) (m Message) {
	var clauses [][]string
	for _, clause := range cutClauses(line) {
		if words := wordsOf(clause); len(words) > 0 {
			clauses = append(clauses, words)
		}
	}
	m.words = slices.Concat(clauses...)
	if telling(m.words) == 0 || len(m.words) < 2 && size(m.words) < minCore {
		return Message{}
	}
	first := 0
	for i, clause := range clauses {
		if telling(clause) >= telling(clauses[first]) {
			first = i
		}
	}
	m.core = clauses[first]
	for next := first + 1; size(m.core) < minCore && next < len(clauses); next++ {
		m.core = slices.Concat(m.core, clauses[next])
	}
	for ; size(m.core) < minCore && first > 0; first-- {
		m.core = slices.Concat(clauses[first-1], m.core)
	}
	m.core = m.core[:min(len(m.core), maxCore)]
	m.start = len(slices.Concat(clauses[:first]...))
	if size(m.core) < minCore {
		m.literal = strings.Join(m.core, ": ")
	}
	m.line = line
	m.Code = codeIn(line)
	return m
}

// Terms are a few that the keyword index has for any text that quotes m.
func (m Message) Terms() []terms.Term {
	inCore := func(t terms.Term) bool {
		word := strings.ToLower(t.Word)
		return slices.Contains(m.core, word) || isHan(word) && strings.Contains(strings.Join(m.core, " "), word)
	}
	core := slices.DeleteFunc(terms.Of(m.line), func(t terms.Term) bool { return !inCore(t) })
	// Common words take long to look up, and rule out little.
	rarity := func(t terms.Term) int { return len(t.Key) * telling([]string{strings.ToLower(t.Word)}) }
	slices.SortStableFunc(core, func(a, b terms.Term) int { return rarity(b) - rarity(a) })
	return core[:min(len(core), maxTerms)]
}

// QuotedIn returns how many telling words of m a text has in a row, or 0 if that is too little for a quote.
func (m Message) QuotedIn(s string) (best int) {
	lower := strings.ToLower(s)
	isMissing := func(part string) bool { return !strings.Contains(lower, part) }
	if m.core == nil || isMissing(m.literal) || slices.ContainsFunc(m.core, isMissing) {
		return 0
	}
	words := wordsOf(s)
	for at := range len(words) - len(m.core) + 1 {
		if !slices.Equal(words[at:at+len(m.core)], m.core) {
			continue
		}
		before := 0
		for before < min(m.start, at) && m.words[m.start-before-1] == words[at-before-1] {
			before++
		}
		after := len(m.core)
		for m.start+after < len(m.words) && at+after < len(words) && m.words[m.start+after] == words[at+after] {
			after++
		}
		best = max(best, telling(m.words[m.start-before:m.start+after]))
	}
	if best < enough && 2*best < telling(m.words) {
		return 0
	}
	return best
}
