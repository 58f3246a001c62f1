package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/mattn/go-sqlite3"

	"memorize/internal/record"
)

// Erase removes the text, vectors and history of records that are not live.
// Their tombstones stay. The files still hold traces until Scrub.
func (tx *Tx) Erase(ids []string) {
	tx.indexTurns()
	for _, t := range tables {
		if t.erase != "" {
			tx.exec(t.erase, asJSON(ids))
		}
	}
	tx.rebuildKNN()
}

// Knowledge returns all of that kind, live or not.
func (r Reader) Knowledge() ([]*Row, error) { return r.rows("kind = 'knowledge'") }

// Scrub rewrites the file and empties the log, so that neither keeps what was erased.
func (s *Store) Scrub() error {
	ctx := context.Background()
	const vacuum = "PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY" // it makes a whole copy
	if _, err := whenFree(ctx, func() (sql.Result, error) { return s.writer.Exec(vacuum) }); err != nil {
		return err
	}
	busy, err := whenFree(ctx, s.emptyLog)
	if busy {
		return errors.New("another process is reading the database, so its log keeps the text until that process closes it")
	}
	return err
}

func (s *Store) emptyLog() (busy bool, err error) {
	var frames, moved int
	err = Reader{s.writer}.one("PRAGMA wal_checkpoint(TRUNCATE)", nil, &busy, &frames, &moved)
	if busy {
		err = sqlite3.Error{Code: sqlite3.ErrBusy}
	}
	return busy, err
}

// ErrDamaged is what Verify wraps when the file itself is at fault.
var ErrDamaged = errors.New("the database is damaged")

// Verify checks the whole database at path.
func Verify(path string) error {
	err := verify(path)
	if Suspect(err) && !errors.Is(err, ErrDamaged) {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return err
}

func verify(path string) error {
	s, err := Open(path)
	if err != nil {
		return err
	}
	defer s.Close()
	var verdict string
	if err := s.one("PRAGMA integrity_check(1)", nil, &verdict); err != nil {
		return err
	}
	if verdict != "ok" {
		return fmt.Errorf("%w: %s", ErrDamaged, verdict)
	}
	// An empty file with a sound header passes that check, and so does one that has lost a table.
	for _, t := range tables {
		if err := s.one("SELECT 1 FROM "+t.name+" LIMIT 0", nil); err != nil {
			return err
		}
	}
	return nil
}

// Salvage copies what can still be read of the damaged database at path. The
// indexes are made anew, and the vectors are left to be embedded again.
func (tx *Tx) Salvage(path string, sum func(*record.Record) int64) {
	damaged, err := connect(path, "rw")
	if err != nil {
		return
	}
	defer damaged.Close()
	damaged.db.SetMaxOpenConns(1)
	// This lets SQLite read a file that is shorter than its header says.
	_, _ = damaged.db.Exec("PRAGMA writable_schema = ON")
	for _, t := range tables {
		if t.salvage != nil {
			t.salvage(tx, damaged, sum)
		}
	}
}
