package store

import (
	"errors"
	"fmt"

	"memorize/internal/record"
)

// Erase removes the text, vectors and history of records that are not live.
// Their tombstones stay. The files still hold traces until Scrub.
func (tx *Tx) Erase(ids []string) {
	const these = "id IN (SELECT value FROM json_each(?))"
	tx.exec("DELETE FROM passages WHERE record IN (SELECT n FROM records WHERE NOT live AND "+these+")", asJSON(ids))
	tx.exec(`UPDATE records SET kind = iif(kind = 'session', kind, ''), project = '', topic = '', question = '', text = '', attrs = '{}',
		replaces = NULL, embedded = 0, cites = 0 WHERE NOT live AND `+these, asJSON(ids))
	tx.exec("DELETE FROM history WHERE "+these, asJSON(ids))
	tx.exec("DELETE FROM topics WHERE live = 0; DELETE FROM passages WHERE record IN (SELECT n FROM records WHERE NOT embedded)")
	tx.exec("INSERT INTO words (words) VALUES ('optimize')") // FTS4 keeps deleted words until then
	tx.rebuildKNN()
}

// Quoting returns the knowledge, live or not, that has a source question.
func (r Reader) Quoting(question string) ([]*Row, error) {
	return r.rows("kind = 'knowledge' AND ? IN (SELECT value FROM json_each(attrs, '$.source_questions'))", question)
}

// Scrub rewrites the file and empties the log, so that neither keeps what was erased.
func (s *Store) Scrub() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if _, err := s.db.Exec("VACUUM"); err != nil {
		return err
	}
	var busy, frames, moved int
	err := s.one("PRAGMA wal_checkpoint(TRUNCATE)", nil, &busy, &frames, &moved)
	if err == nil && busy != 0 {
		err = errors.New("another process is reading the database, so its log keeps the text until that process closes it")
	}
	return err
}

// ErrDamaged is what Verify wraps when the file itself is at fault.
var ErrDamaged = errors.New("the database is damaged")

// Verify checks the whole database at path.
func Verify(path string) error {
	s, err := Open(path)
	if err == nil {
		defer s.Close()
		var verdict string
		if err = s.one("PRAGMA integrity_check(1)", nil, &verdict); err == nil && verdict != "ok" {
			return fmt.Errorf("%w: %s", ErrDamaged, verdict)
		}
	}
	if err == nil {
		// An empty file with a sound header passes the check, and so does one that has lost a table.
		err = s.one("SELECT 1 FROM meta, scopes, topics, records, words, passages, covers, pending, history LIMIT 0", nil)
	}
	if Suspect(err) {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return err
}

// Salvage copies what can still be read of the damaged database at path. The
// indexes are made anew, and the vectors are left to be embedded again.
func (tx *Tx) Salvage(path string, sum func(*record.Record) int64) {
	damaged, err := connect(path)
	if err != nil {
		return
	}
	defer damaged.Close()
	damaged.db.SetMaxOpenConns(1)
	// This lets SQLite read a file that is shorter than its header says. Each
	// read below ends at the first bad page, so records are read from both ends.
	_, _ = damaged.db.Exec("PRAGMA writable_schema = ON")
	for _, order := range []string{"ASC", "DESC"} {
		rows, err := damaged.rows("present ORDER BY n " + order)
		for _, row := range rows {
			if row.Kind == record.Session && row.Deleted() {
				live := row.Record
				live.Rev--
				tx.Put(&live, 0) // a tombstone alone would not be known as a session's
			}
			if row.Deleted() || row.Kind == record.Session || row.ID == row.TrueID() {
				tx.Put(&row.Record, sum(&row.Record))
			}
		}
		if err == nil {
			break
		}
	}
	events, _ := damaged.events("1 ORDER BY n")
	for _, e := range events {
		tx.Log(e)
	}
	pending, err := damaged.Pending()
	for _, r := range pending {
		tx.AddPending(r)
	}
	// Without this, every salvaged record counts as a write that no commit holds.
	if tracked, _ := damaged.Meta("tracked"); err == nil {
		tx.SetMeta("tracked", tracked)
	}
}
