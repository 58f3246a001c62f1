package inject

import (
	"cmp"
	"slices"
	"strings"

	"memorize/internal/client"
	"memorize/internal/passage"
	"memorize/internal/record"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// instructions are the files that an agent has read by itself, such as CLAUDE.md.
type instructions struct {
	w     *workspace.Workspace
	agent string
	paths []string // from the project's root, for a shared server, which cannot read the files

	// These are read on first need.
	files map[string]string
	lines map[string]bool
}

// has reports whether the agent has read a note there. The text decides, so that a copy of a file counts too.
func (in *instructions) has(it *view.Item) bool {
	agent, err := client.Named(in.agent)
	if it.Kind != record.Note || err != nil {
		return false
	}
	if in.w.Caller.Remote {
		return it.IsAsImported() && it.From.Local == "" && slices.Contains(in.paths, it.From.Path)
	}
	if in.lines == nil {
		in.files = agent.Loaded(in.w.Config.Project)
		in.lines = map[string]bool{}
		for _, content := range in.files {
			for line := range strings.Lines(content) {
				in.lines[bare(line)] = true
			}
		}
	}
	if it.IsAsImported() {
		_, isLoaded := in.files[in.w.Checker().PathOf(it.From)]
		if isLoaded && in.w.Checker().SourceChange(&it.Record) != "" {
			return true // the agent has a newer text
		}
	}
	return in.hasEveryLine(it)
}

func (in *instructions) hasEveryLine(it *view.Item) bool {
	said := it.Text
	if it.From.IsDocument() {
		_, body := passage.Head(said)
		said = cmp.Or(body, passage.Heading(said))
	}
	compared := 0
	for line := range strings.Lines(said) {
		if strings.HasPrefix(line, "#") || bare(line) == "" || strings.Contains(line, "[REDACTED]") {
			continue
		}
		if !in.lines[bare(line)] {
			return false
		}
		compared++
	}
	return compared > 0
}

func bare(line string) string { return strings.TrimLeft(strings.TrimSpace(line), "-*+# ") }
