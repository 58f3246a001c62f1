package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"memorize/internal/clean"
	"memorize/internal/exchange"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/text"
	"memorize/store"
)

// importBatch keeps transactions short, so that other processes can write in between.
const importBatch = 1000

// Imported is the outcome of an import.
type Imported struct {
	Added    int      `json:"added"`
	Deleted  int      `json:"deleted"` // by a snapshot's tombstones
	Known    int      `json:"known"`
	Gone     int      `json:"gone"` // deleted here earlier, and left so
	Redacted []string `json:"redacted,omitempty"`
	// Problems are the entries that were not taken, each with file and line.
	Problems []string `json:"problems,omitempty"`
}

// Import takes in files as one change. What was deleted or edited here stays so, and a conversation stays private.
func (m *Memory) Import(ctx context.Context, items []exchange.Item, scope string) (Imported, error) {
	return with(ctx, m, func(c *call) (out Imported, err error) {
		chosen, project, err := c.place(scope)
		if err != nil {
			return out, err
		}
		now := record.Stamp(time.Now())
		earlier, err := c.earlierNames(chosen, project)
		if err != nil {
			return out, err
		}
		placed := map[*replica.Store][]exchange.Item{}
		for _, item := range items {
			s := chosen
			if item.Kind == record.Session {
				s = c.personal()
				c.placeConversation(&item)
			} else if !item.Placed || s.InProject { // no path is committed
				item.Project = project
			}
			if !item.Versioned {
				c.complete(&item.Record, now)
			}
			settled, err := out.settledEarlier(c.personal().DB, item, earlier, s == c.personal())
			if err != nil {
				return out, err
			}
			if !settled {
				placed[s] = append(placed[s], item)
			}
		}
		event := c.event("import")
		for _, s := range c.stores {
			for batch := range slices.Chunk(placed[s], importBatch) {
				take := func(change *replica.Change) error { return out.take(change, batch) }
				if err := c.write(s, event, take); err != nil {
					return out, err
				}
			}
		}
		return out, nil
	})
}

// earlierNames returns the project's others, under which the personal store has had records.
func (c *call) earlierNames(chosen *replica.Store, project string) ([]string, error) {
	if project == "" && !chosen.InProject {
		return nil, nil
	}
	names, err := c.personal().DB.Projects()
	return slices.DeleteFunc(names, func(name string) bool {
		return name == project || !slices.Contains(c.asker().Projects, name)
	}), err
}

// settledEarlier counts an item that has another id under one of those names, if it was deleted there,
// or is there and would stay private.
func (out *Imported) settledEarlier(db *store.Store, item exchange.Item, names []string, private bool) (bool, error) {
	if len(names) == 0 || item.Versioned || item.Kind == record.Session {
		return false, nil
	}
	if _, err := clean.Record(&item.Record); err != nil {
		return false, nil //nolint:nilerr // the gate reports it
	}
	for _, item.Project = range names {
		row, err := db.Get(item.TrueID())
		if err != nil {
			return false, err
		}
		if row == nil || row.Live && !private {
			continue
		}
		if row.Live {
			out.Known++
			return true, nil
		}
		if undone, err := db.LastUndid(row.ID); err != nil || !undone {
			out.Gone++
			return true, err
		}
	}
	return false, nil
}

// placeConversation makes it the importing user's own, under the id that a capture would give it.
func (c *call) placeConversation(item *exchange.Item) {
	origin := record.OriginOf(item.Metadata)
	item.ID = c.sessionID(origin.Client, cmp.Or(origin.Session, item.Text))
	if origin.Conversation != "" {
		origin.Conversation = item.ID
		item.ID = record.Hash(item.ID, cmp.Or(origin.TurnID, item.Text))
		item.Metadata = origin.JSON()
	}
	item.Author = c.asker().User
	item.Project = cmp.Or(item.Project, c.privateProject())
}

func (c *call) complete(r *record.Record, now string) {
	r.Rev = 1
	r.Question = tidy(r.Question)
	r.Text = tidy(r.Text)
	r.Topic = cmp.Or(text.OneLine(r.Topic), record.DefaultTopic)
	r.Created = cmp.Or(r.Created, now)
	r.Author = cmp.Or(r.Author, c.asker().User)
}

func (out *Imported) take(change *replica.Change, items []exchange.Item) error {
	for _, item := range items {
		how := replica.Imported
		if item.Versioned {
			how = replica.Joined
		}
		did, err := change.Put(&item.Record, how)
		if replica.Refused(err) {
			out.Problems = append(out.Problems, fmt.Sprintf("%s: %v", item.Place, err))
			continue
		}
		if err != nil {
			return err
		}
		out.Redacted = record.Union(out.Redacted, did.Redacted)
		switch {
		case item.Deleted() && did.Changed && did.WasLive:
			out.Deleted++
		case item.Deleted():
		case did.Changed && !did.WasLive:
			out.Added++
		case did.WasDeleted:
			out.Gone++
		default:
			out.Known++
		}
	}
	return nil
}
