package memory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/cite"
	"memorize/internal/recall"
	"memorize/internal/record"
)

// How many records an agent gets, unless it asks for another number, and at most.
const (
	DefaultLimit = 5
	MaxLimit     = 50
)

// Marks are what every front end shows beside a record.
type Marks struct {
	Pinned  bool     `json:"pinned,omitempty"`
	Foreign string   `json:"from_project,omitempty"`
	Stale   []string `json:"stale,omitempty"`
}

// MarksOf returns a hit's marks.
func MarksOf(h *recall.Hit) Marks { return Marks{h.Pinned, h.Foreign, h.Stale} }

// Whole is a record with nothing left out, as front ends print it.
type Whole struct {
	record.Record
	Relevance float64  `json:"relevance,omitempty"`
	Foreign   string   `json:"from_project,omitempty"`
	Stale     []string `json:"stale,omitempty"`
}

// WholeOf returns all of a hit.
func WholeOf(h *recall.Hit) Whole { return Whole{h.Record, recall.Round(h.Score), h.Foreign, h.Stale} }

// Search is a question that someone asks. It covers every project.
type Search struct {
	Text    string
	Limit   int
	Kinds   []record.Kind // nil is all
	Topic   string        // only this topic
	Favour  string        // words that favour a topic
	Project string        // only this one, or recall.NoProject
}

// Found is what a search gives.
type Found struct {
	Hits []*recall.Hit
	// Notice says why the hits may be worse than usual, or is "".
	Notice string
}

// ParseKind reads an optional kind, as Search and Listing take it.
func ParseKind(kind string) ([]record.Kind, error) {
	switch k := record.Kind(strings.ToLower(kind)); k {
	case "":
		return nil, nil
	case record.QA, record.Knowledge, record.Note, record.Session:
		return []record.Kind{k}, nil
	}
	return nil, fmt.Errorf("kind is %.40q; use qa, knowledge, note or session", kind)
}

// query runs fn with all that a query needs but its text, and marks the stale hits that fn returns.
func (m *Memory) query(fn func([]recall.Source, recall.Query) ([]*recall.Hit, error)) (found Found, err error) {
	m.model.start()
	err = m.with(func(sites []*site) error {
		sources, err := m.sources(sites)
		if err != nil {
			return err
		}
		q := recall.Query{Asker: m.asker()}
		if m.role == Hook && empty(sources) {
			return nil // not worth the wait for a model
		}
		model, notice, err := m.catchUp(sites)
		if err != nil {
			return err
		}
		if found.Notice = notice; model != nil {
			q.Model, q.Embed = model.ID, func(text string) record.Vector {
				v, err := model.Embed(text)
				if err != nil {
					found.Notice = "matching is by keywords alone: " + err.Error()
				}
				return v
			}
		}
		found.Hits, err = fn(sources, q)
		m.markStale(found.Hits...)
		return err
	})
	return found, err
}

func empty(sources []recall.Source) bool {
	return !slices.ContainsFunc(sources, func(src recall.Source) bool {
		scopes, err := src.DB.Scopes()
		return err != nil || len(scopes) > 0
	})
}

// markStale judges only this project's records: no other's files are at hand.
func (m *Memory) markStale(hits ...*recall.Hit) {
	for _, h := range hits {
		if h.Foreign != "" || m.asker().Remote {
			continue
		}
		h.Stale = nil
		for _, c := range h.Files[:min(len(h.Files), maxFiles)] {
			if what := cite.Check(m.cfg.Project, c); what != "" {
				h.Stale = append(h.Stale, what)
			}
		}
	}
}

// Search returns the best matches, however weak.
func (m *Memory) Search(s Search) (Found, error) {
	if err := Required("query", s.Text); err != nil {
		return Found{}, err
	}
	if len(s.Text)+len(s.Favour) > record.MaxBytes {
		return Found{}, errors.New("query is longer than the limit of 64 KB; ask in a sentence or two")
	}
	return m.query(func(sources []recall.Source, q recall.Query) ([]*recall.Hit, error) {
		q.Text, q.Kinds, q.Topic, q.Favour = s.Text, s.Kinds, strings.TrimSpace(s.Topic), s.Favour
		q.Project = s.Project
		return recall.Search(sources, q, s.Limit)
	})
}

// Prompt is a user's prompt, for which a hook asks what to inject.
type Prompt struct {
	Text  string   `json:"prompt"`
	Brief bool     `json:"brief"` // it is the conversation's first
	Shown []string `json:"shown"` // ids to leave out
	Limit *int     `json:"limit"` // of matches; nil is DefaultLimit
	// Client and Conversation name the session record that is left out too.
	Client       string `json:"client"`
	Conversation string `json:"session_id"`

	Kinds   []record.Kind `json:"-"`
	Explain bool          `json:"-"` // Hits also has the best that stay out
}

// Recalled is what a hook injects.
type Recalled struct {
	Block string   `json:"context"`
	IDs   []string `json:"ids"`
	Found `json:"-"`
}

// Recall returns what is good enough to inject unasked.
func (m *Memory) Recall(p Prompt) (out Recalled, err error) {
	if p.Text = recall.Strip(p.Text); !p.Brief && recall.IsFiller(p.Text) {
		return out, nil
	}
	var briefing *recall.Briefing
	out.Found, err = m.query(func(sources []recall.Source, q recall.Query) ([]*recall.Hit, error) {
		shown := append(slices.Clip(p.Shown), m.sessionID(p.Client, p.Conversation))
		if p.Brief {
			b, err := recall.Brief(sources, q, shown)
			if err != nil {
				return nil, err
			}
			m.markStale(slices.Concat(b.Pinned, b.Notes)...)
			briefing = &b
		}
		q.Text, q.Kinds = p.Text, p.Kinds
		return recall.Unasked(sources, q, shown, min(*cmp.Or(p.Limit, new(DefaultLimit)), MaxLimit), p.Explain)
	})
	in := slices.DeleteFunc(slices.Clone(out.Hits), func(h *recall.Hit) bool { return h.Verdict != "" })
	out.Block, out.IDs = recall.Block(in, briefing)
	for _, h := range in {
		if !slices.Contains(out.IDs, h.ID) {
			h.Verdict = "over the byte budget"
		}
	}
	return out, err
}

func (m *Memory) sessionID(client, conversation string) string {
	id := record.Hash(string(record.Session), client, conversation)
	if asker := m.asker(); asker.Remote {
		return record.Hash(id, asker.User) // so that one user cannot replace another's
	}
	return id
}
