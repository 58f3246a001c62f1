// Package store keeps records, their indexes and their history in one SQLite file.
package store

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	vec "github.com/asg017/sqlite-vec-go-bindings/cgo"
	"github.com/mattn/go-sqlite3"

	"memorize/migrations"
)

const applicationID = 0x6d656d6f // "memo"

var loadExtension = sync.OnceFunc(vec.Auto)

// Store is an open database. It is safe for concurrent use.
type Store struct {
	Reader
	db *sql.DB
	// writing queues this process's writers, which SQLite would have poll.
	writing sync.Mutex
}

// Reader has the queries that work both on a Store and inside a Tx.
type Reader struct {
	q interface {
		Query(query string, args ...any) (*sql.Rows, error)
	}
}

func connect(path string) (*Store, error) {
	loadExtension()
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		// The driver's default, NORMAL, can lose an acknowledged commit to a power cut.
		RawQuery: "mode=rw&_sync=FULL&_busy_timeout=30000&_txlock=immediate&_stmt_cache_size=48"}
	db, err := sql.Open("sqlite3", uri.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(4)
	return &Store{Reader: Reader{db}, db: db}, nil
}

// Create makes an empty database at path, in place of whatever is there.
// Callers must take turns. It builds the file under another name, because no
// busy timeout covers the switch to WAL.
func Create(path string) error {
	fresh := path + ".tmp"
	for _, stale := range []string{fresh + "-wal", fresh + "-shm", fresh + "-journal", fresh, path + "-wal", path + "-shm"} {
		if err := os.Remove(stale); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := os.WriteFile(fresh, nil, 0o600); err != nil {
		return err
	}
	s, err := connect(fresh)
	if err != nil {
		return err
	}
	_, err = s.db.Exec(fmt.Sprintf("PRAGMA application_id = %d", applicationID))
	if err == nil {
		err = s.migrate()
	}
	if err == nil {
		_, err = s.db.Exec("PRAGMA journal_mode = WAL")
	}
	if err := cmp.Or(err, s.Close()); err != nil {
		return err
	}
	return os.Rename(fresh, path)
}

// Open opens a database that Create made, and brings its schema up to date.
func Open(path string) (*Store, error) {
	s, err := connect(path)
	if err != nil {
		return nil, err
	}
	if err := s.migrate(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) migrate() error {
	steps, err := migrations.Files.ReadDir(".")
	if err != nil {
		return err
	}
	var id, version int
	if err := s.one("SELECT * FROM pragma_application_id, pragma_user_version", nil, &id, &version); err != nil {
		return err
	}
	switch {
	case id != applicationID:
		return errors.New("it is another program's database; choose another --db-path")
	case version > len(steps):
		return fmt.Errorf("a newer memorize wrote it (schema %d; this one knows %d); upgrade memorize", version, len(steps))
	case version == len(steps):
		return nil
	}
	return s.Write(func(tx *Tx) error {
		if err := tx.one("PRAGMA user_version", nil, &version); err != nil || version >= len(steps) {
			return err // another process was first
		}
		for _, step := range steps[version:] {
			script, err := migrations.Files.ReadFile(step.Name())
			if err != nil {
				return err
			}
			tx.exec(string(script))
		}
		tx.exec(fmt.Sprintf("PRAGMA user_version = %d", len(steps)))
		return nil
	})
}

// Close leaves the database whole in its one file, if no other process has it open.
func (s *Store) Close() error { return s.db.Close() }

// Tx is a write transaction. Its first failed statement makes it skip the
// rest and roll back, so the methods that only write return no error.
type Tx struct {
	Reader
	tx      *sql.Tx
	err     error
	removed int // vectors taken out of knn
}

// Write runs fn in a transaction, which is on disk when Write returns nil.
func (s *Store) Write(fn func(*Tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	begun, err := s.db.Begin()
	if err != nil {
		return err
	}
	defer begun.Rollback()
	tx := &Tx{Reader: Reader{begun}, tx: begun}
	if err := fn(tx); err != nil || tx.err != nil {
		return cmp.Or(tx.err, err)
	}
	if tx.removed > 0 {
		tx.reclaim()
	}
	if tx.err != nil {
		return tx.err
	}
	return begun.Commit()
}

func (tx *Tx) check(err error) { tx.err = cmp.Or(tx.err, err) }

// exec returns the last inserted rowid.
func (tx *Tx) exec(query string, args ...any) (rowid int64) {
	if tx.err == nil {
		var result sql.Result
		if result, tx.err = tx.tx.Exec(query, args...); tx.err == nil {
			rowid, tx.err = result.LastInsertId()
		}
	}
	return rowid
}

// each scans every row into dest, and calls fn for it.
func (r Reader) each(query string, args []any, fn func(), dest ...any) error {
	rows, err := r.q.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		fn()
	}
	return rows.Err()
}

// one leaves dest as it is if there is no row.
func (r Reader) one(query string, args []any, dest ...any) error {
	return r.each(query, args, func() {}, dest...)
}

func column[T any](r Reader, query string, args ...any) (values []T, err error) {
	var value T
	err = r.each(query, args, func() { values = append(values, value) }, &value)
	return values, err
}

// asJSON is for values that always encode. A list is read back with json_each.
func asJSON(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

// Meta returns a value that SetMeta stored, or "".
func (r Reader) Meta(key string) (value string, err error) {
	err = r.one("SELECT value FROM meta WHERE key = ?", []any{key}, &value)
	return value, err
}

// SetMeta stores a value about the store as a whole.
func (tx *Tx) SetMeta(key, value string) {
	tx.exec("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, value)
}

// Suspect reports whether err may come from a damaged file. A lock, a full disk or a newer schema does not.
func Suspect(err error) bool {
	var e sqlite3.Error
	return errors.As(err, &e) && (e.Code == sqlite3.ErrCorrupt || e.Code == sqlite3.ErrNotADB || e.Code == sqlite3.ErrError)
}
