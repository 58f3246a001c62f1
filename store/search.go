package store

import (
	"database/sql"
	"strings"

	"memorize/internal/record"
	"memorize/internal/terms"
)

// Search reads the indexes of words, vectors and citations.
type Search struct{ db Reader }

func (r Reader) Search() Search { return Search{r} }

// Postings returns, in order, the numbers of the live records that have a term.
func (r Search) Postings(key string) ([]int64, error) { return matching[int64](r.db, "words", key) }

func matching[T ~int64](r Reader, index, key string) ([]T, error) {
	return numbers[T](r, "SELECT group_concat(docid) FROM "+index+" WHERE terms MATCH ?", `"`+key+`"`)
}

// Passing returns those of the numbered records that pass f, in no order.
func (r Search) Passing(numbers []int64, f Filter) ([]int64, error) {
	where, args := f.where()
	args = append([]any{asJSON(numbers)}, args...)
	return column[int64](r.db, "SELECT n FROM json_each(?) j CROSS JOIN records ON n = j.value WHERE "+where, args...)
}

// Nearest returns the records of the k passages whose signs are closest to v's,
// among those that pass f. A record may come twice.
func (r Search) Nearest(model string, v record.Vector, k int, f Filter) ([]int64, error) {
	var ready bool
	err := r.db.one("SELECT "+modelIs+" FROM meta WHERE key = 'knn_bits'", []any{model}, &ready)
	if err != nil || !ready {
		return nil, err
	}
	near := "SELECT rowid AS n FROM knn WHERE signs MATCH vec_bit(?) AND k = ?"
	args := []any{v.Signs(), min(k, 4096)} // the most that vec0 takes
	switch {
	case f.IsNarrow():
		where, more := f.where()
		near += " AND rowid IN (SELECT n FROM passages WHERE record IN (SELECT n FROM records WHERE " + where + "))"
		args = append(args, more...)
	case f.Scopes != nil:
		near += " AND scope IN (SELECT value FROM json_each(?))"
		args = append(args, asJSON(f.Scopes))
	}
	query := "WITH near AS MATERIALIZED (" + near + ") SELECT record FROM near CROSS JOIN passages USING (n)"
	return column[int64](r.db, query, args...)
}

// Candidate is what ranking needs to know of a record.
type Candidate struct {
	N, Scope int64
	Terms    int
	Created  int64 // as in Position
	Topic    string
	Passages []Passage // none unless the asker's model made them
}

// Candidates loads the numbered records that are live.
func (r Search) Candidates(model string, numbers []int64) (all []Candidate, err error) {
	var (
		c      Candidate
		p      Passage
		read   float64
		source record.Source
		packed sql.RawBytes
	)
	const query = `SELECT r.n, r.scope, r.terms, r.created, r.topic,
			coalesce(p.question, 0), coalesce(p.start, 0), coalesce(p.stop, 0), coalesce(p.read, 0),
			coalesce(p.source, 0), p.vector
		FROM json_each(?) j CROSS JOIN records r ON r.n = j.value
		LEFT JOIN passages p ON p.record = r.n AND r.embedded AND ` + modelIs + ` WHERE r.live`
	err = r.db.each(query, []any{asJSON(numbers), model}, func() {
		if len(all) == 0 || all[len(all)-1].N != c.N {
			all = append(all, c)
		}
		if len(packed) > 0 {
			last := &all[len(all)-1]
			p.Vector = unpackVector(packed, read, source)
			last.Passages = append(last.Passages, p)
		}
	}, &c.N, &c.Scope, &c.Terms, &c.Created, &c.Topic,
		&p.Question, &p.Span.Start, &p.Span.Stop, &read, &source, &packed)
	return all, err
}

// HavingAll returns the newest answers and notes that have every one of the terms.
func (r Search) HavingAll(terms []terms.Term, limit int) ([]*Row, error) {
	var keys []string
	for _, t := range terms {
		keys = append(keys, `"`+t.Key+`"`)
	}
	if len(keys) == 0 {
		return nil, nil
	}
	const having = "n IN (SELECT docid FROM words WHERE terms MATCH ?) AND +live AND kind != 'session'"
	return r.db.rows(having+" ORDER BY n DESC LIMIT ?", strings.Join(keys, " "), limit)
}

// Citing returns the newest live rows that cite a file, or have a pattern that takes it in.
func (r Search) Citing(path string, limit int) ([]*Row, error) {
	const citing = "SELECT record FROM citations WHERE path IN (?1, '') AND (path != '' OR covers(pattern, ?1))"
	return r.db.rows("n IN ("+citing+") ORDER BY n DESC LIMIT ?2", path, limit)
}

// Citations calls fn for each path or pattern that a live record cites.
func (r Search) Citations(fn func(id, path string, isPattern bool)) error {
	var id, path string
	var isPattern bool
	return r.db.each("SELECT id, pattern, path = '' FROM citations CROSS JOIN records ON n = record", nil,
		func() { fn(id, path, isPattern) }, &id, &path, &isPattern)
}
