package memory

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"memorize/internal/clean"
	"memorize/internal/exchange"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/text"
	"memorize/store"
)

// A source is a file, or all of one tool's exports, with what it says now and what it said before.
type source struct {
	*exchange.File
	to    target
	from  record.Provenance
	items []exchange.Item
	rows  []*earlierNote
}

type sourceKey struct {
	tool, path string
	global     bool
}

func (s *source) key() sourceKey {
	if s.Partial {
		return sourceKey{s.Tool, "", s.to.isGlobal()}
	}
	return sourceKey{s.Tool, s.Path, s.to.isGlobal()}
}

func (in *importer) sourcesOf(tracked []*exchange.File) (all []*source, err error) {
	byKey := map[sourceKey]*source{}
	for _, f := range tracked {
		src := &source{File: f}
		src.to, err = in.targetOf(f)
		if err != nil {
			return nil, err
		}
		if byKey[src.key()] == nil {
			byKey[src.key()] = src
			all = append(all, src)
		}
		byKey[src.key()].items = append(byKey[src.key()].items, f.Items...)
	}
	return all, in.name(all)
}

// prepare returns the items as they would be stored, and of each part only the latest.
func (in *importer) prepare(src *source) (items []exchange.Item) {
	at := map[string]int{}
	for _, item := range in.ofThisProject(src) {
		in.complete(&item)
		redacted, err := clean.Record(&item.Record)
		if err == nil && item.Text == "" {
			err = clean.Refusal("its text is empty")
		}
		if err != nil && !item.Removed {
			in.Problems = append(in.Problems, fmt.Sprintf("%s: %v", item.Place, err))
			continue
		}
		in.Redacted = record.Union(in.Redacted, redacted)
		from := src.from
		from.Part = item.Part
		from.Hash = item.TextHash()
		if !item.Updated.IsZero() {
			from.At = item.Updated.UTC().Format(time.DateTime)
		}
		item.From = from
		switch i, isRepeated := at[item.Part]; {
		case !isRepeated:
			at[item.Part] = len(items)
			items = append(items, item)
		case item.Updated.After(items[i].Updated), item.Updated.Equal(items[i].Updated) && !items[i].Removed:
			items[i] = item
		}
	}
	return items
}

// ofThisProject keeps other projects' entries out of this one's store.
func (in *importer) ofThisProject(src *source) []exchange.Item {
	var names []string
	isOurs := func(name string) bool {
		return name == "" || slices.ContainsFunc(in.asker().Projects, func(own string) bool {
			return strings.EqualFold(filepath.Base(own), name)
		})
	}
	for _, item := range src.items {
		if item.Of != "" && !item.Personal {
			names = record.Union(names, []string{item.Of})
		}
	}
	others := slices.DeleteFunc(slices.Clone(names), isOurs)
	if len(names) < 2 || len(others) == 0 || src.to.isGlobal() {
		return src.items
	}
	list := text.Clip(strings.Join(others, ", "), 200)
	if len(others) == len(names) {
		in.tell(src.Name + " is of several projects (" + list + "), and none has this one's name, so it stays personal")
		src.to = in.private()
		return src.items
	}
	in.tell("left out what " + src.Name + " has of other projects (" + list + "); import it in each of those")
	return slices.DeleteFunc(src.items, func(item exchange.Item) bool {
		return !item.Personal && !isOurs(item.Of)
	})
}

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
			found := exchange.Found{Path: c.checker.PathOf(row.From)}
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
