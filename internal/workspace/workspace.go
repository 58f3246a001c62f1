// Package workspace opens the stores for a call, and gives a use case what all of them need:
// the caller, looking a record up, a write, the model, and notices.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"memorize/internal/cite"
	"memorize/internal/config"
	"memorize/internal/index"
	"memorize/internal/record"
	"memorize/internal/removed"
	"memorize/internal/replica"
	"memorize/internal/spool"
	"memorize/internal/view"
)

// Workspace is the stores as one call sees them. They were refreshed when it began, and stay open until it ends.
type Workspace struct {
	Ctx    context.Context
	Config *config.Config
	Caller view.Caller
	Index  *index.Embedder
	// Stores has the project's, the nearest first, and last the personal one.
	Stores []*replica.Store
	// Change is the id of this call's writes in the history, so that one undo reverses them all. It is 0 until the first.
	Change int64
	// BeforeCommit, if set, sees each write that has a history, and can refuse it.
	BeforeCommit func(Changes) error

	pool        *Pool
	notices     []string
	written     []*replica.Store
	embedsLater bool

	// These are read once in a call.
	checker *cite.Checker
	muted   map[string]bool
	queries *index.Queries
	removed func() *removed.Index
}

// Personal returns the store for all that is not shared with the project.
func (w *Workspace) Personal() *replica.Store { return w.Stores[len(w.Stores)-1] }

// Here returns the names of the project that the process runs in. A shared server's caller may be in another.
func (w *Workspace) Here() []string { return w.pool.projects() }

// View returns a store as the caller sees it.
func (w *Workspace) View(s *replica.Store) view.Store {
	seen := view.Store{DB: s.DB, AtHome: s.Dir() == w.Config.Home}
	if s.InProject {
		seen.Owner = w.Here()[0]
	}
	return seen
}

// Views returns the View of each store.
func (w *Workspace) Views() (all []view.Store) {
	for _, s := range w.Stores {
		all = append(all, w.View(s))
	}
	return all
}

// A Place is a store, and the project that new records name there.
type Place struct {
	Store   *replica.Store
	Project string
}

// IsGlobal reports whether records in p belong to all the user's projects.
func (p Place) IsGlobal() bool { return p.Project == "" && !p.Store.InProject }

// Place returns where the records of a scope go: "project", which "" is too, "personal" or "global".
func (w *Workspace) Place(scope string) (Place, error) {
	switch scope {
	case "global":
		return Place{w.Personal(), w.Caller.Global()}, nil
	case "personal":
		if w.Caller.Remote || w.Personal().InProject {
			return Place{}, errors.New("scope: this store is the whole team's; use project or global")
		}
		return w.Private(), nil
	case "project", "":
		return w.placeIn(w.Stores[0]), nil
	}
	return Place{}, fmt.Errorf("scope is %.40q; use project or global, or personal to keep it from the team", scope)
}

// Private returns where those of the project's records go that stay out of its store.
func (w *Workspace) Private() Place { return w.placeIn(w.Personal()) }

func (w *Workspace) placeIn(s *replica.Store) Place {
	if s.InProject && slices.Contains(w.Caller.Projects, w.Here()[0]) {
		return Place{s, ""} // no path is committed
	}
	return Place{w.Personal(), w.Caller.Projects[0]}
}

// Tell gives this call's caller a notice, unless it is empty.
func (w *Workspace) Tell(notice string) {
	if notice != "" {
		w.notices = record.Union(w.notices, []string{notice})
	}
}

// Notice joins what there is to say about the stores with this call's notices. Call it only for a result
// that is sent, since news comes once. On a shared server, news goes to the log and not to whoever asks next.
func (w *Workspace) Notice() string {
	var all []string
	for _, notice := range w.pool.takeNotices() {
		if w.Caller.Remote && notice.Effect == "" {
			slog.Warn(notice.Cause)
			continue
		}
		all = append(all, notice.String())
	}
	return strings.Join(append(all, w.notices...), "; ")
}

// Checker returns what compares records with the project's files.
func (w *Workspace) Checker() *cite.Checker {
	if w.checker == nil {
		w.checker = cite.NewChecker(w.Config.Project)
		w.checker.Local, _ = w.Personal().DB.LocalPaths() // without them, the notes of such files are left alone
	}
	return w.checker
}

// Removed returns the names that this project's history has removed. Only a command waits for new commits to be read.
func (w *Workspace) Removed() *removed.Index {
	if w.removed == nil {
		w.removed = sync.OnceValue(func() *removed.Index {
			switch {
			case w.Caller.Remote || !slices.Contains(w.Caller.Projects, w.Here()[0]):
				return nil
			case w.pool.role == Command:
				return removed.Update(w.Ctx, w.Config.Project)
			}
			return removed.Read(w.Config.Project)
		})
	}
	return w.removed()
}

// Queries returns what embeds this call's queries. First it fills in missing vectors, as far as the role allows.
func (w *Workspace) Queries() (*index.Queries, error) {
	if w.queries != nil {
		return w.queries, nil
	}
	queries, notice, err := w.Index.ForSearch(w.Ctx, w.Stores)
	w.queries = queries
	w.Tell(notice)
	return queries, err
}

// Embed fills in the vectors that stores lack, as far as the role allows. It leaves a failure for the next search to find.
func (w *Workspace) Embed(stores ...*replica.Store) {
	notice, _ := w.Index.AfterWrite(w.Ctx, stores)
	if !w.pool.role.Background {
		w.Tell(notice)
	}
}

// EmbedLater keeps the call from waiting for missing vectors after its writes.
func (w *Workspace) EmbedLater() { w.embedsLater = true }

// Spool returns the file in which uses wait for the personal store.
func (w *Workspace) Spool() spool.Spool { return spool.Of(w.Personal().Database) }

// TakeUses moves the spool into the personal store.
func (w *Workspace) TakeUses() error {
	if w.Personal().ReadOnly() {
		return nil
	}
	return w.Spool().Drain(w.Ctx, w.Personal().DB)
}
