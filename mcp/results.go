package mcp

import (
	"encoding/json"

	"memorize/internal/memory"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/text"
)

// The texts of one reply share a budget, in bytes, so that a search cannot fill the agent's context.
const (
	replyBudget = 5000
	minExcerpt  = 200
	minTalk     = 220 // a request, and a little of the answer
	maxQuestion = 300
	maxTopic    = 600
	maxMetadata = 300
)

type results struct {
	Message string   `json:"message,omitempty"`
	Results []result `json:"results"`
	Next    string   `json:"next_cursor,omitempty"`
	Notice  string   `json:"notice,omitempty"`
}

type result struct {
	ID        string          `json:"id"`
	Kind      record.Kind     `json:"kind"`
	Title     string          `json:"title,omitempty"`
	Question  string          `json:"question,omitempty"`
	Text      string          `json:"text"`
	Topic     string          `json:"topic"`
	Created   *string         `json:"created_at"`
	Relevance float64         `json:"relevance,omitempty"`
	Truncated bool            `json:"truncated,omitempty"`
	Merged    bool            `json:"merged,omitempty"`
	Metadata  json.RawMessage `json:"metadata,omitempty"`
	memory.Marks
}

// excerpts shows a long record by its best passage.
func excerpts(hits []*recall.Hit) []result { return within(replyBudget, hits) }

func within(room int, hits []*recall.Hit) []result {
	all := make([]result, len(hits))
	beside := func(h *recall.Hit) int { return len(h.Title) + min(len(h.Question), maxQuestion) }
	for i, h := range hits {
		share := recall.Layout{Room: room, Beside: beside, Least: minTalk}.Shares(hits[i:])[0]
		if h.Kind != record.Session {
			share = min(share, replyBudget/2)
		}
		r := result{
			ID:        h.ID,
			Kind:      h.Kind,
			Title:     h.Title,
			Question:  text.Clip(h.Question, maxQuestion),
			Topic:     text.Clip(h.Topic, maxTopic),
			Relevance: recall.Round(h.Score),
			Merged:    h.Merged,
			Marks:     memory.MarksOf(h),
		}
		r.Text = h.Excerpt(max(share-len(r.Title+r.Question), minExcerpt))
		room -= len(r.Title + r.Question + r.Text)
		r.Truncated = r.Text != h.Text || r.Question != h.Question || len(h.Public().Metadata) > maxMetadata
		switch {
		case h.Kind == record.Session:
			r.Metadata = briefly(h.Origin)
		case len(h.Metadata) <= maxMetadata:
			r.Metadata = h.Metadata
		}
		if h.Created != "" {
			r.Created = &h.Created
		}
		all[i] = r
	}
	return all
}

// briefly leaves out what an agent has no use for in a list.
func briefly(o record.Origin) []byte {
	brief := record.Origin{Type: o.Type, Client: o.Client, Session: o.Session, Branch: o.Branch}
	return brief.JSON()
}

// An answer has the predecessor's shape, in which knowledge is a merged pair.
type answer struct {
	ID        string  `json:"id"`
	Question  string  `json:"question"`
	Answer    string  `json:"answer"`
	Topic     string  `json:"topic"`
	Merged    bool    `json:"merged"`
	Score     float64 `json:"score"`
	Truncated bool    `json:"truncated,omitempty"`
	memory.Marks
	Notice string `json:"notice,omitempty"` // on the first, since an array has no other place
}

type answerList []answer

func answers(hits []*recall.Hit) answerList {
	var all answerList
	for i, r := range excerpts(hits) {
		a := answer{
			ID:        r.ID,
			Question:  r.Question,
			Answer:    r.Text,
			Topic:     r.Topic,
			Merged:    r.Merged,
			Score:     hits[i].Distance(),
			Truncated: r.Truncated,
			Marks:     r.Marks,
		}
		if r.Kind == record.Knowledge {
			a.Question = text.Clip(hits[i].SourceQuestions[0], maxQuestion)
			a.Merged = true
		}
		all = append(all, a)
	}
	return all
}
