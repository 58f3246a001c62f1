package backup

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/clean"
	"memorize/internal/exchange"
	"memorize/internal/files"
	"memorize/internal/privacy"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/workspace"
	"memorize/store"
)

// Fitted is a backup's content with the stores, projects and ids that it has on this machine.
// Nothing in it is more widely shared than it was.
type Fitted struct {
	Records  []Placed
	History  map[*replica.Store][]store.Event
	Usage    []store.Usage
	Paths    map[string]string // of the imported files that only this user has
	StandIns []store.StandIn
	KeptOut  []privacy.List
	// Projects are those that its records are of.
	Projects []string
}

// Placed is a record, and how it enters which store.
type Placed struct {
	record.Record
	Store *replica.Store
	How   replica.Arrival
}

type fitting struct {
	*exchange.Backup
	w *workspace.Workspace
	// isHere says that it was made in this project, and isCertain that this is more than a folder of the same name.
	isHere, isCertain bool
	known             []string          // the projects that the personal store has had
	names             map[string]string // what each project of the backup is called here
	ids               map[placedID]string
}

type placedID struct {
	store *replica.Store
	id    string
}

// Fit writes nothing. It fails for personal records where the only store is a shared one.
func Fit(w *workspace.Workspace, b *exchange.Backup) (out Fitted, err error) {
	f := &fitting{Backup: b, w: w, names: map[string]string{}, ids: map[placedID]string{}}
	f.known, err = w.Personal().DB.Projects()
	if err != nil {
		return out, err
	}
	f.recognise()
	out = Fitted{History: map[*replica.Store][]store.Event{}, Paths: map[string]string{}}
	for _, e := range b.Entries {
		switch {
		case e.KeptOut != nil:
			out.KeptOut = append(out.KeptOut, *e.KeptOut)
		case e.Store == exchange.Personal && w.Personal().InProject:
			return out, errors.New("it has personal records, and --db-path names a shared store; leave that out")
		case e.Local != "" && files.Exists(f.pathHere(e.Path)):
			out.Paths[e.Local] = f.pathHere(e.Path)
		case e.Record != nil:
			if p, isPlaced := f.place(e, *e.Record); isPlaced {
				f.ids[placedID{p.Store, e.Record.ID}] = p.ID
				out.Records = append(out.Records, p)
				if e.Store != exchange.Personal && p.Store == w.Personal() && p.Project != "" && p.Kind.Traits().Shareable {
					out.StandIns = append(out.StandIns, store.StandIn{ID: p.ID, Project: p.Project, SharedID: e.Record.ID})
				}
			}
			if e.Store != exchange.Personal && !f.storeFor(e).InProject {
				w.Tell("the store that " + b.Project[0] + " shared is not in this folder, so its records are in the personal one until it is")
			}
		}
	}
	for _, s := range w.Stores {
		if s.InProject {
			if out.Records, err = f.spareTeam(s, out.Records); err != nil {
				return out, err
			}
		}
	}
	if err := f.spareDoubles(out.Records); err != nil {
		return out, err
	}
	for i := range out.Records {
		f.relink(&out.Records[i])
	}
	for _, e := range b.Entries {
		switch {
		case e.Usage != nil:
			out.Usage = append(out.Usage, f.usageHere(*e.Usage))
		case e.Event != nil && (e.Event.Before != nil || e.Event.Live):
			out.History[f.storeFor(e)] = append(out.History[f.storeFor(e)], f.eventHere(e))
		}
	}
	out.Projects = slices.Compact(slices.Sorted(maps.Values(f.names)))
	return out, nil
}

func (f *fitting) recognise() {
	ours := f.w.Here()
	roots := f.w.Config.Project.FirstCommits()
	byPath := filepath.IsAbs(ours[0]) || files.IsPath(f.Project[0])
	f.isCertain = record.Intersect(ours, f.Project) || byPath && record.Intersect(roots, f.Roots)
	f.isHere = f.isCertain || f.mayBeOurs(f.Project[0])
	f.isCertain = f.isCertain || f.isHere && len(roots)+len(f.Roots) == 0
}

// mayBeOurs reports whether a project with no origin has the folder's name of this one, which has none either.
func (f *fitting) mayBeOurs(name string) bool {
	own := f.w.Here()[0]
	return files.IsPath(name) && name != f.Home && filepath.IsAbs(own) && filepath.Base(own) == path.Base(files.Slashed(name))
}

