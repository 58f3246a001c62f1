package store

import (
	"cmp"
	"database/sql"
	"encoding/json"

	"memorize/internal/record"
)

// Row is a record as the database has it. One that is not live keeps its last text.
type Row struct {
	record.Record
	N       int64
	Live    bool
	Present bool // this branch has the record or its tombstone
	SeenRev int  // the highest rev on any branch

	scope    int64
	embedded bool
}

func (r Reader) rows(where string, args ...any) ([]*Row, error) {
	var (
		all   []*Row
		row   Row
		attrs sql.RawBytes
	)
	const columns = `SELECT n, id, rev, attr_rev, seen_rev, present, live, scope, embedded,
		kind, project, topic, attrs, question, text FROM records WHERE `
	err := r.each(columns+where, args, func() {
		next := row
		_ = json.Unmarshal(attrs, &next.Attrs) // asJSON wrote it; damage costs the attributes, not the text
		all = append(all, &next)
	}, &row.N, &row.ID, &row.Rev, &row.AttrRev, &row.SeenRev, &row.Present, &row.Live, &row.scope, &row.embedded,
		(*string)(&row.Kind), &row.Project, &row.Topic, &attrs, &row.Question, &row.Text)
	return all, err
}

func (r Reader) row(where string, args ...any) (*Row, error) {
	rows, err := r.rows(where+" LIMIT 1", args...)
	if len(rows) == 0 {
		return nil, err
	}
	return rows[0], err
}

// Get returns the row for id, or nil if the id was never seen.
func (r Reader) Get(id string) (*Row, error) { return r.row("id = ?", id) }

// At returns the live row with number n, or nil.
func (r Reader) At(n int64) (*Row, error) { return r.row("n = ? AND live", n) }

// Among returns the live rows that have these numbers.
func (r Reader) Among(numbers []int64) ([]*Row, error) {
	return r.rows("n IN (SELECT value FROM json_each(?)) AND +live", asJSON(numbers))
}

// WithIDs returns the rows that have these ids, live or not.
func (r Reader) WithIDs(ids []string) ([]*Row, error) {
	return r.rows("id IN (SELECT value FROM json_each(?))", asJSON(ids))
}

// WithPrefix returns up to ten rows that have text and whose id starts so, live ones first.
func (r Reader) WithPrefix(prefix string) ([]*Row, error) {
	return r.rows("id >= ?1 AND id < ?1 || 'g' AND kind != '' ORDER BY live DESC LIMIT 10", prefix)
}

// Withdrawn returns the rows that have text, and of which this branch has neither record nor tombstone.
func (r Reader) Withdrawn() ([]*Row, error) {
	return r.rows("NOT present AND rev % 2 = 1 AND kind != '' ORDER BY n DESC")
}

// replacedEarlier is what a record replaced before a change, spelt as its index has it. A record that
// returns to an earlier id overwrites what that id replaced, and only the history then knows.
const replacedEarlier = "iif(json_valid(before), before ->> 'replaces', NULL)"

// Successors returns the rows that have ever replaced id.
func (r Reader) Successors(id string) ([]*Row, error) {
	return r.rows("replaces = ?1 OR id IN (SELECT id FROM history WHERE "+replacedEarlier+" = ?1)", id)
}

// Predecessors returns the ids that a record has replaced in its earlier states.
func (r Reader) Predecessors(id string) ([]string, error) {
	const query = "SELECT DISTINCT " + replacedEarlier + " AS old FROM history WHERE id = ? AND old IS NOT NULL"
	return column[string](r, query, id)
}

// family is a row's record.Family, spelt as its index has it.
const family = `coalesce(iif(json_valid(attrs), attrs ->> 'first_id', NULL), replaces)`

// Edits returns the live rows that are later versions in a record.Family.
func (r Reader) Edits(of string) ([]*Row, error) {
	return r.rows("live AND replaces IS NOT NULL AND "+family+" = ? ORDER BY id", of)
}

// Disputing returns the ids of the live records that are other edits of the same record as edit.
func (r Reader) Disputing(edit *record.Record) (ids []string, err error) {
	if edit.Replaces == "" {
		return nil, nil
	}
	rows, err := r.Edits(edit.Family())
	for _, row := range rows {
		if edit.Disputes(&row.Record) {
			ids = append(ids, row.ID)
		}
	}
	return ids, err
}

// Rivals returns the live rows whose record.Family has several later versions.
func (r Reader) Rivals() ([]*Row, error) {
	const edited = "live AND replaces IS NOT NULL"
	const several = "SELECT " + family + " FROM records WHERE " + edited + " GROUP BY 1 HAVING count(*) > 1"
	return r.rows(edited + " AND " + family + " IN (" + several + ") ORDER BY created, id")
}

// Covering returns the live knowledge that a merged pair went into, or nil.
func (r Reader) Covering(pair *Row) (*Row, error) {
	return r.row(`n IN (SELECT knowledge FROM covers WHERE source IN (?1, ?2)) AND project = ?3
		ORDER BY n NOT IN (SELECT knowledge FROM covers WHERE source = ?1), topic != ?4`,
		pair.ID, pair.Question, pair.Project, pair.Topic)
}

