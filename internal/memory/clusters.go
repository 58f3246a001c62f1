package memory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"memorize/internal/model"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/store"
)

// DefaultThreshold is the cosine between questions from which pairs are worth merging.
const DefaultThreshold = model.AskedAgain

// Clusters returns the groups of records that could each become one knowledge
// entry, largest first. A group lies within one store, project and topic. An empty topic is all.
func (m *Memory) Clusters(
	ctx context.Context, topic string, threshold float64,
) (clusters [][]recall.Member, notice string, err error) {
	if threshold <= 0 || threshold > 1 {
		return nil, "", fmt.Errorf("threshold is %v; use a cosine above 0 and up to 1", threshold)
	}
	found, err := m.query(ctx, func(c *call, q recall.Query) ([]*recall.Hit, error) {
		clusters = nil
		for _, s := range c.stores {
			groups, err := mergeable(s.DB, q.Model, strings.TrimSpace(topic))
			if err != nil {
				return nil, err
			}
			for _, key := range slices.Sorted(maps.Keys(groups)) {
				slices.Reverse(groups[key]) // the oldest leads a cluster
				clusters = append(clusters, recall.Cluster(groups[key], threshold)...)
			}
		}
		return nil, nil
	})
	slices.SortStableFunc(clusters, func(a, b []recall.Member) int { return cmp.Compare(len(b), len(a)) })
	return clusters, found.Notice, err
}

// mergeable groups unmerged pairs and knowledge by project and topic, newest first.
func mergeable(db *store.Store, model, topic string) (map[string][]recall.Member, error) {
	groups := map[string][]recall.Member{}
	filter := store.Filter{Topic: topic}
	err := eachWithPassages(db, model, filter, math.MaxInt, func(row *store.Row, passages []store.Passage) {
		if row.Kind == record.Knowledge || row.Kind == record.QA && !row.Merged {
			key := row.Project + "\x00" + strings.ToLower(row.Topic)
			member := recall.Member{Record: &row.Record, Questions: recall.Questions(&row.Record, passages)}
			groups[key] = append(groups[key], member)
		}
	})
	return groups, err
}

// eachWithPassages calls fn for the answers and notes among the newest limit records that pass a filter.
func eachWithPassages(db *store.Store, model string, f store.Filter, limit int,
	fn func(*store.Row, []store.Passage),
) error {
	var after store.Position
	for limit > 0 {
		rows, err := db.List(f, after, min(limit, 1000))
		if err != nil || len(rows) == 0 {
			return err
		}
		limit -= len(rows)
		after = store.PositionOf(&rows[len(rows)-1].Record)
		byNumber := map[int64]*store.Row{}
		var numbers []int64
		for _, row := range rows {
			if row.Kind != record.Session {
				byNumber[row.N] = row
				numbers = append(numbers, row.N)
			}
		}
		candidates, err := db.Candidates(model, numbers)
		if err != nil {
			return err
		}
		for _, c := range candidates {
			if row := byNumber[c.N]; row != nil {
				fn(row, c.Passages)
			}
		}
	}
	return nil
}