// pathHere follows the project's folder and the home folder to where they are now.
func (f *fitting) pathHere(old string) string {
	if rest, isInside := strings.CutPrefix(files.Slashed(old)+"/", files.Slashed(f.Folder)+"/"); isInside && f.isHere {
		return filepath.Join(f.w.Config.Project.Root, rest)
	}
	if rest, isInside := strings.CutPrefix(files.Slashed(old)+"/", files.Slashed(f.Home)+"/"); isInside {
		return filepath.Join(homeOf(f.w), rest)
	}
	return old
}

func (f *fitting) nameHere(name string) string {
	current := cmp.Or(f.Names[name], name)
	switch {
	case name == "" || slices.Contains(f.w.Here(), name):
		return name
	case f.isHere && slices.Contains(f.Project, name):
		return f.w.Here()[0]
	case slices.Contains(f.known, name):
		return name
	case !f.isHere && f.mayBeOurs(current):
		return f.w.Here()[0]
	case files.IsPath(current):
		return f.pathHere(current)
	}
	return current
}

// storeFor returns the project's store that an entry was in, if this is that project, and otherwise the personal one.
func (f *fitting) storeFor(e exchange.Entry) *replica.Store {
	for _, s := range f.w.Stores {
		if f.isCertain && nameOf(f.w, s) == e.Store {
			return s
		}
	}
	return f.w.Personal()
}

// place reports false for a team's bare tombstone, which means nothing in the personal store.
func (f *fitting) place(e exchange.Entry, r record.Record) (Placed, bool) {
	p := Placed{Record: r, Store: f.storeFor(e), How: replica.Joined}
	wasShared := e.Store != exchange.Personal
	if r.Kind == record.Session {
		p.Store = f.w.Personal()
		if !wasShared && r.WasCaptured() || r.Author == f.User {
			p.Author = f.w.Caller.User
		}
	}
	if wasShared && !p.Store.InProject {
		p.Project = cmp.Or(p.Project, f.Project[0])
	}
	if _, isNamed := f.names[p.Project]; !isNamed {
		f.names[p.Project] = f.nameHere(p.Project)
	}
	p.Project = f.names[p.Project]
	if r.Kind.Traits().Shareable {
		p.ID = clean.AsStored(p.Record).ID
	}
	if r.Kind != "" && (e.Absent || r.Deleted()) {
		p.How = replica.Remembered
	}
	if e.Absent && r.Deleted() {
		p.Rev--
	}
	return p, r.Kind != "" || r.Deleted() && !e.Absent && wasShared == p.Store.InProject
}

func (f *fitting) idHere(s *replica.Store, id string) string {
	return cmp.Or(f.ids[placedID{s, id}], f.ids[placedID{f.w.Personal(), id}], id)
}

// relink follows the ids that a record names, since a project's name is part of them.
func (f *fitting) relink(p *Placed) {
	p.Replaces = f.idHere(p.Store, p.Replaces)
	p.FirstID = f.idHere(p.Store, p.FirstID)
	p.Sources = slices.Clone(p.Sources)
	for i, id := range p.Sources {
		p.Sources[i] = f.idHere(p.Store, id)
	}
}

func (f *fitting) eventHere(e exchange.Entry) store.Event {
	event := *e.Event
	event.ID = f.idHere(f.storeFor(e), event.ID)
	event.After = "" // it named a state with the other machine's ids and user
	if event.Before != nil {
		before, _ := f.place(e, *event.Before)
		f.relink(&before)
		event.Before = &before.Record
	}
	return event
}

func (f *fitting) usageHere(u store.Usage) store.Usage {
	u.Uses = slices.Clone(u.Uses)
	u.Counts = slices.Clone(u.Counts)
	u.Mutes = slices.Clone(u.Mutes)
	for i, use := range u.Uses {
		u.Uses[i].ID = f.idHere(f.w.Stores[0], use.ID)
	}
	for i, count := range u.Counts {
		u.Counts[i].ID = f.idHere(f.w.Stores[0], count.ID)
	}
	for i, mute := range u.Mutes {
		u.Mutes[i].ID = f.idHere(f.w.Stores[0], mute.ID)
	}
	return u
}
