package store

// LearnedIn returns the live turns whose record.Origin.LearnedIn is a change, or minus that.
func (r Reader) LearnedIn(change int64) ([]*Row, error) {
	return r.rows("n IN (SELECT record FROM turns WHERE learned IN (?1, -?1)) AND +live", change)
}

// LearnedFrom returns the records, live or not, that were learned from any of these turns.
func (r Reader) LearnedFrom(turns []string) ([]*Row, error) {
	return r.rows(isLearned+` AND EXISTS (
		SELECT 1 FROM json_each(attrs, '$.learned.turns') WHERE value IN (SELECT value FROM json_each(?)))`, asJSON(turns))
}

const isLearned = `instr(attrs, '"learned":{"turns"')`

// Unlearned returns the turns in some scopes that no model has read, each as its id and its conversation's.
func (r Reader) Unlearned(scopes []int64) (all [][2]string, err error) {
	var ids [2]string
	const query = `SELECT id, conversation FROM turns CROSS JOIN records ON n = record
		WHERE pieces > 0 AND learned <= 0 AND turns.scope IN (SELECT value FROM json_each(?))`
	err = r.each(query, []any{asJSON(scopes)}, func() { all = append(all, ids) }, &ids[0], &ids[1])
	return all, err
}

// DeletedRules returns those that still have their text.
func (r Reader) DeletedRules() ([]*Row, error) {
	return r.rows("NOT live AND present AND kind = 'rule'")
}
