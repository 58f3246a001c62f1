package store

import (
	"cmp"
	"strings"
	"unicode"

	"memorize/internal/model"
	"memorize/internal/record"
	"memorize/internal/text"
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
		const query = "SELECT EXISTS (SELECT 1 FROM unindexed) OR EXISTS (SELECT 1 FROM records WHERE " + notIndexed + ")"
		if err := s.one(query, nil, &isBehind); err != nil || current && !isBehind {
			return err
		}
		if err := s.Write((*Tx).reindex); err != nil { // every write indexes the turns
			return err
		}
	}
}

func (r Reader) hasCurrentTerms() (bool, error) {
	version, err := r.Meta("terms")
	return cmp.Or(version, "1") == text.TermsVersion, err // the first release noted none
}

func (tx *Tx) reindex() error {
	current, err := tx.hasCurrentTerms()
	if err != nil {
		return err
	}
	if !current {
		tx.exec("DELETE FROM words; UPDATE records SET indexed = 0 WHERE indexed")
		tx.exec("INSERT OR IGNORE INTO unindexed SELECT record FROM turns")
		tx.SetMeta("terms", text.TermsVersion)
	}
	tx.exec("DELETE FROM unindexed WHERE record NOT IN (SELECT n FROM records)") // damage, which nothing else clears
	madeBy, err := tx.Model()
	if err != nil {
		return err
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
		if row.embedded {
			tx.mendVectors(row, madeBy == model.DefaultID)
		}
	}
	return nil
}

// mendVectors is for those of the first release, which took a drawing for another
// script, and any text in Latin letters for English.
func (tx *Tx) mendVectors(row *Row, hasSecondModel bool) {
	body := row.Body()
	isPlain := !strings.ContainsFunc(body, func(r rune) bool { return r > unicode.MaxASCII })
	if !isPlain && !strings.ContainsFunc(body, text.IsOtherScript) {
		tx.exec("UPDATE passages SET read = 1 WHERE record = ? AND source = 0", row.N)
	}
	texts := append([]string{row.Question}, row.SourceQuestions...)
	for _, span := range text.Passages(body) {
		texts = append(texts, body[span.Start:span.Stop])
	}
	const mark = " WHERE record = ? AND hash = ? AND source = 0"
	for _, s := range texts {
		switch {
		case !hasSecondModel || !text.MayBeForeign(s):
		case text.IsForeign(s):
			tx.exec("UPDATE passages SET source = ?, read = 0"+mark, record.Waiting, row.N, text.PassageHash(s))
		default:
			tx.exec("UPDATE passages SET source = ?"+mark, record.Unsure, row.N, text.PassageHash(s))
		}
	}
}
