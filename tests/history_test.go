package tests

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

var histories = flag.Int("histories", 4, "how many random histories to try")

// Each text is written once, so in the end a record is live exactly if nobody deleted or edited it.
func TestRandomHistoriesConverge(t *testing.T) {
	for seed := range uint64(*histories) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			first, _ := newTeam(t)
			clones := []*user{first, clone(t, first), clone(t, first)}
			clones[1].Run("init") // the third has no driver
			live, removed := map[string]bool{}, []map[string]bool{{}, {}, {}}
			for step := range 50 {
				at := random.IntN(3)
				u, text := clones[at], fmt.Sprint("text ", step)
				visible := texts(u)
				for _, seen := range visible {
					if removed[at][seen] {
						t.Fatalf("step %d: %q is back on clone %d", step, seen, at)
					}
				}
				pick := func() (id, text string) {
					text = visible[random.IntN(len(visible))]
					return u.JSON("list", "--limit", "1000").Get(fmt.Sprintf("results.#(text==%q).id", text)).Str, text
				}
				switch action := random.IntN(12); {
				case action < 3 || len(visible) == 0:
					add(u, text, "--topic", fmt.Sprint("topic ", random.IntN(4)))
					live[text] = true
				case action < 5:
					id, old := pick()
					u.Run("edit", id, text)
					delete(live, old)
					live[text], removed[at][old] = true, true
				case action < 6:
					id, old := pick()
					u.Run("forget", id)
					delete(live, old)
					removed[at][old] = true
				case action < 7:
					id, _ := pick()
					u.Run("edit", id, "--pin")
				case action < 8:
					u.Git([][]string{{"reset", "--hard"}, {"stash"}}[random.IntN(2)]...)
				case action < 9:
					u.Commit()
				default:
					u.Commit()
					pull(u, clones[(at+1+random.IntN(2))%3])
				}
			}
			for _, u := range clones {
				u.Run("sync")
				u.Commit()
			}
			for _, pair := range [][2]int{{0, 1}, {0, 2}, {1, 0}, {2, 0}} {
				pull(clones[pair[0]], clones[pair[1]])
			}
			for _, u := range append(clones, clone(t, first)) {
				holds(t, u, slices.Collect(maps.Keys(live))...)
				equal(t, u.Run("export"), first.Run("export"))
			}
		})
	}
}
