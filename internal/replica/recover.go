package replica

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/record"
	"memorize/store"
)

// Recover gives the database the text of this clone's past writes that it lacks, as after a `git clean`.
// None of them becomes live.
func (s *Store) Recover(ctx context.Context) error {
	if s.journal == nil || s.ReadOnly() {
		return nil
	}
	known, err := s.DB.WithText()
	if err != nil {
		return err
	}
	isKnown := record.Set(known)
	past, _ := readLines(func(text []byte) bool { return !isKnown[gjson.GetBytes(text, "record.id").Str] }, s.journal.pastFile())
	return s.recover(ctx, past)
}

// RecoverCommitted is Recover for the records whose id starts so, from git's history.
func (s *Store) RecoverCommitted(ctx context.Context, prefix string) error {
	if s.gitPath == "" || s.ReadOnly() {
		return nil
	}
	blobs, err := s.blobsAt(ctx, s.git.Adding(ctx, `"`+prefix, s.gitPath)...)
	if err != nil {
		return err
	}
	var past []*record.Record
	for _, blob := range blobs {
		for e := range s.fileOf(ctx, blob).Entries() {
			if strings.HasPrefix(e.ID, prefix) {
				past = append(past, e.Record())
			}
		}
	}
	return s.recover(ctx, past)
}

func (s *Store) recover(ctx context.Context, past []*record.Record) error {
	past, _ = newest(slices.DeleteFunc(past, func(r *record.Record) bool { return r.Deleted() }))
	if len(past) == 0 {
		return nil
	}
	return s.DB.WriteContext(ctx, func(tx *store.Tx) error {
		for _, r := range past {
			row, err := tx.Get(r.ID)
			if err != nil {
				return err
			}
			if row != nil && row.Kind != "" {
				continue
			}
			tx.Put(r, sum(r))
			if row != nil && row.Present {
				tx.Put(asWritten(row), sum(asWritten(row)))
			} else {
				tx.Withdraw(r.ID)
			}
		}
		return nil
	})
}

// Abandoned returns the records that this clone has seen, and that no branch holds any more.
func (s *Store) Abandoned(ctx context.Context) ([]*store.Row, error) {
	if err := s.Recover(ctx); err != nil {
		return nil, err
	}
	rows, err := s.DB.Withdrawn()
	if err != nil {
		return nil, err
	}
	var versions []record.Version
	for _, row := range rows {
		versions = append(versions, record.Version{ID: row.ID, Rev: row.Rev})
	}
	branches, err := s.Branches(ctx, versions)
	return slices.DeleteFunc(rows, func(row *store.Row) bool { return branches[row.ID] != "" }), err
}
