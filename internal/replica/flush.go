package replica

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/snapshot"
	"memorize/store"
)

// write gives the snapshot what the database has, if that changes it.
func (s *syncing) write() error {
	// A new file on a branch that has none would block the checkout back.
	if s.work == nil && s.head.tracked != "" && s.head.file == nil && s.mode != Create {
		if s.Dirty() {
			s.tell("this branch has no " + s.gitPath + ", so the change is kept until you are on one that has")
		}
		return nil
	}
	file := s.work
	if file == nil {
		file = cmp.Or(s.head.file, snapshot.New())
	}
	entries, err := s.toWrite(file)
	if err != nil {
		return err
	}
	restore := s.work == nil && (s.mode == Create || s.head.file != nil)
	if len(entries) > 0 {
		host, _ := os.Hostname() // only to tell writers apart
		file.Apply(entries, host+s.Snapshot+s.git.Branch())
	}
	file.DropTopics(s.dropTopics)
	if len(entries) == 0 && !file.Untidy && !restore {
		return nil
	}
	if s.mode == StartUp && file.Conflict == 0 && s.inGitsWay(entries) {
		return nil
	}
	return s.replaceFile(file)
}

// toWrite returns what the database has, file lacks, and belongs there.
func (s *syncing) toWrite(file *snapshot.File) ([]*snapshot.Entry, error) {
	ids, ahead, err := s.missing(file)
	if err != nil {
		return nil, err
	}
	if ahead && s.head == nil { // the stamp missed a change
		if err := s.takeIn(); err != nil {
			return nil, err
		}
		return s.toWrite(file)
	}
	ids, err = s.withoutOthers(ids)
	if err != nil {
		return nil, err
	}
	entries := make([]*snapshot.Entry, len(ids))
	for i, id := range ids {
		row, err := s.DB.Get(id)
		if err != nil {
			return nil, err
		}
		entries[i] = snapshot.NewEntry(asWritten(row))
	}
	return entries, nil
}

// missing returns the ids that the database has and file lacks. ahead means that the reverse is not empty.
func (s *syncing) missing(file *snapshot.File) (ids []string, ahead bool, err error) {
	rows, entries, err := differences(s.DB.Reader, file.Entries())
	behind := 0
	for _, v := range rows {
		switch e := file.Get(v.ID); {
		case e == nil:
			ids = append(ids, v.ID)
		case e.Compare(v) < 0:
			ids = append(ids, v.ID)
			behind++
		}
	}
	return ids, behind < len(entries), err
}

// withoutOthers leaves out what is not this store's own write, where the file could carry that to another branch.
func (s *syncing) withoutOthers(ids []string) ([]string, error) {
	tracked, err := s.DB.Meta("tracked")
	if err != nil {
		return nil, err
	}
	// In the middle of a checkout the file may be one branch's and HEAD another's.
	busy := tracked != "" && s.git.Busy()
	isOthers := func(id string) bool { return busy || s.mode < Thorough && s.shared.committed(id) }
	if !slices.ContainsFunc(ids, isOthers) {
		return ids, nil
	}
	pending, err := s.DB.Pending()
	if err != nil {
		return nil, err
	}
	own := map[string]bool{}
	for _, r := range pending {
		own[r.ID] = true
	}
	return slices.DeleteFunc(ids, func(id string) bool { return isOthers(id) && !own[id] }), nil
}

// inGitsWay reports whether a changed file would make git refuse what the user is in the middle of.
func (s *syncing) inGitsWay(entries []*snapshot.Entry) bool {
	if s.gitPath == "" {
		return false
	}
	if s.git.Midway() {
		return true
	}
	stashes := s.git.Stashes(s.ctx)
	if len(stashes) == 0 {
		return false
	}
	// Any change would keep the latest stash from being popped, if that has one too.
	blobs, err := s.blobsAt(s.ctx, stashes[0], stashes[0]+"^")
	if err != nil || blobs[0] != blobs[1] {
		return true
	}
	versions := make([]record.Version, len(entries))
	for i, e := range entries {
		versions[i] = e.Version
	}
	stashed, err := s.holders(s.ctx, stashes, versions)
	return err != nil || len(stashed) > 0
}

func (s *syncing) replaceFile(file *snapshot.File) error {
	files.RemoveLeftovers(s.Snapshot)
	content := file.Reader()
	defer content.Close()
	err := files.ReplaceIf(s.Snapshot, 0o644, content, func() error {
		if s.stamp() != s.before {
			return errMoved
		}
		return nil
	})
	if err != nil {
		return FileError{fmt.Errorf("cannot write %s: %w", s.Snapshot, err)}
	}
	_, rest, _ := strings.Cut(s.before, "\n")
	s.before = files.Stamp(s.Snapshot) + "\n" + rest
	return s.DB.WriteContext(s.ctx, func(tx *store.Tx) error {
		tx.SetMeta("stamp", s.before)
		return nil
	})
}
