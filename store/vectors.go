package store

import (
	"database/sql"
	"fmt"
	"strconv"

	models "memorize/internal/model"
	"memorize/internal/passage"
	"memorize/internal/record"
)

// Passage is one embedded piece of a record.
type Passage struct {
	Hash     int64 // of its text
	Question bool  // a pair's question alone
	Span     passage.Span
	Vector   record.Vector
}

// Every query for vectors has this condition, so that none can return another model's.
const modelIs = "(SELECT value FROM meta WHERE key = 'model') = ?"

// Embeddings reads which vectors a store has, and which it lacks.
type Embeddings struct{ db Reader }

func (r Reader) Embeddings() Embeddings { return Embeddings{r} }

// Model returns the ID of the model that made the vectors, or "".
func (r Embeddings) Model() (string, error) { return r.db.Meta("model") }

// UseModel drops every vector, unless that model made them.
func (tx *Tx) UseModel(model string) {
	current, err := tx.Embeddings().Model()
	tx.check(err)
	if current != model {
		tx.exec(`DROP TABLE IF EXISTS knn; DELETE FROM passages; DELETE FROM meta WHERE key = 'knn_bits';
			UPDATE topics SET vector = NULL; UPDATE records SET embedded = 0 WHERE embedded`)
		tx.SetMeta("model", model)
	}
}

// Unembedded returns up to limit live rows that lack vectors, newest first.
func (r Embeddings) Unembedded(limit int) ([]*Row, error) {
	return r.db.rows("live AND NOT embedded ORDER BY created DESC, n DESC LIMIT ?", limit)
}

// CountUnembedded counts the live rows that lack vectors.
func (r Embeddings) CountUnembedded() (n int, err error) {
	err = r.db.one("SELECT count(*) FROM records INDEXED BY records_unembedded WHERE live AND NOT embedded", nil, &n)
	return n, err
}

// KnownVectors adds to known the stored vectors of the texts that have these hashes.
func (r Embeddings) KnownVectors(model string, hashes []int64, known map[int64]record.Vector) error {
	var hash int64
	var read float64
	var source record.Source
	var packed sql.RawBytes
	return r.db.each(`SELECT p.hash, p.read, p.source, p.vector FROM json_each(?) j
		JOIN passages p ON p.n = (SELECT n FROM passages WHERE hash = j.value AND source < 2 LIMIT 1) WHERE `+modelIs,
		[]any{asJSON(hashes), model},
		func() { known[hash] = unpackVector(packed, read, source) }, &hash, &read, &source, &packed)
}

const waiting = "embedded AND n IN (SELECT record FROM passages WHERE source >= 2 AND source <= ?)"

// CountWaiting counts the live rows that have text for the second model: up to record.Waiting, or record.Unsure too.
func (r Embeddings) CountWaiting(upTo record.Source) (n int, err error) {
	err = r.db.one("SELECT count(*) FROM records WHERE +live AND "+waiting, []any{upTo}, &n)
	return n, err
}

// RetryWaiting has all those rows embedded again.
func (tx *Tx) RetryWaiting() {
	rows, err := tx.rows(waiting, record.Unsure)
	tx.check(err)
	for _, row := range rows {
		if row.Live {
			tx.removeSigns(row.N)
		}
		// Its passages stay, so that the vectors that still hold are used again.
		tx.exec("UPDATE records SET embedded = 0 WHERE n = ?", row.N)
	}
}

