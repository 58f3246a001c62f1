// Package replica keeps one store's database in step with its snapshot, with
// git, and with its vectors.
package replica

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"memorize/internal/files"
	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/snapshot"
	"memorize/store"
)

// Location is where a store's two files are.
type Location struct {
	DB, Snapshot string
	// InProject marks a store inside the current work tree. Its records belong
	// to that project without naming it, and its files may not be symlinks.
	InProject bool
}

// Locate reads a --db-path: a folder, or the database itself.
func Locate(path string) Location {
	dir, name := path, "memorize"
	db := filepath.Join(path, name+".db")
	if info, err := os.Stat(path); err == nil && !info.IsDir() || err != nil && slices.Contains([]string{".db", ".sqlite", ".sqlite3"}, filepath.Ext(path)) {
		dir, db = filepath.Dir(path), path
		name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	}
	return Location{DB: db, Snapshot: filepath.Join(dir, name+"_data.json")}
}

// Replica is an open store. It is safe for concurrent use, by processes too.
type Replica struct {
	Location
	git     project.Project // the repository that holds the snapshot, if any
	working string          // the database in use: DB, or a private copy of a read-only one
	current atomic.Pointer[database]
	locked  sync.Mutex // queues this process's callers for the lock file

	mu      sync.Mutex
	seen    string // the stamp of the last attempt to take the snapshot in
	trouble error  // why the snapshot cannot be read or written
	news    []string
}

type database struct {
	*store.Store
	file fs.FileInfo
}

// Open opens the store at loc, and makes or rebuilds its database if need be.
func Open(loc Location) (*Replica, error) {
	dir := filepath.Dir(loc.DB)
	r := &Replica{Location: loc, working: loc.DB, git: project.Find(dir)}
	if err := r.refuseLinks(); err != nil {
		return nil, err
	}
	err := os.MkdirAll(dir, 0o755)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || err == nil && (denied(dir) || denied(loc.DB)) {
		err = r.copyAside()
	} else if err == nil {
		err = r.ignoreFiles()
	}
	if err == nil {
		err = r.connect()
	}
	if err != nil {
		r.Close()
		return nil, fmt.Errorf("cannot open %s: %w", loc.DB, err)
	}
	return r, nil
}

func (r *Replica) refuseLinks() error {
	if !r.InProject {
		return nil
	}
	dir := filepath.Dir(r.DB)
	return files.RefuseLinks(dir, filepath.Join(dir, ".gitignore"), r.Snapshot,
		r.DB, r.DB+"-wal", r.DB+"-shm", r.DB+"-journal", r.DB+".lock", r.DB+".embedding")
}

func (r *Replica) ignoreFiles() error {
	path := filepath.Join(filepath.Dir(r.DB), ".gitignore")
	lines := []string{filepath.Base(r.DB) + "*", filepath.Base(r.Snapshot) + ".tmp*"}
	if !files.Exists(path) {
		lines = append(lines, ".gitignore") // so that opening a store leaves `git status` clean
	}
	return files.AddLines(path, lines...)
}

// copyAside lets a read-only store be searched like any other, snapshot and all.
func (r *Replica) copyAside() error {
	dir, err := os.MkdirTemp("", "memorize")
	if err != nil {
		return err
	}
	r.working = filepath.Join(dir, "copy.db")
	for _, suffix := range []string{"", "-wal"} {
		if err := files.Copy(r.DB+suffix, r.working+suffix, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// ReadOnly reports whether the store refuses writes.
func (r *Replica) ReadOnly() bool { return r.working != r.DB }

// Close does not write the snapshot; Flush does.
func (r *Replica) Close() error {
	if r.ReadOnly() {
		defer os.RemoveAll(filepath.Dir(r.working))
	}
	if db := r.current.Load(); db != nil {
		return db.Close()
	}
	return nil
}

// lock makes processes take turns with the snapshot, and with replacing the database.
func (r *Replica) lock(fn func() error) error {
	r.locked.Lock()
	defer r.locked.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	lock := flock.New(r.working + ".lock")
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	defer lock.Close()
	return fn()
}

// connect opens the file that is at the database's path now.
func (r *Replica) connect() error {
	if info, err := os.Stat(r.working); err != nil || info.Size() == 0 {
		if err := r.lock(r.create); err != nil {
			return err
		}
	}
	err := r.attach()
	if store.Suspect(err) {
		_, err = r.Repair()
	}
	return err
}

func (r *Replica) attach() error {
	info, err := os.Stat(r.working)
	if err != nil {
		return err
	}
	db, err := store.Open(r.working)
	if err != nil {
		return err
	}
	if old := r.current.Swap(&database{db, info}); old != nil {
		old.Close()
	}
	r.setTrouble("", nil)
	return nil
}

func (r *Replica) create() error {
	if info, err := os.Stat(r.working); err == nil && info.Size() > 0 {
		return nil // another process was first
	}
	if files.Exists(r.Snapshot) && !r.ReadOnly() {
		r.tell("there was no database, so one is built from " + r.Snapshot)
	}
	return store.Create(r.working)
}

// Repair checks the whole database. If it is damaged, Repair moves it aside,
// starts a new one with what can still be read, and reports true.
func (r *Replica) Repair() (rebuilt bool, err error) {
	err = r.lock(func() error {
		if err := store.Verify(r.working); !errors.Is(err, store.ErrDamaged) {
			if err == nil && r.replaced() {
				rebuilt, err = true, r.attach() // by another process
			}
			return err
		}
		rebuilt = true
		aside := r.working + ".damaged-" + time.Now().UTC().Format("20060102T150405.000")
		// Closing the last connection would fold the log into the file, or delete it.
		if err := files.Copy(r.working+"-wal", aside+"-wal", 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if old := r.current.Load(); old != nil {
			old.Close()
		}
		if err := os.Rename(r.working, aside); err != nil {
			return err
		}
		if err := store.Create(r.working); err != nil {
			return err
		}
		if err := r.attach(); err != nil {
			return err
		}
		return r.current.Load().Write(func(tx *store.Tx) error {
			tx.Salvage(aside, func(rec *record.Record) int64 { return snapshot.NewEntry(rec).Sum() })
			// A hook has nobody to tell, so the news waits in the database.
			tx.SetMeta("news", "the database was damaged, and is rebuilt from "+r.Snapshot+"; the damaged file is kept as "+aside)
			return nil
		})
	})
	return rebuilt, err
}

func (r *Replica) replaced() bool {
	db := r.current.Load()
	info, err := os.Stat(r.working)
	return db == nil || err != nil || !os.SameFile(info, db.file)
}

func (r *Replica) tell(news string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.news, news) {
		r.news = append(r.news, news)
	}
}

func (r *Replica) setTrouble(stamp string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seen, r.trouble = stamp, err
}

// Notices returns what the user should know: news once, and trouble while it lasts.
func (r *Replica) Notices() []string {
	db := r.current.Load()
	if news, _ := db.Meta("news"); news != "" {
		r.tell(news)
		_ = db.Write(func(tx *store.Tx) error { tx.SetMeta("news", ""); return nil }) // at worst it is told again
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	notices := r.news
	if r.news = nil; r.trouble != nil {
		notices = append(notices, r.trouble.Error()+" (until that is fixed, changes are kept in the database only)")
	}
	return notices
}
