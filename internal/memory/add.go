package memory

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"memorize/embed"
	"memorize/internal/clean"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/text"
	"memorize/store"
)

const maxSimilar = 3

// Draft is a record to be stored: a pair if it has a Question, else a note.
type Draft struct {
	Question, Text, Topic string
	Scope                 string // "project", which is the default, or "global"
	Private               bool   `json:"-"` // it is this project's, but stays out of its store
	Pinned                bool
	Metadata              json.RawMessage
	Files                 []string
	Replaces              string // the id of the record that it corrects
}

// Saved is the outcome of a write.
type Saved struct {
	Status    string    `json:"status"`
	ID        string    `json:"id"`
	Topic     string    `json:"topic"`
	Replaced  string    `json:"replaced,omitempty"`
	Duplicate bool      `json:"duplicate,omitempty"` // the same text was there already
	Redacted  []string  `json:"redacted,omitempty"`
	Similar   []Similar `json:"similar,omitzero"`
	MergeHint string    `json:"merge_hint,omitempty"`
	Notice    string    `json:"notice,omitempty"`
}

// Similar is a close record, which the new one may repeat or contradict.
type Similar struct {
	ID         string   `json:"id"`
	Question   string   `json:"question,omitempty"`
	Text       string   `json:"text"`
	Similarity float64  `json:"similarity"`
	Disputed   []string `json:"disputed,omitempty"`
}

// place returns the store for a scope, and the project that records name there.
func (c *call) place(scope string) (*replica.Store, string, error) {
	switch scope {
	case "global":
		return c.personal(), "", nil
	case "project", "":
		names := c.asker().Projects
		if c.stores[0].InProject && slices.Contains(names, c.project()[0]) {
			return c.stores[0], "", nil
		}
		return c.personal(), names[0], nil
	}
	return nil, "", fmt.Errorf("scope is %.40q; use project or global", scope)
}

// Add stores a record. Only identical text is a duplicate.
func (m *Memory) Add(ctx context.Context, d Draft) (Saved, error) {
	m.vectors.Start()
	r, err := m.draft(d)
	if err != nil {
		return Saved{}, err
	}
	// The vectors and the topic must be those of the text as it will be stored.
	redacted, err := clean.Record(&r)
	if err != nil {
		return Saved{}, err
	}
	saved, err := with(ctx, m, func(c *call) (Saved, error) {
		s, project, err := c.place(d.Scope)
		if err != nil {
			return Saved{}, err
		}
		r.Project = project
		if d.Private && s.InProject {
			s = c.personal()
			r.Project = c.privateProject()
		}
		if d.Replaces != "" {
			return c.correct(s, r, d)
		}
		return c.add(s, r, c.event("add"), nil)
	})
	saved.Redacted = redacted
	return saved, err
}

func (m *Memory) draft(d Draft) (r record.Record, err error) {
	r = record.Record{
		Kind:     record.Note,
		Question: text.Tidy(d.Question),
		Text:     text.Tidy(d.Text),
		Topic:    cmp.Or(text.OneLine(d.Topic), record.DefaultTopic),
		Attrs: record.Attrs{
			Created:  record.Stamp(time.Now()),
			Author:   m.asker().User,
			Pinned:   d.Pinned,
			Metadata: d.Metadata,
		},
	}
	required := []string{"text", r.Text}
	if d.Question != "" {
		r.Kind = record.QA
		required = []string{"question", r.Question, "answer", r.Text}
	}
	if err := Required(required...); err != nil {
		return r, err
	}
	cited, err := m.citations(d.Files)
	r.Cite(cited)
	return r, err
}

type embedding struct {
	model    *embed.Model
	passages []store.Passage
}

func (c *call) embedding(s *replica.Store, r *record.Record) (embedding, error) {
	model, passages, err := c.vectors.Passages(c.ctx, s, r)
	if err != nil {
		return embedding{}, err
	}
	return embedding{model, passages}, nil
}