// Position is a place in the order of List.
type Position struct {
	Created int64
	ID      string
}

// Compare is positive if List has p after other.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(other.Created, p.Created), cmp.Compare(other.ID, p.ID))
}

// PositionOf returns where List has r.
func PositionOf(r *record.Record) Position {
	if when := r.When(); !when.IsZero() {
		return Position{when.UnixMilli(), r.ID}
	}
	return Position{0, r.ID}
}

// List returns up to limit live rows, newest first, that come after a position, if it has an ID.
func (r Reader) List(f Filter, after Position, limit int) ([]*Row, error) {
	if f.Scopes != nil && len(f.Scopes) == 0 {
		return nil, nil // SQLite would read every record to find that out
	}
	where, args := f.where()
	if after.ID != "" {
		where += " AND (created, id) < (?, ?)"
		args = append(args, after.Created, after.ID)
	}
	// The plus keeps SQLite from walking the index of all live records.
	switch {
	case f.Pinned:
		where = "n IN (SELECT n FROM records INDEXED BY records_pinned WHERE live AND pinned) AND +" + where
	case (f.Cites || f.Learned) && !f.Dead:
		where = "n IN (SELECT n FROM records INDEXED BY records_reviewed WHERE " + isReviewed + ") AND +" + where
	}
	return r.rows(where+" ORDER BY created DESC, id DESC LIMIT ?", append(args, limit)...)
}

// isReviewed is spelt as its index has it.
const isReviewed = `live AND (cites OR instr(attrs, '"imported_from"') OR instr(attrs, '"learned"'))`

const inSnapshot = " FROM records WHERE present AND kind != 'session'"

// Versions calls fn for everything that belongs in the snapshot, with the checksum of its line.
func (r Reader) Versions(fn func(v record.Version, sum int64)) error {
	var v record.Version
	var sum int64
	return r.each("SELECT id, rev, attr_rev, sum"+inSnapshot+" ORDER BY n", nil,
		func() { fn(v, sum) }, &v.ID, &v.Rev, &v.AttrRev, &sum)
}

// Sums returns those checksums alone.
func (r Reader) Sums() (map[int64]bool, error) {
	list, err := numbers[int64](r, "SELECT group_concat(sum)"+inSnapshot)
	sums := make(map[int64]bool, len(list))
	for _, sum := range list {
		sums[sum] = true
	}
	return sums, err
}

// WithSums returns the versions that have these checksums, the oldest row first.
func (r Reader) WithSums(sums []int64) (versions []record.Version, err error) {
	var v record.Version
	const query = "SELECT id, rev, attr_rev" + inSnapshot + " AND sum IN (SELECT value FROM json_each(?)) ORDER BY +n"
	err = r.each(query, []any{asJSON(sums)}, func() { versions = append(versions, v) }, &v.ID, &v.Rev, &v.AttrRev)
	return versions, err
}

// Scope is a set of live records that a search treats alike.
type Scope struct {
	N       int64
	Kind    record.Kind
	Project string
	Author  string // of sessions only
	Live    int
}

// Scopes returns those that have live records.
func (r Reader) Scopes() (scopes []Scope, err error) {
	var s Scope
	err = r.each("SELECT n, kind, project, author, live FROM scopes WHERE live > 0", nil,
		func() { scopes = append(scopes, s) }, &s.N, (*string)(&s.Kind), &s.Project, &s.Author, &s.Live)
	return scopes, err
}

// CountTopics counts the live records by scope and topic.
func (r Reader) CountTopics() (map[int64]map[string]int, error) {
	counts := map[int64]map[string]int{}
	var scope int64
	var topic string
	var n int
	const query = "SELECT scope, topic, count(*) FROM records INDEXED BY records_tally WHERE live GROUP BY 1, 2"
	err := r.each(query, nil, func() {
		if counts[scope] == nil {
			counts[scope] = map[string]int{}
		}
		counts[scope][topic] = n
	}, &scope, &topic, &n)
	return counts, err
}

// Projects returns every project that a record here has ever named.
func (r Reader) Projects() ([]string, error) {
	return column[string](r, "SELECT DISTINCT project FROM scopes")
}

// Pending returns this store's own writes that no commit holds yet.
func (r Reader) Pending() ([]*record.Record, error) {
	texts, err := column[[]byte](r, "SELECT record FROM pending ORDER BY rowid")
	records := make([]*record.Record, len(texts))
	for i, text := range texts {
		if err := json.Unmarshal(text, &records[i]); err != nil {
			return nil, err
		}
	}
	return records, err
}

// AddPending keeps r through every checkout, until DropPending.
func (tx *Tx) AddPending(r *record.Record) {
	tx.exec("INSERT OR REPLACE INTO pending VALUES (?, ?)", r.ID, asJSON(r))
}

// DropPending lets a record follow the branch.
func (tx *Tx) DropPending(id string) { tx.exec("DELETE FROM pending WHERE id = ?", id) }

// WithText returns the ids of all rows, live or not, but bare tombstones.
func (r Reader) WithText() ([]string, error) {
	return column[string](r, "SELECT id FROM records WHERE kind != ''")
}
