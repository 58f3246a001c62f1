package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mattn/go-sqlite3"
)

// Reader has the queries that work both on a Store and inside a Tx.
type Reader struct {
	q interface {
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	}
}

// Tx is a write transaction. Its first failed statement makes it skip the
// rest and roll back, so the methods that only write return no error.
type Tx struct {
	Reader
	ctx        context.Context
	conn       *sql.Conn
	err        error
	lastScope  Scope
	lastScopeN int64
	removed    int // vectors taken out of knn
	gained     int // live records, less those that it deleted

	// The keyword indexes follow when the transaction ends.
	words map[int64]string // the terms of the records that were written, by number
	turns map[int64]bool   // the numbers of the turns that changed
}

// A large write would read and write most pages many times with SQLite's cache of 2 MB, which is enough at other times.
const (
	largeCache = "PRAGMA cache_size = -32000"
	smallCache = "PRAGMA cache_size = -2000"
)

// Write runs fn in a transaction, which is on disk when Write returns nil.
func (s *Store) Write(fn func(*Tx) error) error { return s.WriteContext(context.Background(), fn) }

// WriteContext is Write, but gives up and changes nothing once ctx ends.
func (s *Store) WriteContext(ctx context.Context, fn func(*Tx) error) error {
	return WriteAll(ctx, []*Store{s}, func(txs []*Tx) error { return fn(txs[0]) })
}

// WriteAll runs fn with a transaction in each store, and commits none unless all have succeeded.
// Every caller must list the stores in the same order, or two could wait for each other.
func WriteAll(ctx context.Context, stores []*Store, fn func([]*Tx) error) error {
	var txs []*Tx
	for _, s := range stores {
		tx, err := s.begin(ctx)
		if err != nil {
			return err
		}
		defer tx.end()
		txs = append(txs, tx)
	}
	if err := fn(txs); err != nil {
		return cmp.Or(ctx.Err(), firstError(txs), err)
	}
	for _, tx := range txs {
		if err := tx.finish(); err != nil {
			return err
		}
	}
	// The store that gains records commits first, so that a crash in the middle of a move loses nothing.
	slices.SortStableFunc(txs, func(a, b *Tx) int { return b.gained - a.gained })
	for _, tx := range txs {
		if _, err := tx.run("COMMIT"); err != nil {
			return err
		}
	}
	return nil
}

// firstError returns that of a statement which failed, since any later error may only follow from it.
func firstError(txs []*Tx) (err error) {
	for _, tx := range txs {
		err = cmp.Or(err, tx.err)
	}
	return err
}

func (s *Store) begin(ctx context.Context) (*Tx, error) {
	conn, err := whenFree(ctx, func() (*sql.Conn, error) { return s.writer.Conn(ctx) })
	if err != nil {
		return nil, err
	}
	// An sql.Tx would start a goroutine for each query, which takes longer than most of ours.
	tx := &Tx{Reader: Reader{conn}, ctx: ctx, conn: conn, words: map[int64]string{}, turns: map[int64]bool{}}
	_, err = whenFree(ctx, func() (sql.Result, error) { return tx.run(largeCache + "; BEGIN IMMEDIATE") })
	if err != nil {
		conn.Close()
		return nil, err
	}
	return tx, nil
}

func (tx *Tx) run(statement string, args ...any) (sql.Result, error) {
	return tx.conn.ExecContext(context.Background(), statement, args...)
}

// finish brings the indexes up to date, and reports whether the transaction can commit.
func (tx *Tx) finish() error {
	tx.writeWords()
	tx.indexTurns()
	if tx.err == nil && tx.removed > 0 {
		tx.reclaim()
	}
	return cmp.Or(tx.ctx.Err(), tx.err)
}

func (tx *Tx) end() {
	_, _ = tx.run("ROLLBACK") // after a commit there is nothing to roll back
	_, _ = tx.run(smallCache)
	tx.conn.Close()
}

// whenFree tries again for as long as another process has the lock.
func whenFree[T any](ctx context.Context, try func() (T, error)) (T, error) {
	end := time.Now().Add(lockPatience)
	for {
		result, err := try()
		if !hasCode(err, sqlite3.ErrBusy) || ctx.Err() != nil || time.Now().After(end) {
			return result, err
		}
	}
}

func hasCode(err error, codes ...sqlite3.ErrNo) bool {
	var e sqlite3.Error
	return errors.As(err, &e) && slices.Contains(codes, e.Code)
}

func (tx *Tx) check(err error) { tx.err = cmp.Or(tx.err, err) }

// exec returns the last inserted rowid.
func (tx *Tx) exec(query string, args ...any) (rowid int64) {
	tx.check(tx.ctx.Err())
	if tx.err != nil {
		return 0
	}
	result, err := tx.run(query, args...)
	if err != nil {
		tx.err = err
		return 0
	}
	rowid, tx.err = result.LastInsertId()
	return rowid
}

// each scans every row into dest, and calls fn for it.
func (r Reader) each(query string, args []any, fn func(), dest ...any) error {
	rows, err := r.q.QueryContext(context.Background(), query, args...)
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

// numbers reads a group_concat: each row that crosses from C would cost more than finding it.
func numbers[T ~int64](r Reader, query string, args ...any) ([]T, error) {
	var list sql.NullString
	err := r.one(query, args, &list)
	return parseList[T](list.String), err
}

// asJSON is for values that always encode. A list is read back with json_each.
func asJSON(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

// parseList reads a list that SQLite has written.
func parseList[T ~int64](list string) (all []T) {
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		n, _ := strconv.ParseInt(item, 10, 64) // it is a number
		all = append(all, T(n))
	}
	return all
}
