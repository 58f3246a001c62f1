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
var filler = text.Terms("ok okay k yes yeah yep y nope sure fine good great nice perfect cool thanks thank thx " +
	"continue proceed go ahead keep going carry next done stop wait try retry now let lets looks sounds lgtm " +
	"hi hello hey " +
	"好 行 是 对 嗯 继续 谢谢 请 多谢 没问题 你好")

// IsFiller reports whether a prompt has nothing to recall by.
func IsFiller(prompt string) bool {
	return len(prompt) < 200 && !slices.ContainsFunc(text.Terms(prompt), func(t text.Term) bool {
		return !slices.ContainsFunc(filler, func(f text.Term) bool { return f.Key == t.Key })
	})
}

// unaskedLane gives another project's answers a lane of their own, so that
// they cannot crowd this project's out. Its notes and sessions stay there.
func (a Asker) unaskedLane(src Store, scope store.Scope) laneKind {
	switch {
	case scope.Kind == record.Session && !a.Had(src, scope):
		return noLane
	case a.Foreign(src, scope.Project) == "":
		return mainLane
	case scope.Kind == record.QA || scope.Kind == record.Knowledge:
		return foreignLane
	}
	return noLane
}

// Had reports whether a scope's conversations are the asker's own. Those that were captured
// into the personal store, and not sent to it as a shared server, are so under any user id.
func (a Asker) Had(s Store, scope store.Scope) bool {
	if scope.Author == a.User || a.Remote || !s.Personal {
		return scope.Author == a.User
	}
	rows, err := s.DB.List(store.Filter{Scopes: []int64{scope.N}}, store.Position{}, 1)
	if err != nil || len(rows) == 0 {
		return false
	}
	origin := record.OriginOf(rows[0].Metadata)
	return rows[0].ID == record.SessionID(origin.Client, origin.Session)
}

// briefingLane leaves other projects out altogether.
func (a Asker) briefingLane(src Store, scope store.Scope) laneKind {
	if a.unaskedLane(src, scope) == mainLane {
		return mainLane
	}
	return noLane
}

// maxExplained is how many hits that are not injected an explanation has.
const maxExplained = 10

// Unasked returns up to limit records that are good enough to inject, and
// are not among shown. With explain, the best of the others come too, each with a Verdict.
func Unasked(stores []Store, q Query, shown []string, limit int, explain bool) ([]*Hit, error) {
	if IsFiller(q.Text) {
		return nil, nil
	}
	q.Depth = max(DefaultDepth, 2*limit)
	s, err := newSearch(stores, q, q.unaskedLane)
	if err != nil {
		return nil, err
	}
	if !explain {
		s.worthLoading = func(h *Hit) bool { return belowFloor(h) == "" }
	}
	var hits []*Hit
	injected := 0
	err = s.each(func(h *Hit) bool {
		h.Verdict = belowFloor(h)
		switch {
		case !h.Injected():
		case slices.Contains(shown, h.ID):
			h.Verdict = "already shown in this conversation"
		case injected >= limit:
			h.Verdict = fmt.Sprintf("over the limit of %d records", limit)
		default:
			injected++
		}
		if h.Injected() || explain && len(hits)-injected < maxExplained {
			hits = append(hits, h)
		}
		return explain || injected < limit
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
	if h.Injected() && h.Closeness < floor {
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
func Brief(stores []Store, q Query, shown []string) (b Briefing, err error) {
	name := strings.FieldsFunc(q.Projects[0], func(r rune) bool { return r == '/' || r == '\\' })
	q.Text = strings.Join(name[max(len(name)-1, 0):], "") + " project architecture tech stack"
	own := func(kinds ...record.Kind) (*search, error) {
		q.Kinds = kinds
		return newSearch(stores, q, q.briefingLane)
	}

	all, err := own()
	if err != nil {
		return b, err
	}
	b.Pinned, err = all.newest(true, maxBriefed, shown)
	if err != nil {
		return b, err
	}

	sessions, err := own(record.Session)
	if err != nil {
		return b, err
	}
	latest, err := sessions.newest(false, 2, shown)
	if err != nil {
		return b, err
	}
	if len(latest) > 0 {
		b.Latest = latest[0]
	}

	notes, err := own(record.Note, record.Knowledge)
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
	if err != nil {
		return b, err
	}
	// The query ranks nothing that lacks a vector or that the model cannot read.
	unranked, err := notes.newest(false, maxBriefed, shown)
	if err != nil {
		return b, err
	}
	b.Notes = append(b.Notes, unranked...)
	return b, nil
}

// newest takes the last limit records of each lane, and returns those that are not among shown, newest first.
func (s *search) newest(onlyPinned bool, limit int, shown []string) ([]*Hit, error) {
	var hits []*Hit
	for _, l := range s.lanes {
		l.filter.Pinned = onlyPinned
		rows, err := s.stores[l.store].DB.List(l.filter, store.Position{}, limit)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if !slices.Contains(shown, row.ID) {
				hits = append(hits, &Hit{Record: row.Record, Store: l.store})
			}
		}
	}
	slices.SortStableFunc(hits, NewestFirst)
	return hits, nil
}
