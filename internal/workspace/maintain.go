package workspace

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/files"
	"memorize/internal/purge"
	"memorize/internal/replica"
	"memorize/internal/shell"
	"memorize/internal/view"
)

// Status is the state of one store.
type Status struct {
	Snapshot   string `json:"snapshot"`
	Records    int    `json:"records"`
	Unembedded int    `json:"unembedded"`
}

// Sync checks each database, rebuilds a damaged one, brings it and its snapshot
// into step, repairs conflicts, and fills in the vectors.
func (p *Pool) Sync(ctx context.Context) (all []Status, notices []string, err error) {
	// A call keeps its databases open, so the check comes between two.
	if _, err := p.Do(ctx, view.Caller{}, func(*Workspace) error { return nil }); err != nil {
		return nil, nil, err
	}
	if _, err := repair(ctx, p.opened(), nil); err != nil {
		return nil, nil, err
	}
	return Call(ctx, p, view.Caller{}, syncAll, replica.Thorough)
}

func syncAll(w *Workspace, mode replica.Mode) (all []Status, err error) {
	var failures []error
	for _, s := range w.Stores {
		failures = append(failures, s.Sync(w.Ctx, mode))
	}
	w.Removed()
	w.Embed(w.Stores...)
	for _, s := range w.Stores {
		status, err := statusOf(s)
		failures = append(failures, err)
		all = append(all, status)
	}
	return all, errors.Join(failures...)
}

func statusOf(s *replica.Store) (Status, error) {
	status := Status{Snapshot: s.Snapshot}
	scopes, err := s.DB.Scopes()
	if err != nil {
		return status, err
	}
	for _, scope := range scopes {
		status.Records += scope.Live
	}
	status.Unembedded, err = s.DB.Embeddings().CountUnembedded()
	return status, err
}

// Init makes the project's store, and has git merge its snapshot with binary.
// It returns the snapshot's path, and whether there is a git to register with.
func (p *Pool) Init(ctx context.Context, binary string) (path string, inGit bool, err error) {
	loc := Locations(p.Config)[0]
	if !loc.InProject && p.Config.DBPath == "" {
		loc = storeIn(p.Config.Project.Root)
	}
	_, err = p.doIn(ctx, []*replica.Replica{p.replicaAt(loc)}, view.Caller{}, func(w *Workspace) error {
		return w.Stores[0].Sync(w.Ctx, replica.Create)
	})
	if err != nil || !p.Config.Project.InGit() || !loc.InProject {
		return loc.Snapshot, false, err
	}
	attributes := filepath.Join(loc.Dir(), ".gitattributes")
	if err := files.RefuseLinks(attributes); err != nil {
		return "", false, err
	}
	if err := files.AddLines(attributes, filepath.Base(loc.Snapshot)+" merge=memorize"); err != nil {
		return "", false, err
	}
	command := strings.ReplaceAll(shell.Quote(filepath.ToSlash(binary)), "%", "%%")
	// Without the fallback, a missing binary would leave our side alone in the file, with no marker to show it.
	driver := fmt.Sprintf("%s merge-driver %%O %%A %%B || git merge-file %%A %%O %%B", command)
	_, err = p.Config.Project.Git("config", "--local", "merge.memorize.driver", driver)
	return loc.Snapshot, true, err
}

// Embed fills in the vectors that are missing, for as long as the role allows.
func (p *Pool) Embed(ctx context.Context) (notices []string, err error) {
	return p.Do(ctx, view.Caller{}, func(w *Workspace) error {
		w.Embed(w.Stores...)
		return nil
	})
}

func (p *Pool) opener(ctx context.Context) purge.Open {
	return func(loc replica.Location) (*replica.Store, error) { return p.replicaAt(loc).Refresh(ctx) }
}

// purgeLimit is the size of the largest database that the process has time to write anew. A hook has little.
func (p *Pool) purgeLimit() int64 {
	if p.role.Download {
		return math.MaxInt64
	}
	return 32 << 20
}

// Purge does a job, in the call's stores and in any other.
func (w *Workspace) Purge(job *purge.Job) error { return job.Run(w.Ctx, w.pool.opener(w.Ctx)) }

// AddOtherTrees puts the stores of the project's other work trees before the personal one, until the caller runs remove.
func (w *Workspace) AddOtherTrees() (added []*replica.Store, remove func()) {
	own := w.Stores
	for _, s := range own {
		for _, loc := range s.InOtherTrees() {
			if other, err := w.pool.opener(w.Ctx)(loc); err == nil { // a purge reports one that cannot be opened
				added = append(added, other)
			}
		}
	}
	w.Stores = slices.Insert(slices.Clone(own), len(own)-1, added...)
	return added, func() {
		w.Stores = own
		for _, s := range added {
			s.Release()
		}
	}
}
