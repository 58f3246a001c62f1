package cite

import (
	"strings"

	"memorize/internal/record"
)

// Touch is a file that an agent has read or changed.
type Touch struct {
	Path    string `json:"path"` // from the project's root
	First   int    `json:"first,omitempty"`
	Last    int    `json:"last,omitempty"` // zero if the lines are not known
	Changed bool   `json:"changed,omitempty"`
	Wrote   string `json:"-"` // the text that an edit put in, which tells the lines
}

// Nearness says how closely a citation concerns a Touch.
type Nearness int

// The farthest is first.
const (
	ByPattern Nearness = iota
	OtherLines
	WholeFile
	SomeLines // and which were touched is not known
	SameLines
	Outdated // the file was changed, and the citation holds no longer
)

// Near returns the citation of r that is nearest to t, with the numbers that its lines have now.
func (k *Checker) Near(r *record.Record, t Touch) (place string, nearest Nearness) {
	place = t.Path
	for _, c := range r.Cited() {
		if c.Path != t.Path {
			continue
		}
		now, isSame := k.same(c)
		cited, hasLines := spanOf(now.Lines)
		nearness := WholeFile
		switch {
		case t.Changed && !isSame:
			nearness = Outdated
		case hasLines:
			nearness = k.nearLines(cited, t, c.Hash != "")
		}
		if nearness > nearest {
			place = now.String()
			nearest = nearness
		}
	}
	return place, nearest
}

func (k *Checker) nearLines(cited span, t Touch, isAtHand bool) Nearness {
	if t.Wrote != "" && isAtHand {
		if before, _, isThere := strings.Cut(k.file(t.Path).content, t.Wrote); isThere {
			t.First = strings.Count(before, "\n") + 1
			t.Last = t.First + strings.Count(t.Wrote, "\n")
		}
	}
	switch {
	case t.Last == 0:
		return SomeLines
	case cited.first <= t.Last && t.First <= cited.last:
		return SameLines
	}
	return OtherLines
}
