package edit

import (
	"cmp"
	"slices"

	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/store"
)

// An Effect is what a change does to one record, whose id and store may change with it.
type Effect struct {
	Before, After *view.Item // either is nil if the record is not live then
}

// Effects returns those of the call's change, from inside its write.
func Effects(w *workspace.Workspace, changes workspace.Changes) (all []Effect, err error) {
	for _, s := range w.Stores {
		if changes[s] == nil {
			continue
		}
		events, err := changes[s].History().Events(w.Change)
		if err != nil {
			return nil, err
		}
		isListed := map[string]bool{store.TurnsEvent: true}
		for _, event := range events {
			if isListed[event.ID] {
				continue
			}
			isListed[event.ID] = true
			now, err := changes[s].Get(event.ID)
			if err != nil {
				return nil, err
			}
			var e Effect
			if event.Before != nil {
				e.Before = w.Item(workspace.Row{Row: &store.Row{Record: *event.Before, Present: now.Present}, Store: s})
			}
			if now.Live {
				e.After = w.Item(workspace.Row{Row: now, Store: s})
			}
			all = append(all, e)
		}
	}
	return joinVersions(all), nil
}

// joinVersions makes one effect of a record's going and the coming of its next version.
func joinVersions(all []Effect) []Effect {
	arrivals := map[string]*Effect{}
	for i, e := range all {
		if e.Before == nil && e.After != nil {
			arrivals[e.After.Family()] = &all[i]
			arrivals[e.After.Replaces] = &all[i]
		}
	}
	// The version that was replaced goes before a rival of the same family.
	for _, keyOf := range []func(*view.Item) string{func(it *view.Item) string { return it.ID }, (*view.Item).Family} {
		for i, e := range all {
			if e.Before == nil || e.After != nil {
				continue
			}
			if next := arrivals[keyOf(e.Before)]; next != nil && next.Before == nil {
				next.Before = e.Before
				all[i] = Effect{}
			}
		}
	}
	return slices.DeleteFunc(all, func(e Effect) bool { return cmp.Or(e.Before, e.After) == nil })
}
