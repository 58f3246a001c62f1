package store

import (
	"strings"

	"memorize/internal/record"
)

// provenance is a record's record.Provenance as JSON text, or NULL.
const provenance = `iif(instr(attrs, '"imported_from"'), attrs ->> 'imported_from', NULL)`

// Imported returns the rows that have a record.Provenance: the live ones, and then the latest to be deleted.
func (r Reader) Imported() ([]*Row, error) {
	return r.rows("present AND " + provenance + " ->> 'part' IS NOT NULL ORDER BY live DESC, iif(live, n, -died)")
}

// GaveUp reports whether a record that was made of that part of a file has been moved to another store.
func (r Reader) GaveUp(from record.Provenance) (has bool, err error) {
	const moved = "id IN (SELECT id FROM history WHERE action = 'move' AND NOT live AND NOT undone)"
	err = r.one("SELECT 1 FROM records WHERE "+moved+" AND "+provenance+" ->> 'part' = ? AND "+
		"coalesce("+provenance+" ->> 'path', '') = ?", []any{from.Part, from.Path}, &has)
	return has, err
}

const localPrefix = "file:"

// LocalPaths returns all that SetLocalPath stored.
func (r Reader) LocalPaths() (map[string]string, error) {
	paths := map[string]string{}
	var key, path string
	err := r.each("SELECT key, value FROM meta WHERE key GLOB ?", []any{localPrefix + "*"},
		func() { paths[strings.TrimPrefix(key, localPrefix)] = path }, &key, &path)
	return paths, err
}

// SetLocalPath keeps where an imported file is, under its record.Provenance.Local.
func (tx *Tx) SetLocalPath(key, path string) { tx.SetMeta(localPrefix+key, path) }

// A StandIn is a personal copy of a team's record, which goes once that team's store has the record.
type StandIn struct{ ID, Project, SharedID string }

// StandIns returns the ids of those of some projects, by their SharedID.
func (r Reader) StandIns(projects []string) (map[string]string, error) {
	ids := map[string]string{}
	var id, shared string
	err := r.each("SELECT id, shared_id FROM stand_ins WHERE project IN (SELECT value FROM json_each(?))",
		[]any{asJSON(projects)}, func() { ids[shared] = id }, &id, &shared)
	return ids, err
}

// AddStandIn notes one.
func (tx *Tx) AddStandIn(s StandIn) {
	tx.exec("INSERT OR REPLACE INTO stand_ins VALUES (?, ?, ?)", s.ID, s.Project, s.SharedID)
}

// DropStandIn takes that back.
func (tx *Tx) DropStandIn(id string) { tx.exec("DELETE FROM stand_ins WHERE id = ?", id) }
