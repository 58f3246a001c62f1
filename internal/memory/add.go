package memory

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"memorize/embed"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/text"
	"memorize/store"
)

const similarFloor = 0.75

// Draft is a record to be stored: a pair if it has a Question, else a note.
type Draft struct {
	Question, Text, Topic string
	Scope                 string // "project", which is the default, or "global"
	Pinned                bool
	Metadata              json.RawMessage
	Files                 []string
}

// Saved is the outcome of a write.
type Saved struct {
	Status    string    `json:"status"`
	ID        string    `json:"id"`
	Topic     string    `json:"topic"`
	Duplicate bool      `json:"duplicate,omitempty"` // the same text was there already
	Redacted  []string  `json:"redacted,omitempty"`
	Similar   []Similar `json:"similar,omitzero"`
	MergeHint string    `json:"merge_hint,omitempty"`
	Notice    string    `json:"notice,omitempty"`
}

// Similar is a close record, which the new one may repeat or contradict.
type Similar struct {
	ID         string  `json:"id"`
	Question   string  `json:"question,omitempty"`
	Text       string  `json:"text"`
	Similarity float64 `json:"similarity"`
}

// place returns the store for a scope, and the project that records name there.
func (m *Memory) place(sites []*site, scope string) (*site, string, error) {
	names := m.asker().Projects
	switch scope {
	case "global":
		return sites[len(sites)-1], "", nil
	case "project", "":
		if sites[0].InProject && slices.Contains(names, m.project()[0]) {
			return sites[0], "", nil
		}
		return sites[len(sites)-1], names[0], nil
	}
	return nil, "", fmt.Errorf("scope is %.40q; use project or global", scope)
}

// Add stores a record. Only identical text is a duplicate.
func (m *Memory) Add(d Draft) (saved Saved, err error) {
	m.model.start()
	r := record.Record{Kind: record.Note, Question: tidy(d.Question), Text: tidy(d.Text), Topic: cmp.Or(text.OneLine(d.Topic), record.DefaultTopic),
		Attrs: record.Attrs{Created: record.Stamp(time.Now()), Author: m.asker().User, Pinned: d.Pinned, Metadata: d.Metadata}}
	err = Required("text", r.Text)
	if d.Question != "" {
		r.Kind, err = record.QA, Required("question", r.Question, "answer", r.Text)
	}
	if err != nil {
		return saved, err
	}
	if saved.Redacted, err = clean(&r); err != nil {
		return saved, err
	}
	if r.Files, err = m.citations(d.Files); err != nil {
		return saved, err
	}
	err = m.with(func(sites []*site) error {
		s, project, err := m.place(sites, d.Scope)
		if err != nil {
			return err
		}
		r.Project = project
		return m.add(sites, s, r, &saved)
	})
	return saved, err
}

func (m *Memory) add(sites []*site, s *site, r record.Record, saved *Saved) error {
	sources, err := m.sources(sites)
	if err != nil {
		return err
	}
	var passages []store.Passage
	model, err := m.modelFor(s)
	if err == nil {
		var all [][]store.Passage
		if all, err = s.Embed(m.ctx, model, &r); err == nil {
			passages = all[0]
		}
	}
	if store.Suspect(err) {
		return err
	} else if err != nil {
		model, saved.Notice = nil, "stored for keyword search alone, until there is a model: "+err.Error()
	}
	topic, learned, err := resolveTopic(sources, model, r.Topic)
	if err != nil {
		return err
	}
	r.Topic = topic
	r.ID = r.TrueID()
	saved.Status, saved.ID, saved.Topic, saved.Similar = "stored", r.ID, r.Topic, []Similar{}

	// The search for close records runs while the commit waits for the disk.
	var neighbours errgroup.Group
	asked := r
	neighbours.Go(func() error { return m.findSimilar(sources, slices.Index(sites, s), model, &asked, passages, saved) })
	err = m.write(s, m.event("add"), func(c *replica.Change) error {
		old, err := c.Get(r.ID)
		if err != nil {
			return err
		}
		if saved.Duplicate = old != nil && old.Live; saved.Duplicate {
			r.Attrs = withNew(old.Attrs, r.Attrs)
		}
		if _, err := c.Save(&r); err != nil || passages == nil {
			return err
		}
		c.SetPassages(model.ID, &r, passages)
		for name, v := range learned {
			c.SetTopicVector(model.ID, name, v)
		}
		return nil
	})
	if failure := neighbours.Wait(); failure != nil && err == nil {
		saved.Notice = "stored, but the search for similar records failed: " + failure.Error()
	}
	return err
}

// withNew is what storing a record again does to its attributes.
func withNew(old, given record.Attrs) record.Attrs {
	old.Pinned = old.Pinned || given.Pinned
	if len(given.Metadata) > 0 {
		old.Metadata = given.Metadata
	}
	if len(given.Files) > 0 {
		old.Files = given.Files
	}
	return old
}

func (m *Memory) findSimilar(sources []recall.Source, source int, model *embed.Model, r *record.Record, passages []store.Passage, saved *Saved) error {
	q := recall.Query{Asker: m.asker(), Text: r.Body(), Depth: 16, Kinds: []record.Kind{record.QA, record.Knowledge, record.Note}}
	if passages != nil {
		q.Model, q.Embed = model.ID, func(string) record.Vector { return passages[0].Vector }
		if passages[0].Vector.Read == 1 {
			q.Text = "" // closeness will not depend on words, so they need not be looked up
		}
	}
	hits, err := recall.Search(sources, q, 6)
	questions, mergeable := recall.Questions(r, passages), 0
	for _, h := range hits {
		if h.ID == r.ID {
			continue
		}
		if h.Closeness >= similarFloor && len(saved.Similar) < 3 {
			saved.Similar = append(saved.Similar, Similar{h.ID, text.Clip(h.Question, 160), h.Excerpt(240), recall.Round(h.Closeness)})
		}
		if r.Kind == record.QA && h.Source == source && h.Topic == r.Topic && h.Project == r.Project && !h.Merged &&
			slices.ContainsFunc(h.Questions(), func(p recall.Phrase) bool { return recall.Alike(&p, &questions[0]) >= DefaultThreshold }) {
			mergeable++
		}
	}
	if mergeable > 0 {
		saved.MergeHint = fmt.Sprintf("%d records in the topic %q ask nearly this question; merge_knowledge can make them one", mergeable+1, r.Topic)
	}
	return err
}

// resolveTopic returns the existing topic that means the same as name, or name
// itself. learned has the vectors that it had to make, for the store to keep.
func resolveTopic(sources []recall.Source, model *embed.Model, name string) (topic string, learned map[string]record.Vector, err error) {
	var topics []store.Topic
	for _, src := range sources {
		if has, err := src.DB.HasTopic(name); has || err != nil {
			return name, nil, err
		}
	}
	id := ""
	if model != nil {
		id = model.ID
	}
	for _, src := range sources {
		more, err := src.DB.Topics(id)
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
	wanted, err := model.Embed(name)
	topic, learned = name, map[string]record.Vector{name: wanted}
	best := 0.0
	for _, t := range topics {
		// After a large import, each call learns a bounded share of the topics.
		if len(t.Vector.Values) == 0 && len(learned) <= 500 && err == nil {
			t.Vector, err = model.Embed(t.Name)
			learned[t.Name] = t.Vector
		}
		if alike := recall.SameTopic(name, t.Name, wanted, t.Vector); alike > best {
			topic, best = t.Name, alike
		}
	}
	return topic, learned, err
}
