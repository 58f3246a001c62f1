package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"memorize/internal/config"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/inject"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// The shares of routine prompts that may get a pointer, and a quote.
const (
	pointedRoutine = 0.08
	quotedRoutine  = 0.03
)

// quotedShare is not fitted. A lower one gives more answers, and costs more bytes.
const quotedShare = 0.45

// samples has the evidence of a project's prompts, by the file that they are from.
type samples map[string][]rank.Evidence

// fitGate fits the scale for conversations on two projects, and tries it on the third.
func fitGate(b *bench) {
	sets := []string{"conversations", "projects/amytis", "projects/cee"}
	var all []samples
	for _, set := range sets {
		all = append(all, b.samplesOf(set))
	}
	printHeader("Left out", "Scale", "its tasks: pointed, quoted", "its routine prompts", "unrelated prompts")
	for i, set := range sets {
		s := fitScale(slices.Delete(slices.Clone(all), i, i+1))
		row := []any{path.Base(set), fmt.Sprintf("%.2f", s)}
		for _, kind := range []string{"tasks", "routine", "unrelated"} {
			row = append(row, fmt.Sprintf("%.2f, %.2f", passing(s, s.Point, all[i][kind]), passing(s, s.Quote, all[i][kind])))
		}
		printRow(row...)
	}
}

func passing(s inject.Scale, floor float64, all []rank.Evidence) float64 {
	passed := slices.DeleteFunc(slices.Clone(all), func(e rank.Evidence) bool { return s.Worth(e) <= floor || floor == s.Quote && e.Share < s.Share })
	return float64(len(passed)) / float64(len(all))
}

// fitScale tries a grid of weights. The floors are where few enough routine prompts pass.
// With more weight on words, unrelated prompts pass in a small store.
func fitScale(projects []samples) (best inject.Scale) {
	most := math.Inf(-1)
	for _, words := range []float64{0.2, 0.3, 0.4} {
		for _, crowd := range []float64{0, 0.05, 0.1, 0.15, 0.2} {
			for _, texts := range []float64{0, 0.02, 0.04, 0.06} {
				s := withFloors(inject.Scale{Words: words, Crowd: crowd, Texts: texts, Share: quotedShare}, projects)
				if gain := gainOf(s, projects); gain > most {
					best = s
					most = gain
				}
			}
		}
	}
	return best
}

func withFloors(s inject.Scale, projects []samples) inject.Scale {
	var worths, quotable []float64
	for _, p := range projects {
		for _, e := range p["routine"] {
			worths = append(worths, s.Worth(e))
			if e.Share >= s.Share {
				quotable = append(quotable, s.Worth(e))
			}
		}
	}
	floor := func(of []float64, share float64) float64 {
		slices.Sort(of)
		return of[len(of)-1-int(share*float64(len(worths)))]
	}
	s.Point = floor(worths, pointedRoutine)
	s.Quote = max(floor(quotable, quotedRoutine), s.Point+0.01)
	return s
}

// gainOf counts an unrelated prompt that passes as three tasks that do not. Otherwise a prompt's mere length would win.
func gainOf(s inject.Scale, projects []samples) (gain float64) {
	for _, p := range projects {
		for _, floor := range []float64{s.Point, s.Quote} {
			gain += passing(s, floor, p["tasks"]) - 3*passing(s, floor, p["unrelated"])
		}
	}
	return gain
}

// samplesOf ranks each real prompt against what was said before it, and each question against all.
func (b *bench) samplesOf(set string) samples {
	u := b.user()
	defer b.cleanUp()
	said := map[string]time.Time{}
	for _, transcript := range b.copyTranscripts(u, set, 0) {
		for line := range strings.Lines(u.Read(transcript)) {
			said[gjson.Get(line, "uuid").Str] = gjson.Get(line, "timestamp").Time()
		}
	}
	u.Run("import", "--history")
	cache, err := os.UserCacheDir()
	u.Check(errors.Join(err, os.Setenv("XDG_CACHE_HOME", cache), os.Setenv("HOME", u.Path("~/"))))
	cfg, err := config.Load(u.Dir, config.Flags{})
	u.Check(err)
	pool := workspace.Open(cfg, workspace.Command, workspace.Progress{})
	defer pool.Close()
	all := samples{}
	add := func(kind string, q rank.Query) {
		q.Depth = rank.DefaultDepth
		q.Unasked = true
		ranking, _, err := workspace.Call(context.Background(), pool, view.Caller{}, browse.Rank, q)
		u.Check(err)
		if best := ranking.Peek(); best != nil {
			all[kind] = append(all[kind], best.Evidence)
		}
	}
	addReal := func(kind, file string) {
		for _, row := range b.rows(set, file) {
			q := rank.Query{Text: row.Get("prompt").Str, Asking: record.SessionID("claude", row.Get("conversation").Str)}
			if set != "conversations" { // whose routine prompts are measured against all
				q.Until = said[row.Get("message").Str]
			}
			add(kind, q)
		}
	}
	for _, row := range b.rows(set, "questions") {
		add("tasks", rank.Query{Text: row.Get("prompt").Str})
		add("tasks", rank.Query{Text: row.Get("query").Str})
	}
	for _, row := range b.rows("stackfaq", "queries") {
		add("unrelated", rank.Query{Text: row.Get("query").Str})
	}
	addReal("routine", "routine")
	if set != "conversations" {
		addReal("tasks", "natural")
	}
	return all
}
