package replica

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/snapshot"
	"memorize/store"
)

// FileError is trouble with the snapshot or with git. The database goes on working, and Notices reports it.
type FileError struct{ error }

func (e FileError) Unwrap() error { return e.error }

var errMoved = errors.New("it changed while it was being written")

// stamp changes whenever the snapshot or HEAD does. Its first line is the snapshot's.
func (r *Replica) stamp() string {
	stamp := fileStamp(r.Snapshot) + "\n" + r.Snapshot
	for _, path := range r.git.HeadFiles() {
		stamp += "\n" + fileStamp(path)
	}
	return stamp
}

// Current returns the database, once it has taken in any change to the snapshot.
func (r *Replica) Current() (*store.Store, error) {
	if r.replaced() {
		if err := r.connect(); err != nil {
			return nil, err
		}
	}
	db, stamp := r.current.Load().Store, r.stamp()
	r.mu.Lock()
	seen := r.seen
	r.mu.Unlock()
	if stamp == seen {
		return db, nil
	}
	if taken, err := db.Meta("stamp"); err != nil {
		return nil, err
	} else if taken == stamp {
		r.setTrouble(stamp, nil)
		return db, nil
	}
	if err := r.sync(takeInOnly); err != nil && !errors.As(err, &FileError{}) {
		return nil, err
	}
	return db, nil
}

// Flush writes the snapshot, if its content would change.
// Of dropTopics, it removes those that no record has.
func (r *Replica) Flush(dropTopics ...string) error { return r.sync(flush, dropTopics...) }

// Sync is Flush without trust in any stamp. With create, it writes a snapshot even where Flush would make none.
func (r *Replica) Sync(create bool) error {
	if r.ReadOnly() {
		return r.errReadOnly()
	}
	if create {
		return r.sync(createFile)
	}
	return r.sync(thorough)
}

type syncMode int

const (
	takeInOnly syncMode = iota
	flush
	thorough
	createFile
)

func (r *Replica) sync(mode syncMode, dropTopics ...string) error {
	if r.ReadOnly() {
		mode = takeInOnly
	}
	return r.lock(func() error {
		for attempt := 0; ; attempt++ {
			s := syncing{Replica: r, db: r.current.Load().Store, stamp: r.stamp(), dropTopics: dropTopics}
			err := s.run(mode)
			if errors.Is(err, errMoved) && attempt < 20 {
				continue
			}
			if err == nil || errors.As(err, &FileError{}) {
				r.setTrouble(s.stamp, err)
			}
			if len(s.text) > 4<<20 {
				go debug.FreeOSMemory()
			}
			return err
		}
	})
}

// syncing is one attempt, made under the lock.
type syncing struct {
	*Replica
	db    *store.Store
	stamp string // from before anything was read
	text  string
	work  *snapshot.File // nil if there is no file
	head  *head          // nil until git has been asked

	dropTopics []string
}

func (s *syncing) run(mode syncMode) error {
	taken, err := s.db.Meta("stamp")
	if err != nil || taken == s.stamp && mode == takeInOnly {
		return err
	}
	if err := s.refuseLinks(); err != nil {
		return FileError{err}
	}
	if s.text, err = files.ReadText(s.Snapshot, snapshot.MaxBytes); err == nil {
		s.work, err = snapshot.Parse(s.Snapshot, s.text)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return FileError{err}
	}
	if taken != s.stamp || mode >= thorough || s.work == nil {
		if err := s.takeIn(); err != nil {
			return err
		}
	}
	if mode == takeInOnly {
		return nil
	}
	return s.write(mode == createFile)
}

// takeIn makes the database hold join(HEAD's file, the working file, pending).
// Until a commit has had the file, all that the database holds counts as pending.
func (s *syncing) takeIn() (err error) {
	if s.head, err = s.askGit(); err != nil {
		return err
	}
	s.report()
	return s.db.Write(func(tx *store.Tx) error {
		pending, err := s.head.stillPending(tx)
		if err != nil {
			return err
		}
		layers := []*snapshot.File{cmp.Or(s.work, snapshot.New()), pending, cmp.Or(s.head.file, snapshot.New())}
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
		tracked := s.head.tracked != ""
		err = tx.Versions(func(v record.Version, sum int64) {
			if e := best(v.ID); e != nil {
				settled[e] = e.Version == v && e.Sum() == sum || !tracked && e.Compare(v) < 0
			} else if tracked {
				gone = append(gone, v.ID)
			}
		})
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
		tx.SetMeta("stamp", s.stamp)
		return err
	})
}

func (s *syncing) report() {
	if s.work == nil {
		return
	}
	for i, problem := range s.work.Problems {
		if i == 5 {
			s.tell(fmt.Sprintf("%d more entries have problems; `memorize check` lists them", len(s.work.Problems)-i))
			break
		}
		s.tell(problem.Error())
	}
}

// missing returns what the database has and file lacks. ahead means that the reverse is not empty.
func (s *syncing) missing(file *snapshot.File) (entries []*snapshot.Entry, ahead bool, err error) {
	var ids []string
	known := 0
	err = s.db.Versions(func(v record.Version, sum int64) {
		e := file.Get(v.ID)
		if e == nil || e.Compare(v) < 0 {
			ids = append(ids, v.ID)
		}
		if e != nil && (e.Compare(v) < 0 || e.Version == v && e.Sum() == sum) {
			known++
		}
	})
	for _, id := range ids {
		row, err := s.db.Get(id)
		if err != nil {
			return nil, false, err
		}
		if row.Deleted() {
			row.Unknown = nil // they belong to the text that the row keeps
		}
		entries = append(entries, snapshot.NewEntry(&row.Record))
	}
	return entries, known < file.Len(), err
}

func (s *syncing) write(create bool) error {
	file := s.work
	if file == nil {
		// A new file on a branch that has none would block the checkout back.
		if s.head.tracked != "" && s.head.file == nil && !create {
			return nil
		}
		file = cmp.Or(s.head.file, snapshot.New())
	}
	entries, ahead, err := s.missing(file)
	if err == nil && ahead && s.head == nil {
		// The stamp missed a change.
		if err = s.takeIn(); err == nil {
			entries, _, err = s.missing(file)
		}
	}
	if err == nil && s.git.Busy() {
		// In the middle of a checkout the file may be one branch's and HEAD another's.
		entries, err = s.onlyPending(entries)
	}
	restore := s.work == nil && (create || s.head.file != nil)
	if err != nil {
		return err
	}
	host, _ := os.Hostname() // only to tell writers apart
	file.Apply(entries, host+s.Snapshot+s.git.Branch())
	for _, name := range s.dropTopics {
		file.DropTopic(name)
	}
	if len(entries) == 0 && !file.Untidy && !restore {
		return nil
	}
	s.removeLeftovers()
	content := file.Reader()
	defer content.Close()
	err = files.ReplaceIf(s.Snapshot, 0o644, content, func() error {
		if s.Replica.stamp() != s.stamp {
			return errMoved
		}
		return nil
	})
	if err != nil {
		return FileError{fmt.Errorf("cannot write %s: %w", s.Snapshot, err)}
	}
	_, gitPart, _ := strings.Cut(s.stamp, "\n")
	s.stamp = fileStamp(s.Snapshot) + "\n" + gitPart
	return s.db.Write(func(tx *store.Tx) error { tx.SetMeta("stamp", s.stamp); return nil })
}

// removeLeftovers deletes the half-written files of killed processes. Only the lock's holder makes any.
func (s *syncing) removeLeftovers() {
	dir := filepath.Dir(s.Snapshot)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), filepath.Base(s.Snapshot)+".tmp") {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
