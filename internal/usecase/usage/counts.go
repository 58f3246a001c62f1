package usage

import (
	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/store"
)

// Counts says by id how often agents were given something. It has each live record's count
// with those of its earlier versions, and each conversation's with those of its turns.
func Counts(w *workspace.Workspace) (map[string]store.UseCount, error) {
	if err := w.TakeUses(); err != nil {
		return nil, err
	}
	counts, err := w.Personal().DB.UseCounts()
	if err != nil {
		return nil, err
	}
	all := map[string]store.UseCount{}
	for _, count := range counts {
		ids, err := w.Successors(count.ID)
		if err != nil {
			return nil, err
		}
		if turn, err := w.Personal().DB.Get(count.ID); err == nil && turn != nil && turn.Kind == record.Session {
			ids = record.Union(ids, []string{turn.Conversation()})
		}
		for _, id := range ids {
			sum := all[id]
			all[id] = store.UseCount{ID: id, Count: sum.Count + count.Count, Held: sum.Held + count.Held, Last: max(sum.Last, count.Last)}
		}
	}
	return all, nil
}

// Unused narrows a filter to what no agent was ever given. A conversation was, if any of its turns was.
func Unused(w *workspace.Workspace, f *view.Filter) error {
	counts, err := Counts(w)
	if err != nil {
		return err
	}
	ids := []string{}
	for id := range counts {
		turns, err := w.Turns(id)
		if err != nil {
			return err
		}
		ids = append(append(ids, id), workspace.IDs(turns)...)
	}
	f.Except = text.JSON(ids, "")
	return nil
}
