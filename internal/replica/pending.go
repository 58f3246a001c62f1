package replica

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/files"
	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/snapshot"
	"memorize/store"
)

// head is what git says about the snapshot.
type head struct {
	// tracked is "BLOB PATH" for a commit's copy of the file, or "" if none was
	// seen. A database that is copied elsewhere finds that blob missing.
	tracked string
	file    *snapshot.File // HEAD's, or nil
	commits []string       // that HEAD has been at since the last sync
	visited []project.Blob // their copies, where those are not HEAD's
	dropped []project.Blob // the copies that HEAD was taken back from
	before  project.Blob   // HEAD's copy at the last sync
	mark    string         // the place in the reflog
}

func (s *syncing) askGit() (*head, error) {
	h := &head{}
	if s.gitPath == "" {
		return h, nil
	}
	tracked, err := s.DB.Meta("tracked")
	if err != nil {
		return nil, err
	}
	mark, err := s.DB.Meta("reflog")
	if err != nil {
		return nil, err
	}
	// The journal's mark outlives the database, and goes with the writes that it is about.
	_, kept := readJournal(s.journal.pendingFile())
	var moves []project.Move
	moves, h.mark = s.git.Moves(s.ctx, cmp.Or(kept, mark))
	names := []string{"HEAD:" + s.gitPath}
	for _, move := range moves {
		h.commits = append(h.commits, move.To)
		names = append(names, move.To+":"+s.gitPath, cmp.Or(move.From, move.To)+":"+s.gitPath)
	}
	if blob, path, _ := strings.Cut(tracked, " "); path == s.gitPath {
		names = append(names, blob)
	}
	blobs, err := s.git.Blobs(s.ctx, names...)
	if err != nil && tracked == "" {
		return h, nil // without a working git, nothing was committed either
	}
	if err != nil {
		return nil, FileError{err}
	}
	if len(blobs) > 1+2*len(moves) {
		h.before = blobs[len(blobs)-1]
	}
	if i := slices.IndexFunc(blobs, func(b project.Blob) bool { return b.ID != "" }); i >= 0 {
		h.tracked = blobs[i].ID + " " + s.gitPath
	}
	for i, move := range moves {
		to, from := blobs[1+2*i], blobs[2+2*i]
		if to != blobs[0] {
			h.visited = record.Union(h.visited, []project.Blob{to})
		}
		if move.Rewinds && from != to && from != blobs[0] {
			h.dropped = record.Union(h.dropped, []project.Blob{from})
		}
	}
	h.file, err = s.readHead(blobs[0])
	return h, err
}

func (s *syncing) readHead(blob project.Blob) (*snapshot.File, error) {
	if blob.ID == "" {
		return nil, nil
	}
	if s.work != nil && blob.Holds(s.text) {
		return s.work, nil
	}
	text, err := s.readBlob(s.ctx, blob)
	if err != nil {
		return nil, FileError{err}
	}
	if s.work != nil && text == s.text { // through git's filters
		return s.work, nil
	}
	file, err := snapshot.ParseBesides("HEAD:"+s.gitPath, text, s.known)
	if err != nil && s.work == nil { // otherwise the working file is the repair
		return nil, FileError{err}
	}
	return file, s.recognise(file)
}

// settle brings the pending writes up to date with git, in the database and in the journal, and returns them.
func (s *syncing) settle(tx *store.Tx) (pending []*record.Record, err error) {
	if err := s.startFollowing(tx); err != nil {
		return nil, err
	}
	tx.SetMeta("tracked", s.head.tracked)
	tx.SetMeta("reflog", s.head.mark)
	if !s.follows(s.head.tracked) {
		return nil, nil
	}
	stored, err := tx.Pending()
	if err != nil || len(stored) == 0 && !files.Exists(s.journal.dir) {
		return nil, err
	}
	ran := false
	copyErr := s.journal.locked(s.ctx, func() error {
		ran = true
		pending, err = s.settleWithJournal(tx, stored)
		return nil
	})
	if !ran {
		s.checkCopy(copyErr)
		pending, _ = s.dropCommitted(stored)
	}
	if err != nil {
		return nil, err
	}
	for _, r := range stored {
		tx.DropPending(r.ID)
	}
	for _, r := range pending {
		tx.AddPending(r)
	}
	return pending, nil
}

func (s *syncing) settleWithJournal(tx *store.Tx, stored []*record.Record) ([]*record.Record, error) {
	copied, _ := readJournal(s.journal.pendingFile())
	pending, superseded := newest(slices.Concat(stored, copied))
	pending, committed := s.dropCommitted(s.combineWithHead(pending))
	past := slices.Concat(superseded, committed)

	leftFiles := s.journal.leftFiles()
	left, _ := readJournal(leftFiles...)
	inherited, err := s.neverCommitted(left)
	if err != nil {
		return nil, FileError{err}
	}
	back, _ := newest(slices.Concat(inherited, s.uncommitted(past)))
	back = slices.DeleteFunc(back, func(r *record.Record) bool { return holds(s.head.file, r.Version) })
	branches, err := s.Branches(s.ctx, versionsOf(back))
	if err != nil {
		return nil, FileError{err}
	}
	back = slices.DeleteFunc(back, func(r *record.Record) bool { return branches[r.ID] != "" })
	isUnwritten := func(r *record.Record) bool { return !holds(s.work, r.Version) }
	if len(back) > 0 && len(inherited) > 0 {
		const news = "a removed work tree had %d uncommitted changes to records, which are now this one's"
		keepNews(tx, fmt.Sprintf(news, len(back)))
	} else if slices.ContainsFunc(back, isUnwritten) {
		keepNews(tx, "changes of yours to records are in no commit any more, so they are uncommitted again; "+
			"`memorize forget` drops a record for good")
	}
	pending, _ = newest(slices.Concat(pending, back))
	// After a cancelled git, commits seem to hold nothing.
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	s.checkCopy(s.journal.update(pending, slices.Concat(past, left), s.head.mark, leftFiles))
	return pending, nil
}

