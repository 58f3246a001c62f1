package spool

import (
	"path/filepath"
	"sync"
	"testing"

	"memorize/store"
)

func open(t *testing.T) (Spool, *store.Store) {
	path := filepath.Join(t.TempDir(), "a.db")
	if err := store.Create(path); err != nil {
		t.Fatal(err)
	}
	db, err := store.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return Spool(filepath.Join(t.TempDir(), "new", "uses")), db
}

func wantCount(t *testing.T, s Spool, db *store.Store, want int) {
	t.Helper()
	err := s.Drain(t.Context(), db)
	counts, _ := db.UseCounts()
	if err != nil || len(counts) != 1 || counts[0].Count != want {
		t.Errorf("the counts are %+v, and not %d: %v", counts, want, err)
	}
}

func TestUsesOutliveADrainThatDoesNotCommit(t *testing.T) {
	s, db := open(t)
	s.Add([]store.Use{{At: 1, ID: "a"}})
	_, closed := open(t)
	closed.Close()
	if s.Drain(t.Context(), closed) == nil {
		t.Error("a failure was not reported")
	}
	s.Add([]store.Use{{At: 2, ID: "a"}})
	wantCount(t, s, db, 2)
}

func TestNoUseIsLostWhileOthersDrain(t *testing.T) {
	s, db := open(t)
	const writers, each = 4, 100
	var running sync.WaitGroup
	for writer := range int64(writers) {
		running.Go(func() {
			for i := range int64(each) {
				s.Add([]store.Use{{At: writer*each + i, ID: "a"}})
				if i%10 == 0 {
					_ = s.Drain(t.Context(), db) // the count shows a failure
				}
			}
		})
	}
	running.Wait()
	wantCount(t, s, db, writers*each)
}
