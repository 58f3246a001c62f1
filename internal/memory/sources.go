package memory

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/client"
	"memorize/internal/exchange"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/text"
	"memorize/store"
)

// localPaths returns, by their record.Provenance.Local, the imported files that only this user has.
func (c *call) localPaths() map[string]string {
	if c.local == nil {
		c.local, _ = c.personal().DB.LocalPaths() // without them, such notes are left alone
	}
	return c.local
}

// name gives each source its Provenance, so that no path of this machine is committed.
func (in *importer) name(sources []*source) error {
	var inside []string
	for _, src := range sources {
		if rel, isInside := in.cfg.Project.Rel(src.Path); isInside {
			inside = append(inside, rel)
		}
	}
	ignored := in.cfg.Project.Ignored(inside)
	keys := map[string]string{}
	for key, path := range in.localPaths() {
		keys[path] = key
	}
	host, _ := os.Hostname() // it only keeps teammates' files apart
	fresh := map[string]string{}
	for _, src := range sources {
		rel, isInside := in.cfg.Project.Rel(src.Path)
		isPrivate := ignored[rel] || filepath.Base(rel) == "CLAUDE.local.md" || !isInside && src.Strays
		if src.InFolder && isPrivate && in.scope == "" && src.to.store.InProject { // nobody has named it
			src.to = in.private()
		}
		switch {
		case src.Partial:
			src.from = record.Provenance{Tool: src.Tool}
		case isInside && !ignored[rel] && !src.to.isGlobal():
			src.from = record.Provenance{Tool: src.Tool, Path: rel}
		default:
			if keys[src.Path] == "" {
				keys[src.Path] = record.Hash(host, in.cfg.User, src.Path)
				fresh[keys[src.Path]] = src.Path
			}
			src.from = record.Provenance{Tool: src.Tool, Path: filepath.Base(src.Path), Local: keys[src.Path]}
		}
	}
	return in.keepPaths(fresh)
}

func (in *importer) keepPaths(paths map[string]string) error {
	if len(paths) == 0 {
		return nil
	}
	maps.Copy(in.localPaths(), paths)
	return in.write(in.personal(), store.Event{}, func(change *replica.Change) error {
		for key, path := range paths {
			change.SetLocalPath(key, path)
		}
		return nil
	})
}

func (c *call) isOurs(row held) bool { return c.asker().Foreign(c.view(row.store), row.Project) == "" }

// importedRows returns this project's and the global ones, the live ones first, and then the latest to be deleted.
func (c *call) importedRows() ([]held, error) {
	rows, err := c.rowsOf((*store.Store).Imported)
	rows = slices.DeleteFunc(rows, func(row held) bool { return !c.isOurs(row) })
	dead := slices.DeleteFunc(slices.Clone(rows), func(row held) bool { return row.Live })
	return append(live(rows), dead...), err
}

// Outdated lists the documents that have changed or gone since their notes were imported.
func (m *Memory) Outdated(ctx context.Context) ([]exchange.Found, error) {
	return with(ctx, m, func(c *call) (all []exchange.Found, err error) {
		rows, err := c.importedRows()
		for _, row := range live(rows) {
			if !row.IsAsImported() || c.checker.SourceChange(&row.Record) == "" {
				continue
			}
			found := exchange.Found{Path: c.checker.PathOf(row.From())}
			if row.isGlobal() {
				found.Scope = "global"
			} else if !row.store.InProject {
				found.Scope = exchange.Personal
			}
			if !slices.ContainsFunc(all, func(f exchange.Found) bool { return f.Path == found.Path }) {
				all = append(all, found)
			}
		}
		return all, err
	})
}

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
			return h.IsAsImported() && h.From().Local == "" && slices.Contains(p.Loaded, h.From().Path)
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
		_, isLoaded := paths[c.checker.PathOf(h.From())]
		if isLoaded && h.IsAsImported() && c.checker.SourceChange(&h.Record) != "" {
			return true // the agent has a newer text
		}
		return hasAll(lines, h)
	}
}

func hasAll(lines map[string]bool, h *recall.Hit) bool {
	said := h.Text
	if _, body := text.Head(said); h.From().IsDocument() {
		said = cmp.Or(body, text.Heading(said))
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
