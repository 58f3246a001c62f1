package replica

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/snapshot"
	"memorize/store"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) *Store { return openIn(t, t.TempDir()) }

func openIn(t *testing.T, dir string) *Store {
	r := New(Locate(dir))
	t.Cleanup(r.Close)
	s, err := r.Refresh(t.Context())
	check(t, err)
	t.Cleanup(s.Release)
	return s
}

func note(text string, attrs record.Attrs) *record.Record {
	return &record.Record{Version: record.Version{Rev: 1}, Kind: record.Note, Text: text, Attrs: attrs}
}

func change(t *testing.T, s *Store, fn func(*Change) error) {
	t.Helper()
	check(t, s.Write(t.Context(), store.Event{Action: "test"}, fn))
}

func put(t *testing.T, s *Store, r *record.Record, how Arrival) (out Outcome) {
	t.Helper()
	change(t, s, func(c *Change) (err error) {
		out, err = c.Put(r, how)
		return err
	})
	return out
}

func TestWhatAnArrivalDoesToTheSameText(t *testing.T) {
	a, b := record.Citation{Path: "a"}, record.Citation{Path: "b"}
	first := record.Attrs{Author: "first", Pinned: true, Files: []record.Citation{a}, Metadata: []byte(`{"x":1}`)}
	second := record.Attrs{Author: "second", Files: []record.Citation{b}, Metadata: []byte(`{"x":2,"y":2}`)}
	for how, want := range map[Arrival]record.Attrs{
		Stated:   {Author: "first", Pinned: true, Files: []record.Citation{b}, Metadata: []byte(`{"x":2,"y":2}`)},
		Revised:  {Author: "first", Pinned: true, Files: []record.Citation{a, b}, Metadata: []byte(`{"x":1,"y":2}`)},
		Imported: first,
		Joined:   first,
	} {
		s := open(t)
		put(t, s, note("same", first), Stated)
		r := note("same", second)
		if out := put(t, s, r, how); !out.WasLive {
			t.Errorf("%d: %+v", how, out)
		}
		row, err := s.DB.Get(r.ID)
		check(t, err)
		if diff := cmp.Diff(want, row.Attrs); diff != "" {
			t.Errorf("%d:\n%s", how, diff)
		}
	}
}

func TestWhatAnArrivalDoesToADeletedText(t *testing.T) {
	for how, want := range map[Arrival]int{Stated: 3, Revised: 3, Imported: 2, Joined: 2} {
		s := open(t)
		r := note("deleted", record.Attrs{})
		put(t, s, r, Stated)
		change(t, s, func(c *Change) error { return c.Delete(r.ID, record.Forgotten) })
		put(t, s, note("deleted", record.Attrs{}), how)
		if row, err := s.DB.Get(r.ID); err != nil || row.Rev != want {
			t.Errorf("%d gives %+v, %v", how, row, err)
		}
	}
}

func TestEveryArrivalIsCleaned(t *testing.T) {
	for _, how := range []Arrival{Stated, Revised, Imported, Joined} {
		s := open(t)
		r := note("PASSWORD=hunter2", record.Attrs{Unknown: map[string]string{"db_password": `"hunter3"`}})
		out := put(t, s, r, how)
		check(t, s.Sync(t.Context(), Flush))
		text, err := os.ReadFile(s.Snapshot)
		check(t, err)
		if len(out.Redacted) == 0 || strings.Contains(string(text), "hunter") || !strings.Contains(string(text), r.TrueID()) {
			t.Errorf("%d: %+v\n%s", how, out, text)
		}
		change(t, s, func(c *Change) error {
			if _, err := c.Put(note(strings.Repeat("x", record.MaxBytes+1), record.Attrs{}), how); !Refused(err) {
				t.Errorf("%d: a huge record gives %v", how, err)
			}
			return nil
		})
	}
}

