package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"memorize/internal/clean"
	"memorize/internal/privacy"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/text"
	"memorize/internal/workspace"
)

// Merge is the text that stands for some records.
type Merge struct {
	Sources []string `json:"sources" jsonschema:"The ids of a cluster"`
	Text    string   `json:"text" jsonschema:"One text for all of them"`
}

// Merged is the knowledge that a Merge made.
type Merged struct {
	ID          string   `json:"id"`
	Topic       string   `json:"topic"`
	Sources     []string `json:"sources"`
	MergedCount int      `json:"merged_count"`
	Redacted    []string `json:"redacted,omitempty"`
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
	k.Learned.Turns = record.Union(k.Learned.Turns, source.Learned.Turns)
}

// MergeAll makes one knowledge entry of each set of sources, which stay behind it.
// It is one change, and changes nothing unless every merge is sound.
func MergeAll(w *workspace.Workspace, merges []Merge) (done []Merged, err error) {
	var sets [][]workspace.Row
	for i, merge := range merges {
		sources, err := sourcesOf(w, merge)
		if err != nil {
			return nil, fmt.Errorf("merges[%d]: %w", i, err)
		}
		sets = append(sets, sources)
	}
	screen := privacy.Screen(w.Config)
	all := slices.Concat(sets...)
	if len(workspace.IDs(all)) < len(all) {
		return nil, errors.New("a source is used twice; name each record in one merge, once")
	}
	err = w.Write(workspace.Write{Action: "merge", Rows: all}, func(changes workspace.Changes) error {
		for i, sources := range sets {
			k := record.Record{Kind: record.Knowledge, Text: screen.HideRepeats(text.Tidy(merges[i].Text))}
			k.Created = record.Stamp(time.Now())
			k.Author = w.Author()
			merged, err := merge(changes[sources[0].Store], k, sources)
			if err != nil {
				return fmt.Errorf("merges[%d]: %w", i, err)
			}
			done = append(done, merged)
		}
		return nil
	})
	return done, err
}

func sourcesOf(w *workspace.Workspace, merge Merge) (sources []workspace.Row, err error) {
	if len(merge.Sources) < 2 || len(merge.Sources) > 100 {
		return nil, errors.New("sources needs the ids of 2 to 100 records")
	}
	if err := clean.Required("text", merge.Text); err != nil {
		return nil, err
	}
	for _, ref := range workspace.Refs(merge.Sources...) {
		rows, err := w.Named(ref)
		if err != nil {
			return nil, fmt.Errorf("sources: %w", err)
		}
		source := rows[0]
		sources = append(sources, source)
		if !source.Kind.Traits().Answers {
			return nil, fmt.Errorf("the source %s is a %s; only pairs and knowledge are merged", source.ID, source.Kind)
		}
		if source.Place() != sources[0].Place() || !strings.EqualFold(source.Topic, sources[0].Topic) {
			return nil, errors.New("sources must share one store, project and topic")
		}
	}
	return sources, nil
}

// merge puts k in front of the pairs among sources, and in place of the knowledge.
func merge(change *replica.Change, k record.Record, sources []workspace.Row) (Merged, error) {
	k.Project = sources[0].Project
	k.Topic = sources[0].Topic
	for _, source := range sources {
		if !source.Live || source.Merged {
			return Merged{}, fmt.Errorf("the source %s has been changed, deleted or merged meanwhile; "+
				"ask for the clusters again", source.ID)
		}
		inherit(&k, &source.Record)
		if source.Kind == record.Knowledge && k.Replaces == "" && source.ID != k.TrueID() {
			k.Succeed(&source.Record)
		}
	}
	out, err := change.Put(&k, replica.Revised)
	for _, source := range sources {
		switch {
		case err != nil || source.ID == k.ID:
		case source.Kind == record.Knowledge:
			err = change.Delete(source.ID, record.Edited)
		default:
			source.Merged = true
			source.Pinned = false
			_, err = change.Put(&source.Record, replica.Revised)
		}
	}
	return Merged{k.ID, k.Topic, workspace.IDs(sources), len(sources), out.Redacted}, err
}
