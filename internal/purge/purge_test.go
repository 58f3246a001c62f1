package purge

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

const codeName = "Zanzibar is the code name of the merger with Acme"

// site is a store with one record, and a job that purges it.
type site struct {
	*testing.T
	*replica.Replica
	job *Job
}

func newSite(t *testing.T) site {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("USERPROFILE", os.Getenv("HOME"))
	s := site{T: t, Replica: replica.New(replica.Locate(t.TempDir()))}
	t.Cleanup(func() { s.Close() })
	r := &record.Record{Kind: record.Note, Topic: record.DefaultTopic, Text: codeName}
	s.job = &Job{Stores: []*Part{{Location: s.Location, IDs: []string{r.TrueID()}}}}
	opened, err := s.open(s.Location)
	s.check(err)
	defer opened.Release()
	s.check(opened.Write(t.Context(), store.Event{}, func(change *replica.Change) error {
		_, err := change.Put(r, replica.Stated)
		return err
	}))
	return s
}

func (s site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s site) open(replica.Location) (*replica.Store, error) { return s.Refresh(s.Context()) }

// hasText searches every file of the store.
func (s site) hasText() bool {
	for _, path := range within(s.Dir(), "") {
		content, _ := os.ReadFile(path)
		if bytes.Contains(bytes.ToLower(content), []byte("zanzibar")) {
			return true
		}
	}
	return false
}

func TestAJobThatFailsIsFinishedByACallWithTimeForIt(t *testing.T) {
	s := newSite(t)
	err := s.job.Run(t.Context(), func(replica.Location) (*replica.Store, error) { return nil, errors.New("no space") })
	if err == nil || !strings.Contains(err.Error(), "the next call goes on with it") {
		t.Fatal("the failure is", err)
	}
	s.check(Resume(t.Context(), s.open, 1))
	if !s.hasText() {
		t.Fatal("a call with a limit of one byte has taken the job")
	}
	s.check(Resume(t.Context(), s.open, math.MaxInt64))
	if s.hasText() || files.Exists(s.job.path) {
		t.Error("the text or the job is still there")
	}
}

func TestOnlyDraftsWithTheTextGo(t *testing.T) {
	s := newSite(t)
	goes := map[string]bool{codeName + ", I think": true, "Our " + codeName[9:]: true, "The code name is short": false}
	pathOf := func(draft string) string { return filepath.Join(config.StateDir("drafts"), record.Hash(draft)) }
	for draft := range goes {
		s.check(files.Replace(pathOf(draft), 0o600, strings.NewReader(draft)))
	}
	s.check(s.job.Run(t.Context(), s.open))
	for draft, want := range goes {
		if isGone := !files.Exists(pathOf(draft)); isGone != want {
			t.Errorf("%q is gone: %v", draft, isGone)
		}
	}
}
