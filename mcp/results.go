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
func excerpts(hits []*recall.Hit) []result {
	all := make([]result, len(hits))
	sizes := make([]int, len(hits))
	for i, h := range hits {
		sizes[i] = min(len(h.Question), maxQuestion) + len(h.Text)
	}
	share := min(text.FairShare(sizes, replyBudget), replyBudget/2)
	for i, h := range hits {
		r := result{
			ID:        h.ID,
			Kind:      h.Kind,
			Question:  text.Clip(h.Question, maxQuestion),
			Topic:     text.Clip(h.Topic, maxTopic),
			Relevance: recall.Round(h.Score),
			Merged:    h.Merged,
			Marks:     memory.MarksOf(h),
		}
		r.Text = h.Excerpt(max(share-len(r.Question), minExcerpt))
		r.Truncated = r.Text != h.Text || r.Question != h.Question || len(h.Metadata) > maxMetadata
		if len(h.Metadata) <= maxMetadata {
			r.Metadata = h.Metadata
		}
		if h.Created != "" {
			r.Created = &h.Created
		}
		all[i] = r
	}
	return all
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

func answers(hits []*recall.Hit) []answer {
	var all []answer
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
