package memory

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"memorize/internal/cite"
	"memorize/internal/recall"
	"memorize/internal/replica"
	"memorize/store"
)

// A call is one use case at work. Its stores were refreshed when it began, and stay open until it ends.
type call struct {
	*Memory
	ctx     context.Context
	stores  []*replica.Store
	written []*replica.Store
	// embedsLater leaves the vectors of what was written to a later call.
	embedsLater bool
	// These are read once in a call.
	checker  *cite.Checker
	mutedIDs map[string]bool
	local    map[string]string
}

// Failure is an error of the stores, and no fault of the caller's.
type Failure struct{ error }

func (f Failure) Unwrap() error { return f.error }

// maxRounds is how often a call begins anew because a database was damaged or deleted under it.
const maxRounds = 5

// with runs fn as a call, and returns its result.
func with[T any](ctx context.Context, m *Memory, fn func(*call) (T, error)) (result T, err error) {
	err = m.do(ctx, func(c *call) (err error) {
		result, err = fn(c)
		return err
	})
	return result, err
}

// do runs fn as a call. It looks for the stores each time, since `memorize init` or a pull can add one.
func (m *Memory) do(ctx context.Context, fn func(*call) error) error {
	return m.doAt(ctx, Locations(m.cfg), fn)
}

func (m *Memory) doAt(ctx context.Context, locations []replica.Location, fn func(*call) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(m.life, cancel)()
	var replicas []*replica.Replica
	for _, loc := range locations {
		replicas = append(replicas, m.replicaAt(loc))
	}
	for round := 1; ; round++ {
		lost, err := m.run(ctx, replicas, fn)
		if err == nil {
			return nil
		}
		if !lost && store.Suspect(err) {
			lost, err = repair(ctx, replicas, err)
		}
		if lost && round < maxRounds {
			continue
		}
		if store.Failed(err) || ctx.Err() != nil {
			return Failure{err}
		}
		return err
	}
}

// run reports whether a failure may come from a database that has gone.
func (m *Memory) run(ctx context.Context, replicas []*replica.Replica, fn func(*call) error) (lost bool, err error) {
	c := &call{Memory: m, ctx: ctx, checker: cite.NewChecker(m.cfg.Project)}
	for _, r := range replicas {
		wasOpen := !r.Replaced()
		s, err := r.Refresh(ctx)
		if err != nil {
			return r.Replaced() && (wasOpen || errors.Is(err, fs.ErrNotExist) || store.Failed(err)), Failure{err}
		}
		defer s.Release()
		c.stores = append(c.stores, s)
	}
	c.checker.Local = c.localPaths()
	err = fn(c)
	c.finish()
	return err != nil && slices.ContainsFunc(c.stores, (*replica.Store).Replaced), err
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

// event starts a change. Its parts in two stores share it, so that one undo reverses both.
func (c *call) event(action string) store.Event {
	event := store.Event{Change: time.Now().UnixNano(), Action: action, Author: c.asker().User}
	if c.noted != nil {
		*c.noted = event.Change
	}
	return event
}

// write commits a change. The snapshot and the vectors follow when the call ends.
func (c *call) write(s *replica.Store, event store.Event, fn func(*replica.Change) error) error {
	if c.rehearsing {
		return c.rehearse(s, event, fn)
	}
	if err := s.Write(c.ctx, event, fn); err != nil {
		return err
	}
	if !slices.Contains(c.written, s) {
		c.written = append(c.written, s)
	}
	return nil
}

var errRehearsed = errors.New("it was only a rehearsal")

func (c *call) rehearse(s *replica.Store, event store.Event, fn func(*replica.Change) error) error {
	err := s.Write(c.ctx, event, func(change *replica.Change) error { return cmp.Or(fn(change), errRehearsed) })
	if errors.Is(err, errRehearsed) {
		return nil
	}
	return err
}

// writeEach calls fn for each row, in one transaction for each store.
func (c *call) writeEach(event store.Event, rows []held, fn func(*replica.Change, held) error) error {
	for _, s := range c.stores {
		own := slices.DeleteFunc(slices.Clone(rows), func(h held) bool { return h.store != s })
		if len(own) == 0 {
			continue
		}
		if err := c.write(s, event, forEach(own, fn)); err != nil {
			return err
		}
	}
	return nil
}

// forEach returns a write that calls fn for each item, and stops at the first error.
func forEach[T any](items []T, fn func(*replica.Change, T) error) func(*replica.Change) error {
	return func(change *replica.Change) error {
		for _, item := range items {
			if err := fn(change, item); err != nil {
				return err
			}
		}
		return nil
	}
}

// finish does what follows a write. The snapshot is first, since embedding may take long and be interrupted.
func (c *call) finish() {
	for _, s := range c.written {
		c.flushSoon(c.ctx, s.Replica)
	}
	if !c.embedsLater {
		c.embed(c.written)
	}
}

// embed leaves a failure for the next search to find.
func (c *call) embed(stores []*replica.Store) {
	notice, _ := c.vectors.AfterWrite(c.ctx, stores)
	if notice != "" && !c.role.Background {
		c.tell(notice)
	}
}

// Embed fills in the vectors that are missing, for as long as the role allows.
func (m *Memory) Embed(ctx context.Context) error {
	return m.do(ctx, func(c *call) error {
		c.embed(c.stores)
		return nil
	})
}

// SpareCore has embedding leave a core to the user, who need not wait for it.
func (m *Memory) SpareCore() { m.vectors.SpareCore() }

// personal is the store for all that is not shared with the project.
func (c *call) personal() *replica.Store { return c.stores[len(c.stores)-1] }

// view returns a store as recall sees it.
func (c *call) view(s *replica.Store) recall.Store {
	view := recall.Store{DB: s.DB, Personal: s.Dir() == c.cfg.Home}
	if s.InProject {
		view.Owner = c.project()[0]
	}
	return view
}

func (c *call) views() []recall.Store {
	views := make([]recall.Store, len(c.stores))
	for i, s := range c.stores {
		views[i] = c.view(s)
	}
	return views
}
