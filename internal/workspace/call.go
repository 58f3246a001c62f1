package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"memorize/internal/purge"
	"memorize/internal/replica"
	"memorize/internal/view"
	"memorize/store"
)

// Failure is an error of the stores, and no fault of the caller's.
type Failure struct{ error }

func (f Failure) Unwrap() error { return f.error }

// maxRounds is how often a call begins anew because a database was damaged or deleted under it.
const maxRounds = 5

// Call is Pool.Do for a use case that takes an argument and has a result.
func Call[In, Out any](
	ctx context.Context, p *Pool, caller view.Caller, useCase func(*Workspace, In) (Out, error), in In,
) (out Out, notices []string, err error) {
	notices, err = p.Do(ctx, caller, func(w *Workspace) (err error) {
		out, err = useCase(w, in)
		return err
	})
	return out, notices, err
}

// Do runs fn as one call, and returns what that has told its caller. A caller with no user or project
// has the process's own. If a database is damaged or deleted under fn, it is rebuilt and fn runs again.
func (p *Pool) Do(ctx context.Context, caller view.Caller, fn func(*Workspace) error) (notices []string, err error) {
	return p.doIn(ctx, p.Replicas(), caller, fn)
}

func (p *Pool) doIn(
	ctx context.Context, replicas []*replica.Replica, caller view.Caller, fn func(*Workspace) error,
) ([]string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.life, cancel)()
	caller.User = cmp.Or(caller.User, p.Config.User)
	if len(caller.Projects) == 0 {
		caller.Projects = p.projects()
	}
	for round := 1; ; round++ {
		w := &Workspace{Ctx: ctx, Config: p.Config, Caller: caller, Index: p.Index, pool: p}
		lost, err := w.run(replicas, fn)
		if !lost && store.Suspect(err) {
			lost, err = repair(ctx, replicas, err)
		}
		if lost && round < maxRounds {
			continue
		}
		if err != nil && (store.Failed(err) || ctx.Err() != nil) {
			err = Failure{err}
		}
		return w.notices, err
	}
}

// run reports whether a failure may come from a database that has gone.
func (w *Workspace) run(replicas []*replica.Replica, fn func(*Workspace) error) (lost bool, err error) {
	for _, r := range replicas {
		wasOpen := !r.Replaced()
		s, err := r.Refresh(w.Ctx)
		if err != nil {
			return r.Replaced() && (wasOpen || errors.Is(err, fs.ErrNotExist) || store.Failed(err)), Failure{err}
		}
		defer s.Release()
		w.Stores = append(w.Stores, s)
	}
	if err := purge.Resume(w.Ctx, w.pool.opener(w.Ctx), w.pool.purgeLimit()); err != nil {
		w.Tell(err.Error())
	}
	if err := dropStandIns(w); err != nil {
		return false, err
	}
	err = fn(w)
	// The snapshots are first, since embedding may take long and be interrupted.
	for _, s := range w.written {
		w.pool.flushSoon(w.Ctx, s.Replica)
	}
	if !w.embedsLater {
		w.Embed(w.written...)
	}
	return err != nil && slices.ContainsFunc(w.Stores, (*replica.Store).Replaced), err
}

// repair reports whether any database had to be rebuilt, and returns cause with any failure of its own.
func repair(ctx context.Context, replicas []*replica.Replica, cause error) (rebuilt bool, err error) {
	for _, r := range replicas {
		did, err := r.Repair(ctx)
		if err != nil {
			return false, errors.Join(cause, err)
		}
		rebuilt = rebuilt || did
	}
	return rebuilt, cause
}
