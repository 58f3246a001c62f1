package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"memorize/internal/clean"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/text"
	"memorize/store"
)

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
func (m *Memory) Merge(ctx context.Context, merges []Merge) ([]Merged, error) {
	return with(ctx, m, func(c *call) (done []Merged, err error) {
		var plans []held
		used := map[string]bool{}
		for i, merge := range merges {
			plan, merged, err := c.planMerge(merge, used)
			if err != nil {
				return nil, fmt.Errorf("merges[%d]: %w", i, err)
			}
			plans = append(plans, plan)
			done = append(done, merged)
		}
		err = c.writeEach(c.event("merge"), plans, func(change *replica.Change, plan held) error {
			return applyMerge(change, plan.Record, done[slices.Index(plans, plan)].Sources)
		})
		return done, err
	})
}

func (c *call) planMerge(merge Merge, used map[string]bool) (plan held, merged Merged, err error) {
	if len(merge.Sources) < 2 || len(merge.Sources) > 100 {
		return plan, merged, errors.New("sources needs the ids of 2 to 100 records")
	}
	if err := Required("text", merge.Text); err != nil {
		return plan, merged, err
	}
	k := record.Record{Kind: record.Knowledge, Text: text.Tidy(merge.Text)}
	k.Created = record.Stamp(time.Now())
	k.Author = c.asker().User
	for i, id := range merge.Sources {
		rows, err := c.named(id)
		if err != nil {
			return plan, merged, fmt.Errorf("sources: %w", err)
		}
		source := rows[0]
		if i == 0 {
			plan.store = source.store
			k.Project = source.Project
			k.Topic = source.Topic
		}
		switch {
		case used[source.ID]:
			return plan, merged, fmt.Errorf("the source %s is used twice", source.ID)
		case !source.Live || source.Merged:
			return plan, merged, errChanged(source.ID)
		case source.store != plan.store || source.Project != k.Project || !strings.EqualFold(source.Topic, k.Topic):
			return plan, merged, errors.New("sources must share one store, project and topic")
		case source.Kind != record.QA && source.Kind != record.Knowledge:
			return plan, merged, fmt.Errorf("the source %s is a %s; only pairs and knowledge are merged",
				source.ID, source.Kind)
		}
		inherit(&k, &source.Record)
		used[source.ID] = true
		merged.Sources = append(merged.Sources, source.ID)
	}
	// Its id must be known before its sources change, and no store may be written if it is refused.
	merged.Redacted, err = clean.Record(&k)
	merged.ID = k.ID
	merged.Topic = k.Topic
	merged.MergedCount = len(merged.Sources)
	plan.Row = &store.Row{Record: k}
	return plan, merged, err
}

func errChanged(id string) error {
	return fmt.Errorf("the source %s has been changed, deleted or merged meanwhile; ask for the clusters again", id)
}

func inherit(k, source *record.Record) {
	ids, questions := source.Sources, source.SourceQuestions
	if source.Kind == record.QA {
		ids, questions = []string{source.ID}, []string{source.Question}
	}
	k.Sources = record.Union(k.Sources, ids)
	k.SourceQuestions = record.Union(k.SourceQuestions, questions)
	k.Cite(slices.Concat(k.Cited(), source.Cited()))
	k.Pinned = k.Pinned || source.Pinned
}

func applyMerge(change *replica.Change, k record.Record, sources []string) error {
	for _, id := range sources {
		source, err := stillLive(change, id)
		switch {
		case err != nil:
		case source.Merged:
			err = errChanged(id)
		case source.Kind == record.QA:
			source.Merged = true
			source.Pinned = false
			_, err = change.Put(source, replica.Revised)
		case id != k.ID:
			if k.Replaces == "" {
				k.Succeed(source)
			}
			err = change.Delete(id)
		}
		if err != nil {
			return err
		}
	}
	k.ID = "" // knowledge that has this text already keeps its own sources too
	_, err := change.Put(&k, replica.Revised)
	return err
}
