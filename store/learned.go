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

// Unlearned returns the conversations in some scopes that have a turn which no model has read.
func (r Reader) Unlearned(scopes []int64) ([]string, error) {
	const query = "SELECT DISTINCT conversation FROM turns WHERE pieces > 0 AND learned <= 0 AND scope IN (SELECT value FROM json_each(?))"
	return column[string](r, query, asJSON(scopes))
}

// DeletedRules returns those that still have their text.
func (r Reader) DeletedRules() ([]*Row, error) {
	return r.rows("NOT live AND present AND kind = 'rule'")
}