// SetPassages gives a record its vectors, unless it or the store's model has changed since they were made.
func (tx *Tx) SetPassages(model string, r *record.Record, passages []Passage) {
	row, err := tx.row("id = ? AND live AND NOT embedded AND "+modelIs, r.ID, model)
	tx.check(err)
	if row == nil || row.Body() != r.Body() || len(row.SourceQuestions) != len(r.SourceQuestions) {
		return
	}
	bits, err := tx.Meta("knn_bits")
	tx.check(err)
	if bits == "" {
		tx.createKNN(strconv.Itoa(8 * len(passages[0].Vector.Signs())))
	}
	tx.exec("DELETE FROM passages WHERE record = ?", row.N)
	pack := packVector
	if row.Kind == record.Session && model == models.DefaultID {
		pack = packCoarse
	}
	for _, p := range passages {
		n := tx.exec(`INSERT INTO passages (record, hash, question, start, stop, read, source, vector)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			row.N, p.Hash, p.Question, p.Span.Start, p.Span.Stop, p.Vector.Read, p.Vector.Source, pack(p.Vector.Values))
		if !p.Question {
			tx.exec(insertSigns, n, p.Vector.Signs(), row.scope)
		}
	}
	tx.exec("UPDATE records SET embedded = 1 WHERE n = ?", row.N)
}

const insertSigns = "INSERT INTO knn (rowid, signs, scope) VALUES (?, vec_bit(?), ?)"

func (tx *Tx) createKNN(bits string) {
	width, err := strconv.Atoi(bits)
	tx.check(err)
	tx.exec("DROP TABLE IF EXISTS knn")
	tx.exec(fmt.Sprintf("CREATE VIRTUAL TABLE knn USING vec0(signs bit[%d], scope integer)", width))
	tx.SetMeta("knn_bits", bits)
	tx.SetMeta("knn_removed", "0")
}

// addSigns indexes stored passages, under their record's scope if scope is nil.
func (tx *Tx) addSigns(where string, scope any, args ...any) {
	var n, in int64
	var packed sql.RawBytes
	const query = `SELECT p.n, coalesce(?1, r.scope), p.vector FROM passages p JOIN records r ON r.n = p.record
		WHERE NOT p.question AND `
	add := func() { tx.exec(insertSigns, n, unpackVector(packed, 0, 0).Signs(), in) }
	tx.check(tx.each(query+where, append([]any{scope}, args...), add, &n, &in, &packed))
}

func (tx *Tx) removeSigns(record int64) {
	passages, err := column[int64](tx.Reader, "SELECT n FROM passages WHERE record = ? AND NOT question", record)
	tx.check(err)
	for _, n := range passages {
		tx.exec("DELETE FROM knn WHERE rowid = ?", n)
	}
	tx.removed += len(passages)
}

// rebuildKNN is the only way to free or erase what was deleted from a vec0 table.
func (tx *Tx) rebuildKNN() {
	bits, err := tx.Meta("knn_bits")
	tx.check(err)
	if bits != "" {
		tx.createKNN(bits)
		tx.addSigns("r.live AND r.embedded", nil)
	}
}

// reclaim bounds the space that deleted records take. The latest keep their
// vectors, for an undo or a branch on which they still live.
func (tx *Tx) reclaim() {
	var live, removed int
	const counts = "SELECT (SELECT coalesce(sum(live), 0) FROM scopes), value + ? FROM meta WHERE key = 'knn_removed'"
	tx.check(tx.one(counts, []any{tx.removed}, &live, &removed))
	spare := max(32, live/4)
	const beyond = "(SELECT n FROM records WHERE embedded AND rev % 2 = 0 ORDER BY died DESC, n LIMIT -1 OFFSET ?)"
	tx.exec("DELETE FROM passages WHERE record IN "+beyond, spare)
	tx.exec("UPDATE records SET embedded = 0 WHERE n IN "+beyond, spare)
	tx.SetMeta("knn_removed", strconv.Itoa(removed))
	if removed > max(256, live/4) {
		tx.rebuildKNN()
	}
}

// Topic is a topic that has live records. Its Vector may be missing.
type Topic struct {
	Name   string
	Live   int
	Vector record.Vector
}

// Topics returns them by name, with their vectors if model made those.
func (r Reader) Topics(model string) (topics []Topic, err error) {
	var t Topic
	var read float64
	var packed sql.RawBytes
	const query = "SELECT name, live, coalesce(read, 0), iif(" + modelIs + `, vector, NULL)
		FROM topics WHERE live > 0 ORDER BY name`
	err = r.each(query, []any{model}, func() {
		t.Vector = unpackVector(packed, read, record.First) // names in other languages are not compared
		topics = append(topics, t)
	}, &t.Name, &t.Live, &read, &packed)
	return topics, err
}

// HasTopic reports whether a live record has exactly this topic.
func (r Reader) HasTopic(name string) (has bool, err error) {
	err = r.one("SELECT live > 0 FROM topics WHERE name = ?", []any{name}, &has)
	return has, err
}

// SetTopicVector stores the vector of a name, if that is a topic here.
func (tx *Tx) SetTopicVector(model, name string, v record.Vector) {
	tx.exec("UPDATE topics SET read = ?, vector = ? WHERE name = ? AND "+modelIs,
		v.Read, packVector(v.Values), name, model)
}
