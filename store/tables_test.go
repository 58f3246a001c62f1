package store

import (
	"path/filepath"
	"slices"
	"testing"

	"memorize/internal/record"
)

func fresh(t *testing.T) (*Store, string) {
	path := filepath.Join(t.TempDir(), "a.db")
	if err := Create(path); err != nil {
		t.Fatal(err)
	}
	s, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s, path
}

// A table that is not listed would be missed by purge, and by a rebuild.
func TestEveryTableIsListed(t *testing.T) {
	s, _ := fresh(t)
	have, err := column[string](s.Reader, `SELECT name FROM pragma_table_list
		WHERE schema = 'main' AND type IN ('table', 'virtual') AND name NOT LIKE 'sqlite%' ORDER BY name`)
	var listed []string
	for _, table := range tables {
		listed = append(listed, table.name)
	}
	slices.Sort(listed)
	if err != nil || !slices.Equal(have, listed) {
		t.Errorf("the schema has %v and the list %v: %v", have, listed, err)
	}
}

func TestAKeywordIndexOfAnotherVersionIsRebuilt(t *testing.T) {
	s, path := fresh(t)
	err := s.Write(func(tx *Tx) error {
		tx.Put(&record.Record{Version: record.Version{ID: "1", Rev: 1}, Kind: record.Note, Text: "zebra"}, 0)
		tx.exec("UPDATE words SET terms = 'outdated'")
		tx.SetMeta("terms", "0")
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	again, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer again.Close()
	for term, want := range map[string]int{"zebra": 1, "outdated": 0} {
		if holders, err := again.Search().Postings(term); len(holders) != want || err != nil {
			t.Errorf("%s is in %v, %v", term, holders, err)
		}
	}
}
