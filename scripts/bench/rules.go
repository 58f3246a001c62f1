package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/sandbox"
)

func (b *bench) statedRules() (all []sandbox.Object) {
	for _, r := range b.rows("conversations", "rules") {
		rule := sandbox.Object{"kind": "rule", "text": r.Get("text").Str, "before": r.Get("commands").Value(), "on": r.Get("files").Value()}
		if r.Get("id").Str == "draft-prs" {
			rule["unless"] = []string{"--draft"}
		}
		all = append(all, rule)
	}
	return all
}

// manyRules returns 200. asNotes is for a program that may have no rules.
func (b *bench) manyRules(asNotes bool) []sandbox.Object {
	all := b.statedRules()
	for i := len(all); i < 200; i++ {
		all = append(all, sandbox.Object{"text": fmt.Sprint("Rule ", i), "before": []string{fmt.Sprint("git alias", i)}})
	}
	if asNotes {
		for i, rule := range all {
			all[i] = sandbox.Object{"text": rule["text"]}
		}
	}
	return all
}

// rules replays the real conversations' commands against the rules that were stated in them, and times a command that has none.
func rules(b *bench) {
	u := b.user().WithoutModel()
	u.Import(b.statedRules())
	b.replayCommands(u)
	u.Import(b.manyRules(false))
	guarded := b.users()[other].WithoutModel()
	printRow("with 200 rules, a command that matches none, against the guard", ratio(race(401, func(side, _ int) {
		if side == other {
			guarded.Hook("claude", guardEvent)
		} else {
			u.HeldUp("timed", "cd src && git status --short | head -20")
		}
	})))
}

// replayCommands starts a conversation anew at each compaction, as its hook would.
func (b *bench) replayCommands(u *sandbox.User) {
	paths := b.copyTranscripts(u, "conversations", 0)
	commands, bytes := 0, 0
	held := make([]int, len(paths))
	for i, path := range paths {
		session := path
		for line := range strings.Lines(u.Read(path)) {
			if gjson.Get(line, "isCompactSummary").Bool() {
				session += "+"
			}
			for _, command := range gjson.Get(line, `message.content.#(name=="Bash")#.input.command`).Array() {
				commands++
				if reason := u.HeldUp(session, command.Str); reason != "" {
					held[i]++
					bytes += len(reason)
				}
			}
		}
	}
	total := 0
	for _, n := range held {
		total += n
	}
	slices.Sort(held)
	never, _ := slices.BinarySearch(held, 1)
	printHeader("Figure", "Result")
	printRow("commands held up", fmt.Sprint(total, " of ", commands, ", with ", bytes/max(total, 1), " bytes on average"))
	printRow("conversations held up", fmt.Sprint(len(held)-never, " of ", len(held), ", at most ", held[len(held)-1], " times"))
	listed := u.JSON("list", "--kind", "rule", "--limit", "100").Get("results.#(held>0)#").Array()
	slices.SortStableFunc(listed, func(a, b gjson.Result) int { return int(b.Get("held").Int() - a.Get("held").Int()) })
	for _, rule := range listed {
		printRow(rule.Get("text").Str, rule.Get("held").Raw)
	}
}
