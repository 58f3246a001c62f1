package memory

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// DefaultThreshold is the cosine between questions from which pairs are worth merging.
const DefaultThreshold = 0.85

// Clusters returns the groups of records that could each become one knowledge
// entry, largest first. A group lies within one store, project and topic. An empty topic is all.
func (m *Memory) Clusters(topic string, threshold float64) (clusters [][]recall.Member, notice string, err error) {
	if threshold <= 0 || threshold > 1 {
		return nil, "", fmt.Errorf("threshold is %v; use a cosine above 0 and up to 1", threshold)
	}
	found, err := m.query(func(sources []recall.Source, q recall.Query) ([]*recall.Hit, error) {
		clusters = nil
		for _, src := range sources {
			groups, err := mergeable(src.DB, q.Model, strings.TrimSpace(topic))
			if err != nil {
				return nil, err
			}
			for _, key := range slices.Sorted(maps.Keys(groups)) {
				clusters = append(clusters, recall.Cluster(groups[key], threshold)...)
			}
		}
		return nil, nil
	})
	slices.SortStableFunc(clusters, func(a, b []recall.Member) int { return cmp.Compare(len(b), len(a)) })
	return clusters, found.Notice, err
}

// mergeable groups unmerged pairs and knowledge by project and topic, oldest first.
func mergeable(db *store.Store, model, topic string) (map[string][]recall.Member, error) {
	groups := map[string][]recall.Member{}
	for after := (store.Position{}); ; {
		rows, err := db.List(store.Filter{Topic: topic}, after, 1000)
		if len(rows) == 0 {
			for _, members := range groups {
				slices.Reverse(members)
			}
			return groups, err
		}
		after = store.PositionOf(&rows[len(rows)-1].Record)
		byNumber := map[int64]*store.Row{}
		var numbers []int64
		for _, row := range rows {
			if row.Kind == record.Knowledge || row.Kind == record.QA && !row.Merged {
				byNumber[row.N], numbers = row, append(numbers, row.N)
			}
		}
		candidates, err := db.Candidates(model, numbers)
		if err != nil {
			return nil, err
		}
		for _, c := range candidates {
			if r := byNumber[c.N]; r != nil {
				key := r.Project + "\x00" + r.Topic
				groups[key] = append(groups[key], recall.Member{Record: &r.Record, Questions: recall.Questions(&r.Record, c.Passages)})
			}
		}
	}
}

// Merge is the text that stands for some records.
type Merge struct {
	Sources []string `json:"sources"`
	Text    string   `json:"text"`
}

// Merged is the knowledge that a Merge made.
type Merged struct {
	ID          string   `json:"id"`
	Topic       string   `json:"topic"`
	Sources     []string `json:"sources"`
	MergedCount int      `json:"merged_count"`
	Redacted    []string `json:"redacted,omitempty"`
}

// Merge makes one knowledge entry of each set of sources, which stay behind it.
// It is one change, and changes nothing unless every merge is sound.
func (m *Memory) Merge(merges []Merge) (done []Merged, err error) {
	err = m.with(func(sites []*site) error {
		var plans []held
		var used []string
		done = nil
		for i, merge := range merges {
			plan, merged, err := m.planMerge(sites, merge)
			for _, id := range merged.Sources {
				if slices.Contains(used, id) {
					err = fmt.Errorf("the source %s is used twice", id)
				}
				used = append(used, id)
			}
			if err != nil {
				return fmt.Errorf("merges[%d]: %w", i, err)
			}
			plans, done = append(plans, plan), append(done, merged)
		}
		err := m.writeEach(sites, m.event("merge"), plans, func(c *replica.Change, plan held) error {
			return applyMerge(c, &plan.Record, done[slices.Index(plans, plan)].Sources)
		})
		m.afterChange(sites)
		return err
	})
	return done, err
}

func (m *Memory) planMerge(sites []*site, merge Merge) (plan held, merged Merged, err error) {
	if len(merge.Sources) < 2 || len(merge.Sources) > 100 {
		return plan, merged, errors.New("sources needs the ids of 2 to 100 records")
	}
	if err := Required("text", merge.Text); err != nil {
		return plan, merged, err
	}
	k := record.Record{Kind: record.Knowledge, Text: tidy(merge.Text), Attrs: record.Attrs{Created: record.Stamp(time.Now()), Author: m.asker().User}}
	for i, id := range merge.Sources {
		rows, err := m.named(sites, id)
		if err != nil {
			return plan, merged, fmt.Errorf("sources: %w", err)
		}
		source := rows[0]
		if i == 0 {
			plan.site, k.Project, k.Topic = source.site, source.Project, source.Topic
		}
		switch {
		case !source.Live || source.Merged:
			return plan, merged, errChanged(source.ID)
		case source.site != plan.site || source.Project != k.Project || source.Topic != k.Topic:
			return plan, merged, errors.New("sources must share one store, project and topic")
		case source.Kind == record.QA:
			inherit(&k, record.Attrs{Sources: []string{source.ID}, SourceQuestions: []string{source.Question}, Files: source.Files, Pinned: source.Pinned})
		case source.Kind == record.Knowledge:
			inherit(&k, source.Attrs)
		default:
			return plan, merged, fmt.Errorf("the source %s is a %s; only pairs and knowledge are merged", source.ID, source.Kind)
		}
		merged.Sources = append(merged.Sources, source.ID)
	}
	merged.Redacted, err = clean(&k)
	merged.ID, merged.Topic, merged.MergedCount, plan.Row = k.ID, k.Topic, len(merged.Sources), &store.Row{Record: k}
	return plan, merged, err
}

func errChanged(id string) error {
	return fmt.Errorf("the source %s has been changed, deleted or merged meanwhile; ask for the clusters again", id)
}

func inherit(k *record.Record, from record.Attrs) {
	k.Sources, k.SourceQuestions = union(k.Sources, from.Sources), union(k.SourceQuestions, from.SourceQuestions)
	k.Files, k.Pinned = union(k.Files, from.Files), k.Pinned || from.Pinned
}

func union[T comparable](set, more []T) []T {
	for _, item := range more {
		if !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set
}

func applyMerge(c *replica.Change, k *record.Record, sources []string) error {
	if same, err := c.Get(k.ID); err != nil {
		return err
	} else if same != nil && same.Live {
		inherit(k, same.Attrs) // the text is that of knowledge which exists
	}
	for _, id := range sources {
		source, err := stillLive(c, id)
		switch {
		case err != nil:
		case source.Merged:
			err = errChanged(id)
		case source.Kind == record.QA:
			source.Merged, source.Pinned = true, false
			_, err = c.Save(source)
		case id != k.ID:
			k.Replaces, err = cmp.Or(k.Replaces, id), c.Delete(id)
		}
		if err != nil {
			return err
		}
	}
	_, err := c.Save(k)
	return err
}
