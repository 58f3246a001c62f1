package mcp

import (
	"cmp"
	"fmt"

	"memorize/internal/model"
	"memorize/internal/recall/block"
	"memorize/internal/recall/similar"
	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/internal/usecase/edit"
	"memorize/internal/usecase/review"
	"memorize/internal/workspace"
)

const (
	mergeTool     = "merge_knowledge"
	maxClusters   = 5
	clusterBudget = 16000 // bytes of text in one reply
)

type mergeArgs struct {
	Topic     string       `json:"topic,omitempty" jsonschema:"Only this topic"`
	Threshold float64      `json:"threshold,omitempty" jsonschema:"Cosine between questions; default 0.85"`
	Skip      int          `json:"skip,omitempty" jsonschema:"How many clusters to pass over"`
	Merges    []edit.Merge `json:"merges,omitempty" jsonschema:"One for each cluster"`
}

type mergeResult struct {
	Status    string        `json:"status"`
	Total     int           `json:"total_merges,omitempty"`
	Details   []edit.Merged `json:"details,omitempty"`
	Clusters  []cluster     `json:"clusters,omitempty"`
	Remaining int           `json:"remaining,omitempty"`
	Next      string        `json:"next,omitempty"`
	Message   string        `json:"message,omitempty"`
	Notice    string        `json:"notice,omitempty"`
}

type cluster struct {
	Topic   string   `json:"topic"`
	Sources []string `json:"sources"`
	Records []member `json:"records"`
}

type member struct {
	ID        string `json:"id"`
	Question  string `json:"question,omitempty"`
	Answer    string `json:"answer,omitempty"`
	Knowledge string `json:"knowledge_text,omitempty"`
	Truncated bool   `json:"truncated,omitempty"`
}

func mergeKnowledge(w *workspace.Workspace, a mergeArgs) (any, error) {
	if len(a.Merges) > 0 {
		done, err := edit.MergeAll(w, a.Merges)
		if err != nil {
			return nil, err
		}
		return mergeResult{Status: "merged", Total: len(done), Details: done, Notice: w.Notice()}, nil
	}
	all, err := review.Clusters(w, a.Topic, cmp.Or(a.Threshold, model.AskedAgain))
	if err != nil {
		return nil, err
	}
	all = all[min(max(a.Skip, 0), len(all)):]
	if len(all) == 0 {
		return mergeResult{
			Status:  "no_merges",
			Message: "No pairs are similar enough to merge.",
			Notice:  w.Notice(),
		}, nil
	}
	out := mergeResult{
		Status: "pending",
		Notice: w.Notice(),
		Next: `For each cluster, write one text that keeps every fact of its records ` +
			`(list_memories gives a truncated one whole). ` +
			`Then call merge_knowledge with merges: [{"sources": [ids], "text": …}]. ` +
			`Leave out records that are about different things.`,
	}
	room := clusterBudget
	for _, members := range all[:min(len(all), maxClusters)] {
		c, size := describe(members)
		room -= size
		if room < 0 && len(out.Clusters) > 0 {
			break
		}
		out.Clusters = append(out.Clusters, c)
	}
	out.Remaining = len(all) - len(out.Clusters)
	if out.Remaining > 0 {
		out.Next += fmt.Sprintf(" %d more clusters follow: call again without merges, "+
			"with skip set to how many you have left unmerged.", out.Remaining)
	}
	return out, nil
}

func describe(members []similar.Member) (c cluster, size int) {
	var sizes []int
	for _, r := range members {
		sizes = append(sizes, len(r.Text))
	}
	share := text.FairShare(sizes, clusterBudget-len(members)*block.MaxQuestion)
	for _, r := range members {
		shown := member{ID: r.ID, Question: text.Clip(r.Question, block.MaxQuestion), Answer: text.Clip(r.Text, share)}
		shown.Truncated = shown.Answer != r.Text
		size += len(shown.Question) + len(shown.Answer)
		if r.Kind == record.Knowledge {
			shown.Knowledge, shown.Answer = shown.Answer, ""
		}
		c.Topic = r.Topic
		c.Sources = append(c.Sources, r.ID)
		c.Records = append(c.Records, shown)
	}
	return c, size
}
