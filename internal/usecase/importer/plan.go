package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"memorize/internal/exchange"
	"memorize/internal/files"
	"memorize/internal/privacy"
	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/shell"
	"memorize/internal/text"
	"memorize/internal/usecase/backup"
	"memorize/internal/workspace"
	"memorize/store"
)

// Plan is what an import is going to write. Making it has written nothing.
type Plan struct {
	// In this order a crash loses nothing, and a text that one file drops and another has stays.
	replacing, retiring, adding []step

	paths    map[string]string // of files that only this user has, by their record.Provenance.Local
	history  map[*replica.Store][]store.Event
	usage    []store.Usage
	standIns []store.StandIn
	keptOut  []privacy.List
	// settled counts the entries that need no step.
	settled Report
}

// A step is one record for one store.
type step struct {
	record.Record
	place string // file and line
	store *replica.Store
	how   replica.Arrival
	why   record.Reason // it is retired
	// succeeds marks a record that stands for an earlier one, and succeeded that one.
	succeeds, succeeded bool
}

func stepFor(item exchange.Item, s *replica.Store, how replica.Arrival) step {
	return step{Record: item.Record, place: item.Place, store: s, how: how}
}

type planner struct {
	w     *workspace.Workspace
	plan  *Plan
	scope string // the user's, or ""
	now   string
	// mayReturn has the tombstones of parts that were restored, and later removed by no one's choice.
	mayReturn map[string]bool
}

// NewPlan plans the import of a batch. An empty scope leaves it to each file.
func NewPlan(w *workspace.Workspace, batch exchange.Batch, scope string) (*Plan, error) {
	plan := &Plan{paths: map[string]string{}, history: map[*replica.Store][]store.Event{}}
	p := &planner{w: w, plan: plan, scope: scope, now: record.Stamp(time.Now()), mayReturn: map[string]bool{}}
	var tracked []*exchange.File
	for _, f := range p.withScopes(batch.Files) {
		for _, notice := range f.Notices {
			w.Tell(notice)
		}
		plan.settled.Problems = append(plan.settled.Problems, f.Problems...)
		var err error
		switch {
		case f.Backup != nil:
			err = p.planBackup(f)
		case f.IsTracked():
			tracked = append(tracked, f)
		default:
			err = p.planPlain(f)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(tracked) > 0 {
		if err := p.planTracked(tracked); err != nil {
			return nil, err
		}
	}
	if len(plan.retiring) == 0 && batch.Refusal() != nil {
		return nil, fmt.Errorf("%w (nothing was imported)", batch.Refusal())
	}
	return plan, nil
}

// withScopes keeps the user's own files from the team, unless the user has named a scope. A file that is named
// goes where it would if it had been found.
func (p *planner) withScopes(given []*exchange.File) (all []*exchange.File) {
	if p.scope != "" {
		return given
	}
	var paths []string
	for _, f := range given {
		if f.IsTracked() && f.Path != "" {
			paths = append(paths, f.Path)
		}
	}
	var scopes map[string]string
	if paths != nil {
		scopes = privacy.ScopesOf(p.w.Config.Project, paths)
	}
	for _, f := range given {
		own := *f
		isLinked := filepath.Base(f.Name) == privacy.LocalInstructions || f.Strays && !p.w.Config.Project.Has(f.Path)
		if f.Scope == "" && (scopes[f.Path] != "" || isLinked) {
			own.Scope = privacy.Personal
		}
		if f.Scope == "" && scopes[f.Path] == privacy.Global {
			own.Scope = privacy.Global
		}
		switch {
		case own.Scope != "" && p.w.Personal().InProject:
			p.w.Tell("left out your own files, since --db-path names the team's store; `--scope project` shares them")
			continue
		case own.Scope != f.Scope && p.w.Stores[0].InProject:
			p.w.Tell("your agents' own files, and those that git ignores, are kept to yourself; `--scope project` shares them")
		}
		all = append(all, &own)
	}
	return all
}

func (p *planner) placeOf(f *exchange.File) (workspace.Place, error) {
	if p.scope == "" && f.Scope == privacy.Personal {
		return p.w.Private(), nil
	}
	return p.w.Place(cmp.Or(p.scope, f.Scope))
}

// dateOf is when a file was last changed, for the notes that have no date of their own.
func (p *planner) dateOf(f *exchange.File) string {
	if f.Path == "" {
		return p.now
	}
	if changed := project.LastChanged(f.Path); !changed.IsZero() {
		return record.Stamp(changed)
	}
	return p.now
}

// complete gives an item what its file leaves out.
func (p *planner) complete(item *exchange.Item, date string) {
	item.Rev = 1
	item.Question = text.Tidy(item.Question)
	item.Text = text.Tidy(item.Text)
	item.Topic = cmp.Or(text.OneLine(item.Topic), record.DefaultTopic)
	if !item.Undated { // then its author is unknown too
		item.Author = cmp.Or(item.Author, p.w.Author())
		item.Created = cmp.Or(item.Created, date)
	}
}

func (p *planner) planBackup(f *exchange.File) error {
	if p.scope != "" {
		return errors.New(f.Name + " is a backup, whose records keep their stores and projects; leave out the scope")
	}
	fitted, err := backup.Fit(p.w, f.Backup)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	for _, r := range fitted.Records {
		p.plan.adding = append(p.plan.adding, step{Record: r.Record, place: f.Name + ", record " + r.ID, store: r.Store, how: r.How})
	}
	for s, events := range fitted.History {
		p.plan.history[s] = append(p.plan.history[s], events...)
	}
	for _, project := range fitted.Projects {
		p.tellIfMissing(project)
	}
	for key, path := range fitted.Paths {
		p.keepPath(key, path)
	}
	p.plan.standIns = append(p.plan.standIns, fitted.StandIns...)
	p.plan.keptOut = append(p.plan.keptOut, fitted.KeptOut...)
	p.plan.usage = append(p.plan.usage, fitted.Usage...)
	return nil
}

// keepPath notes where a file is that only this user has. The rest of the plan finds it there too.
func (p *planner) keepPath(key, path string) {
	p.plan.paths[key] = path
	p.w.Checker().Local[key] = path
}

func (p *planner) tellIfMissing(project string) {
	if files.IsPath(project) && !files.Exists(project) {
		p.w.Tell("the folder of the project " + project +
			" is not here; where it is now, run `memorize move --from-project " + shell.Quote(project) + "`")
	}
}
