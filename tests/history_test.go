package tests

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	histories = flag.Int("histories", 4, "how many random histories to try")
	firstSeed = flag.Uint64("seed", 0, "of the first random history")
)

// A history writes each text once, so in the end a record is live exactly if nobody deleted or edited it.
type history struct {
	t        *testing.T
	random   *rand.Rand
	clones   []*user
	live     map[string]bool
	seen     []map[string]bool // by clone: true for its own writes, and false for what it has removed
	chosen   map[string]bool   // the side of a dispute that someone kept, which beats another clone's removal of it
	imports  [][]object
	backups  []string
	sections [3]string // of each clone's document
}

func TestRandomHistoriesConverge(t *testing.T) {
	for i := range uint64(*histories) {
		t.Run(fmt.Sprint("seed ", *firstSeed+i), func(t *testing.T) {
			first, _ := newTeam(t)
			h := &history{
				t:      t,
				random: rand.New(rand.NewPCG(*firstSeed+i, 0)),
				clones: []*user{first, clone(t, first), clone(t, first)},
				live:   map[string]bool{},
				chosen: map[string]bool{},
				seen:   []map[string]bool{{}, {}, {}},
			}
			h.clones[1].Run("init") // the third has no driver
			for step := range 40 {
				h.step(h.random.IntN(3), fmt.Sprint("text ", step))
			}
			h.converge()
		})
	}
}

func (h *history) step(at int, text string) {
	u := h.clones[at]
	if h.random.IntN(2) == 0 {
		h.useGit(at, text)
		return
	}
	records := u.JSON("list", "--limit", "1000").Get("results")
	visible := stringsAt(records, "#.text")
	for known, isOwn := range h.seen[at] {
		if isOwn && h.live[known] && !slices.Contains(visible, known) || !isOwn && !h.chosen[known] && slices.Contains(visible, known) {
			h.t.Fatalf("before %s, clone %d has %q, and is wrong about %q", text, at, visible, known)
		}
	}
	action := h.random.IntN(14)
	if action < 3 || len(visible) == 0 {
		add(u, text, "--topic", fmt.Sprint("topic ", h.random.IntN(4)))
		h.wrote(at, text)
		return
	}
	picked := records.Array()[h.random.IntN(len(visible))]
	id := picked.Get("id").Str
	for _, rival := range stringsAt(picked, "disputed") {
		if action == 4 || action == 9 {
			h.chosen[records.Get(`#(id=="`+rival+`").text`).Str] = true
		}
	}
	switch action {
	case 3:
		u.Run("edit", id, text)
		h.wrote(at, text)
		h.removed(at, picked.Get("text").Str)
	case 4:
		u.Run("forget", id)
		h.removed(at, picked.Get("text").Str)
	case 5:
		u.Run("edit", id, "--pin")
	case 8:
		u.Run("topics", "rename", picked.Get("topic").Str, fmt.Sprint("topic ", h.random.IntN(6)))
	case 9:
		u.Run("forget", "--purge", id)
		h.removed(at, picked.Get("text").Str)
	case 10:
		h.backups = append(h.backups, u.Path("../"+text))
		u.Run("backup", u.Path("../"+text))
	case 11: // any clone's, however old
		if len(h.backups) > 0 {
			u.Run("import", h.backups[h.random.IntN(len(h.backups))])
		}
	case 12: // each clone has a document of one name, which is never committed
		h.sections[at] += "# " + text + "\n\nabout " + text + "\n"
		h.wrote(at, "notes › "+text+"\n\nabout "+text)
		fallthrough
	case 13:
		u.Write("../notes.md", h.sections[at]+"# End\n\n")
		u.Try("import", "../notes.md") // it may have no text as yet
	case 6:
		h.imports = append(h.imports, []object{{"text": text, "created_at": "2026-01-01"}})
		h.wrote(at, text)
		fallthrough
	default: // every file again, which must revive nothing
		u.Import(slices.Concat(h.imports...))
	}
}

func (h *history) wrote(at int, text string) {
	h.live[text] = true
	h.seen[at][text] = true
}

func (h *history) removed(at int, text string) {
	delete(h.live, text)
	h.seen[at][text] = false
}

// useGit runs no memorize where it need not, so that one sync has several moves to make sense of.
func (h *history) useGit(at int, text string) {
	u := h.clones[at]
	other := h.clones[(at+1+h.random.IntN(2))%3]
	switch h.random.IntN(12) {
	case 0:
		u.Git("stash")
	case 1:
		u.Git("reset", "--hard")
	case 2:
		u.Git("reset", "--hard")
		u.Git("clean", "-fdx")
	case 3:
		u.Commit()
		h.maybeLook(u)
		u.Git("reset", []string{"--hard", "--soft", "--mixed"}[h.random.IntN(3)], "HEAD~")
	case 4:
		u.Commit()
		u.Finish(u.Program("git", "rebase", "--exec", "false", "HEAD~"), "") // it stops
		add(u, text)
		h.wrote(at, text)
		u.Commit()
		h.maybeLook(u)
		u.Git("rebase", "--abort")
	case 5:
		u.Git("worktree", "add", "-q", "--detach", "../tree")
		add(u.In("../tree"), text)
		h.wrote(at, text)
		u.Git("worktree", "remove", "--force", "../tree")
	case 6:
		u.Commit()
	case 7, 8:
		u.Commit()
		rebase(u, other)
	default:
		u.Commit()
		pull(u, other)
	}
}

func (h *history) maybeLook(u *user) {
	if h.random.IntN(2) == 0 {
		u.Run("list")
	}
}

// rebase pulls, and repairs each conflict as the docs say.
func rebase(u, from *user) {
	next := u.Program("git", "pull", "-q", "--rebase", from.Dir, "main")
	for range 100 {
		if u.Finish(next, "").Status == 0 {
			return
		}
		u.Run("sync")
		u.Git("add", "-A")
		next = u.Program("git", "-c", "core.editor=true", "rebase", "--continue")
	}
	u.Fatalf("the rebase does not end")
}

func (h *history) converge() {
	for _, u := range h.clones {
		u.Run("sync")
		u.Commit()
	}
	for _, pair := range [][2]int{{0, 1}, {0, 2}, {1, 0}, {2, 0}} {
		pull(h.clones[pair[0]], h.clones[pair[1]])
	}
	want := h.clones[0].Run("export")
	for text := range h.chosen {
		if strings.Contains(want, strconv.Quote(text)) {
			h.live[text] = true
		}
	}
	for _, u := range append(h.clones, clone(h.t, h.clones[0])) {
		holds(h.t, u, slices.Collect(maps.Keys(h.live))...)
		equal(h.t, u.Run("export"), want)
	}
}
