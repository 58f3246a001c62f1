package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"memorize/internal/sandbox"
)

// both holds something once for each program: the one to compare with, and then today's.
type both[T any] [2]T

const (
	other = iota
	today
)

// users returns a user of each program, each with a home and a project of their own.
// Unless AGAINST names another binary, today's is set against itself, which shows the noise.
func (b *bench) users() both[*sandbox.User] {
	own := b.user()
	return both[*sandbox.User]{sandbox.New(b, cmp.Or(os.Getenv("AGAINST"), own.Binary)), own}
}

func timed(fn func()) time.Duration {
	start := time.Now()
	fn()
	return time.Since(start)
}

func middle(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func median(runs int, fn func(i int)) time.Duration {
	times := make([]time.Duration, runs)
	for i := range times {
		times[i] = timed(func() { fn(i) })
	}
	return middle(times)
}

// inTurn returns the median of what each side measures. They take turns, since a machine's speed drifts.
func inTurn(runs int, measure func(side, i int) time.Duration) both[time.Duration] {
	var times both[[]time.Duration]
	for i := range runs {
		for _, side := range []int{i % 2, 1 - i%2} {
			times[side] = append(times[side], measure(side, i))
		}
	}
	return both[time.Duration]{middle(times[0]), middle(times[1])}
}

// race is inTurn for the time that all of fn takes.
func race(runs int, fn func(side, i int)) both[time.Duration] {
	return inTurn(runs, func(side, i int) time.Duration {
		return timed(func() { fn(side, i) })
	})
}

// ratio gives the second time, and how many times the first it is.
func ratio(times both[time.Duration]) string {
	return fmt.Sprintf("%s (%.2f×)", brief(times[1]), float64(times[1])/float64(times[0]))
}

func brief(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d >= 10*time.Millisecond:
		return strconv.FormatInt(d.Round(time.Millisecond).Milliseconds(), 10) + " ms"
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}

// table keeps its rows in the order of their first cell.
type table struct {
	names []string
	cells map[string][]any
}

func (t *table) add(name string, cell any) {
	if t.cells == nil {
		t.cells = map[string][]any{}
	}
	if t.cells[name] == nil {
		t.names = append(t.names, name)
	}
	t.cells[name] = append(t.cells[name], cell)
}

func (t *table) print(header ...any) {
	printHeader(header...)
	for _, name := range t.names {
		printRow(append([]any{name}, t.cells[name]...)...)
	}
}
