package recall

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"memorize/internal/model"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/store"
)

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
	origin := rows[0].Origin
	return rows[0].Conversation() == record.SessionID(origin.Client, origin.Session)
}

// Conversations returns the scopes of the asker's own in this project.
func (a Asker) Conversations(s Store) (own []int64, err error) {
	scopes, err := s.DB.Scopes()
	for _, scope := range scopes {
		if scope.Kind == record.Session && a.unaskedLane(s, scope) == mainLane {
			own = append(own, scope.N)
		}
	}
	return own, err
}

// maxExplained is how many hits that are not injected an explanation has.
const maxExplained = 10

// Unasked returns up to limit records that are good enough to inject, and
// are not among shown. With explain, the best of the others come too, each with a Verdict.
func Unasked(stores []Store, q Query, shown []string, limit int, explain bool) ([]*Hit, error) {
	if terms.IsFiller(q.Text) {
		return nil, nil
	}
	q.Depth = max(DefaultDepth, 2*limit)
	s, err := newSearch(stores, q, q.unaskedLane)
	if err != nil {
		return nil, err
	}
	s.isUnasked = true
	if !explain {
		s.worthLoading = func(h *Hit) bool { return belowFloor(h) == "" }
	}
	var hits []*Hit
	injected := 0
	err = s.each(func(h *Hit) bool {
		h.Verdict = belowFloor(h)
		switch {
		case !h.Injected():
		case h.isAmong(shown):
			h.Verdict = "already shown in this conversation"
		case q.isUnwanted(h):
			h.Verdict = q.Unwanted(h)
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

// isAmong goes for a turn by its best piece,
// if shown has any of its pieces. A hook of the first release sends only ids.
func (h *Hit) isAmong(shown []string) bool {
	if h.talk != nil && slices.ContainsFunc(shown, func(key string) bool { return strings.HasPrefix(key, h.ID+"#") }) {
		return slices.Contains(shown, h.talk.matches[0].key())
	}
	return slices.Contains(shown, h.ID)
}

func belowFloor(h *Hit) string {
	closeness := h.Closeness * (1 + h.lift)
	switch {
	case h.talk != nil:
		return h.talk.verdict()
	case h.isCorrection:
	case h.Foreign != "" && closeness < model.ForeignFloor:
		return fmt.Sprintf("below the floor of %.2f for another project", model.ForeignFloor)
	case closeness < model.Floor && h.rare == "":
		return fmt.Sprintf("below the floor of %.2f", model.Floor)
	}
	return ""
}

// Why says why a hit from Unasked is in or out.
func (h *Hit) Why() string {
	switch {
	case !h.Injected():
		return h.Verdict
	case h.talk != nil:
		return "shares enough words of a subject with what the agent said"
	case h.isCorrection:
		return "is much like an older record that matches"
	case h.Closeness >= model.Floor:
		return "reaches the floor"
	case h.rare != "":
		return "has the rare string " + h.rare
	}
	return "reaches the floor with the words that it shares"
}

// Reason is Why in a plain sentence, with the figure that decided.
func (h *Hit) Reason() string {
	need := model.Floor
	from := ""
	if h.Foreign != "" {
		need = model.ForeignFloor
		from = " from another project"
	}
	closeness := math.Floor(h.Closeness*(1+h.lift)*100) / 100 // rounding up would show a miss as enough
	switch {
	case h.talk != nil && h.Injected():
		return "The prompt shares enough telling words with what the agent said in this conversation."
	case h.talk != nil && h.Verdict == h.talk.verdict() && h.talk.evidence < 1:
		return "The prompt shares too few telling words with what agents said in earlier conversations."
	case !h.Injected() && (h.talk != nil || belowFloor(h) == ""):
		return "It matches, but is left out: " + h.Verdict + "."
	case !h.Injected():
		return fmt.Sprintf("It is not close enough to the prompt: %.2f, where a record%s needs %.2f.",
			closeness, from, need)
	case h.isCorrection:
		return "It is a newer record that is much like one that matches, and may correct that."
	case closeness < need && h.rare != "":
		return "It has the rare name " + h.rare + " from the prompt, which is enough by itself."
	}
	return fmt.Sprintf("It is close enough to the prompt: %.2f, where a record%s needs %.2f.", closeness, from, need)
}
