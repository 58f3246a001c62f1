package workspace

import (
	"maps"
	"slices"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// dropStandIns deletes the personal copies that a backup made of the team's records, once the team's store has those on any branch.
func dropStandIns(w *Workspace) error {
	personal := w.Personal()
	if len(w.Stores) == 1 || personal.ReadOnly() {
		return nil
	}
	waiting, err := personal.DB.StandIns(w.Here())
	if err != nil || len(waiting) == 0 {
		return err
	}
	var arrived []string
	for _, s := range w.Stores[:len(w.Stores)-1] {
		rows, err := s.DB.WithIDs(slices.Collect(maps.Keys(waiting)))
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(rows, func(row *store.Row) bool { return row.Present }) {
			continue
		}
		var versions []record.Version
		for id := range waiting {
			versions = append(versions, record.Version{ID: id})
		}
		branches, err := s.Branches(w.Ctx, versions)
		if err != nil {
			return err
		}
		for id := range branches {
			arrived = append(arrived, waiting[id])
		}
		for _, row := range rows {
			if row.Present {
				arrived = append(arrived, waiting[row.ID])
			}
		}
	}
	if len(arrived) == 0 {
		return nil
	}
	return w.WriteTo(personal, "", func(change *replica.Change) error {
		for _, id := range arrived {
			change.DropStandIn(id)
			if err := change.Delete(id, record.Replaced); err != nil {
				return err
			}
		}
		return nil
	})
}
