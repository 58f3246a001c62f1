package memory

import (
	"context"
	"slices"
	"time"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// Change is one entry of the history.
type Change struct {
	ID      int64     `json:"-"`
	Time    time.Time `json:"time"`
	Action  string    `json:"action"`
	Author  string    `json:"author"`
	Undone  bool      `json:"undone,omitempty"`
	Total   int       `json:"total"`   // how many records it touched
	Records []Touched `json:"records"` // the first of them
}

// Touched is what a change did to one record.
type Touched struct {
	Effect   string `json:"effect"` // added, removed or changed
	ID       string `json:"id"`
	Question string `json:"question,omitempty"`
	Text     string `json:"text"`
	Title    string `json:"-"`
	Foreign  string `json:"-"` // its project, if that is another
}

const maxTouched = 20

// versionsOf returns the ids of a record and its other versions, or nil, which is all, for an empty id.
func (c *call) versionsOf(id string) ([]string, error) {
	if id == "" {
		return nil, nil
	}
	rows, err := c.versions(id)
	return idsOf(rows), err
}

// changes lists, latest first, those that touched one of ids.
func (c *call) changes(ids []string, undoable bool, limit int) (all []int64, err error) {
	for _, s := range c.stores {
		more, err := s.DB.Changes(ids, undoable, limit)
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	slices.Sort(all)
	slices.Reverse(all)
	all = slices.Compact(all)
	return all[:min(len(all), limit)], nil
}

// describe shows only the records in ids, unless that is nil.
func (c *call) describe(change int64, ids []string) (Change, error) {
	out := Change{ID: change, Time: time.Unix(0, change).UTC().Truncate(time.Second)}
	for _, s := range c.stores {
		events, err := s.DB.Events(change)
		if err != nil {
			return out, err
		}
		for _, e := range events {
			out.Action = e.Action
			out.Author = e.Author
			out.Undone = e.Undone
			if ids != nil && !slices.Contains(ids, e.ID) {
				continue
			}
			out.Total++
			if out.Total > maxTouched {
				continue
			}
			touched, err := c.effectOf(s, e)
			if err != nil {
				return out, err
			}
			out.Records = append(out.Records, touched)
		}
	}
	return out, nil
}

func (c *call) effectOf(s *replica.Store, e store.Event) (Touched, error) {
	touched := func(effect string, r *record.Record) Touched {
		return Touched{effect, e.ID, r.Question, r.Text, r.Title(), c.asker().Foreign(c.view(s), r.Project)}
	}
	if !e.Live {
		return touched("removed", e.Before), nil
	}
	if e.Before != nil {
		return touched("changed", e.Before), nil
	}
	row, err := s.DB.Get(e.ID)
	if row == nil {
		return Touched{Effect: "added", ID: e.ID}, err
	}
	return touched("added", &row.Record), nil
}

// History returns this machine's latest changes to one record and its other versions, or to all if id is empty.
func (m *Memory) History(ctx context.Context, id string, limit int) ([]Change, error) {
	return with(ctx, m, func(c *call) ([]Change, error) {
		ids, err := c.versionsOf(id)
		if err != nil {
			return nil, err
		}
		changes, err := c.changes(ids, false, limit)
		if err != nil {
			return nil, err
		}
		history := make([]Change, len(changes))
		for i, change := range changes {
			history[i], err = c.describe(change, ids)
			if err != nil {
				return nil, err
			}
		}
		return history, nil
	})
}
