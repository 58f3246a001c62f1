package workspace

import (
	"cmp"
	"slices"

	"memorize/internal/replica"
	"memorize/internal/view"
	"memorize/store"
)

// Ref names a record or a conversation, as a caller does.
type Ref struct {
	ID string       // or the start of one
	In view.Sharing // the store that is meant, if two have the id
	// Seen, if set, is the version or the id that the caller saw. A write fails if the record has changed since.
	Seen string
}

// Refs returns a Ref for each id.
func Refs(ids ...string) (refs []Ref) {
	for _, id := range ids {
		refs = append(refs, Ref{ID: id})
	}
	return refs
}

// RefTo returns the Ref of an item as it is now.
func RefTo(it *view.Item) Ref { return Ref{it.ID, it.In, it.Seen()} }

// Row is a record, live or not, and the store that has it.
type Row struct {
	*store.Row
	Store *replica.Store
	// PartOf is the id of its conversation, if that was asked for, and not this turn.
	PartOf string
	// Seen is that of the Ref that led to it.
	Seen string
}

// Place returns where the row is.
func (row Row) Place() Place { return Place{row.Store, row.Project} }

// Name returns the id by which the row was asked for: its own, or its conversation's.
func (row Row) Name() string { return cmp.Or(row.PartOf, row.ID) }

// Live returns those of the rows that are live.
func Live(rows []Row) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return !row.Live })
}

// IDs returns each id of the rows once.
func IDs(rows []Row) []string { return distinct(rows, func(row Row) string { return row.ID }) }

// Names returns each Name of the rows once.
func Names(rows []Row) []string { return distinct(rows, Row.Name) }

func distinct(rows []Row, keyOf func(Row) string) (keys []string) {
	seen := map[string]bool{}
	for _, row := range rows {
		if key := keyOf(row); !seen[key] {
			seen[key] = true
			keys = append(keys, key)
		}
	}
	return keys
}

// Gather looks up each ref, and fails if any fails.
func Gather(refs []Ref, lookUp func(Ref) ([]Row, error)) (all []Row, err error) {
	for _, ref := range refs {
		rows, err := lookUp(ref)
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}
