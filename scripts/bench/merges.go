package main

import (
	"fmt"
	"math/rand/v2"

	"memorize/internal/sandbox"
)

// merges counts how often plain git, with no driver, reports a conflict between two branches.
func merges(b *bench) {
	const trials = 200
	pair := func(name, topic string) sandbox.Object {
		return sandbox.Object{"question": "What about " + name + "?", "answer": "It is " + name + ".", "topic": topic}
	}
	add := func(topic func(name string) string) func(*sandbox.User, string, []string) {
		return func(u *sandbox.User, name string, _ []string) {
			u.Import([]sandbox.Object{
				pair(name+"-1", topic(name)),
				pair(name+"-2", topic(name)),
				pair(name+"-3", topic(name)),
			})
		}
	}
	edit := func(u *sandbox.User, name string, ids []string) { u.Run("edit", ids[0], name) }
	forget := func(u *sandbox.User, _ string, ids []string) { u.Run("forget", ids[0]) }
	printHeader("Each of two branches, on 100 records in 10 topics", fmt.Sprint("conflicts in ", trials, " merges"))
	for _, kind := range []struct {
		name       string
		tombstones int
		change     func(u *sandbox.User, name string, ids []string)
	}{
		{"adds three records", 0, add(func(string) string { return "topic 1" })},
		{"adds three records in a new topic", 0, add(func(name string) string { return name })},
		{"edits one record; 30 earlier deletions", 30, edit},
		{"deletes one record; 30 earlier deletions", 30, forget},
		{"deletes one record; no earlier deletion", 0, forget},
	} {
		u := b.user().WithoutModel()
		u.Git("init", "-q", "-b", "main")
		u.Run("init")
		u.Git("config", "--remove-section", "merge.memorize")
		var records []sandbox.Object
		for i := range 100 + kind.tombstones {
			records = append(records, pair(fmt.Sprint("case ", i), fmt.Sprint("topic ", i%10)))
		}
		u.Import(records)
		var ids []string
		for _, id := range u.JSON("list", "--limit", "1000").Get("results.#.id").Array() {
			ids = append(ids, id.Str)
		}
		if kind.tombstones > 0 {
			u.Run(append([]string{"forget"}, ids[100:]...)...)
		}
		u.Commit()
		conflicts := 0
		random := rand.New(rand.NewPCG(1, 2))
		for trial := range trials {
			random.Shuffle(100, func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
			branches := []string{fmt.Sprint("a", trial), fmt.Sprint("b", trial)}
			for side, branch := range branches {
				u.Git("checkout", "-q", "-b", branch, "main")
				kind.change(u, branch, ids[side:])
				u.Commit()
			}
			if u.Finish(u.Program("git", "merge", "-q", "--no-edit", branches[0]), "").Status != 0 {
				conflicts++
				u.Git("merge", "--abort")
			}
		}
		printRow(kind.name, percent(conflicts, trials))
		b.cleanUp()
	}
}
