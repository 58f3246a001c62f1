package recall

import (
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/internal/text"
	"memorize/store"
)

// A lane is the part of one store that gets candidates of its own.
type lane struct {
	store  int
	filter store.Filter
}

// A laneKind says which of its store's lanes a scope is in.
type laneKind int

const (
	noLane laneKind = iota // the scope is left out
	mainLane
	foreignLane // other projects' answers
	turnLane
	laneKinds
)

// newSearch sorts the scopes into lanes by laneOf.
func newSearch(stores []Store, q Query, laneOf func(Store, store.Scope) laneKind) (*search, error) {
	s := &search{Query: q, stores: stores}
	s.Text = text.Ends(s.Text, maxQueryBytes)
	s.keys.wanted = terms.Of(s.Text)
	s.keys.wanted = s.keys.wanted[:min(len(s.keys.wanted), maxTerms)]
	for i, src := range stores {
		scopes, err := src.DB.Scopes()
		if err != nil {
			return nil, err
		}
		s.scopes = append(s.scopes, map[int64]store.Scope{})
		var lanes [laneKinds][]int64
		for _, scope := range scopes {
			s.scopes[i][scope.N] = scope
			kind := noLane
			if q.Takes(q.Asker, src, scope) {
				kind = laneOf(src, scope)
			}
			if scope.Kind != record.Session {
				s.keys.records += scope.Live
			} else if kind != noLane {
				kind = turnLane
			}
			lanes[kind] = append(lanes[kind], scope.N)
		}
		for kind := mainLane; kind < laneKinds; kind++ {
			l := lane{i, store.Filter{Topic: q.Topic, Narrowing: q.Narrowing, Scopes: lanes[kind]}}
			switch {
			case len(lanes[kind]) == 0:
			case kind == turnLane:
				s.turnLanes = append(s.turnLanes, newTurnSearch(s, l))
			case len(lanes[kind]) == len(scopes):
				l.filter.Scopes = nil
				fallthrough
			default:
				s.lanes = append(s.lanes, l)
			}
		}
	}
	return s, nil
}
