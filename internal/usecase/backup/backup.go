package backup

import (
	"maps"
	"path/filepath"
	"slices"

	"memorize/internal/config"
	"memorize/internal/exchange"
	"memorize/internal/privacy"
	"memorize/internal/project"
	"memorize/internal/replica"
	"memorize/internal/workspace"
	"memorize/store"
)

// Take returns all that the stores in use have, as it was at one moment.
func Take(w *workspace.Workspace) (*exchange.Backup, error) {
	b := &exchange.Backup{
		User:    w.Caller.User,
		Home:    homeOf(w),
		Names:   project.CurrentNames(config.StateDir("projects")),
		Project: w.Here(),
		Folder:  w.Config.Project.Root,
		Roots:   w.Config.Project.FirstCommits(),
		Branch:  w.Config.Project.Branch(),
		Commit:  w.Config.Project.Commit(),
	}
	if err := w.TakeUses(); err != nil {
		return nil, err
	}
	lists, err := privacy.Lists()
	if err != nil {
		return nil, err
	}
	for _, list := range lists {
		b.Entries = append(b.Entries, exchange.Entry{Store: exchange.Personal, KeptOut: &list})
	}
	var databases []*store.Store
	for _, s := range w.Stores {
		databases = append(databases, s.DB)
	}
	return b, store.Frozen(w.Ctx, databases, func(i int, db store.Reader) error {
		entries, err := entriesOf(db, nameOf(w, w.Stores[i]))
		b.Entries = append(b.Entries, entries...)
		return err
	})
}

func homeOf(w *workspace.Workspace) string { return project.Resolve(filepath.Dir(w.Config.Home)) }

// nameOf returns what a backup calls a store.
func nameOf(w *workspace.Workspace, s *replica.Store) string {
	if !s.InProject {
		return exchange.Personal
	}
	rel, _ := w.Config.Project.Rel(project.Resolve(s.Dir())) // it is inside
	return "./" + rel
}

func entriesOf(db store.Reader, name string) (all []exchange.Entry, err error) {
	rows, events, err := db.Everything()
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		all = append(all, exchange.Entry{Store: name, Record: &row.Record, Absent: !row.Present})
	}
	for _, e := range events {
		all = append(all, exchange.Entry{Store: name, Event: &e})
	}
	usage, err := db.Usage()
	if err != nil {
		return nil, err
	}
	for _, part := range usage.Parts() {
		all = append(all, exchange.Entry{Store: name, Usage: &part})
	}
	paths, err := db.LocalPaths()
	for _, key := range slices.Sorted(maps.Keys(paths)) {
		all = append(all, exchange.Entry{Store: name, Local: key, Path: paths[key]})
	}
	return all, err
}
