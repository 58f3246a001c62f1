package memory

import (
	"context"
	"slices"

	"memorize/internal/recall"
	"memorize/internal/text"
)

// Explained is what a hook would inject for a prompt, and why.
type Explained struct {
	Block      string      `json:"context"`
	IDs        []string    `json:"ids"`
	Candidates []Candidate `json:"candidates,omitempty"`
	Notice     string      `json:"notice,omitempty"`
}

// Candidate is a record that came close.
type Candidate struct {
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	In        bool     `json:"injected"`
	Cosine    float64  `json:"cosine"`
	Closeness float64  `json:"closeness"`
	Words     []string `json:"words"`
	Why       string   `json:"why"`
	Reason    string   `json:"reason"` // the same in a plain sentence
}

// Explain runs Recall as a hook would, on a conversation's first prompt or on a later one.
func (m *Memory) Explain(ctx context.Context, typed string, first bool) (Explained, error) {
	earlier := 1
	if first {
		earlier = 0
	}
	out := Explained{IDs: []string{}}
	prompt, wanted := NewPrompt(m.cfg, typed, earlier)
	if !wanted {
		out.Notice = "MEMORIZE_RECALL is " + m.cfg.Recall + ", so hooks inject nothing here"
		return out, nil
	}
	prompt.Explain = true
	if first {
		prompt.Branch = m.Branch()
	}
	found, err := m.Recall(ctx, prompt)
	if err != nil {
		return out, err
	}
	out.Block = found.Block
	out.IDs = append(out.IDs, found.IDs...)
	out.Notice = found.Notice
	for _, e := range found.Entries {
		k := candidateOf(e.Hit)
		if e.IsBriefing() {
			k.Why = "is part of the briefing"
			k.Reason = e.Why
		}
		out.Candidates = append(out.Candidates, k)
	}
	for _, h := range found.Hits {
		if !slices.Contains(found.IDs, h.ID) {
			out.Candidates = append(out.Candidates, candidateOf(h))
		}
	}
	return out, nil
}

func candidateOf(h *recall.Hit) Candidate {
	return Candidate{
		ID:        h.ID,
		Title:     text.Clip(h.Record.Title(), 80),
		In:        h.Injected(),
		Cosine:    recall.Round(h.Cosine),
		Closeness: recall.Round(h.Closeness),
		Words:     append([]string{}, h.Words...),
		Why:       h.Why(),
		Reason:    h.Reason(),
	}
}
