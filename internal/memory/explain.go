package memory

import (
	"cmp"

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
}

// Explain runs Recall as a hook would, on a conversation's first prompt or on a later one.
func (m *Memory) Explain(prompt string, first bool) (Explained, error) {
	if m.cfg.Recall == "off" || m.cfg.Recall == "first" && !first {
		return Explained{IDs: []string{}, Notice: "MEMORIZE_RECALL is " + m.cfg.Recall + ", so hooks inject nothing here"}, nil
	}
	found, err := m.Recall(Prompt{Text: prompt, Brief: first, Limit: &m.cfg.RecallLimit, Explain: true})
	out := Explained{Block: found.Block, IDs: append([]string{}, found.IDs...), Notice: found.Notice}
	for _, h := range found.Hits {
		out.Candidates = append(out.Candidates, Candidate{h.ID, text.Clip(text.OneLine(cmp.Or(h.Question, h.Text)), 80), h.Verdict == "",
			recall.Round(h.Cosine), recall.Round(h.Closeness), append([]string{}, h.Words...), h.Why()})
	}
	return out, err
}
