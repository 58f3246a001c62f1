package mcp

import (
	"cmp"
	"context"
	"fmt"

	"memorize/internal/memory"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/text"
)

const (
	mergeTool     = "merge_knowledge"
	maxClusters   = 5
	clusterBudget = 16000 // bytes of text in one reply
)

type mergeArgs struct {
	Topic     string         `json:"topic,omitempty"`
	Threshold float64        `json:"threshold,omitempty" jsonschema:"Cosine between questions; default 0.85"`
	Skip      int            `json:"skip,omitempty" jsonschema:"How many clusters to pass over"`
	Merges    []memory.Merge `json:"merges,omitempty"`
}

type mergeResult struct {
	Status    string          `json:"status"`
	Total     int             `json:"total_merges,omitempty"`
	Details   []memory.Merged `json:"details,omitempty"`
	Clusters  []cluster       `json:"clusters,omitempty"`
	Remaining int             `json:"remaining,omitempty"`
	Next      string          `json:"next,omitempty"`
	Message   string          `json:"message,omitempty"`
	Notice    string          `json:"notice,omitempty"`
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

func mergeKnowledge(ctx context.Context, m *memory.Memory, a mergeArgs) (any, error) {
	if len(a.Merges) > 0 {
		done, err := m.Merge(ctx, a.Merges)
		if err != nil {
			return nil, err
		}
		return mergeResult{Status: "merged", Total: len(done), Details: done, Notice: m.Notice("")}, nil
	}
	all, why, err := m.Clusters(ctx, a.Topic, cmp.Or(a.Threshold, memory.DefaultThreshold))
	if err != nil {
		return nil, err
	}
	all = all[min(max(a.Skip, 0), len(all)):]
	if len(all) == 0 {
		return mergeResult{
			Status:  "no_merges",
			Message: "No pairs are similar enough to merge.",
			Notice:  m.Notice(why),
		}, nil
	}
	out := mergeResult{
		Status: "pending",
		Notice: m.Notice(why),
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

func describe(members []recall.Member) (c cluster, size int) {
	var sizes []int
	for _, r := range members {
		sizes = append(sizes, len(r.Text))
	}
	share := text.FairShare(sizes, clusterBudget-len(members)*maxQuestion)
	for _, r := range members {
		shown := member{ID: r.ID, Question: text.Clip(r.Question, maxQuestion), Answer: text.Clip(r.Text, share)}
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
