package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/replica"
)

// Restore makes records live again that were deleted, or that this branch lacks. It returns their ids.
func (m *Memory) Restore(ctx context.Context, ids ...string) ([]string, error) {
	return with(ctx, m, func(c *call) (restored []string, err error) {
		rows, err := gather(ids, c.everKnown)
		if err != nil {
			return nil, err
		}
		err = c.writeEach(c.event("restore"), rows, func(change *replica.Change, row held) error {
			if row.Text == "" && slices.ContainsFunc(rows, func(h held) bool { return h.under == row.ID }) {
				return nil // a conversation's own tombstone
			}
			if row.Text == "" && row.Question == "" {
				return fmt.Errorf("%s was purged, so its text is gone", row.ID)
			}
			r := row.Record
			if _, err := change.Put(&r, replica.Revised); err != nil {
				return err
			}
			restored = record.Union(restored, []string{cmp.Or(row.under, r.ID)})
			return markSources(change, r.Sources)
		})
		return restored, err
	})
}

// everKnown is named, but also looks in git's history, which takes long.
func (c *call) everKnown(id string) ([]held, error) {
	rows, err := c.named(id)
	if err == nil || len(id) < 4 {
		return rows, err
	}
	for _, s := range c.stores {
		if err := s.RecoverCommitted(c.ctx, strings.ToLower(id)); err != nil {
			return nil, err
		}
	}
	return c.named(id)
}

// Adrift lists the records that this machine has seen, and that no branch holds any more.
func (m *Memory) Adrift(ctx context.Context) ([]*recall.Hit, error) {
	return with(ctx, m, (*call).adrift)
}

func (c *call) adrift() (hits []*recall.Hit, err error) {
	for _, s := range c.stores {
		more, err := c.adriftIn(s)
		if err != nil {
			return nil, err
		}
		hits = append(hits, more...)
	}
	return hits, nil
}

func (c *call) adriftIn(s *replica.Store) (hits []*recall.Hit, err error) {
	if err := s.Recover(c.ctx); err != nil {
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
	branches, err := s.Branches(c.ctx, versions...)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if branches[row.ID] == "" {
			hits = append(hits, c.hit(held{Row: row, store: s}))
		}
	}
	return hits, nil
}
