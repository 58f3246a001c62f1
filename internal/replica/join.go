package replica

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"memorize/internal/record"
	"memorize/internal/snapshot"
	"memorize/store"
)

// New records are taken in by parts, so that a hook that is stopped in the middle of a large
// clone leaves the next one less to do. The parts grow, since each commit rewrites the indexes.
const (
	firstPart   = 2000
	largestPart = 16_000
)

// takeIn makes the database hold the join of the working file, the pending writes, HEAD's file and the shared files.
func (s *syncing) takeIn() (err error) {
	s.head, err = s.askGit()
	if err != nil {
		return err
	}
	work := cmp.Or(s.work, snapshot.New())
	s.report(work.Problems)
	exposed := s.checkExposure()
	var waiting []*snapshot.Entry
	addPart := func(tx *store.Tx, size int) {
		size = min(size, len(waiting))
		add(tx, waiting[:size])
		waiting = waiting[size:]
		if len(waiting) == 0 {
			tx.SetMeta("stamp", s.before)
		}
	}
	err = s.DB.WriteContext(s.ctx, func(tx *store.Tx) (err error) {
		if exposed != nil {
			keepNews(tx, exposed.Error())
		}
		tx.SetMeta("stamp", "")
		waiting, err = s.joinAll(tx, work)
		if err != nil {
			return err
		}
		addPart(tx, firstPart)
		return nil
	})
	for size := 2 * firstPart; err == nil && len(waiting) > 0; size = min(2*size, largestPart) {
		err = s.DB.WriteContext(s.ctx, func(tx *store.Tx) error {
			addPart(tx, size)
			return nil
		})
	}
	return err
}

// joinAll leaves out, and returns, the new entries that HEAD holds. Any other file may be gone by the next try.
func (s *syncing) joinAll(tx *store.Tx, work *snapshot.File) (waiting []*snapshot.Entry, err error) {
	shared, err := s.takeShared(tx)
	if err != nil {
		return nil, err
	}
	pending, err := s.settle(tx)
	if err != nil {
		return nil, err
	}
	all := layers{work, layerOf(pending)}
	if s.head.file != nil && s.head.file != work {
		all = append(all, s.head.file)
	}
	if len(pending) > 0 { // each file has settled its own, but a pending deletion is in none
		ended := snapshot.New()
		ended.Apply(snapshot.SettleDerived(all.entries, all.best), "")
		all = append(all, ended)
	}
	missing, err := join(tx, append(all, shared...), s.head.tracked != "")
	if err != nil {
		return nil, err
	}
	var uncommitted []*snapshot.Entry
	for _, e := range missing {
		if holds(s.head.file, e.Version) {
			waiting = append(waiting, e)
		} else {
			uncommitted = append(uncommitted, e)
		}
	}
	add(tx, uncommitted)
	return waiting, nil
}

func add(tx *store.Tx, entries []*snapshot.Entry) {
	tx.Add(len(entries), func(i int) (*record.Record, int64) { return entries[i].Record(), entries[i].Sum() })
}

// layers are snapshots, of which the first wins a tie.
type layers []*snapshot.File

// best returns the highest version of an id, or nil.
func (l layers) best(id string) (top *snapshot.Entry) {
	for _, layer := range l {
		if e := layer.Get(id); e != nil && (top == nil || e.Compare(top.Version) > 0) {
			top = e
		}
	}
	return top
}

// entries yields the best of each id.
func (l layers) entries(yield func(*snapshot.Entry) bool) {
	for i, layer := range l {
		for e := range layer.Entries() {
			earlier, later := l[:i].best(e.ID), l[i+1:].best(e.ID)
			isBest := (earlier == nil || e.Compare(earlier.Version) > 0) && (later == nil || e.Compare(later.Version) >= 0)
			if isBest && !yield(e) {
				return
			}
		}
	}
}

// join gives each id in the database its highest version among the layers, and returns the entries for other ids.
// Until a commit has had the file, the database counts as a layer too, so that absence deletes nothing.
func join(tx *store.Tx, all layers, tracked bool) (missing []*snapshot.Entry, err error) {
	rows, entries, err := differences(tx.Reader, all.entries)
	if err != nil {
		return nil, err
	}
	present := map[string]bool{}
	for _, v := range rows {
		present[v.ID] = true
		switch e := all.best(v.ID); {
		case e == nil && tracked:
			tx.Withdraw(v.ID)
		case e != nil && (tracked || e.Compare(v) >= 0):
			tx.Put(e.Record(), e.Sum())
		}
	}
	return slices.DeleteFunc(entries, func(e *snapshot.Entry) bool { return present[e.ID] }), nil
}

// differences returns the rows whose line is not among the entries, and the entries whose line no row has.
func differences(
	db store.Reader, all iter.Seq[*snapshot.Entry],
) (rows []record.Version, entries []*snapshot.Entry, err error) {
	unmatched, err := db.Sums()
	if err != nil {
		return nil, nil, err
	}
	for e := range all {
		if !unmatched[e.Sum()] {
			entries = append(entries, e)
		}
		delete(unmatched, e.Sum())
	}
	rows, err = db.WithSums(slices.AppendSeq([]int64{}, maps.Keys(unmatched)))
	return rows, entries, err
}
