package store

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"memorize/internal/record"
	"memorize/internal/terms"
)

// Put makes r, which may be a tombstone, the current version of its id.
func (tx *Tx) Put(r *record.Record, sum int64) {
	old, err := tx.Get(r.ID)
	tx.check(err)
	tx.replace(old, incoming{Record: r, sum: sum})
}

// An incoming record may bring its terms.
type incoming struct {
	*record.Record
	sum  int64
	keys []string
}

// Add puts those of count records whose ids this branch lacks. Another core calls get, and makes the terms.
func (tx *Tx) Add(count int, get func(i int) (r *record.Record, sum int64)) {
	ready := make(chan incoming, count)
	go func() {
		defer close(ready)
		for i := range count {
			r, sum := get(i)
			ready <- incoming{r, sum, wordsOf(r)}
		}
	}()
	for r := range ready {
		old, err := tx.Get(r.ID)
		tx.check(err)
		if old == nil || !old.Present {
			tx.replace(old, r)
		}
	}
}

func (tx *Tx) replace(old *Row, r incoming) {
	old = cmp.Or(old, &Row{})
	sameText := old.Body() == r.Body() &&
		slices.Equal(old.SourceQuestions, r.SourceQuestions) &&
		slices.Equal(old.Sources, r.Sources)
	unchanged := old.Live && !r.Deleted() && sameText && old.Project == r.Project && old.Kind == r.Kind
	if old.Live && !unchanged {
		tx.unindex(old)
	}
	if r.Deleted() {
		tx.exec(putTombstone, r.ID, r.Rev, r.sum, time.Now().UnixNano(), r.AttrRev)
		return
	}
	row := &Row{Record: *r.Record, scope: old.scope, embedded: old.embedded && sameText}
	if !unchanged {
		tx.countIn(row)
		if r.keys == nil {
			r.keys = wordsOf(r.Record)
		}
	}
	inserted := tx.exec(putLive,
		r.ID, r.Rev, r.AttrRev, r.sum, row.scope, row.embedded, len(r.keys), !unchanged,
		PositionOf(r.Record).Created, r.Pinned, len(r.Files) > 0, r.Replaces,
		string(r.Kind), r.Project, r.Topic, asJSON(r.Attrs), r.Question, r.Text)
	row.N = cmp.Or(old.N, inserted)
	if len(old.Files)+len(row.Files) > 0 {
		tx.indexCitations(row.N, row.Files)
	}
	if row.Kind == record.Session {
		tx.turns[row.N] = true
	}
	if !unchanged {
		tx.index(row, r.keys)
	}
}

const (
	putTombstone = `INSERT INTO records (id, rev, attr_rev, seen_rev, present, live, sum, died)
		VALUES (?1, ?2, ?5, ?2, 1, 0, ?3, ?4)
		ON CONFLICT DO UPDATE SET rev = ?2, attr_rev = ?5, seen_rev = max(seen_rev, ?2), present = 1, live = 0,
			sum = ?3, died = ?4`
	putLive = `INSERT INTO records (id, rev, seen_rev, present, live, attr_rev, sum, scope, embedded, terms, indexed,
			created, pinned, cites, replaces, kind, project, topic, attrs, question, text)
		VALUES (?1, ?2, ?2, 1, 1, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, nullif(?12, ''), ?13, ?14, ?15, ?16, ?17, ?18)
		ON CONFLICT DO UPDATE SET rev = ?2, seen_rev = max(seen_rev, ?2), present = 1, live = 1, attr_rev = ?3, sum = ?4,
			scope = ?5, embedded = ?6, terms = iif(?8, ?7, terms), indexed = indexed OR ?8,
			created = ?9, pinned = ?10, cites = ?11, replaces = nullif(?12, ''),
			kind = ?13, project = ?14, topic = ?15, attrs = ?16, question = ?17, text = ?18`
)

// Withdraw hides an id that the current branch does not have.
func (tx *Tx) Withdraw(id string) {
	row, err := tx.Get(id)
	tx.check(err)
	if row != nil && row.Live {
		tx.unindex(row)
	}
	tx.exec("UPDATE records SET present = 0, live = 0 WHERE id = ?", id)
}

