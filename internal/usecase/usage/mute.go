package usage

import (
	"maps"
	"slices"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/usecase/browse"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/store"
)

// Mute keeps records out of the caller's injections, or lets them in again. A turn takes its conversation along.
// It returns their full ids.
func Mute(w *workspace.Workspace, refs []workspace.Ref, on bool) ([]string, error) {
	rows, err := workspace.Gather(refs, w.Current)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, row := range rows {
		names = record.Union(names, []string{row.Conversation()})
	}
	mutes, err := w.Mutes()
	if err != nil {
		return nil, err
	}
	var earlier []store.Mute
	for _, m := range mutes {
		now, err := w.MutedBy(m)
		if err != nil {
			return nil, err
		}
		if record.Intersect(now, names) {
			earlier = append(earlier, m)
		}
	}
	return names, w.WriteTo(w.Personal(), "", func(change *replica.Change) error {
		for _, m := range earlier {
			change.DropMute(m)
		}
		for _, id := range names {
			if on {
				change.AddMute(store.Mute{User: w.Caller.User, ID: id})
			}
		}
		return nil
	})
}

// Muted lists what the caller has muted.
func Muted(w *workspace.Workspace) (items []*view.Item, err error) {
	muted, err := w.Muted()
	for _, ref := range workspace.Refs(slices.Sorted(maps.Keys(muted))...) {
		if it, err := browse.Get(w, ref); err == nil { // it may have been deleted
			items = append(items, it)
		}
	}
	return items, err
}
