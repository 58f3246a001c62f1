package store

import (
	"memorize/internal/record"
	"memorize/internal/terms"
)

const notIndexed = "NOT indexed AND kind != ''"

// indexedAtOnce bounds a transaction, so that a hook's work on a large store is not lost at its deadline.
const indexedAtOnce = 4000

// catchUp is the part of an upgrade that SQL cannot do, since Go makes the terms.
func (s *Store) catchUp() error {
	for {
		current, err := s.hasCurrentTerms()
		if err != nil {
			return err
		}
		var isBehind bool
		if err := s.one("SELECT 1 FROM records WHERE "+notIndexed+" LIMIT 1", nil, &isBehind); err != nil || current && !isBehind {
			return err
		}
		if err := s.Write((*Tx).reindex); err != nil {
			return err
		}
	}
}

func (r Reader) hasCurrentTerms() (bool, error) {
	version, err := r.Meta("terms")
	return version == terms.Version, err
}

func (tx *Tx) reindex() error {
	current, err := tx.hasCurrentTerms()
	if err != nil {
		return err
	}
	if !current {
		tx.exec("DELETE FROM words; UPDATE records SET indexed = 0 WHERE indexed")
		tx.SetMeta("terms", terms.Version)
	}
	rows, err := tx.rows(notIndexed+" ORDER BY n LIMIT ?", indexedAtOnce)
	if err != nil {
		return err
	}
	for _, row := range rows {
		tx.exec("DELETE FROM words WHERE docid = ?", row.N)
		var keys []string
		if row.Live {
			keys = wordsOf(&row.Record)
			tx.indexWords(row, keys)
		}
		tx.exec("UPDATE records SET indexed = 1, terms = ? WHERE n = ?", len(keys), row.N)
		if row.Kind == record.Session {
			tx.turns[row.N] = true
		}
	}
	return nil
}
