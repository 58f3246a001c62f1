package memory

import (
	"context"
	"fmt"

	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// Undistilled is turns for an agent to make records of.
type Undistilled struct {
	Turns []*recall.Hit
	More  bool
}

// Distill hands over about so many bytes of this project's turns, and notes that, so that the next call goes on.
// It takes the latest conversation first, and each in order. With a conversation's id, it starts that one anew.
func (m *Memory) Distill(ctx context.Context, again string, room int) (Undistilled, error) {
	return with(ctx, m, func(c *call) (out Undistilled, err error) {
		if again != "" {
			turns, err := c.current(again)
			if err != nil {
				return out, err
			}
			if err := c.markDistilled(turns, false); err != nil {
				return out, err
			}
			again = turns[0].Conversation()
		}
		for !out.More {
			waiting, err := c.nextUndistilled(again)
			if err != nil || len(waiting) == 0 {
				return out, err
			}
			taken := 0
			for taken < len(waiting) && room > 0 {
				room -= len(waiting[taken].Text)
				out.Turns = append(out.Turns, c.hit(waiting[taken]))
				taken++
			}
			out.More = taken < len(waiting)
			if err := c.markDistilled(waiting[:taken], true); err != nil {
				return out, err
			}
		}
		return out, nil
	})
}

// nextUndistilled returns the waiting turns of a conversation, or for "" of the latest that has any.
func (c *call) nextUndistilled(conversation string) (waiting []held, err error) {
	s := c.personal()
	if conversation == "" {
		scopes, err := c.asker().Conversations(c.view(s))
		if err != nil || scopes == nil {
			return nil, err
		}
		rows, err := s.DB.List(store.Filter{Scopes: scopes, Undistilled: true}, store.Position{}, 1)
		if err != nil || len(rows) == 0 {
			return nil, err
		}
		conversation = rows[0].Conversation()
	}
	rows, err := s.DB.Conversation(conversation)
	for _, row := range rows {
		if row.Live && !row.Origin.Distilled {
			waiting = append(waiting, held{Row: row, store: s})
		}
	}
	return waiting, err
}

func (c *call) markDistilled(turns []held, distilled bool) error {
	return c.writeEach(store.Event{}, turns, func(change *replica.Change, turn held) error {
		if turn.Kind != record.Session {
			return fmt.Errorf("%s is no conversation; `memorize list --kind session` has their ids", turn.ID)
		}
		r, err := stillLive(change, turn.ID)
		if err != nil {
			return err
		}
		origin := r.Origin
		origin.Distilled = distilled
		r.Origin = origin
		_, err = change.Put(r, replica.Revised)
		return err
	})
}
