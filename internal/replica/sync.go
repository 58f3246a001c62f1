package replica

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"memorize/internal/files"
	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/snapshot"
	"memorize/store"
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

// Sync brings database and snapshot into step. Of dropTopics, it removes those that no record has.
func (s *Store) Sync(ctx context.Context, mode Mode, dropTopics ...string) error {
	if s.ReadOnly() && mode >= Thorough {
		return s.errReadOnly()
	}
	if s.ReadOnly() {
		mode = takeInOnly
	}
	attempt := func() error {
		own := slices.DeleteFunc(s.unflushedWrites(), func(w write) bool { return w.to != s.held })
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

	before string // the stamp from before anything was read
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
	s.text, err = files.ReadText(s.Snapshot, snapshot.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return FileError{err}
	}
	s.work, err = snapshot.Parse(s.Snapshot, s.text)
	if err != nil {
		return FileError{err}
	}
	return s.recognise(s.work)
}

// takeIn makes the database hold the join of the working file, the pending writes, HEAD's file and the shared files.
func (s *syncing) takeIn() (err error) {
	s.head, err = s.askGit()
	if err != nil {
		return err
	}
	work := cmp.Or(s.work, snapshot.New())
	s.report(work.Problems)
	exposed := !s.ReadOnly() && project.Sees(s.Database)
	return s.DB.WriteContext(s.ctx, func(tx *store.Tx) error {
		shared, err := s.takeShared(tx)
		if err != nil {
			return err
		}
		pending, err := s.settle(tx)
		if err != nil {
			return err
		}
		layers := append([]*snapshot.File{work, layerOf(pending), cmp.Or(s.head.file, snapshot.New())}, shared...)
		tx.SetMeta("stamp", s.before)
		if exposed {
			keepNews(tx, s.errExposed().Error())
		}
		return join(tx, layers, s.head.tracked != "")
	})
}

// join gives each id its highest version among the layers. Until a commit has had
// the file, the database counts as a layer too, so that absence deletes nothing.
func join(tx *store.Tx, layers []*snapshot.File, tracked bool) error {
	best := func(id string) (top *snapshot.Entry) {
		for _, layer := range layers {
			if e := layer.Get(id); e != nil && (top == nil || e.Compare(top.Version) > 0) {
				top = e
			}
		}
		return top
	}
	settled := make(map[*snapshot.Entry]bool, layers[0].Len())
	var gone []string
	err := tx.Versions(func(v record.Version, sum int64) {
		if e := best(v.ID); e != nil {
			settled[e] = e.Version == v && e.Sum() == sum || !tracked && e.Compare(v) < 0
		} else if tracked {
			gone = append(gone, v.ID)
		}
	})
	if err != nil {
		return err
	}
	for _, id := range gone {
		tx.Withdraw(id)
	}
	for _, layer := range layers {
		for e := range layer.Entries() {
			if !settled[e] && best(e.ID) == e {
				tx.Put(e.Record(), e.Sum())
				settled[e] = true
			}
		}
	}
	return nil
}

func (s *syncing) report(problems []snapshot.Problem) {
	for _, problem := range problems[:min(len(problems), maxProblems)] {
		s.tell(problem.Error())
	}
	if more := len(problems) - maxProblems; more > 0 {
		s.tell(fmt.Sprintf("%d more entries have problems; `memorize check` lists them", more))
	}
}
