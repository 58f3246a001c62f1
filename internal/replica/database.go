package replica

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/snapshot"
	"memorize/store"
)

// A database is one open file. The last of its users closes it.
type database struct {
	*store.Store
	file  fs.FileInfo
	users atomic.Int32
}

func (d *database) release() {
	if d.users.Add(-1) == 0 {
		d.Close()
	}
}

// use makes db, which may be nil, the one that later calls get.
func (r *Replica) use(db *database) {
	r.mu.Lock()
	old := r.current
	r.current = db
	r.seen = ""
	r.mu.Unlock()
	if old != nil {
		old.release()
	}
}

// Replaced reports whether the file at the database's path is not the one that later calls would get.
func (r *Replica) Replaced() bool {
	r.mu.Lock()
	db := r.current
	r.mu.Unlock()
	return db == nil || !r.isAtPath(db)
}

// Replaced reports whether s has a file that is no longer at the database's path.
func (s *Store) Replaced() bool { return !s.isAtPath(s.open) }

func (r *Replica) isAtPath(db *database) bool {
	info, err := os.Stat(r.Working())
	return err == nil && os.SameFile(info, db.file)
}

// connect opens the file that is at the database's path now. The caller has the turn.
func (r *Replica) connect(ctx context.Context) error {
	if !r.Replaced() {
		return nil // another call was first
	}
	if err := r.refuseLinks(); err != nil {
		return err
	}
	state, err := inspect(r.Working())
	if err != nil {
		return err
	}
	if err := r.prepareFolder(); err != nil {
		return err
	}
	if state == sound {
		if err := r.attach(); !store.Suspect(err) {
			return err
		}
	}
	return withLock(ctx, r.Working(), func() error { return r.makeAnew(ctx) })
}

func (r *Replica) prepareFolder() error {
	if r.ReadOnly() {
		return nil
	}
	err := os.MkdirAll(r.Dir(), 0o755)
	switch {
	case errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS):
		return r.copyAside()
	case err != nil:
		return err
	case files.ReadOnly(r.Dir()) || files.ReadOnly(r.Database):
		return r.copyAside()
	}
	return r.ignoreFiles()
}

// copyAside lets a read-only store be searched like any other, snapshot and all.
func (r *Replica) copyAside() error {
	dir, err := os.MkdirTemp("", "memorize")
	if err != nil {
		return err
	}
	path := filepath.Join(dir, defaultName+".db")
	r.copy.Store(&path)
	return errors.Join(copyIfThere(r.Database, path), copyIfThere(r.Database+"-wal", path+"-wal"))
}

func copyIfThere(from, to string) error {
	if err := files.Copy(from, to, 0o600); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (r *Replica) attach() error {
	info, err := os.Stat(r.Working())
	if err != nil {
		return err
	}
	opened, err := store.Open(r.Working())
	if err != nil {
		return err
	}
	db := &database{Store: opened, file: info}
	db.users.Add(1)
	r.use(db)
	return nil
}

// makeAnew creates a missing database, or rebuilds a damaged one. It looks again, since the lock may have
// been another process's, for the same work.
func (r *Replica) makeAnew(ctx context.Context) error {
	err := Verify(r.Working())
	if errors.Is(err, store.ErrDamaged) {
		return r.rebuild(ctx)
	}
	if err != nil {
		return err
	}
	if info, err := os.Stat(r.Working()); err != nil || info.Size() == 0 {
		if files.Exists(r.Snapshot) && !r.ReadOnly() {
			r.tell("there was no database, so one is built from " + r.Snapshot)
		}
		if err := store.Create(r.Working()); err != nil {
			return err
		}
	}
	return r.attach()
}

// Repair checks the whole database. If it is damaged, Repair moves it aside,
// starts a new one with what can still be read, and reports true.
func (r *Replica) Repair(ctx context.Context) (rebuilt bool, err error) {
	check := func() error {
		if r.Replaced() {
			rebuilt = true // by another process; the next Refresh opens it
			return nil
		}
		if err := store.Verify(r.Working()); !errors.Is(err, store.ErrDamaged) {
			return err
		}
		// Something else may have been written over it.
		if _, err := inspect(r.Working()); err != nil {
			return err
		}
		rebuilt = true
		return r.rebuild(ctx)
	}
	err = r.inTurn(ctx, func() error { return withLock(ctx, r.Working(), check) })
	return rebuilt, err
}

func (r *Replica) rebuild(ctx context.Context) error {
	path := r.Working()
	aside := path + ".damaged-" + time.Now().UTC().Format("20060102T150405.000")
	// Closing the last connection would fold the log into the file, or delete it.
	if err := copyIfThere(path+"-wal", aside+"-wal"); err != nil {
		return err
	}
	r.use(nil)
	if err := os.Rename(path, aside); err != nil {
		return err
	}
	if err := store.Create(path); err != nil {
		return err
	}
	fresh, err := store.Open(path)
	if err != nil {
		return err
	}
	defer fresh.Close()
	// The damaged file has been moved, so stopping now would leave its sessions behind.
	err = fresh.WriteContext(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		tx.Salvage(aside, sum)
		keepNews(tx, "the database was damaged, and is rebuilt from "+r.Snapshot+"; the damaged file is kept as "+aside)
		return nil
	})
	if err != nil {
		return err
	}
	return r.attach()
}

func sum(r *record.Record) int64 { return snapshot.NewEntry(r).Sum() }
