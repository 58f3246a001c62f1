package importer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"memorize/internal/clean"
	"memorize/internal/exchange"
	"memorize/internal/files"
	"memorize/internal/privacy"
	"memorize/internal/record"
	"memorize/internal/secret"
	"memorize/internal/text"
	"memorize/internal/workspace"
	"memorize/store"
)

// A source is a file, or all of one tool's exports, with what it says now and what it said before.
type source struct {
	*exchange.File
	to        workspace.Place
	from      record.Provenance
	items     []exchange.Item
	rows      []*earlierNote
	relations []exchange.Relation
	history   func() string // its historyOf HEAD, which git is asked for once
}

type sourceKey struct {
	tool, path string
	global     bool
}

func (s *source) key() sourceKey {
	if s.Partial {
		return sourceKey{s.Tool, "", s.to.IsGlobal()}
	}
	return sourceKey{s.Tool, s.Path, s.to.IsGlobal()}
}

func (p *planner) sourcesOf(tracked []*exchange.File) (all []*source, err error) {
	byKey := map[sourceKey]*source{}
	for _, f := range tracked {
		src := &source{File: f}
		src.history = sync.OnceValue(func() string { return p.historyOf(src, "HEAD") })
		src.to, err = p.placeOf(f)
		if err != nil {
			return nil, err
		}
		if byKey[src.key()] == nil {
			byKey[src.key()] = src
			all = append(all, src)
		}
		byKey[src.key()].items = append(byKey[src.key()].items, f.Items...)
		byKey[src.key()].relations = append(byKey[src.key()].relations, f.Relations...)
	}
	p.name(all)
	return all, nil
}

// prepare returns the items as they would be stored, and of each part only the latest.
func (p *planner) prepare(src *source) (items []exchange.Item) {
	at := map[string]int{}
	date := p.dateOf(src.File)
	for _, item := range p.ofThisProject(src) {
		item.HasFileDate = item.Created == ""
		p.complete(&item, date)
		redacted, err := clean.Record(&item.Record)
		if errors.Is(err, clean.ErrPrivate) {
			p.plan.settled.Redacted = record.Union(p.plan.settled.Redacted, []string{secret.PrivateKind})
			continue
		}
		if err == nil && item.Text == "" {
			err = clean.Refusal("its text is empty")
		}
		if err != nil && !item.Removed {
			p.plan.settled.Problems = append(p.plan.settled.Problems, fmt.Sprintf("%s: %v", item.Place, err))
			continue
		}
		p.plan.settled.Redacted = record.Union(p.plan.settled.Redacted, redacted)
		from := src.from
		from.Part = item.Part
		from.Key = item.Key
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
func (p *planner) ofThisProject(src *source) []exchange.Item {
	var names []string
	isOurs := func(name string) bool {
		return name == "" || slices.ContainsFunc(p.w.Caller.Projects, func(own string) bool {
			return strings.EqualFold(filepath.Base(own), name)
		})
	}
	for _, item := range src.items {
		if item.Of != "" && !item.Personal {
			names = record.Union(names, []string{item.Of})
		}
	}
	others := slices.DeleteFunc(slices.Clone(names), isOurs)
	if len(names) < 2 || len(others) == 0 || src.to.IsGlobal() {
		return src.items
	}
	list := text.Clip(strings.Join(others, ", "), 200)
	if len(others) == len(names) {
		p.w.Tell(src.Name + " is of several projects (" + list + "), and none has this one's name, so it stays personal")
		src.to = p.w.Private()
		return src.items
	}
	p.w.Tell("left out what " + src.Name + " has of other projects (" + list + "); import it in each of those")
	return slices.DeleteFunc(src.items, func(item exchange.Item) bool {
		return !item.Personal && !isOurs(item.Of)
	})
}

// name gives each source its Provenance, so that no path of this machine is committed.
func (p *planner) name(sources []*source) {
	var inside []string
	for _, src := range sources {
		if rel, isInside := p.w.Config.Project.Rel(src.Path); isInside {
			inside = append(inside, rel)
		}
	}
	ignored := p.w.Config.Project.Ignored(inside)
	keys := map[string]string{}
	for key, path := range p.w.Checker().Local {
		keys[path] = key
	}
	host, _ := os.Hostname() // it only keeps teammates' files apart
	for _, src := range sources {
		rel, isInside := p.w.Config.Project.Rel(src.Path)
		switch {
		case src.Partial:
			src.from = record.Provenance{Tool: src.Tool}
		case isInside && !ignored[rel] && !src.to.IsGlobal():
			src.from = record.Provenance{Tool: src.Tool, Path: rel}
		default:
			if keys[src.Path] == "" {
				keys[src.Path] = record.Hash(host, p.w.Config.User, src.Path)
				p.keepPath(keys[src.Path], src.Path)
			}
			src.from = record.Provenance{Tool: src.Tool, Path: filepath.Base(src.Path), Local: keys[src.Path]}
		}
	}
}

// importedRows returns this project's and the global ones, the live ones first, and then the latest to be deleted.
func importedRows(w *workspace.Workspace) ([]workspace.Row, error) {
	rows, err := w.Rows((*store.Store).Imported)
	rows = slices.DeleteFunc(rows, func(row workspace.Row) bool { return !w.IsOurs(row) })
	dead := slices.DeleteFunc(slices.Clone(rows), func(row workspace.Row) bool { return row.Live })
	return append(workspace.Live(rows), dead...), err
}

// Outdated lists the documents that have changed since their notes were imported.
func Outdated(w *workspace.Workspace) (all []exchange.Found, err error) {
	isListed := map[string]bool{}
	rows, err := importedRows(w)
	for _, row := range workspace.Live(rows) {
		if !row.IsAsImported() || w.Checker().SourceChange(&row.Record) == "" {
			continue
		}
		found := exchange.Found{Path: w.Checker().PathOf(row.From)}
		if isListed[found.Path] || !files.Exists(found.Path) {
			continue
		}
		isListed[found.Path] = true
		if row.Place().IsGlobal() {
			found.Scope = privacy.Global
		} else if !row.Store.InProject {
			found.Scope = privacy.Personal
		}
		all = append(all, found)
	}
	return all, err
}
