package inject

import (
	"slices"

	"memorize/internal/recall/rank"
	"memorize/internal/text"
	"memorize/internal/workspace"
)

// Explained is what a hook would inject for a prompt, and why.
type Explained struct {
	Block      string      `json:"context"`
	IDs        []string    `json:"ids"`
	Candidates []Candidate `json:"candidates,omitempty"`
	Silence    string      `json:"why_nothing,omitempty"`
	Notice     string      `json:"notice,omitempty"` // for the front end to fill in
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

// Explain answers a prompt as a hook would, as a conversation's first or as a later one.
func Explain(w *workspace.Workspace, typed string, first bool) (Explained, error) {
	earlier := 1
	if first {
		earlier = 0
	}
	out := Explained{IDs: []string{}}
	prompt, wanted := NewPrompt(w.Config, typed, earlier)
	if !wanted {
		w.Tell("MEMORIZE_RECALL is " + w.Config.Recall + ", so hooks inject nothing here")
		return out, nil
	}
	prompt.Explain = true
	prompt.Branch = w.Config.Project.BranchName()
	found, err := ForPrompt(w, prompt)
	if err != nil {
		return out, err
	}
	out.Block = found.Block
	out.IDs = append(out.IDs, found.IDs...)
	for _, e := range found.Entries {
		j := Judged{Match: e.Match}
		if at := slices.IndexFunc(found.Judged, func(j Judged) bool { return j.Match == e.Match }); at >= 0 {
			j = found.Judged[at]
		}
		k := candidateOf(j)
		k.In = true
		if j.limit == 0 || briefingReasons[e.Part] != "" {
			k.Why = "comes whatever its match"
			k.Reason = loggedReason(e, nil)
		}
		out.Candidates = append(out.Candidates, k)
	}
	rest := slices.DeleteFunc(found.Judged, func(j Judged) bool {
		return slices.ContainsFunc(out.Candidates, func(k Candidate) bool { return k.ID == j.ID })
	})
	slices.SortStableFunc(rest, func(a, b Judged) int { return b.worth() - a.worth() })
	for _, j := range rest[:min(len(rest), maxExplained)] {
		out.Candidates = append(out.Candidates, candidateOf(j))
	}
	if out.Block == "" {
		out.Silence = whyNothing(prompt.Text, rest)
	}
	return out, nil
}

func candidateOf(j Judged) Candidate {
	return Candidate{
		ID:        j.ID,
		Title:     text.Clip(j.Title(), 80),
		In:        j.Verdict.IsIn(),
		Cosine:    rank.Round(j.Cosine),
		Closeness: rank.Round(min(j.Closeness, 1)),
		Words:     append([]string{}, j.Words...),
		Why:       j.why(),
		Reason:    j.reason(),
	}
}
