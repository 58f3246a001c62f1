package main

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"memorize/internal/passage"
	"memorize/internal/sandbox"
	"memorize/internal/text"
)

// bulk compares an import with embedding the same passages and nothing else, on every core.
func bulk(b *bench) {
	records := b.scale(10_000)
	model := b.model()
	alone := timed(func() {
		var group errgroup.Group
		group.SetLimit(runtime.NumCPU())
		for _, r := range records {
			question := r["question"].(string)
			body := question + "\n" + r["answer"].(string)
			texts := []string{question}
			for _, span := range passage.Cut(body) {
				texts = append(texts, body[span.Start:span.Stop])
			}
			for _, s := range texts {
				group.Go(func() error {
					_, err := model.Embed(s)
					return err
				})
			}
		}
		if err := group.Wait(); err != nil {
			b.Fatalf("%v", err)
		}
	})
	u := b.user()
	whole := timed(func() { u.Import(records) })

	searches := searchesDuringImport(b.user(), records)
	printHeader("10,000 pairs", fmt.Sprint(runtime.NumCPU(), " cores"))
	printRow("embedding alone", alone.Round(100*time.Millisecond))
	share := percent(int(alone.Milliseconds()), int(whole.Milliseconds()))
	printRow("`memorize import`", fmt.Sprint(whole.Round(100*time.Millisecond), ", ", share, " of that speed"))
	at := func(percentile int) string { return brief(searches[(len(searches)-1)*percentile/100]) }
	printRow(fmt.Sprint(len(searches), " searches during an import: median, 95th percentile, slowest"),
		at(50)+", "+at(95)+", "+at(100))

	s := b.withRecords(b.user(), 10_000).Serve()
	s.Call("search_memories", sandbox.Object{"query": someQuery})
	clustering := timed(func() { s.Call("merge_knowledge", nil) })
	printRow("clustering for `merge_knowledge`", clustering.Round(10*time.Millisecond))
	var resident []any
	for i, r := range b.rows("bug-duplicates", "queries") {
		for part := range 5 {
			body := r.Get("query").Str + " " + r.Get("query_body").Str
			s.Call("search_memories", sandbox.Object{"query": text.Clip(body, 20+(i*5+part)*7%1200)})
		}
		if i%200 == 0 {
			resident = append(resident, statusMB(s.Cmd.Process.Pid, "VmRSS"))
		}
	}
	printRow("resident MB, every 1,000 searches of mixed length", resident)
}

// searchesDuringImport returns sorted times. It goes on until every vector is
// there, since a running server may take the embedding over from the command.
func searchesDuringImport(u *sandbox.User, records []sandbox.Object) (times []time.Duration) {
	s := u.Serve()
	search := func() (notice string) {
		return s.Call("search_memories", sandbox.Object{"query": someQuery}).Get("notice").Str
	}
	search()
	done := make(chan struct{}, 1)
	go func() {
		u.Import(records)
		done <- struct{}{}
	}()
	for busy := true; busy; {
		importing := len(done) == 0
		start := time.Now()
		notice := search()
		times = append(times, time.Since(start))
		busy = importing || notice != ""
		time.Sleep(100 * time.Millisecond)
	}
	slices.Sort(times)
	return times
}
