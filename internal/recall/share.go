package recall

import (
	"cmp"
	"slices"
	"strings"

	"memorize/internal/text"
)

// A Layout says what hits cost in a reply or a block, in bytes.
type Layout struct {
	Room int
	// Beside is what a hit takes besides its excerpt, and Indent what each line of that does.
	Beside func(*Hit) int
	Indent int
	// Least is what each conversation gets before the best gets more.
	Least int
}

// Shares divides the room. Short records leave their part to long ones, and the
// conversations' parts together go to the best quotes, whichever has them.
func (l Layout) Shares(hits []*Hit) []int {
	sizes := make([]int, len(hits))
	for i, h := range hits {
		sizes[i] = l.Beside(h) + l.size(h.Text)
		if h.talk != nil {
			sizes[i] = l.Room
		}
	}
	share := text.FairShare(sizes, l.Room)
	type claim struct {
		quote
		hit int
	}
	var claims []claim
	shares := make([]int, len(hits))
	pool := 0
	for i, h := range hits {
		if h.talk == nil {
			shares[i] = share
			continue
		}
		shares[i] = l.Least
		pool += share - l.Least
		for _, q := range h.talk.plan() {
			claims = append(claims, claim{q, i})
		}
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(b.urgency, a.urgency) })
	wanted := make([]int, len(hits))
	for _, c := range claims {
		if wanted[c.hit] == 0 {
			wanted[c.hit] = l.Beside(hits[c.hit])
		}
		wanted[c.hit] += c.size() + l.Indent*(strings.Count(c.said, "\n")+1)
		more := min(max(wanted[c.hit]-shares[c.hit], 0), max(pool, 0))
		shares[c.hit] += more
		pool -= more
	}
	return shares
}

func (l Layout) size(s string) int { return len(s) + l.Indent*strings.Count(s, "\n") }
