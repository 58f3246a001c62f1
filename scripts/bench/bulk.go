package main

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"memorize/internal/sandbox"
	"memorize/internal/text"
)

// bulk compares an import with embedding the same passages and nothing else, on every core.
func bulk(b *bench) {
	records, model := b.scale(10_000), b.model()
	e := b.unit(model)
	alone := median(1, func(int) {
		var group errgroup.Group
		group.SetLimit(runtime.NumCPU())
		for _, r := range records {
			question := r["question"].(string)
			body := question + "\n" + r["answer"].(string)
			texts := []string{question}
			for _, span := range text.Passages(body) {
				texts = append(texts, body[span.Start:span.Stop])
			}
			for _, s := range texts {
				group.Go(func() error { _, err := model.Embed(s); return err })
			}
		}
		if err := group.Wait(); err != nil {
			b.Fatalf("%v", err)
		}
	})
	u := b.user()
	whole := median(1, func(int) { u.Import(records) })

	u = b.user()
	s := u.Serve()
	done := make(chan struct{})
	go func() { u.Import(records[:3000]); close(done) }()
	var searches []time.Duration
	for importing := true; importing; {
		select {
		case <-done:
			importing = false
		case <-time.After(100 * time.Millisecond):
			searches = append(searches, median(1, func(int) { s.Call("search_memories", sandbox.Object{"query": twentyTokens}) }))
		}
	}
	slices.Sort(searches)
	printHeader("10,000 pairs", fmt.Sprint(runtime.NumCPU(), " cores"))
	printRow("embedding alone", alone.Round(100*time.Millisecond))
	printRow("`memorize import`", fmt.Sprint(whole.Round(100*time.Millisecond), ", ", percent(int(alone.Milliseconds()), int(whole.Milliseconds())), " of that speed"))
	printRow("search during an import, median and 95th percentile",
		fmt.Sprintf("%.1f E, %.1f E", float64(searches[len(searches)/2])/float64(e), float64(searches[len(searches)*95/100])/float64(e)))

	s = b.project(10_000).Serve()
	s.Call("search_memories", sandbox.Object{"query": twentyTokens})
	printRow("clustering for `merge_knowledge`", median(1, func(int) { s.Call("merge_knowledge", nil) }).Round(10*time.Millisecond))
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
