package replica

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"golang.org/x/sync/errgroup"

	"memorize/internal/files"
	"memorize/internal/snapshot"
)

// FileError is trouble with the snapshot or with git. The database goes on working, and Notices reports it.
type FileError struct{ error }

func (e FileError) Unwrap() error { return e.error }

var errMoved = errors.New("it changed while it was being written")

// A Mode says how far a sync goes. Each does all that the one before it does.
type Mode int

const (
	takeInOnly Mode = iota
	// StartUp writes the snapshot if its content would change, unless that would get in git's way.
	StartUp
	// Flush writes it in any case.
	Flush
	// Thorough trusts no stamp.
	Thorough
	// Create writes a snapshot even on a branch that has none.
	Create
)

const (
	maxAttempts = 20
	maxProblems = 5
	// After a file of this size, memory goes back to the system.
	largeFile = 4 << 20
)

// stamp changes whenever HEAD does, or a file that takeIn reads. Its first line is the snapshot's.
func (r *Replica) stamp() string {
	paths := append(r.git.HeadFiles(), r.gitignore())
	for _, name := range r.sharedNames() {
		paths = append(paths, filepath.Join(r.Dir(), name))
	}
	if r.journal != nil {
		paths = append(paths, r.journal.leftFiles()...)
	}
	stamp := files.Stamp(r.Snapshot) + "\n" + r.Snapshot
	for _, path := range paths {
		stamp += "\n" + files.Stamp(path)
	}
	return stamp
}

// State changes whenever what a call would find in the store does. It opens no database.
func (r *Replica) State() string {
	state := r.stamp() + "\n" + files.Stamp(r.Database)
	if log, err := os.Stat(r.Database + "-wal"); err == nil && log.Size() > 0 { // a reader makes an empty one
		state += "\n" + files.Stamp(r.Database+"-wal")
	}
	return state
}

// Sync brings database and snapshot into step. dropTopics is for snapshot.File.DropTopics.
func (s *Store) Sync(ctx context.Context, mode Mode, dropTopics ...string) error {
	if s.ReadOnly() && mode >= Thorough {
		return s.ErrReadOnly()
	}
	if s.ReadOnly() {
		mode = takeInOnly
	}
	attempt := func() error {
		own := slices.DeleteFunc(s.unflushedWrites(), func(w write) bool { return w.to != s.open })
		run := syncing{Store: s, ctx: ctx, mode: mode, dropTopics: dropTopics}
		err := run.run()
		if len(run.text) > largeFile {
			go debug.FreeOSMemory()
		}
		if ctx.Err() != nil && err != nil {
			return ctx.Err() // whatever else failed, it was no fault of the file's
		}
		if err == nil && mode >= Flush {
			s.forget(own)
		}
		if (err == nil || errors.As(err, new(FileError))) && !s.Replaced() {
			s.setTrouble(run.before, err)
		}
		return err
	}
	attempts := func() (err error) {
		for range maxAttempts {
			if err = attempt(); !errors.Is(err, errMoved) {
				break
			}
		}
		return err
	}
	return s.inTurn(ctx, func() error { return withLock(ctx, s.Working(), attempts) })
}

// syncing is one attempt, made under the lock.
type syncing struct {
	*Store
	ctx        context.Context
	mode       Mode
	dropTopics []string

	before string         // the stamp from before anything was read
	known  map[int64]bool // the checksums of the lines that the database had then
	text   string
	work   *snapshot.File // nil if there is no file
	head   *head          // nil until git has been asked
	shared sharedFiles
}

func (s *syncing) run() error {
	if err := s.refuseLinks(); err != nil {
		return FileError{err}
	}
	if !s.ReadOnly() {
		if err := s.ignoreFiles(); err != nil {
			return err
		}
	}
	s.before = s.stamp()
	taken, err := s.DB.Meta("stamp")
	if err != nil || taken == s.before && s.mode == takeInOnly {
		return err
	}
	if err := s.read(); err != nil {
		return err
	}
	if taken != s.before || s.mode >= Thorough || s.work == nil {
		if err := s.takeIn(); err != nil {
			return err
		}
	}
	if s.mode == takeInOnly {
		return nil
	}
	return s.write()
}

func (s *syncing) read() (err error) {
	s.shared, err = knownShared(s.DB.Reader)
	if err != nil {
		return err
	}
	var asking errgroup.Group
	if s.mode < Thorough {
		asking.Go(func() (err error) {
			s.known, err = s.DB.Sums()
			return err
		})
	}
	s.text, err = files.ReadText(s.Snapshot, snapshot.MaxBytes)
	if err := asking.Wait(); err != nil {
		return err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return FileError{err}
	}
	s.work, err = snapshot.ParseBesides(s.Snapshot, s.text, s.known)
	if err != nil {
		return FileError{err}
	}
	s.resolve()
	return s.recognise(s.work)
}

// resolve takes a file that git is waiting on for what the merge or the revert means. Without git's base, both sides stay.
func (s *syncing) resolve() {
	if s.gitPath == "" || s.work.Conflict == 0 && !s.git.Reverting() {
		return
	}
	blobs, err := s.blobsAt(s.ctx, ":1", "HEAD", ":2", ":3")
	if err != nil {
		return
	}
	if s.work.Conflict > 0 {
		base := s.fileOf(s.ctx, blobs[0])
		resolved, err := snapshot.Resolve(s.Snapshot, s.text, base)
		if err != nil || base.Len() == 0 {
			return
		}
		// Both sides of the text have what git has merged by itself, such as the tombstone of an edited record.
		resolved.Join(snapshot.PassedOn(base, s.fileOf(s.ctx, blobs[2]), s.fileOf(s.ctx, blobs[3])))
		s.work = resolved
	}
	if s.git.Reverting() { // in a merge, a line may only be missing because a rebase has dropped it
		s.work.Outrank(s.fileOf(s.ctx, blobs[1]))
	}
}

func (s *syncing) report(problems []snapshot.Problem) {
	for _, problem := range problems[:min(len(problems), maxProblems)] {
		s.tell(problem.Error())
	}
	if more := len(problems) - maxProblems; more > 0 {
		s.tell(fmt.Sprintf("%d more entries have problems; `memorize check` lists them", more))
	}
}