// add also removes those of replaced that are in s.
func (c *call) add(s *replica.Store, r record.Record, event store.Event, replaced []held) (Saved, error) {
	c.embedsLater = true // it has its own, and must not wait for others'
	saved := Saved{Status: "stored"}
	e, err := c.embedding(s, &r)
	if store.Suspect(err) {
		return saved, err
	}
	if err != nil {
		saved.Notice = "stored for keyword search alone, until there is a model: " + err.Error()
	}
	if slices.ContainsFunc(e.passages, func(p store.Passage) bool { return p.Vector.Source == record.Waiting }) {
		saved.Notice = c.vectors.WhyWaiting()
	}
	topic, learned, err := resolveTopic(c.stores, e.model, r.Topic)
	if err != nil {
		return saved, err
	}
	r.Topic = topic
	r.ID = r.TrueID()
	replaced = slices.DeleteFunc(slices.Clone(replaced), func(h held) bool { return h.store != s || h.ID == r.ID })
	if r.Replaces == r.ID {
		r.Replaces = ""
		r.FirstID = ""
	}

	// The search for close records runs while the commit waits for the disk.
	var search errgroup.Group
	asked := r
	search.Go(func() (err error) {
		saved.Similar, saved.MergeHint, err = c.findSimilar(s, &asked, e)
		return err
	})
	err = c.write(s, event, func(change *replica.Change) error {
		out, err := change.Put(&r, replica.Stated)
		if err != nil {
			return err
		}
		saved.Duplicate = out.WasLive
		if e.model != nil {
			change.SetPassages(e.model.ID, &r, e.passages)
			setTopicVectors(change.Tx, e.model, learned)
		}
		if len(replaced) > 0 {
			return remove(change, replaced[0])
		}
		return nil
	})
	c.keepTopics(s, e.model, learned)
	if failure := search.Wait(); failure != nil {
		saved.Notice = "stored, but the search for similar records failed: " + failure.Error()
	}
	saved.ID = r.ID
	saved.Topic = r.Topic
	return saved, err
}

func (c *call) findSimilar(
	s *replica.Store, r *record.Record, e embedding,
) (similar []Similar, hint string, err error) {
	q := recall.Query{Asker: c.asker(), Text: r.Body(), Depth: 16}
	q.Kinds = record.Shareable
	var vector record.Vector
	if e.model != nil {
		vector = e.passages[0].Vector
		q.Model = e.model.ID
		q.Embed = func(string) record.Vector { return vector }
	}
	if vector.Read == 1 && vector.Source == record.First {
		q.Text = "" // nothing will depend on words, so they need not be looked up
	}
	similar = []Similar{}
	hits, err := recall.Search(c.views(), q, 2*maxSimilar)
	if err != nil {
		return similar, "", err
	}
	questions := recall.Questions(r, e.passages)
	asksTheSame := func(p recall.Phrase) bool { return recall.Alike(&p, &questions[0]) >= DefaultThreshold }
	mergeable := 0
	for _, h := range hits {
		if h.ID == r.ID || h.ID == r.Replaces {
			continue
		}
		if h.Resembles(vector) && len(similar) < maxSimilar {
			question := text.Clip(h.Question, 160)
			rivals, err := c.rivalsOf(h)
			if err != nil {
				return similar, "", err
			}
			similar = append(similar, Similar{h.ID, question, h.Excerpt(240), recall.Round(h.Closeness), rivals})
		}
		samePlace := c.stores[h.Store] == s && strings.EqualFold(h.Topic, r.Topic) && h.Project == r.Project
		if r.Kind == record.QA && samePlace && !h.Merged && slices.ContainsFunc(h.Questions(), asksTheSame) {
			mergeable++
		}
	}
	if mergeable > 0 {
		hint = fmt.Sprintf("%d records in the topic %q ask nearly this question; merge_knowledge can make them one",
			mergeable+1, r.Topic)
	}
	return similar, hint, nil
}
