package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"memorize/internal/model"
	"memorize/internal/recall/similar"
	"memorize/internal/record"
	"memorize/internal/usecase/browse"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/store"
)

// maxCompared is for each store. The work grows with its square.
const maxCompared = 10_000

func duplicates(w *workspace.Workspace) (cases []Case, err error) {
	queries, err := w.Queries()
	if err != nil {
		return nil, err
	}
	var all []similar.Compared
	own := view.Filter{Kinds: record.Shareable, Own: true}
	err = eachWithPassages(w, queries.Model, own, maxCompared, func(it *view.Item, passages []store.Passage) {
		all = append(all, similar.NewCompared(it, passages))
	})
	if err != nil {
		return nil, err
	}
	pairs, isAll := similar.NearDuplicates(queries.Model, all)
	if !isAll || len(all) >= maxCompared {
		w.Tell("only the newer records were searched for similar ones")
	}
	for _, pair := range pairs {
		if err := w.Mark(pair[:]...); err != nil {
			return nil, err
		}
		cases = append(cases, Case{Reason: Duplicate, Records: pair[:]})
	}
	return cases, nil
}

// Clusters returns the groups of records that could each become one knowledge entry, largest first.
// A group lies within one store, project and topic. An empty topic is all.
func Clusters(w *workspace.Workspace, topic string, threshold float64) (clusters [][]similar.Member, err error) {
	if threshold <= 0 || threshold > 1 {
		return nil, fmt.Errorf("threshold is %v; use a cosine above 0 and up to 1", threshold)
	}
	queries, err := w.Queries()
	if err != nil {
		return nil, err
	}
	groups := map[string][]similar.Member{}
	answers := view.Filter{Kinds: record.Answers, Topic: topic}
	err = eachWithPassages(w, queries.Model, answers, browse.Everything, func(it *view.Item, passages []store.Passage) {
		if !it.Merged {
			key := fmt.Sprint(it.Store, "\x00", it.Project, "\x00", strings.ToLower(it.Topic))
			groups[key] = append(groups[key], similar.Member{Record: &it.Record, Questions: similar.Questions(&it.Record, passages)})
		}
	})
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		slices.Reverse(groups[key]) // the oldest leads a cluster
		clusters = append(clusters, similar.Cluster(queries.Model, groups[key], threshold)...)
	}
	slices.SortStableFunc(clusters, func(a, b []similar.Member) int { return cmp.Compare(len(b), len(a)) })
	return clusters, err
}

// eachWithPassages calls fn for the newest limit records of each store that pass a filter, the newest first.
func eachWithPassages(
	w *workspace.Workspace, spec *model.Spec, f view.Filter, limit int, fn func(*view.Item, []store.Passage),
) error {
	for _, s := range w.Stores {
		filter, err := f.In(w.Caller, w.View(s))
		if err != nil {
			return err
		}
		rows, err := s.DB.List(filter, store.Position{}, limit)
		if err != nil {
			return err
		}
		for part := range slices.Chunk(rows, 1000) { // the vectors of all at once would take much memory
			byNumber := map[int64]*store.Row{}
			var numbers []int64
			for _, row := range part {
				byNumber[row.N] = row
				numbers = append(numbers, row.N)
			}
			candidates, err := s.DB.Search().Candidates(spec.ID, numbers)
			if err != nil {
				return err
			}
			for _, c := range candidates {
				fn(w.Item(workspace.Row{Row: byNumber[c.N], Store: s}), c.Passages)
			}
		}
	}
	return nil
}
