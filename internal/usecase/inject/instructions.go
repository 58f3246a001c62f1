package inject

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"memorize/internal/client"
	"memorize/internal/files"
	"memorize/internal/passage"
	"memorize/internal/project"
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
	if it.Kind != record.Note && it.Kind != record.Rule || err != nil {
		return false
	}
	if it.Kind == record.Rule && in.isOwnRule(it) {
		return true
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

// isOwnRule reports whether a record came from a rule file that the client brings in by itself when it touches such a file.
func (in *instructions) isOwnRule(it *view.Item) bool {
	agent, err := client.Named(in.agent)
	if err != nil || agent.Rules == "" || !it.IsAsImported() || len(it.Files) == 0 {
		return false
	}
	isUsers := it.From.Local != "" && files.IsWithin(project.Resolve(agent.Path(path.Base(agent.Rules))), in.w.Checker().PathOf(it.From))
	return isUsers || strings.Contains("/"+it.From.Path, "/"+agent.Rules+"/")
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
