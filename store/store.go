// Package store keeps records, their indexes and their history in one SQLite file.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	vec "github.com/asg017/sqlite-vec-go-bindings/cgo"
	"github.com/mattn/go-sqlite3"

	"memorize/internal/files"
	"memorize/internal/record"
)

const (
	applicationID = 0x6d656d6f // "memo"
	// lockPatience is how long a statement waits for another process.
	lockPatience = 30 * time.Second
	// A writer waits in steps, since nothing can interrupt SQLite's own waiting.
	lockStep = 50 * time.Millisecond
)

var loadExtension = sync.OnceFunc(vec.Auto)

// Store is an open database. It is safe for concurrent use.
type Store struct {
	Reader
	db     *sql.DB
	writer *sql.DB // one connection, which queues this process's writers
}

// A connector keeps a pool on one file. Another one can appear at its path at any time.
type connector struct {
	path     string
	file     fs.FileInfo
	patience time.Duration
	mode     string // rw or ro
}

func (c connector) Driver() driver.Driver {
	return &sqlite3.SQLiteDriver{ConnectHook: func(conn *sqlite3.SQLiteConn) error {
		// Otherwise each statement of a large write keeps its own journal in a temporary file.
		_, err := conn.Exec("PRAGMA temp_store = MEMORY", nil)
		return errors.Join(err, conn.RegisterFunc("covers", record.Covers, true),
			conn.RegisterFunc("fold", strings.ToLower, true))
	}}
}

func (c connector) Connect(context.Context) (driver.Conn, error) {
	uri := url.URL{
		Scheme: "file",
		Path:   "/" + strings.TrimPrefix(filepath.ToSlash(c.path), "/"),
		// The driver's default, NORMAL, can lose an acknowledged commit to a power cut.
		RawQuery: fmt.Sprintf("mode=%s&_mutex=no&_sync=FULL&_stmt_cache_size=48&_busy_timeout=%d",
			c.mode, c.patience.Milliseconds()),
	}
	conn, err := c.Driver().Open(uri.String())
	if err != nil {
		return nil, err
	}
	now, err := os.Stat(c.path)
	if err != nil || !os.SameFile(now, c.file) {
		conn.Close()
		return nil, errors.New("the database was deleted or replaced while it was in use")
	}
	return conn, nil
}

func connect(path, mode string) (*Store, error) {
	loadExtension()
	file, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector{path, file, lockPatience, mode})
	db.SetMaxIdleConns(4)
	writer := sql.OpenDB(connector{path, file, lockStep, mode})
	writer.SetMaxOpenConns(1)
	return &Store{Reader: Reader{db}, db: db, writer: writer}, nil
}

// Create makes an empty database at path, in place of whatever is there.
// Callers must take turns. It builds the file under another name, because no
// busy timeout covers the switch to WAL.
func Create(path string) error {
	files.RemoveLeftovers(path)
	for _, log := range []string{path + "-wal", path + "-shm"} {
		if err := os.Remove(log); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	fresh, err := files.CreateBeside(path)
	if err != nil {
		return err
	}
	defer os.Remove(fresh.Name())
	if err := fresh.Close(); err != nil {
		return err
	}
	s, err := connect(fresh.Name(), "rw")
	if err != nil {
		return err
	}
	if err := errors.Join(s.initialise(), s.Close()); err != nil {
		return err
	}
	return os.Rename(fresh.Name(), path)
}

func (s *Store) initialise() error {
	if _, err := s.db.Exec(fmt.Sprint("PRAGMA application_id = ", applicationID)); err != nil {
		return err
	}
	if err := s.migrate(); err != nil {
		return err
	}
	_, err := s.db.Exec("PRAGMA journal_mode = WAL")
	return err
}

// Open opens a database that Create made, and brings its schema up to date.
func Open(path string) (*Store, error) {
	s, err := connect(path, "rw")
	if err != nil {
		return nil, err
	}
	if err := s.migrate(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Peek opens a database that another process looks after, for reading. It does not migrate it, so a query may fail.
func Peek(path string) (*Store, error) { return connect(path, "ro") }

// Close leaves the database whole in its one file, if no other process has it open.
func (s *Store) Close() error { return errors.Join(s.writer.Close(), s.db.Close()) }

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
	return errors.Is(err, ErrDamaged) || hasCode(err, sqlite3.ErrCorrupt, sqlite3.ErrNotADB, sqlite3.ErrError)
}

// Failed reports whether err is the database's own, whatever its cause.
func Failed(err error) bool { return errors.As(err, new(sqlite3.Error)) }
