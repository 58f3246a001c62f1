package replica

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"memorize/internal/project"
	"memorize/store"
)

// lockPatience is how long a caller waits for another process to finish with the snapshot.
const lockPatience = time.Minute

// Replica looks after the store at one Location for as long as a process runs.
// It is safe for concurrent use, by processes too.
type Replica struct {
	Location
	git     project.Project // the repository that holds the snapshot, if any
	gitPath string          // the snapshot's path there, or ""
	journal *journal        // nil outside git
	turn    chan struct{}   // queues this process's callers for the files
	copy    atomic.Pointer[string]

	mu        sync.Mutex
	current   *database
	seen      string // the stamp of the last attempt to take the snapshot in
	trouble   error  // why the snapshot cannot be read or written
	news      []string
	unflushed []write
}

// New touches no file of the store. The first Refresh opens it.
func New(loc Location) *Replica {
	git := project.Repository(loc.Dir())
	r := &Replica{Location: loc, git: git, gitPath: loc.inGit(git), turn: make(chan struct{}, 1)}
	if r.gitPath != "" {
		r.journal = newJournal(git, r.gitPath)
	}
	return r
}

// Store is a replica as one call sees it. Its database stays open until Release, even if another has replaced it.
type Store struct {
	*Replica
	DB   *store.Store
	open *database
}

// Release ends the use of s.
func (s *Store) Release() { s.open.release() }

// Refresh opens, makes or rebuilds the database if need be, and takes in any change to the snapshot.
func (r *Replica) Refresh(ctx context.Context) (*Store, error) {
	if r.Replaced() {
		if err := r.inTurn(ctx, func() error { return r.connect(ctx) }); err != nil {
			return nil, fmt.Errorf("cannot open %s: %w", r.Database, err)
		}
	}
	s := r.hold()
	if s == nil {
		return nil, fmt.Errorf("%s is closed", r.Database)
	}
	if err := s.catchUp(ctx); err != nil {
		s.Release()
		return nil, err
	}
	return s, nil
}

// hold returns nil if no database is open.
func (r *Replica) hold() *Store {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current == nil {
		return nil
	}
	r.current.users.Add(1)
	return &Store{Replica: r, DB: r.current.Store, open: r.current}
}

func (s *Store) catchUp(ctx context.Context) error {
	stamp := s.stamp()
	s.mu.Lock()
	seen := s.seen
	s.mu.Unlock()
	if stamp == seen {
		return s.carryOver(ctx)
	}
	taken, err := s.DB.Meta("stamp")
	if err != nil {
		return err
	}
	if taken == stamp {
		s.setTrouble(stamp, nil)
	} else if err := s.Sync(ctx, takeInOnly); err != nil && !errors.As(err, new(FileError)) {
		return err
	}
	return s.carryOver(ctx)
}

// Close does not write the snapshot; Sync does.
func (r *Replica) Close() {
	r.use(nil)
	if r.ReadOnly() {
		os.RemoveAll(filepath.Dir(r.Working()))
	}
}

// ReadOnly reports whether the store refuses writes.
func (r *Replica) ReadOnly() bool { return r.copy.Load() != nil }

// Working is the path of the database in use: Database, or a private copy of a read-only one.
func (r *Replica) Working() string {
	if path := r.copy.Load(); path != nil {
		return *path
	}
	return r.Database
}

// Sibling is the path of the same database in the main work tree, or "" if this is that one.
func (r *Replica) Sibling() string {
	if r.gitPath == "" || r.git.Main() == r.git.Root {
		return ""
	}
	return filepath.Join(r.git.Main(), filepath.Dir(r.gitPath), filepath.Base(r.Database))
}

func (r *Replica) inTurn(ctx context.Context, fn func() error) error {
	select {
	case r.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-r.turn }()
	return fn()
}

// withLock makes processes take turns at a file.
func withLock(ctx context.Context, path string, fn func() error) error {
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	defer lock.Close()
	return fn()
}
