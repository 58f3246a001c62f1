package memory

import (
	"context"
	"maps"
	"slices"

	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// mutes returns the asker's. In their own home folder that is all, whatever their user id was at the time.
func (c *call) mutes() ([]store.Mute, error) {
	all, err := c.personal().DB.Mutes()
	isAlone := c.view(c.personal()).Personal && !c.asker().Remote
	return slices.DeleteFunc(all, func(m store.Mute) bool { return m.User != c.asker().User && !isAlone }), err
}

// muted returns the ids that the asker's mutes stand for today.
func (c *call) muted() (map[string]bool, error) {
	if c.mutedIDs != nil {
		return c.mutedIDs, nil
	}
	mutes, err := c.mutes()
	if err != nil {
		return nil, err
	}
	muted := map[string]bool{}
	for _, m := range mutes {
		ids, err := c.successors(m.ID)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			muted[id] = true
		}
	}
	c.mutedIDs = muted
	return muted, nil
}

func isMuted(muted map[string]bool, h *recall.Hit) bool {
	return muted[h.ID] || len(muted) > 0 && h.Kind == record.Session && muted[h.Conversation()]
}

// Mute keeps records out of the asker's injections, or lets them in again. It returns their full ids.
func (m *Memory) Mute(ctx context.Context, on bool, ids ...string) ([]string, error) {
	return with(ctx, m, func(c *call) ([]string, error) {
		rows, err := gather(ids, c.current)
		if err != nil {
			return nil, err
		}
		names := namesOf(rows)
		earlier, err := c.mutesOf(names)
		if err != nil {
			return nil, err
		}
		return names, c.write(c.personal(), store.Event{}, func(change *replica.Change) error {
			for _, m := range earlier {
				change.DropMute(m)
			}
			for _, id := range names {
				if on {
					change.AddMute(store.Mute{User: c.asker().User, ID: id})
				}
			}
			return nil
		})
	})
}

func (c *call) mutesOf(ids []string) (own []store.Mute, err error) {
	mutes, err := c.mutes()
	if err != nil {
		return nil, err
	}
	for _, m := range mutes {
		now, err := c.successors(m.ID)
		if err != nil {
			return nil, err
		}
		if intersect(now, ids) {
			own = append(own, m)
		}
	}
	return own, nil
}

// Muted lists what the asker has muted.
func (m *Memory) Muted(ctx context.Context) ([]*recall.Hit, error) {
	return with(ctx, m, func(c *call) (hits []*recall.Hit, err error) {
		muted, err := c.muted()
		for _, id := range slices.Sorted(maps.Keys(muted)) {
			if h, err := c.get(id); err == nil { // it may have been deleted
				hits = append(hits, h)
			}
		}
		return hits, err
	})
}
