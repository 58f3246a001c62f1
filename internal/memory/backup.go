package memory

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/clean"
	"memorize/internal/config"
	"memorize/internal/exchange"
	"memorize/internal/files"
	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// Backup returns all that the stores in use have, as it was at one moment.
func (m *Memory) Backup(ctx context.Context) (*exchange.Backup, error) {
	return with(ctx, m, func(c *call) (*exchange.Backup, error) {
		b := &exchange.Backup{
			User:    c.cfg.User,
			Home:    project.Resolve(filepath.Dir(c.cfg.Home)),
			Names:   project.CurrentNames(config.StateDir("projects")),
			Project: c.project(),
			Folder:  c.cfg.Project.Root,
			Roots:   c.cfg.Project.FirstCommits(),
		}
		if err := c.takeUses(); err != nil {
			return nil, err
		}
		var databases []*store.Store
		for _, s := range c.stores {
			databases = append(databases, s.DB)
		}
		return b, store.Frozen(c.ctx, databases, func(i int, db store.Reader) error {
			entries, err := entriesOf(db, c.nameOf(c.stores[i]))
			b.Entries = append(b.Entries, entries...)
			return err
		})
	})
}

func (c *call) nameOf(s *replica.Store) string {
	if !s.InProject {
		return exchange.Personal
	}
	rel, _ := c.cfg.Project.Rel(project.Resolve(s.Dir())) // it is inside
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

// A restoration fits a backup to this machine. Nothing becomes more widely shared than it was.
type restoration struct {
	*importer
	*exchange.Backup
	// isHere says that it was made in this project, and isCertain that this is more than a folder of the same name.
	isHere, isCertain bool
	known             []string          // the projects that the personal store has had
	names             map[string]string // what each project of the backup is called here
	ids               map[written]string
}

func (in *importer) planBackup(f *exchange.File) (err error) {
	if in.scope != "" {
		return errors.New(f.Name + " is a backup, whose records keep their stores and projects; leave out the scope")
	}
	r := &restoration{importer: in, Backup: f.Backup, names: map[string]string{}, ids: map[written]string{}}
	r.known, err = in.personal().DB.Projects()
	if err != nil {
		return err
	}
	r.recognise()
	paths := map[string]string{}
	var records []step
	for _, e := range r.Entries {
		switch {
		case e.Store == exchange.Personal && in.personal().InProject:
			return errors.New(f.Name + " has personal records, and --db-path names a shared store; leave that out")
		case e.Local != "" && files.Exists(r.pathHere(e.Path)):
			// Without the path, its notes would be removed, as those of a deleted file.
			paths[e.Local] = r.pathHere(e.Path)
		case e.Record != nil:
			if st, isPlaced := r.place(e, *e.Record); isPlaced {
				st.Place = f.Name + ", record " + e.Record.ID
				r.ids[written{st.store, e.Record.ID}] = st.ID
				records = append(records, st)
			}
		}
	}
	for _, st := range records {
		r.relink(&st)
		in.adding = append(in.adding, st)
	}
	r.tellOfStrangers()
	if err := in.keepPaths(paths); err != nil {
		return err
	}
	if err := r.copyUsage(); err != nil {
		return err
	}
	return r.copyHistory()
}

func (r *restoration) recognise() {
	ours := r.project()
	roots := r.cfg.Project.FirstCommits()
	byPath := filepath.IsAbs(ours[0]) || files.IsPath(r.Project[0])
	r.isCertain = intersect(ours, r.Project) || byPath && intersect(roots, r.Roots)
	r.isHere = r.isCertain || r.mayBeOurs(r.Project[0])
	r.isCertain = r.isCertain || r.isHere && len(roots)+len(r.Roots) == 0
}

func intersect(a, b []string) bool {
	return slices.ContainsFunc(a, func(s string) bool { return slices.Contains(b, s) })
}

// mayBeOurs reports whether a project with no origin has the folder's name of this one, which has none either.
func (r *restoration) mayBeOurs(name string) bool {
	own := r.project()[0]
	return files.IsPath(name) && name != r.Home && filepath.IsAbs(own) && filepath.Base(own) == path.Base(slashed(name))
}

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// pathHere follows the project's folder and the home folder to where they are now.
func (r *restoration) pathHere(old string) string {
	if rest, isInside := strings.CutPrefix(slashed(old)+"/", slashed(r.Folder)+"/"); isInside && r.isHere {
		return filepath.Join(r.cfg.Project.Root, rest)
	}
	if rest, isInside := strings.CutPrefix(slashed(old)+"/", slashed(r.Home)+"/"); isInside {
		return filepath.Join(project.Resolve(filepath.Dir(r.cfg.Home)), rest)
	}
	return old
}

func (r *restoration) nameHere(name string) string {
	current := cmp.Or(r.Names[name], name)
	switch {
	case name == "" || slices.Contains(r.project(), name):
		return name
	case r.isHere && slices.Contains(r.Project, name):
		return r.project()[0]
	case slices.Contains(r.known, name):
		return name
	case !r.isHere && r.mayBeOurs(current):
		return r.project()[0]
	case files.IsPath(current):
		return r.pathHere(current)
	}
	return current
}

// storeFor returns the project's store that an entry was in, if this is that project, and otherwise the personal one.
func (r *restoration) storeFor(e exchange.Entry) *replica.Store {
	for _, s := range r.stores {
		if r.isCertain && r.nameOf(s) == e.Store {
			return s
		}
	}
	return r.personal()
}

// place reports false for a team's bare tombstone, which means nothing in the personal store.
func (r *restoration) place(e exchange.Entry, rec record.Record) (step, bool) {
	s := r.storeFor(e)
	wasShared := e.Store != exchange.Personal
	if rec.Kind == record.Session {
		s = r.personal()
		origin := rec.Origin
		wasCaptured := !wasShared && rec.Conversation() == record.SessionID(origin.Client, origin.Session)
		if wasCaptured || rec.Author == r.User {
			rec.Author = r.cfg.User
		}
	}
	if wasShared && !s.InProject {
		rec.Project = cmp.Or(rec.Project, r.Project[0])
	}
	if _, isNamed := r.names[rec.Project]; !isNamed {
		r.names[rec.Project] = r.nameHere(rec.Project)
	}
	rec.Project = r.names[rec.Project]
	_, _ = clean.Record(&rec) // for its id; the gate reports a refusal
	st := step{Item: exchange.Item{Record: rec}, store: s, how: replica.Joined}
	if rec.Kind != "" && (e.Absent || rec.Deleted()) {
		st.how = replica.Remembered
	}
	if e.Absent && rec.Deleted() {
		st.Rev--
	}
	return st, rec.Kind != "" || rec.Deleted() && !e.Absent && wasShared == s.InProject
}

func (r *restoration) idHere(s *replica.Store, id string) string {
	return cmp.Or(r.ids[written{s, id}], r.ids[written{r.personal(), id}], id)
}

// relink follows the ids that a record names, since a project's name is part of them.
func (r *restoration) relink(st *step) {
	st.Replaces = r.idHere(st.store, st.Replaces)
	st.Sources = slices.Clone(st.Sources)
	for i, id := range st.Sources {
		st.Sources[i] = r.idHere(st.store, id)
	}
}

func (r *restoration) copyHistory() error {
	for _, s := range r.stores {
		var events []store.Event
		for _, e := range r.Entries {
			if e.Event == nil || r.storeFor(e) != s || e.Event.Before == nil && !e.Event.Live {
				continue
			}
			event := *e.Event
			event.ID = r.idHere(s, event.ID)
			if event.Before != nil {
				before, _ := r.place(e, *event.Before)
				r.relink(&before)
				event.Before = &before.Record
			}
			events = append(events, event)
		}
		if len(events) == 0 {
			continue
		}
		if err := r.write(s, store.Event{}, func(c *replica.Change) error { return c.LogNew(events) }); err != nil {
			return err
		}
	}
	return nil
}

func (r *restoration) copyUsage() error {
	return r.write(r.personal(), store.Event{}, func(change *replica.Change) error {
		for _, e := range r.Entries {
			if e.Usage != nil {
				change.AddUsage(*e.Usage)
			}
		}
		return nil
	})
}

func (r *restoration) tellOfStrangers() {
	for _, name := range slices.Compact(slices.Sorted(maps.Values(r.names))) {
		if files.IsPath(name) && !files.Exists(name) {
			r.tellOfMissing(name)
		}
	}
	if slices.ContainsFunc(r.Entries, func(e exchange.Entry) bool {
		return e.Store != exchange.Personal && e.Record != nil && !r.storeFor(e).InProject
	}) {
		r.tell("the store that " + r.Project[0] +
			" shared is not in this folder, so its records are in the personal one")
	}
}
