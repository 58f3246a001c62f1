package browse

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"memorize/internal/exchange"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/workspace"
	"memorize/store"
)

// Diff compares the project's stores with the commit from which HEAD has gone its own way since a revision.
func Diff(w *workspace.Workspace, revision string) (all []exchange.Difference, err error) {
	if !w.Stores[0].InProject {
		return nil, errors.New("this project has no store; run `memorize init` first")
	}
	for _, s := range w.Stores {
		if !s.InProject {
			continue
		}
		more, err := diff(w.Ctx, s, revision)
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	return all, nil
}

func diff(ctx context.Context, s *replica.Store, revision string) (all []exchange.Difference, err error) {
	then, err := s.At(ctx, revision)
	if err != nil {
		return nil, err
	}
	rows, err := s.DB.List(store.Filter{}, store.Position{}, -1)
	if err != nil {
		return nil, err
	}
	isLive := map[string]bool{}
	for _, row := range rows {
		isLive[row.ID] = true
	}
	var gone []*record.Record
	byName := map[string]*record.Record{}
	for e := range then.Entries() {
		if !e.Deleted() && !isLive[e.ID] {
			r := e.Record()
			gone = append(gone, r)
			byName[r.ID] = r
			byName["family "+r.Family()] = r
		}
	}
	succeeded := map[*record.Record]bool{}
	for _, row := range slices.Backward(rows) {
		earlier := cmp.Or(byName[row.Replaces], byName["family "+row.Family()])
		d := exchange.Difference{Before: earlier, After: &row.Record}
		if e := then.Get(row.ID); e != nil && !e.Deleted() {
			d.Before = e.Record()
		}
		succeeded[d.Before] = true
		if row.Kind.Traits().Shareable && d.Before.Describe() != d.After.Describe() {
			all = append(all, d)
		}
	}
	for _, r := range gone {
		if !succeeded[r] {
			all = append(all, exchange.Difference{Before: r})
		}
	}
	return all, nil
}
