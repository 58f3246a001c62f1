package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/sandbox"
)

// store gives the server a set's memories, and returns the set's ids for each of ours.
func store(s *sandbox.Session, memories []gjson.Result) map[string][]string {
	ids := map[string][]string{}
	for _, m := range memories {
		question, answer, topic := m.Get("question").Str, m.Get("answer").Str, m.Get("topic").Str
		tool := "store_qa"
		args := sandbox.Object{"question": question, "answer": answer, "topic": topic}
		if strings.TrimSpace(answer) == "" {
			tool = "add_memory"
			args = sandbox.Object{"text": cmp.Or(m.Get("text").Str, question), "topic": topic}
		}
		id := s.Call(tool, args).Get("id").Str
		ids[id] = append(ids[id], m.Get("id").Str)
	}
	return ids
}

func isRelevant(query gjson.Result, ids []string) bool {
	relevant := query.Get("relevant").Array()
	return slices.ContainsFunc(relevant, func(r gjson.Result) bool { return slices.Contains(ids, r.Str) })
}

func byGroup(rows []gjson.Result) map[string][]gjson.Result {
	groups := map[string][]gjson.Result{}
	for _, row := range rows {
		groups[row.Get("group").Str] = append(groups[row.Get("group").Str], row)
	}
	return groups
}

// quality prints Recall@5 / MRR@10 of search_memories.
func quality(b *bench) {
	sets := []string{"stackfaq", "so-duplicates", "conala", "bug-duplicates", "locomo"}
	printHeader("Recall@5 / MRR@10", sets[0], sets[1], sets[2], sets[3], sets[4], "mean")
	for _, method := range []string{"keywords alone", "memorize"} {
		row := []any{method}
		var meanRecall, meanRank float64
		for _, set := range sets {
			var recall, rank float64
			queries := b.rows(set, "queries")
			for group, memories := range byGroup(b.rows(set, "memories")) {
				u := b.user()
				if method != "memorize" {
					u = u.WithoutModel()
				}
				s := u.Serve()
				ids := store(s, memories)
				for _, q := range byGroup(queries)[group] {
					found := s.Call("search_memories", sandbox.Object{"query": q.Get("query").Str, "limit": 10})
					first := true
					for i, id := range found.Get("results.#.id").Array() {
						if !isRelevant(q, ids[id.Str]) {
							continue
						}
						if i < 5 {
							recall += 1 / q.Get("relevant.#").Float() / float64(len(queries))
						}
						if first {
							rank += 1 / float64(i+1) / float64(len(queries))
							first = false
						}
					}
				}
				b.cleanUp()
			}
			row = append(row, fmt.Sprintf("%.3f / %.3f", recall, rank))
			meanRecall += recall / float64(len(sets))
			meanRank += rank / float64(len(sets))
		}
		printRow(append(row, fmt.Sprintf("%.3f / %.3f", meanRecall, meanRank))...)
	}
}

// laterPrompt sends a prompt through the hook, as a later one of a conversation that has been shown nothing.
func laterPrompt(u *sandbox.User, session, prompt string) string {
	u.In("../elsewhere").Prompt(session, "ok") // the briefing is spent where it has nothing to show
	return u.Prompt(session, prompt)
}

// floor counts the prompts for which the hook injects the right record, and the unrelated ones that get anything.
func floor(b *bench) {
	printHeader("Stored", "right memory injected", "unrelated prompts that get anything")
	prompts := b.rows("agent-prompts", "prompts")
	for _, set := range []string{"stackfaq", "so-duplicates", "conala"} {
		u := b.user()
		ids := store(u.Serve(), b.rows(set, "memories"))
		queries := b.rows(set, "queries")
		var right, wrong int
		for i, q := range queries {
			block := laterPrompt(u, fmt.Sprint("query", i), q.Get("query").Str)
			for id, theirs := range ids {
				if strings.Contains(block, id) && isRelevant(q, theirs) {
					right++
					break
				}
			}
		}
		for i, p := range prompts {
			if laterPrompt(u, fmt.Sprint("prompt", i), p.Get("query").Str) != "" {
				wrong++
			}
		}
		printRow(set, percent(right, len(queries)), percent(wrong, len(prompts)))
		b.cleanUp()
	}
}
