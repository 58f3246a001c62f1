package memory

import (
	"context"
	"slices"
	"strings"
	"time"

	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/spool"
	"memorize/internal/text"
	"memorize/store"
)

// Injected is the How of what an agent got without asking.
const Injected = "injected"

// Recipient is who is given records.
type Recipient struct{ Client, Session string }

func (m *Memory) spool() spool.Spool {
	locations := Locations(m.cfg)
	return spool.Of(locations[len(locations)-1].Database)
}

// Gave notes that an agent was given records. how is Injected or a tool's name.
func (m *Memory) Gave(to Recipient, how string, entries []recall.Entry) {
	var uses []store.Use
	now := time.Now().UnixMicro()
	for _, e := range entries {
		uses = append(uses, store.Use{
			At:      now,
			Client:  text.Clip(to.Client, 40),
			Session: text.Clip(to.Session, 100),
			How:     how,
			ID:      e.ID,
			Why:     e.Why,
			Bytes:   e.Bytes,
		})
	}
	if len(uses) > 0 {
		m.spool().Add(uses)
	}
}

func (c *call) takeUses() error {
	if c.personal().ReadOnly() || c.rehearsing {
		return nil
	}
	return c.spool().Drain(c.ctx, c.personal().DB)
}

// successors returns the live ids that an id has become by edits and moves, or itself.
func (c *call) successors(id string) ([]string, error) {
	rows, err := c.stored(id)
	if err != nil || len(rows) == 0 || len(live(rows)) > 0 || rows[0].Kind == record.Session {
		return []string{id}, err
	}
	family := rows[0].Family()
	rows, err = c.lineage(rows, false)
	if err != nil || len(live(rows)) > 0 {
		return idsOf(live(rows)), err
	}
	// A teammate's edits in between were never seen here.
	rows, err = c.rowsOf(func(db *store.Store) ([]*store.Row, error) { return db.Edits(family) })
	return idsOf(rows), err
}

// useCounts has each live record's with those of its earlier versions, and each conversation's with its turns'.
func (c *call) useCounts() (map[string]store.UseCount, error) {
	if err := c.takeUses(); err != nil {
		return nil, err
	}
	counts, err := c.personal().DB.UseCounts()
	if err != nil {
		return nil, err
	}
	all := map[string]store.UseCount{}
	for _, count := range counts {
		ids, err := c.successors(count.ID)
		if err != nil {
			return nil, err
		}
		if turn, err := c.personal().DB.Get(count.ID); err == nil && turn != nil && turn.Kind == record.Session {
			ids = record.Union(ids, []string{turn.Conversation()})
		}
		for _, id := range ids {
			all[id] = store.UseCount{ID: id, Count: all[id].Count + count.Count, Last: max(all[id].Last, count.Last)}
		}
	}
	return all, nil
}

// UseCount says how often agents were given a record, in any of its versions.
func (m *Memory) UseCount(ctx context.Context, id string) (int, error) {
	return with(ctx, m, func(c *call) (int, error) {
		counts, err := c.useCounts()
		return counts[id].Count, err
	})
}

// Unused narrows a filter to what no agent was ever given.
func (m *Memory) Unused(ctx context.Context, f *recall.Filter) error {
	return m.do(ctx, func(c *call) error {
		counts, err := c.useCounts()
		if err != nil {
			return err
		}
		f.Except, err = c.usedIDs(counts)
		return err
	})
}

// usedIDs counts all the turns of a conversation of which any was used.
func (c *call) usedIDs(counts map[string]store.UseCount) (string, error) {
	ids := []string{}
	for id := range counts {
		turns, err := c.personal().DB.Conversation(id)
		if err != nil {
			return "", err
		}
		ids = append(ids, id)
		for _, turn := range turns {
			ids = append(ids, turn.ID)
		}
	}
	return text.JSON(ids, ""), nil
}

// Delivery is one injection, or one tool's reply.
type Delivery struct {
	Time    time.Time `json:"time"`
	How     string    `json:"how"`
	Client  string    `json:"client,omitempty"`
	Session string    `json:"session_id,omitempty"`
	// Title is that of the conversation, if it was captured.
	Title   string  `json:"conversation_title,omitempty"`
	Bytes   int     `json:"bytes"`
	Records []Given `json:"records"`
}

// Given is a record in a Delivery.
type Given struct {
	ID    string `json:"id"`
	Now   string `json:"now,omitempty"` // its id today, if it has been edited
	Title string `json:"title"`
	Why   string `json:"why,omitempty"`
	Bytes int    `json:"bytes"`
	Muted bool   `json:"muted,omitempty"`
}

// Log returns the latest deliveries: all, those of one record and its other versions, or those to one conversation.
func (m *Memory) Log(ctx context.Context, id, session string, limit int) ([]Delivery, error) {
	return with(ctx, m, func(c *call) ([]Delivery, error) {
		ids, err := c.versionsOf(id)
		if err != nil {
			return nil, err
		}
		uses, err := c.uses()
		if err != nil {
			return nil, err
		}
		all := []Delivery{}
		for _, u := range uses {
			if ids != nil && !slices.Contains(ids, u.ID) || !strings.HasPrefix(u.Session, session) {
				continue
			}
			at := time.UnixMicro(u.At).UTC()
			if len(all) == 0 || !all[len(all)-1].Time.Equal(at) {
				if len(all) == limit {
					break
				}
				all = append(all, Delivery{Time: at, How: u.How, Client: u.Client, Session: u.Session})
			}
			if err := c.addGiven(&all[len(all)-1], u); err != nil {
				return nil, err
			}
		}
		return all, nil
	})
}

func (c *call) uses() ([]store.Use, error) {
	if err := c.takeUses(); err != nil {
		return nil, err
	}
	return c.personal().DB.Uses()
}

func (c *call) addGiven(d *Delivery, u store.Use) error {
	if len(d.Records) == 0 {
		d.Title = c.titleOf(record.SessionID(u.Client, u.Session))
	}
	now, err := c.successors(u.ID)
	if err != nil {
		return err
	}
	muted, err := c.muted()
	given := Given{ID: u.ID, Title: c.titleOf(u.ID), Why: u.Why, Bytes: u.Bytes, Muted: muted[u.ID]}
	if len(now) > 0 && now[0] != u.ID {
		given.Now = now[0]
		given.Muted = muted[now[0]]
	}
	d.Bytes += u.Bytes
	d.Records = append(d.Records, given)
	return err
}

// titleOf is "" for what the stores no longer have.
func (c *call) titleOf(id string) string {
	rows, err := c.turnsOf(id)
	if err != nil || len(rows) == 0 {
		rows, _ = c.stored(id)
	}
	switch {
	case len(rows) == 0:
		return ""
	case rows[0].Kind == record.Session:
		return recall.Title(&rows[0].Record)
	}
	return rows[0].Title()
}
