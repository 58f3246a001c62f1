package mcp

import (
	"encoding/json"
	"fmt"

	"memorize/internal/recall/block"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/internal/view"
)

// A result shows so many bytes of these.
const (
	maxTopic    = 600
	maxMetadata = 300
	maxChanged  = 300
)

type results struct {
	Message string   `json:"message,omitempty"`
	Results []result `json:"results"`
	Next    string   `json:"next_cursor,omitempty"`
	Notice  string   `json:"notice,omitempty"`
}

type result struct {
	ID        string           `json:"id"`
	Kind      record.Kind      `json:"kind"`
	Title     string           `json:"title,omitempty"`
	Question  string           `json:"question,omitempty"`
	Text      string           `json:"text"`
	Topic     string           `json:"topic"`
	Created   *string          `json:"created_at"`
	Relevance float64          `json:"relevance,omitempty"`
	Truncated bool             `json:"truncated,omitempty"`
	Merged    bool             `json:"merged,omitempty"`
	Metadata  json.RawMessage  `json:"metadata,omitempty"`
	Rule      *record.Triggers `json:"rule,omitempty"`
	view.Marks
}

// excerpts shows a long record by its best passage.
func excerpts(matches []*rank.Match) []result { return within(block.ReplyBudget, matches) }

func within(room int, matches []*rank.Match) []result {
	all := []result{}
	for i, excerpt := range block.Excerpts(matches, room) {
		m := matches[i]
		r := result{
			ID:        m.ID,
			Kind:      m.Kind,
			Title:     m.Name,
			Question:  text.Clip(m.Question, block.MaxQuestion),
			Text:      excerpt,
			Topic:     text.Clip(m.Topic, maxTopic),
			Relevance: rank.Round(m.Score),
			Merged:    m.Merged,
			Rule:      m.Rule,
			Marks:     m.Marks(excerpt),
		}
		r.Changed = firstOf(r.Changed)
		r.Truncated = r.Text != m.Text || r.Question != m.Question || len(m.Public().Metadata) > maxMetadata
		switch {
		case m.Kind == record.Session:
			r.Metadata = new(m.Origin.Brief()).JSON()
		case len(m.Metadata) <= maxMetadata:
			r.Metadata = m.Metadata
		}
		if m.Created != "" {
			r.Created = &m.Created
		}
		all = append(all, r)
	}
	return all
}

// firstOf returns the paths that fit, and then how many do not.
func firstOf(paths []string) []string {
	size := 0
	for i, path := range paths {
		if size += len(path); size > maxChanged {
			return append(paths[:i:i], fmt.Sprint("and ", len(paths)-i, " more"))
		}
	}
	return paths
}

// A pair has the shape of qa-memorize-mcp's answers, in which knowledge is a merged pair.
type pair struct {
	ID        string  `json:"id"`
	Question  string  `json:"question"`
	Answer    string  `json:"answer"`
	Topic     string  `json:"topic"`
	Merged    bool    `json:"merged"`
	Score     float64 `json:"score"`
	Truncated bool    `json:"truncated,omitempty"`
	view.Marks
	Notice string `json:"notice,omitempty"` // on the first, since an array has no other place
}

type pairList []pair

func pairsOf(matches []*rank.Match) pairList {
	var all pairList
	for i, r := range excerpts(matches) {
		a := pair{
			ID:        r.ID,
			Question:  r.Question,
			Answer:    r.Text,
			Topic:     r.Topic,
			Merged:    r.Merged,
			Score:     matches[i].Distance(),
			Truncated: r.Truncated,
			Marks:     r.Marks,
		}
		if r.Kind == record.Knowledge {
			a.Question = text.Clip(matches[i].SourceQuestions[0], block.MaxQuestion)
			a.Merged = true
		}
		all = append(all, a)
	}
	return all
}
