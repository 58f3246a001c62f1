package index

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"memorize/embed"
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
		model, notice, err := New(t.Context(), embed.Options{}, c.policy, Progress{}).ForSearch(t.Context(), []*replica.Store{storeOf(t, texts...)})
		if model == nil || notice != c.notice || err != nil {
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
