package memory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"memorize/internal/cite"
	"memorize/internal/config"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/text"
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
	Adrift    bool     `json:"on_no_branch,omitempty"`
}

// WholeOf returns all of a hit.
func WholeOf(h *recall.Hit) Whole {
	return Whole{h.Record, recall.Round(h.Score), h.Foreign, h.Stale, h.Adrift}
}

// Search is a question that someone asks. It covers every project.
type Search struct {
	recall.Filter
	Text   string
	Limit  int
	Favour string // words that favour a topic
}

// Found is what a search gives.
type Found struct {
	Hits []*recall.Hit
	// Notice says why the hits may be worse than usual, or is "".
	Notice string
}

// query runs fn with all that a query needs but its text, and marks the stale hits that fn returns.
func (m *Memory) query(ctx context.Context, fn func(*call, recall.Query) ([]*recall.Hit, error)) (Found, error) {
	m.vectors.Start()
	return with(ctx, m, func(c *call) (found Found, err error) {
		if !c.role.Download && !slices.ContainsFunc(c.stores, hasRecords) {
			return found, nil // not worth a hook's wait for the model
		}
		model, notice, err := c.vectors.ForSearch(c.ctx, c.stores)
		if err != nil {
			return found, err
		}
		q := recall.Query{Asker: c.asker()}
		if model != nil {
			q.Model = model.ID
			q.Embed = func(text string) record.Vector {
				v, err := model.Embed(text)
				if err != nil {
					notice = "matching is by keywords alone: " + err.Error()
				}
				return v
			}
		}
		hits, err := fn(c, q)
		if err != nil {
			return found, err
		}
		c.markStale(hits...)
		return Found{hits, notice}, nil
	})
}

func hasRecords(s *replica.Store) bool {
	scopes, err := s.DB.Scopes()
	return err != nil || len(scopes) > 0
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
func (m *Memory) Search(ctx context.Context, s Search) (Found, error) {
	if err := Required("query", s.Text); err != nil {
		return Found{}, err
	}
	if len(s.Text)+len(s.Favour) > record.MaxBytes {
		return Found{}, errors.New("the query, or the question and context, is longer than the limit of 64 KB; " +
			"ask in a sentence or two")
	}
	s.Topic = strings.TrimSpace(s.Topic)
	return m.query(ctx, func(c *call, q recall.Query) ([]*recall.Hit, error) {
		q.Filter = s.Filter
		q.Text = s.Text
		q.Favour = s.Favour
		return recall.Search(c.views(), q, s.Limit)
	})
}

// Prompt is a user's prompt, for which a hook asks what to inject.
type Prompt struct {
	Text  string   `json:"prompt"`
	Brief bool     `json:"brief"` // it is the conversation's first
	Shown []string `json:"shown"` // ids to leave out
	Limit *int     `json:"limit"` // of matches; nil is DefaultLimit
	// Client and Conversation name the conversation, whose own records are left out too.
	Client       string `json:"client"`
	Conversation string `json:"session_id"`

	Kinds   []record.Kind `json:"-"`
	Explain bool          `json:"-"` // Hits also has the best that stay out
}

// NewPrompt is what the settings make of a user's prompt, after earlier ones in its conversation.
// It reports false if they give that prompt nothing.
func NewPrompt(cfg *config.Config, typed string, earlier int) (Prompt, bool) {
	p := Prompt{Text: text.Ends(typed, record.MaxBytes), Brief: earlier == 0, Limit: &cfg.RecallLimit}
	return p, cfg.Recall != "off" && (cfg.Recall != "first" || earlier == 0)
}

// Recalled is what a hook injects.
type Recalled struct {
	Block string   `json:"context"`
	IDs   []string `json:"ids"`
	Found `json:"-"`
}

// Recall returns what is good enough to inject unasked.
func (m *Memory) Recall(ctx context.Context, p Prompt) (out Recalled, err error) {
	p.Text = recall.Strip(p.Text)
	if !p.Brief && recall.IsFiller(p.Text) {
		return out, nil
	}
	shown := append(slices.Clip(p.Shown), m.sessionID(p.Client, p.Conversation))
	limit := min(*cmp.Or(p.Limit, new(DefaultLimit)), MaxLimit)
	var briefing *recall.Briefing
	out.Found, err = m.query(ctx, func(c *call, q recall.Query) ([]*recall.Hit, error) {
		if p.Brief {
			b, err := recall.Brief(c.views(), q, shown)
			if err != nil {
				return nil, err
			}
			c.markStale(slices.Concat(b.Pinned, b.Notes)...)
			briefing = &b
		}
		q.Text = p.Text
		q.Kinds = p.Kinds
		return recall.Unasked(c.views(), q, shown, limit, p.Explain)
	})
	if err != nil {
		return out, err
	}
	in := slices.DeleteFunc(slices.Clone(out.Hits), func(h *recall.Hit) bool { return !h.Injected() })
	out.Block, out.IDs = recall.Block(in, briefing)
	for _, h := range in {
		if !slices.Contains(out.IDs, h.ID) {
			h.Verdict = "over the byte budget"
		}
	}
	return out, nil
}
