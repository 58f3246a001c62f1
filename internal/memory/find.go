package memory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"memorize/internal/config"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/terms"
	"memorize/internal/text"
	"memorize/store"
)

// How many records an agent gets, unless it asks for another number, and at most.
const (
	DefaultLimit = 5
	MaxLimit     = 50
)

// Search is a question that someone asks. It covers every project.
type Search struct {
	recall.Filter
	Text   string
	Limit  int
	Favour string // words that favour a topic
	// Rivals are the kinds that are left out, but that the notice names if they match better.
	Rivals []record.Kind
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
		queries, notice, err := c.vectors.ForSearch(c.ctx, c.stores)
		if err != nil {
			return found, err
		}
		q := recall.Query{Asker: c.asker(), Apart: c.apart}
		q.Model = queries.Model.ID
		q.Embed = func(text string) record.Vector {
			v, why := queries.Embed(text)
			notice = cmp.Or(why, notice)
			return v
		}
		hits, err := fn(c, q)
		if err != nil {
			return found, err
		}
		return Found{hits, notice}, c.mark(hits...)
	})
}

func hasRecords(s *replica.Store) bool {
	scopes, err := s.DB.Scopes()
	return err != nil || len(scopes) > 0
}

// Search returns the best matches, however weak. With only a file, an author or a date to go by, it returns the latest.
func (m *Memory) Search(ctx context.Context, s Search) (Found, error) {
	if strings.TrimSpace(s.Text) == "" && s.Narrowing != (store.Narrowing{}) {
		hits, next, err := m.List(ctx, Listing{Filter: s.Filter, Limit: s.Limit, Turns: true})
		if next != "" {
			return Found{hits, "these are the latest; for more, raise the limit or narrow the dates"}, err
		}
		return Found{Hits: hits}, err
	}
	if err := Required("query", s.Text); err != nil {
		return Found{}, err
	}
	if len(s.Text)+len(s.Favour) > record.MaxBytes {
		return Found{}, errors.New("the query, or the question and context, is longer than the limit of 64 KB; " +
			"ask in a sentence or two")
	}
	s.Topic = strings.TrimSpace(s.Topic)
	var rivals []*recall.Hit
	found, err := m.query(ctx, func(c *call, q recall.Query) ([]*recall.Hit, error) {
		q.Filter = s.Filter
		q.Text = s.Text
		q.Favour = s.Favour
		hits, err := recall.Search(c.views(), q, s.Limit)
		if err != nil || s.Rivals == nil {
			return hits, err
		}
		q.Kinds = s.Rivals
		rivals, err = recall.Search(c.views(), q, 1)
		return hits, err
	})
	if len(rivals) > 0 && rivals[0].Beats(found.Hits) {
		what := "a note"
		if rivals[0].Kind == record.Session {
			what = "an earlier conversation"
		}
		found.Notice = strings.TrimSuffix(what+" matches better; call search_memories; "+found.Notice, "; ")
	}
	return found, err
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
	Branch       string `json:"branch,omitempty"` // whose last conversation a briefing prefers
	// Loaded tells a shared server which of the project's files the agent has read by itself.
	Loaded []string `json:"loaded,omitempty"`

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
	recall.Injection
	Found `json:"-"`
}

// Recall returns what is good enough to inject unasked.
func (m *Memory) Recall(ctx context.Context, p Prompt) (out Recalled, err error) {
	p.Text = recall.Strip(p.Text)
	if !p.Brief && terms.IsFiller(p.Text) {
		return out, nil
	}
	if p.Brief {
		m.vectors.Start(p.Text, "") // the briefing asks in English
	} else {
		m.vectors.Start(p.Text)
	}
	limit := min(*cmp.Or(p.Limit, new(DefaultLimit)), MaxLimit)
	var briefing *recall.Briefing
	out.Found, err = m.query(ctx, func(c *call, q recall.Query) ([]*recall.Hit, error) {
		q.Own = m.sessionID(p.Client, p.Conversation)
		muted, err := c.muted()
		if err != nil {
			return nil, err
		}
		isLoaded := c.loadedBy(p)
		q.Unwanted = func(h *recall.Hit) string {
			switch {
			case isMuted(muted, h):
				return "you have muted it"
			case isLoaded(h):
				return "the agent has it in its own instructions"
			}
			return ""
		}
		if p.Brief {
			b, err := recall.Brief(c.views(), q, p.Branch, p.Shown)
			if err != nil {
				return nil, err
			}
			if err := c.mark(slices.Concat(b.Pinned, b.Notes)...); err != nil {
				return nil, err
			}
			briefing = &b
		}
		q.Text = p.Text
		q.Kinds = p.Kinds
		return recall.Unasked(c.views(), q, p.Shown, limit, p.Explain)
	})
	if err != nil {
		return out, err
	}
	in := slices.DeleteFunc(slices.Clone(out.Hits), func(h *recall.Hit) bool { return !h.Injected() })
	out.Injection = recall.Block(in, briefing)
	for _, h := range in {
		if !slices.Contains(out.IDs, h.ID) {
			h.Verdict = "over the byte budget"
		}
	}
	if !p.Explain {
		m.Gave(Recipient{p.Client, p.Conversation}, Injected, out.Entries)
	}
	return out, nil
}