// Dismiss takes a record that no branch holds for deleted, on this machine only.
func (tx *Tx) Dismiss(id string) {
	tx.exec("UPDATE records SET rev = rev + 1 WHERE id = ? AND NOT present AND rev % 2 = 1", id)
}

// Undismiss takes a Dismiss back.
func (tx *Tx) Undismiss(id string) {
	tx.exec("UPDATE records SET rev = rev - 1 WHERE id = ? AND NOT present AND rev % 2 = 0", id)
}

// countIn adds a row to its topic and its scope, which it sets.
func (tx *Tx) countIn(row *Row) {
	if tx.err != nil {
		return // SQLite may have rolled back, and this write would stay
	}
	author := ""
	if row.Kind == record.Session {
		author = row.Author
	}
	scope := Scope{Kind: row.Kind, Project: row.Project, Author: author}
	if scope != tx.lastScope { // asking for its number costs a tenth of a large import
		tx.lastScope = scope
		tx.check(tx.one(`INSERT INTO scopes (kind, project, author) VALUES (?, ?, ?)
			ON CONFLICT DO UPDATE SET live = live RETURNING n`, []any{string(row.Kind), row.Project, author}, &tx.lastScopeN))
	}
	row.scope = tx.lastScopeN
	tx.gained++
	tx.exec("UPDATE scopes SET live = live + 1 WHERE n = ?", row.scope)
	tx.exec("INSERT INTO topics (name, live) VALUES (?, 1) ON CONFLICT DO UPDATE SET live = live + 1", row.Topic)
}

// index makes a row findable.
func (tx *Tx) index(row *Row, keys []string) {
	tx.indexWords(row, keys)
	for _, source := range slices.Concat(row.Sources, row.SourceQuestions) {
		tx.exec("INSERT OR IGNORE INTO covers VALUES (?, ?)", source, row.N)
	}
	if row.embedded {
		tx.addSigns("p.record = ?2", row.scope, row.N)
	}
}

// indexCitations lists the files that a record cites. A citation with no hash and a wildcard is a rule's pattern.
func (tx *Tx) indexCitations(n int64, files []record.Citation) {
	tx.exec("DELETE FROM citations WHERE record = ?", n)
	for _, c := range files {
		path := c.Path
		if c.Hash == "" && strings.ContainsAny(path, "*?{") {
			path = ""
		}
		tx.exec("INSERT OR IGNORE INTO citations VALUES (?, ?, ?)", path, n, c.Path)
	}
}

func (tx *Tx) indexWords(row *Row, keys []string) {
	if row.Kind != record.Session {
		tx.words[row.N] = strings.Join(keys, " ")
	}
}

func wordsOf(r *record.Record) []string {
	if r.Kind == record.Session {
		return nil // indexTurns takes it when the transaction ends
	}
	if r.From.Tool == record.TableTool { // these were cells too
		return keysOf(r.Body() + "\n" + r.Topic + "\n" + r.Author)
	}
	return keysOf(r.Body() + "\n" + strings.Join(r.SourceQuestions, "\n"))
}

// writeWords comes last, since most other statements make the index write out what it has gathered.
func (tx *Tx) writeWords() {
	for _, n := range slices.Sorted(maps.Keys(tx.words)) {
		tx.exec("INSERT INTO words (docid, terms) VALUES (?, ?)", n, tx.words[n])
	}
}

func keysOf(s string) (keys []string) {
	for _, term := range terms.Of(s) {
		keys = append(keys, term.Key)
	}
	return keys
}

func (tx *Tx) unindex(row *Row) {
	tx.gained--
	tx.exec("UPDATE scopes SET live = live - 1 WHERE n = ?", row.scope)
	tx.exec("UPDATE topics SET live = live - 1 WHERE name = ?", row.Topic)
	tx.exec("DELETE FROM words WHERE docid = ?", row.N)
	delete(tx.words, row.N)
	tx.exec("DELETE FROM covers WHERE knowledge = ?", row.N)
	if len(row.Files) > 0 {
		tx.indexCitations(row.N, nil)
	}
	if row.Kind == record.Session {
		tx.turns[row.N] = true
	}
	if row.embedded {
		tx.removeSigns(row.N)
	}
}
