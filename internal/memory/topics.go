package memory

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"memorize/embed"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/text"
	"memorize/store"
)

// maxLearned bounds the topics that one call embeds after a large import.
const maxLearned = 500

// resolveTopic returns the existing topic that means the same as name, or name
// itself. learned has the vectors that it had to make, for the store to keep.
func resolveTopic(
	stores []*replica.Store, model *embed.Model, name string,
) (topic string, learned map[string]record.Vector, err error) {
	for _, s := range stores {
		if has, err := s.DB.HasTopic(name); has || err != nil {
			return name, nil, err
		}
	}
	id := ""
	if model != nil {
		id = model.ID
	}
	var topics []store.Topic
	for _, s := range stores {
		more, err := s.DB.Topics(id)
		if err != nil {
			return "", nil, err
		}
		topics = append(topics, more...)
	}
	if i := slices.IndexFunc(topics, func(t store.Topic) bool { return strings.EqualFold(t.Name, name) }); i >= 0 {
		return topics[i].Name, nil, nil
	}
	if model == nil {
		return name, nil, nil
	}
	return closestTopic(topics, model, name)
}

func closestTopic(topics []store.Topic, model *embed.Model, name string) (string, map[string]record.Vector, error) {
	wanted, err := model.Embed(name)
	if err != nil {
		return "", nil, err
	}
	learned := map[string]record.Vector{name: wanted}
	closest := name
	best := 0.0
	for _, t := range topics {
		if len(t.Vector.Values) == 0 && len(learned) <= maxLearned {
			t.Vector, err = model.Embed(t.Name)
			if err != nil {
				return "", nil, err
			}
			learned[t.Name] = t.Vector
		}
		if alike := recall.SameTopic(name, t.Name, wanted, t.Vector); alike > best {
			closest = t.Name
			best = alike
		}
	}
	return closest, learned, nil
}

// keepTopics gives the other stores the vectors of their own topics. It only saves time, so it ignores a failure.
func (c *call) keepTopics(except *replica.Store, model *embed.Model, learned map[string]record.Vector) {
	for _, s := range c.stores {
		if s == except || len(learned) < 2 { // one is the new topic's
			continue
		}
		_ = s.DB.WriteContext(c.ctx, func(tx *store.Tx) error {
			setTopicVectors(tx, model, learned)
			return nil
		})
	}
}

func setTopicVectors(tx *store.Tx, model *embed.Model, vectors map[string]record.Vector) {
	for name, v := range vectors {
		tx.SetTopicVector(model.ID, name, v)
	}
}

// RenameTopic gives all records of a topic another, new or not, as one change. It returns their new ids.
func (m *Memory) RenameTopic(ctx context.Context, from, to string) ([]string, error) {
	from, to = text.OneLine(from), text.OneLine(to)
	if err := Required("the old topic", from, "the new topic", to); err != nil {
		return nil, err
	}
	return with(ctx, m, func(c *call) ([]string, error) {
		rows, err := c.inTopic(from)
		if err != nil {
			return nil, err
		}
		rows = slices.DeleteFunc(rows, func(h held) bool { return h.Kind == record.Session })
		if len(rows) == 0 {
			return nil, fmt.Errorf("no answer or note has the topic %.80q; `memorize topics` lists them", from)
		}
		if foreign := len(slices.DeleteFunc(slices.Clone(rows), c.isOurs)); foreign > 0 {
			c.tell(fmt.Sprintf("%d of these are your own records of other projects", foreign))
		}
		return c.move("rename", rows, func(row held, r *record.Record) *replica.Store {
			r.Retopic(to)
			return row.store
		})
	})
}
