package replica

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/store"
)

// A write is what one change of this process did. It is kept until the snapshot has it, in case the database goes.
type write struct {
	to      *database
	records []*record.Record
}

// ErrReadOnly is what a write to a read-only store fails with.
func (r *Replica) ErrReadOnly() error {
	return fmt.Errorf("the store in %s is read-only; fix its permissions, or choose another with --db-path", r.Dir())
}

// checkExposure fails if git could commit the database.
func (r *Replica) checkExposure() error {
	if r.ReadOnly() || !project.Sees(r.Database) {
		return nil
	}
	return fmt.Errorf("git does not ignore %s, so no conversation is kept in it; "+
		"take it out of git with `git rm --cached` and a commit, and remove any rule that un-ignores it", r.Database)
}

// Write is WriteAll for one store.
func (s *Store) Write(ctx context.Context, event store.Event, fn func(*Change) error) error {
	return WriteAll(ctx, event, []*Store{s}, func(changes []*Change) error { return fn(changes[0]) })
}

// WriteAll runs fn with a change to each store, and makes all of them or none. The history gets event's
// Change, Action and Author for each record that fn touches, or nothing if the Action is empty.
func WriteAll(ctx context.Context, event store.Event, stores []*Store, fn func([]*Change) error) error {
	var databases []*store.Store
	for _, s := range stores {
		if s.ReadOnly() {
			return s.ErrReadOnly()
		}
		databases = append(databases, s.DB)
	}
	var changes []*Change
	err := store.WriteAll(ctx, databases, func(txs []*store.Tx) error {
		for i, tx := range txs {
			tracked, err := tx.Meta("tracked")
			if err != nil {
				return err
			}
			s := stores[i]
			changes = append(changes, &Change{
				Tx:      tx,
				event:   event,
				inGit:   s.follows(tracked),
				exposed: sync.OnceValue(s.checkExposure),
			})
		}
		return fn(changes)
	})
	if err != nil {
		return err
	}
	for i, c := range changes {
		stores[i].keepUntilFlushed(ctx, c)
	}
	return nil
}

func (s *Store) keepUntilFlushed(ctx context.Context, c *Change) {
	if len(c.written) == 0 {
		return
	}
	s.mu.Lock()
	s.unflushed = append(s.unflushed, write{s.open, c.written})
	s.mu.Unlock()
	if c.inGit {
		s.checkCopy(s.journal.add(ctx, c.written))
	}
}

// follows reports whether git can take this store's files away, so that its writes must be kept as pending.
func (r *Replica) follows(tracked string) bool {
	return r.journal != nil && (r.InProject || tracked != "")
}

func (r *Replica) checkCopy(err error) {
	if err != nil {
		r.tell("uncommitted records have no copy outside the work tree, so commit them before a `git clean`: " + err.Error())
	}
}

// carryOver repeats the writes that went to a database which has been deleted since.
func (s *Store) carryOver(ctx context.Context) error {
	isStranded := func(w write) bool { return w.to != s.open }
	writes := s.unflushedWrites()
	if !slices.ContainsFunc(writes, isStranded) || s.Replaced() {
		return nil
	}
	err := s.Write(ctx, store.Event{}, func(c *Change) error {
		for _, w := range writes {
			for _, r := range w.records {
				if _, err := c.Put(new(*r), Joined); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.forget(slices.DeleteFunc(writes, func(w write) bool { return !isStranded(w) }))
	return nil
}

func (r *Replica) unflushedWrites() []write {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.unflushed)
}

func (r *Replica) forget(done []write) {
	first := map[*record.Record]bool{}
	for _, w := range done {
		first[w.records[0]] = true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unflushed = slices.DeleteFunc(r.unflushed, func(w write) bool { return first[w.records[0]] })
}

// Dirty reports whether this process has written something that the snapshot lacks.
func (r *Replica) Dirty() bool { return len(r.unflushedWrites()) > 0 }

// Scrub removes the last traces of erased records: from the database's files,
// from the copies in git's folder, and from the snapshot the topics with these hashes.
func (s *Store) Scrub(ctx context.Context, ids, topics []string) error {
	if err := s.DB.Scrub(); err != nil {
		return err
	}
	if s.journal != nil {
		pending, err := s.DB.Pending()
		if err != nil {
			return err
		}
		if err := s.journal.erase(ctx, ids, pending); err != nil {
			return err
		}
	}
	if err := s.Sync(ctx, Flush, topics...); err != nil {
		return err
	}
	return s.restage(ids)
}

// restage keeps the next commit from publishing an erased record that was staged, and is in no commit yet.
func (s *Store) restage(ids []string) error {
	if s.gitPath == "" {
		return nil
	}
	staged, _ := s.git.Git("diff", "--cached", "--no-ext-diff", "--no-color", "--diff-filter=AM", "-U0", "--", s.Snapshot) // no git, no index
	isErased := record.Set(ids)
	for _, added := range stagedID().FindAllStringSubmatch(staged, -1) {
		if isErased[added[1]] {
			_, err := s.git.Git("add", "--", s.Snapshot)
			return err
		}
	}
	return nil
}

var stagedID = text.Pattern(`(?m)^\+.*"topic": .*"id": "(\w+)"`)
