package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"memorize/internal/sandbox"
)

// A figure is one outcome for each row of a file, kept by the row's language.
type figure struct {
	name     string
	outcomes map[string][]bool
}

func measure(name string, rows []gjson.Result, holds func(gjson.Result) bool) figure {
	f := figure{name, map[string][]bool{}}
	for _, row := range rows {
		outcome := holds(row)
		for _, language := range []string{"all", row.Get("language").Str} {
			f.outcomes[language] = append(f.outcomes[language], outcome)
		}
	}
	return f
}

// facts stores the set's facts in one of their two wordings.
type facts struct {
	user   *sandbox.User
	server *sandbox.Session
	ids    map[string]string // ours, by the set's
}

func (b *bench) facts(u *sandbox.User, field string) facts {
	f := facts{u, u.Serve(), map[string]string{}}
	for _, m := range b.rows("languages", "memories") {
		f.ids[m.Get("id").Str] = f.server.Call("add_memory", sandbox.Object{"text": m.Get(field).Str}).Get("id").Str
	}
	return f
}

func (f facts) found(field string) func(gjson.Result) bool {
	return func(q gjson.Result) bool {
		reply := f.server.Call("search_memories", sandbox.Object{"query": q.Get(field).Str})
		return strings.Contains(reply.Get("results.#.id").Raw, f.ids[q.Get("relevant.0").Str])
	}
}

func (f facts) injected(q gjson.Result) bool {
	return strings.Contains(laterPrompt(f.user, q.Get("id").Str, q.Get("query").Str), f.ids[q.Get("relevant.0").Str])
}

func (f facts) answered(p gjson.Result) bool {
	return laterPrompt(f.user, p.Get("id").Str, p.Get("query").Str) != ""
}

// languages asks about facts in nine languages, with the second model and without it.
func languages(b *bench) {
	queries := b.rows("languages", "queries")
	unrelated := b.rows("languages", "unrelated")
	for _, setting := range []string{"all", "english"} {
		own := b.facts(b.user().With("MEMORIZE_LANGUAGES="+setting), "text")
		english := b.facts(b.user().With("MEMORIZE_LANGUAGES="+setting), "english")
		printFigures("MEMORIZE_LANGUAGES="+setting,
			measure("found, asked in English", queries, own.found("english")),
			measure("found, stored in English", queries, english.found("query")),
			measure("found, same language", queries, own.found("query")),
			measure("found, both in English", queries, english.found("english")),
			measure("injected, same language", queries, own.injected),
			measure("injected, stored in English", queries, english.injected),
			measure("unrelated prompts answered", unrelated, own.answered),
			measure("the same, stored in English", unrelated, english.answered),
		)
		b.cleanUp()
	}
	b.costOfLanguages()
}

// costOfLanguages stores the facts in both wordings, alone and ten to a record, and asks in English and Chinese.
func (b *bench) costOfLanguages() {
	u := b.user()
	var records []sandbox.Object
	for _, field := range []string{"text", "english"} {
		var texts []string
		for _, m := range b.rows("languages", "memories") {
			texts = append(texts, m.Get(field).Str)
			records = append(records, sandbox.Object{"text": m.Get(field).Str})
		}
		for ten := range slices.Chunk(texts, 10) {
			records = append(records, sandbox.Object{"text": strings.Join(ten, " ")})
		}
	}
	questions := b.rows("conversations", "questions")
	asked := func(field string, i int) string { return questions[i%len(questions)].Get(field).Str }
	s := u.Serve()
	for _, r := range records {
		s.Call("add_memory", r)
	}
	printHeader("Cost", "English", "Chinese")
	times := func(name string, fn func(text string)) {
		row := []any{name}
		for _, field := range []string{"query", "zh"} {
			row = append(row, median(101, func(i int) { fn(asked(field, i)) }).Round(100*time.Microsecond))
		}
		printRow(row...)
	}
	times("search over MCP", func(text string) { s.Call("search_memories", sandbox.Object{"query": text}) })
	u.Prompt("later", "ok")
	times("prompt hook, a server running", func(text string) { u.Prompt("later", text) })
	resident := statusMB(s.Cmd.Process.Pid, "VmRSS")
	peak := statusMB(s.Cmd.Process.Pid, "VmHWM")
	s.Close()
	times("prompt hook, no server", func(text string) { u.Prompt("later", text) })
	fmt.Printf("\nThat server has %d MB, and had at most %d MB.\n", resident, peak)
}

func printFigures(title string, figures ...figure) {
	names := slices.Sorted(maps.Keys(figures[0].outcomes))
	header := []any{title}
	for _, name := range names {
		header = append(header, name)
	}
	printHeader(header...)
	for _, f := range figures {
		row := []any{f.name}
		for _, name := range names {
			outcomes := f.outcomes[name]
			passed := len(slices.DeleteFunc(slices.Clone(outcomes), func(ok bool) bool { return !ok }))
			row = append(row, fmt.Sprint(passed, "/", len(outcomes)))
		}
		printRow(row...)
	}
	fmt.Println()
}
