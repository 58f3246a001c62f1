package store

import (
	"context"
)

// Frozen calls read for each store, which it sees as they all were at one moment. Writers wait only for that moment.
func Frozen(ctx context.Context, stores []*Store, read func(i int, db Reader) error) error {
	var readers []Reader
	for _, s := range stores {
		conn, err := s.db.Conn(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		if _, err := conn.ExecContext(ctx, "BEGIN DEFERRED"); err != nil {
			return err
		}
		defer conn.ExecContext(context.Background(), "ROLLBACK") //nolint:errcheck // it wrote nothing
		readers = append(readers, Reader{conn})
	}
	err := WriteAll(ctx, stores, func([]*Tx) error {
		for _, r := range readers {
			if err := r.one("SELECT 1 FROM meta", nil, new(int)); err != nil { // the first read fixes what it sees
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, r := range readers {
		if err := read(i, r); err != nil {
			return err
		}
	}
	return nil
}

// Everything returns every row, live or not, and the whole history.
func (r Reader) Everything() ([]*Row, []Event, error) {
	rows, err := r.rows("1 ORDER BY n")
	if err != nil {
		return nil, nil, err
	}
	events, err := r.History().events("1 ORDER BY n")
	return rows, events, err
}
