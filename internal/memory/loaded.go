package memory

import (
	"cmp"
	"slices"
	"strings"

	"memorize/internal/client"
	"memorize/internal/passage"
	"memorize/internal/recall"
	"memorize/internal/record"
)

// loadedBy returns a test for the notes that an agent has read in its own instructions.
// A shared server has only the paths that p names. Otherwise the text decides, so that a copy of a file counts too.
func (c *call) loadedBy(p Prompt) func(*recall.Hit) bool {
	var paths map[string]string
	var lines map[string]bool
	agent, err := client.Named(p.Client)
	return func(h *recall.Hit) bool {
		if h.Kind != record.Note || err != nil {
			return false
		}
		if c.asker().Remote {
			return h.IsAsImported() && h.From.Local == "" && slices.Contains(p.Loaded, h.From.Path)
		}
		if paths == nil {
			paths = agent.Loaded(c.cfg.Project)
			lines = map[string]bool{}
			for _, content := range paths {
				for line := range strings.Lines(content) {
					lines[bare(line)] = true
				}
			}
		}
		_, isLoaded := paths[c.checker.PathOf(h.From)]
		if isLoaded && h.IsAsImported() && c.checker.SourceChange(&h.Record) != "" {
			return true // the agent has a newer text
		}
		return hasAll(lines, h)
	}
}

func hasAll(lines map[string]bool, h *recall.Hit) bool {
	said := h.Text
	if h.From.IsDocument() {
		_, body := passage.Head(said)
		said = cmp.Or(body, passage.Heading(said))
	}
	compared := 0
	for line := range strings.Lines(said) {
		if strings.HasPrefix(line, "#") || bare(line) == "" || strings.Contains(line, "[REDACTED]") {
			continue
		}
		if !lines[bare(line)] {
			return false
		}
		compared++
	}
	return compared > 0
}

func bare(line string) string { return strings.TrimLeft(strings.TrimSpace(line), "-*+# ") }
