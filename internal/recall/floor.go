package recall

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/store"
)

const (
	floor        = 0.50
	foreignFloor = 0.60
	keywordFloor = 0.35 // the overlap of words that counts as a cosine of floor
)

// filler is what a prompt says when it only tells the agent to go on.
var filler = text.Terms("ok okay k yes yeah yep y nope sure fine good great nice perfect cool thanks thank thx continue proceed go ahead keep going carry next done stop wait try retry now let lets looks sounds lgtm hi hello hey " +
	"好 行 是 对 嗯 继续 谢谢 请 多谢 没问题 你好")

// IsFiller reports whether a prompt has nothing to recall by.
func IsFiller(prompt string) bool {
	return len(prompt) < 200 && !slices.ContainsFunc(text.Terms(prompt), func(t text.Term) bool {
		return !slices.ContainsFunc(filler, func(f text.Term) bool { return f.Key == t.Key })
	})
}

// unaskedLane gives another project's answers a lane of their own, so that
// they cannot crowd this project's out. Its notes and sessions stay there.
func (a Asker) unaskedLane(src Source, scope store.Scope) int {
	switch {
	case scope.Kind == record.Session && scope.Author != a.User:
		return 0
	case a.Foreign(src, scope.Project) == "":
		return 1
	case scope.Kind == record.QA || scope.Kind == record.Knowledge:
		return 2
	}
	return 0
}

// Unasked returns up to limit records that are good enough to inject, and
// are not among shown. With explain, the best of the others come too, each with a Verdict.
func Unasked(sources []Source, q Query, shown []string, limit int, explain bool) ([]*Hit, error) {
	if IsFiller(q.Text) {
		return nil, nil
	}
	q.Depth = max(DefaultDepth, 2*limit)
	s, err := newSearch(sources, q, q.unaskedLane)
	if err != nil {
		return nil, err
	}
	if !explain {
		s.worthLoading = func(h *Hit) bool { return belowFloor(h) == "" }
	}
	var hits []*Hit
	in := 0
	err = s.each(func(h *Hit) bool {
		switch h.Verdict = belowFloor(h); {
		case h.Verdict != "":
		case slices.Contains(shown, h.ID):
			h.Verdict = "already shown in this conversation"
		case in >= limit:
			h.Verdict = fmt.Sprintf("over the limit of %d records", limit)
		default:
			in++
		}
		if h.Verdict == "" || explain && len(hits)-in < 10 {
			hits = append(hits, h)
		}
		return explain || in < limit
	})
	return hits, err
}

func belowFloor(h *Hit) string {
	switch {
	case h.Foreign != "" && h.Closeness < foreignFloor:
		return fmt.Sprintf("below the floor of %.2f for another project", foreignFloor)
	case h.Closeness < floor && h.rare == "":
		return fmt.Sprintf("below the floor of %.2f", floor)
	}
	return ""
}

// Why says why a hit from Unasked is in or out.
func (h *Hit) Why() string {
	if h.Verdict == "" && h.Closeness < floor {
		return "has the rare string " + h.rare
	}
	return cmp.Or(h.Verdict, "reaches the floor")
}

// Briefing is what the first prompt of a conversation gets, whatever it says.
type Briefing struct {
	Pinned, Notes []*Hit
	Latest        *Hit // the project's last conversation, or nil
}

// maxBriefed is more than any budget has room for.
const maxBriefed = 40

// Brief gathers the briefing for q's asker, without the records in shown. It ignores q.Text.
func Brief(sources []Source, q Query, shown []string) (b Briefing, err error) {
	name := strings.FieldsFunc(q.Projects[0], func(r rune) bool { return r == '/' || r == '\\' })
	q.Text = strings.Join(name[max(len(name)-1, 0):], "") + " project architecture tech stack"
	own := func(kinds ...record.Kind) *search {
		q.Kinds = kinds
		s, failure := newSearch(sources, q, func(src Source, scope store.Scope) int { return q.unaskedLane(src, scope) % 2 })
		err = cmp.Or(err, failure)
		return s
	}
	newest := func(s *search, pinned bool, limit int) (hits []*Hit) {
		for i := 0; err == nil && i < len(s.lanes); i++ {
			l := s.lanes[i]
			l.filter.Pinned = pinned
			var rows []*store.Row
			rows, err = sources[l.source].DB.List(l.filter, store.Position{}, limit)
			for _, row := range rows {
				if !slices.Contains(shown, row.ID) {
					hits = append(hits, &Hit{Record: row.Record, Source: l.source})
				}
			}
		}
		slices.SortStableFunc(hits, func(a, b *Hit) int {
			return cmp.Compare(store.PositionOf(&b.Record).Created, store.PositionOf(&a.Record).Created)
		})
		return hits
	}
	b.Pinned = newest(own(), true, maxBriefed)
	if sessions := newest(own(record.Session), false, 2); len(sessions) > 0 {
		b.Latest = sessions[0]
	}
	notes := own(record.Note, record.Knowledge)
	if err != nil {
		return b, err
	}
	notes.Depth = maxBriefed
	err = notes.each(func(h *Hit) bool {
		if !slices.Contains(shown, h.ID) {
			h.span, h.terms = text.Span{}, nil // a note's start says what it is about
			b.Notes = append(b.Notes, h)
		}
		return len(b.Notes) < maxBriefed
	})
	// The query ranks nothing that lacks a vector or that the model cannot read.
	b.Notes = append(b.Notes, newest(notes, false, maxBriefed)...)
	return b, err
}
