package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"memorize/internal/cite"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// A Reason is why records need a look.
type Reason string

// The reasons, in the order of the queue.
const (
	Dispute   Reason = "disputed"
	Duplicate Reason = "similar"
	Changed   Reason = "stale"
	NoBranch  Reason = "on_no_branch"
)

// Case is one entry of the queue.
type Case struct {
	Reason  Reason
	Records []*recall.Hit // the oldest first
	Code    []cite.Code
}

// Queue is what needs a look, in this project's records and the global ones.
type Queue struct {
	Cases  []Case
	Notice string
}

// Review returns the queue.
func (m *Memory) Review(ctx context.Context) (queue Queue, err error) {
	found, err := m.query(ctx, func(c *call, q recall.Query) (_ []*recall.Hit, err error) {
		queue.Cases, err = c.review(q.Model)
		return nil, err
	})
	queue.Notice = found.Notice
	return queue, err
}

func (c *call) review(model string) ([]Case, error) {
	disputes, err := c.disputes()
	if err != nil {
		return nil, err
	}
	duplicates, err := c.duplicates(model)
	if err != nil {
		return nil, err
	}
	cases := slices.Concat(disputes, duplicates)
	for _, k := range cases {
		if err := c.mark(k.Records...); err != nil {
			return nil, err
		}
	}
	stale, err := c.stale()
	if err != nil {
		return nil, err
	}
	for _, s := range stale {
		cases = append(cases, Case{Changed, []*recall.Hit{s.Hit}, s.Code})
	}
	adrift, err := c.adrift()
	for _, h := range adrift {
		cases = append(cases, Case{Reason: NoBranch, Records: []*recall.Hit{h}})
	}
	return cases, err
}

func (c *call) disputes() (cases []Case, err error) {
	for _, s := range c.stores {
		rows, err := s.DB.Rivals()
		if err != nil {
			return nil, err
		}
		var records []*record.Record
		for _, row := range rows {
			if c.isOurs(held{Row: row, store: s}) {
				records = append(records, &row.Record)
			}
		}
		for _, group := range record.InDispute(records) {
			k := Case{Reason: Dispute}
			for _, r := range group {
				k.Records = append(k.Records, c.hit(held{Row: &store.Row{Record: *r, Present: true}, store: s}))
			}
			cases = append(cases, k)
		}
	}
	return cases, nil
}

// maxCompared is for each store. The work grows with its square.
const maxCompared = 10_000

func (c *call) duplicates(model string) (cases []Case, err error) {
	var all []recall.Compared
	for _, s := range c.stores {
		own := c.ownScopes(s)
		err := eachWithPassages(s.DB, model, own, maxCompared, func(row *store.Row, passages []store.Passage) {
			all = append(all, recall.NewCompared(c.hit(held{Row: row, store: s}), passages))
		})
		if err != nil {
			return nil, err
		}
	}
	pairs, isAll := recall.NearDuplicates(all)
	if !isAll || len(all) >= maxCompared {
		c.tell("only the newer records were searched for similar ones")
	}
	for _, pair := range pairs {
		cases = append(cases, Case{Reason: Duplicate, Records: pair[:]})
	}
	return cases, nil
}

// ownScopes takes this project's answers and notes, and the global ones.
func (c *call) ownScopes(s *replica.Store) store.Filter {
	filter := store.Filter{Scopes: []int64{}}
	scopes, _ := s.DB.Scopes() // the next query fails too
	for _, scope := range scopes {
		if scope.Kind != record.Session && c.asker().Foreign(c.view(s), scope.Project) == "" {
			filter.Scopes = append(filter.Scopes, scope.N)
		}
	}
	return filter
}

// Keep says that records are all true, so that they are neither disputed nor reviewed as a pair again.
func (m *Memory) Keep(ctx context.Context, ids ...string) ([]string, error) {
	return with(ctx, m, func(c *call) ([]string, error) {
		rows, err := c.several(ids)
		if err != nil {
			return nil, err
		}
		return idsOf(rows), c.writeEach(c.event("keep"), rows, func(change *replica.Change, row held) error {
			r, err := stillLive(change, row.ID)
			if err != nil {
				return err
			}
			rivals, err := c.rivalsOf(c.hit(row))
			if err != nil {
				return err
			}
			isLeft := func(id string) bool { return !slices.Contains(idsOf(rows), id) }
			if len(rivals) > 0 && !slices.ContainsFunc(rivals, isLeft) {
				r.FirstID = r.ID
			}
			for _, other := range rows {
				// The team's file need not know of a private record.
				if other.ID != row.ID && (other.store.InProject || !row.store.InProject) {
					r.KeepWith(&other.Record)
				}
			}
			_, err = change.Put(r, replica.Revised)
			return err
		})
	})
}

const maxTogether = 20

func (c *call) several(ids []string) ([]held, error) {
	rows, err := gather(ids[:min(len(ids), maxTogether+1)], c.current)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(rows, func(h held) bool { return h.Kind == record.Session }) {
		return nil, errors.New("conversations are not reviewed; name answers or notes")
	}
	if len(idsOf(rows)) < 2 || len(ids) > maxTogether {
		return nil, fmt.Errorf("name 2 to %d different records", maxTogether)
	}
	return rows, nil
}

// Combine makes one record of several, which has the text, and the pins and citations of those in its store.
// It is the last one that is shared, if any is, so that the team loses nothing.
func (m *Memory) Combine(ctx context.Context, ids []string, text string) (Saved, error) {
	return with(ctx, m, func(c *call) (saved Saved, err error) {
		rows, err := c.several(ids)
		if err != nil {
			return saved, err
		}
		stays := rows[len(rows)-1]
		for _, row := range rows {
			if row.store.InProject {
				stays = row
			}
		}
		event := c.event("merge")
		saved, err = c.revise(event, []held{stays}, func(r *record.Record) (string, error) {
			for _, row := range rows {
				if row.store == stays.store { // a private record's are not for the team
					r.Pinned = r.Pinned || row.Pinned
					r.Cite(slices.Concat(r.Cited(), row.Cited()))
				}
			}
			return c.apply(Edit{Text: &text}, r)
		})
		if err != nil {
			return saved, err
		}
		others := slices.DeleteFunc(slices.Clone(rows), func(h held) bool {
			return h == stays || h.store == stays.store && h.ID == saved.ID
		})
		return saved, c.writeEach(event, others, remove)
	})
}