func TestACallKeepsItsDatabaseWhenAnotherReplacesIt(t *testing.T) {
	s := open(t)
	r := note("not yet in the snapshot", record.Attrs{})
	put(t, s, r, Stated)
	_, err := s.DB.Get(r.ID)
	check(t, err)
	if os.Remove(s.Database) != nil {
		t.Skip("an open file cannot be deleted")
	}
	next, err := s.Refresh(t.Context())
	check(t, err)
	defer next.Release()
	for name, at := range map[string]*Store{"earlier": s, "later": next} {
		if row, err := at.DB.Get(r.ID); row == nil || at.Replaced() != (at == s) {
			t.Errorf("the %s call has %v, %v", name, row, err)
		}
	}
}

func TestOnlyOurOwnFileIsTakenForADatabase(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	check(t, store.Create(path))
	content, err := os.ReadFile(path)
	check(t, err)
	ours := string(content)
	garbage := strings.Repeat("garbage!", 512)
	const refused condition = -1
	for _, c := range []struct {
		name, content string
		want          condition
	}{
		{"any", ours, sound},
		{"any", "X" + ours[1:], damaged},
		{"any", ours[:applicationAt] + "X" + ours[applicationAt+1:], damaged},
		{"work.db", garbage[:200] + ours[200:], damaged},
		{".memorize/memorize.db", garbage, damaged},
		{"new.db", "", absent},
		{"__init__.py", "", refused},
		{"memorize.db", garbage, refused},
		{"backup.tar", garbage[:512] + ours, refused},
		{"README", garbage[:applicationAt] + "memorize" + garbage, refused},
		{".memorize/memorize.db", magic + garbage, refused},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(c.content), 0o600)))
		got, err := inspect(path)
		if err != nil {
			got = refused
		}
		if got != c.want {
			t.Errorf("%s with %.20q is %d: %v", c.name, c.content, got, err)
		}
	}
}

func TestAHalfWrittenLineCostsTheJournalNoOther(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pending")
	check(t, os.WriteFile(path, []byte(`{"record": {"id": "cut`), 0o600))
	versions := []record.Version{{ID: "a", Rev: 1}, {ID: "b", Rev: 1}, {ID: "a", Rev: 2}, {ID: "b", Rev: 1}}
	for _, v := range versions {
		check(t, appendTo(path, []*record.Record{{Version: v}}))
	}
	records, _ := readJournal(path)
	latest, earlier := newest(records)
	got := [][]record.Version{versionsOf(latest), versionsOf(earlier)}
	if diff := cmp.Diff([][]record.Version{versions[1:3], versions[:1]}, got); diff != "" {
		t.Error(diff)
	}
}

// A context that ends once a condition holds, as a hook's does at its deadline.
type endingWhen struct {
	context.Context
	holds func() bool
}

func (c endingWhen) Done() <-chan struct{} {
	if !c.holds() {
		return nil
	}
	done := make(chan struct{})
	close(done)
	return done
}

func (c endingWhen) Err() error {
	if c.holds() {
		return context.Canceled
	}
	return nil
}

func TestOnlyACommittedSnapshotIsTakenInByParts(t *testing.T) {
	var records []*record.Record
	for i := range firstPart + 10 {
		r := note(fmt.Sprint("note ", i), record.Attrs{})
		r.ID = r.TrueID()
		records = append(records, r)
	}
	for committed, kept := range map[bool]int{true: firstPart, false: len(records)} {
		dir := t.TempDir()
		git := func(args ...string) {
			who := []string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}
			check(t, exec.Command("git", append(who, args...)...).Run())
		}
		git("init", "-q")
		s := openIn(t, dir)
		check(t, files.Replace(s.Snapshot, 0o644, layerOf(records).Reader()))
		if committed {
			git("add", snapshot.Name)
			git("commit", "-qm", "share")
		}
		found := func() int {
			holders, err := s.DB.Search().Postings("note")
			check(t, err)
			return len(holders)
		}

		err := s.Sync(endingWhen{t.Context(), func() bool { return found() > 0 }}, takeInOnly)
		if errors.Is(err, context.Canceled) != committed || found() != kept {
			t.Fatalf("committed %v: %v, with %d records kept", committed, err, found())
		}
		check(t, s.Sync(t.Context(), takeInOnly))
		if found() != len(records) {
			t.Errorf("committed %v: %d records in the end", committed, found())
		}
	}
}
