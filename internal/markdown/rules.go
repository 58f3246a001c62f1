package markdown

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/record"
)

// isRules reports whether a file says how an agent is to work, always or on certain files.
func isRules(path string, m matter) bool {
	path = filepath.ToSlash(path)
	switch {
	case m.isOneMemory():
		return m.first("type") == "feedback"
	case m.first("alwaysapply") == "true" || m.first("trigger") == "always_on" || strings.HasSuffix(path, ".cursorrules"):
		return true
	case strings.Contains(path, ".claude/rules/"):
		return true
	}
	return len(m.globs()) > 0 && (strings.Contains(path, "/rules/") || strings.HasSuffix(path, ".mdc") || strings.HasSuffix(path, ".instructions.md"))
}

// makeRules gives each note that is in force its globs as triggers.
func makeRules(notes []Note, isAlways bool) {
	for i := range notes {
		n := &notes[i]
		if gjson.GetBytes(n.Metadata, "retired").Bool() {
			continue
		}
		n.Kind = record.Rule
		n.Rule = &record.Triggers{}
		if isAlways {
			continue
		}
		for _, glob := range n.Files {
			n.Rule.On = append(n.Rule.On, glob.Path)
		}
	}
}
