package memory

import (
	"slices"
	"strings"

	"memorize/embed"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/replica"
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
