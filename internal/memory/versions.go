package memory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"memorize/internal/exchange"
	"memorize/internal/recall"
	"memorize/internal/record"
)

// Step is one change to a record.
type Step struct {
	exchange.Difference
	Time   time.Time
	Action string
	Author string
	Undone bool
}

const maxSteps = 50

// Steps returns how a record came to be as it is, the latest first: this machine's changes,
// and the edits that git brought.
func (m *Memory) Steps(ctx context.Context, h *recall.Hit) ([]Step, error) {
	return with(ctx, m, func(c *call) (steps []Step, err error) {
		rows, err := c.versions(h.ID)
		if err != nil {
			return nil, err
		}
		// later has each version as it was after the change at hand.
		later := map[string]*record.Record{}
		for _, row := range slices.Backward(rows) {
			later[row.ID] = &row.Record
		}
		changes, err := c.changes(idsOf(rows), false, maxSteps)
		if err != nil {
			return nil, err
		}
		madeHere := map[string]bool{}
		for _, change := range changes {
			step, err := c.step(change, later)
			if err != nil {
				return nil, err
			}
			if step.After != nil && (step.Before == nil || step.Before.ID != step.After.ID) {
				madeHere[step.After.ID] = true
			}
			steps = append(steps, step)
		}
		for _, id := range idsOf(rows) {
			r := later[id]
			if before := later[r.Replaces]; before != nil && !madeHere[id] && len(changes) < maxSteps {
				by := r.EditedBy
				steps = append(steps, Step{exchange.Difference{Before: before, After: r}, r.When(), "edit", by, false})
			}
		}
		slices.SortStableFunc(steps, func(a, b Step) int { return b.Time.Compare(a.Time) })
		return steps, nil
	})
}

// step also takes later back to before the change.
func (c *call) step(change int64, later map[string]*record.Record) (Step, error) {
	step := Step{Time: time.Unix(0, change)}
	for _, s := range c.stores {
		events, err := s.DB.EventsOf(change, slices.Collect(maps.Keys(later)))
		if err != nil {
			return step, err
		}
		for _, e := range slices.Backward(events) {
			step.Action = e.Action
			step.Author = e.Author
			step.Undone = e.Undone
			if e.Live {
				step.After = cmp.Or(step.After, later[e.ID])
			}
			if e.Before != nil {
				step.Before = e.Before
				later[e.ID] = e.Before
			}
		}
	}
	return step, nil
}
