package store_test

import (
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"memorize/internal/record"
	"memorize/store"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) (*store.Store, string) {
	path := filepath.Join(t.TempDir(), "a #1 100%.db")
	check(t, store.Create(path))
	s, err := store.Open(path)
	check(t, err)
	t.Cleanup(func() { s.Close() })
	check(t, s.Write(func(tx *store.Tx) error { tx.UseModel("m"); return nil }))
	return s, path
}

func vector(seed uint64) record.Vector {
	random, v := rand.New(rand.NewPCG(seed, 0)), record.Vector{Read: 1}
	for range 384 {
		v.Values = append(v.Values, float32(random.NormFloat64()/20))
	}
	return v
}

func put(tx *store.Tx, project, text string, v record.Vector) string {
	r := &record.Record{Kind: record.Note, Project: project, Topic: project, Text: text}
	r.Version = record.Version{ID: r.TrueID(), Rev: 1}
	tx.Put(r, 0)
	tx.SetPassages("m", r, []store.Passage{{Vector: v}})
	return r.ID
}

func remove(tx *store.Tx, id string) {
	tx.Put(&record.Record{Version: record.Version{ID: id, Rev: 2}}, 0)
}

func TestAFilterFindsTheOneEligibleRowBehindThousands(t *testing.T) {
	s, _ := open(t)
	var wanted string
	check(t, s.Write(func(tx *store.Tx) error {
		wanted = put(tx, "ours", "far", vector(2))
		for i := range 4100 {
			put(tx, "theirs", fmt.Sprint(i), vector(1))
			remove(tx, put(tx, "ours", fmt.Sprint(i), vector(1)))
		}
		return nil
	}))
	row, err := s.Get(wanted)
	check(t, err)
	scopes, err := s.Scopes()
	check(t, err)
	ours := scopes[slices.IndexFunc(scopes, func(s store.Scope) bool { return s.Project == "ours" })].N
	for _, filter := range []store.Filter{{Scopes: []int64{ours, 99}}, {Topic: "ours"}} {
		if got, err := s.Search().Nearest("m", vector(1), 5, filter); err != nil || !slices.Equal(got, []int64{row.N}) {
			t.Errorf("%+v finds %v, %v", filter, got, err)
		}
	}
	if got, err := s.Search().Nearest("another model", vector(1), 5, store.Filter{}); len(got) > 0 || err != nil {
		t.Errorf("another model's query finds %v, %v", got, err)
	}
}

func TestReplacingEverythingDoesNotGrowTheVectors(t *testing.T) {
	s, path := open(t)
	raw, err := sql.Open("sqlite3", path)
	check(t, err)
	defer raw.Close()
	var ids []string
	var fresh, size float64
	for round := range 21 {
		check(t, s.Write(func(tx *store.Tx) error {
			for _, id := range ids {
				remove(tx, id)
			}
			ids = nil
			for i := range 400 {
				ids = append(ids, put(tx, "", fmt.Sprint(round, i), vector(uint64(round*400+i))))
			}
			return nil
		}))
		check(t, raw.QueryRow("SELECT (SELECT sum(length(vector)) FROM passages) + (SELECT sum(length(vectors)) FROM knn_vector_chunks00)").Scan(&size))
		if round == 0 {
			fresh = size
		}
	}
	if size > 1.5*fresh {
		t.Errorf("the vectors took %v bytes, and now take %v", fresh, size)
	}
}

func TestARecordThatTriggersFollowCanChangeAgain(t *testing.T) {
	s, _ := open(t)
	citing := &record.Record{Version: record.Version{ID: "citing", Rev: 1}, Kind: record.Note, Text: "a note"}
	citing.Files = []record.Citation{{Path: "a.go", Lines: "1", Hash: "x"}, {Path: "a.go", Lines: "5", Hash: "y"}}
	turn := &record.Record{Version: record.Version{ID: "turn", Rev: 1}, Kind: record.Session, Text: "uploads"}
	check(t, s.Write(func(tx *store.Tx) error {
		for range 2 {
			tx.Put(citing, 0)
			tx.Put(turn, 0)
		}
		return nil
	}))
	rows, err := s.Search().Citing("a.go", 10)
	check(t, err)
	pieces, err := s.Search().PiecePostings("upload")
	check(t, err)
	if len(rows) != 1 || len(pieces) != 1 {
		t.Errorf("%d records cite the file, and %d pieces have the word", len(rows), len(pieces))
	}
}

// 0.2 has kept a teammate's rule as a note with a key that it did not know.
func TestAnUpgradeMakesARuleOfSuchANote(t *testing.T) {
	s, path := open(t)
	note := &record.Record{Kind: record.Note, Topic: "t", Text: "Open drafts"}
	note.Version = record.Version{ID: note.TrueID(), Rev: 1}
	note.Unknown = map[string]string{"rule": `{"before": ["gh pr create"]}`}
	check(t, s.Write(func(tx *store.Tx) error { tx.Put(note, 7); return nil }))
	check(t, s.Close())
	db, err := sql.Open("sqlite3", path)
	check(t, err)
	_, err = db.Exec("ALTER TABLE use_counts DROP COLUMN held; ALTER TABLE turns DROP COLUMN learned; DROP INDEX records_reviewed; PRAGMA user_version = 9")
	check(t, errors.Join(err, db.Close()))

	s, err = store.Open(path)
	check(t, err)
	defer s.Close()
	row, err := s.Get(note.ID)
	check(t, err)
	scopes, err := s.Scopes()
	check(t, err)
	if row.Kind != record.Rule || row.Rule.String() != "before gh pr create" || len(scopes) != 1 || scopes[0].Kind != record.Rule {
		t.Errorf("it is %+v, in %+v", row, scopes)
	}
}
