package edit

import (
	"slices"
	"strings"

	"memorize/embed"
	"memorize/internal/recall/similar"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/workspace"
	"memorize/store"
)

// maxLearned bounds the topics that one call embeds after a large import.
const maxLearned = 500

// resolveTopic returns the existing topic that means the same as name, or name
// itself. learned has the vectors that it had to make, for the store to keep.
func resolveTopic(
	w *workspace.Workspace, model *embed.Model, name string,
) (topic string, learned map[string]record.Vector, err error) {
	for _, s := range w.Stores {
		if has, err := s.DB.HasTopic(name); has || err != nil {
			return name, nil, err
		}
	}
	id := ""
	if model != nil {
		id = model.ID
	}
	var topics []store.Topic
	for _, s := range w.Stores {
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
		if alike := similar.SameTopic(&model.Spec, name, t.Name, wanted, t.Vector); alike > best {
			closest = t.Name
			best = alike
		}
	}
	return closest, learned, nil
}

// keepTopicVectors gives the other stores the vectors of their own topics. It only saves time, so it ignores a failure.
func keepTopicVectors(w *workspace.Workspace, except *replica.Store, model *embed.Model, learned map[string]record.Vector) {
	for _, s := range w.Stores {
		if s == except || len(learned) < 2 { // one is the new topic's
			continue
		}
		_ = s.DB.WriteContext(w.Ctx, func(tx *store.Tx) error {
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