// combineWithHead keeps a pending pin or citation when HEAD has brought another change to the same record.
func (s *syncing) combineWithHead(pending []*record.Record) []*record.Record {
	if s.head.file == nil {
		return pending
	}
	read := map[project.Blob]*snapshot.File{}
	entryIn := func(blob project.Blob, id string) *snapshot.Entry {
		if read[blob] == nil {
			read[blob] = s.fileOf(s.ctx, blob)
		}
		return read[blob].Get(id)
	}
	for i, r := range pending {
		now := s.head.file.Get(r.ID)
		if now != nil && now.Deleted() != r.Deleted() {
			if ended := snapshot.Ended(now, snapshot.NewEntry(r)); ended != nil {
				pending[i] = ended.Record()
			}
		}
		if now == nil || now.Rev != r.Rev || r.Deleted() || r.AttrRev == 0 || strings.HasPrefix(s.head.tracked, s.head.before.ID) {
			continue
		}
		own := snapshot.NewEntry(r)
		hasOwn := func(blob project.Blob) bool { return own.Same(entryIn(blob, r.ID)) }
		if own.Same(now) || slices.ContainsFunc(s.head.visited, hasOwn) {
			continue
		}
		if old := entryIn(s.head.before, r.ID); old != nil && !old.Same(now) {
			pending[i] = snapshot.Combine(old, own, now).Record()
		}
	}
	return pending
}

// neverCommitted leaves out of a removed work tree's writes those that went with its deleted branch.
func (s *syncing) neverCommitted(left []*record.Record) ([]*record.Record, error) {
	if len(left) == 0 {
		return nil, nil
	}
	writes, _ := newest(left)
	committed, err := s.holders(s.ctx, s.git.Abandoned(s.ctx), versionsOf(writes))
	return slices.DeleteFunc(writes, func(r *record.Record) bool { return committed[r.ID] != "" }), err
}

// dropCommitted sorts out the writes that HEAD holds, or a commit that it has visited.
func (s *syncing) dropCommitted(writes []*record.Record) (pending, committed []*record.Record) {
	pending = slices.Clone(writes)
	drop := func(file *snapshot.File) {
		pending = slices.DeleteFunc(pending, func(r *record.Record) bool {
			isInFile := holds(file, r.Version)
			if isInFile {
				committed = append(committed, r)
			}
			return isInFile
		})
	}
	drop(s.head.file)
	for _, blob := range s.head.visited {
		if len(pending) > 0 {
			drop(s.fileOf(s.ctx, blob))
		}
	}
	return pending, committed
}

// uncommitted returns this clone's own writes that were in a commit from which HEAD has been taken back.
func (s *syncing) uncommitted(recent []*record.Record) (writes []*record.Record) {
	if len(s.head.dropped) == 0 {
		return nil
	}
	own, _ := readJournal(s.journal.pastFile())
	own = append(own, recent...)
	for _, blob := range s.head.dropped {
		file := s.fileOf(s.ctx, blob)
		for _, r := range own {
			if e := file.Get(r.ID); e != nil && e.Rev == r.Rev && e.AttrRev >= r.AttrRev {
				writes = append(writes, r)
			}
		}
	}
	return writes
}

// startFollowing makes pending all that HEAD lacks, when a store is first seen in git and again in its first commit.
func (s *syncing) startFollowing(tx *store.Tx) error {
	was, err := tx.Meta("tracked")
	if err != nil || was != "" || !s.follows(s.head.tracked) {
		return err
	}
	followed, err := tx.Meta("followed")
	if err != nil || followed != "" && s.head.tracked == "" {
		return err
	}
	tx.SetMeta("followed", "yes")
	var ids []string
	err = tx.Versions(func(v record.Version, _ int64) {
		if !holds(s.head.file, v) && !s.shared.committed(v.ID) {
			ids = append(ids, v.ID)
		}
	})
	if err != nil {
		return err
	}
	return markPending(tx, ids)
}

func markPending(tx *store.Tx, ids []string) error {
	for _, id := range ids {
		row, err := tx.Get(id)
		if err != nil {
			return err
		}
		if row != nil && row.Present {
			tx.AddPending(asWritten(row))
		}
	}
	return nil
}

// asWritten leaves of a deleted row only its tombstone.
func asWritten(row *store.Row) *record.Record {
	if row.Deleted() {
		return &record.Record{Version: row.Version}
	}
	return &row.Record
}
