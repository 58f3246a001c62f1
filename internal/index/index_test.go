package index

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"memorize/embed"
	"memorize/internal/passage"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func storeOf(t *testing.T, texts ...string) *replica.Store {
	check(t, embed.Fetch(t.Context(), "", nil))
	r := replica.New(replica.Locate(t.TempDir()))
	t.Cleanup(r.Close)
	s, err := r.Refresh(t.Context())
	check(t, err)
	t.Cleanup(s.Release)
	check(t, s.Write(t.Context(), store.Event{}, func(c *replica.Change) error {
		for _, text := range texts {
			if _, err := c.Put(&record.Record{Kind: record.Note, Text: text}, replica.Stated); err != nil {
				return err
			}
		}
		return nil
	}))
	return s
}

func TestWhatASearchWaitsFor(t *testing.T) {
	for _, c := range []struct {
		policy  Policy
		records int
		notice  string
	}{
		{Policy{Download: true}, few + 1, ""},
		{Policy{Download: true, Search: time.Hour}, few, ""},
		{Policy{Download: true, Search: time.Hour}, few + 1, "vectors are still being built, so 33 records match by keywords alone"},
	} {
		var texts []string
		for i := range c.records {
			texts = append(texts, fmt.Sprint("note ", i))
		}
		queries, notice, err := New(t.Context(), embed.Options{}, c.policy, Progress{}).ForSearch(t.Context(), []*replica.Store{storeOf(t, texts...)})
		if queries.Model.ID == "" || notice != c.notice || err != nil {
			t.Errorf("%+v: %q, %v", c, notice, err)
		}
	}
}

func TestInAHurryALongRecordHoldsUpNoOther(t *testing.T) {
	long := &record.Record{Text: strings.Repeat("A step of the job failed. ", 2000)}
	short := &record.Record{Text: "The automobile will not start"}
	records := []*record.Record{long, short}
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	order(t.Context(), records)
	if records[0] != long {
		t.Error("with no deadline, the newest is not first")
	}
	order(ctx, records)
	if records[0] != short {
		t.Error("with a deadline, the shortest is not first")
	}
}

func TestBorrowingLeavesTheOtherDatabaseAsItIs(t *testing.T) {
	other := storeOf(t, "The automobile will not start")
	e := New(t.Context(), embed.Options{}, Policy{Download: true}, Progress{})
	queries, _, err := e.ForSearch(t.Context(), []*replica.Store{other})
	check(t, err)
	check(t, other.DB.Write(func(tx *store.Tx) error {
		tx.SetMeta("terms", "0") // opening it would rebuild its keyword index
		return nil
	}))
	known := map[int64]record.Vector{}
	borrow(other.Database, queries.Model.ID, []int64{passage.Hash("The automobile will not start")}, known)
	if version, _ := other.DB.Meta("terms"); len(known) != 1 || version != "0" {
		t.Errorf("it has borrowed %d vectors, and the terms are of version %s", len(known), version)
	}
}
