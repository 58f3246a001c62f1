package store

import (
	"database/sql"
	"maps"
	"slices"
	"strings"

	"memorize/internal/passage"
	"memorize/internal/record"
)

// A PieceID names one of a turn's text.Pieces in the keyword index.
type PieceID int64

const recordShift = 17

// NewPieceID is for a piece of the record with that number.
func NewPieceID(record int64, index int, user bool) PieceID {
	id := PieceID(record<<recordShift | int64(index)<<1)
	if user {
		id++
	}
	return id
}

// Record is the number of the piece's turn.
func (id PieceID) Record() int64 { return int64(id >> recordShift) }

// Index is its place in the turn.
func (id PieceID) Index() int { return int(id&(1<<recordShift-1)) >> 1 }

// User reports whether the user said it.
func (id PieceID) User() bool { return id&1 == 1 }

// indexTurns brings turns and said up to date with the session records that have changed.
func (tx *Tx) indexTurns() {
	if len(tx.turns) == 0 {
		return
	}
	rows, err := tx.rows("n IN (SELECT value FROM json_each(?)) ORDER BY n", asJSON(slices.Collect(maps.Keys(tx.turns))))
	tx.check(err)
	clear(tx.turns)
	for _, row := range rows {
		tx.exec("DELETE FROM said WHERE docid >= ? AND docid < ?", row.N<<recordShift, (row.N+1)<<recordShift)
	}
	for _, row := range rows {
		var pieces []passage.Piece
		if row.Live && !row.Origin.Rewound { // with no pieces, no search or list finds a turn
			pieces = passage.ParseTurn(row.Text).Pieces()
		}
		for i, p := range pieces {
			keys := strings.Join(keysOf(row.Text[p.Start:p.Stop]), " ")
			tx.exec("INSERT INTO said (docid, terms) VALUES (?, ?)", NewPieceID(row.N, i, p.User), keys)
		}
		tx.exec("INSERT OR REPLACE INTO turns VALUES (?, ?, ?, ?, ?, ?)",
			row.N, row.Conversation(), row.Origin.Turn, row.scope, len(pieces), row.Origin.LearnedIn)
	}
}

// Vectors calls fn with the vector of each passage of the numbered turns, in order. Each call overwrites the last one's.
func (r Search) Vectors(model string, numbers []int64, fn func(n int64, v record.Vector)) error {
	var n int64
	var read float64
	var source int64
	var packed sql.RawBytes
	var values []float32
	const query = `SELECT r.n, p.read, p.source, p.vector FROM json_each(?) j CROSS JOIN records r ON r.n = j.value
		CROSS JOIN passages p ON p.record = r.n WHERE r.embedded AND ` + modelIs
	return r.db.each(query, []any{asJSON(numbers), model}, func() {
		values = unpackInto(values, packed)
		fn(n, record.Vector{Values: values, Read: float32(read), Source: record.Source(source)})
	}, &n, &read, &source, &packed)
}

// PiecePostings returns, in order, the pieces of live turns that have a term.
func (r Search) PiecePostings(key string) ([]PieceID, error) {
	return matching[PieceID](r.db, "said", key)
}

// Turn is what ranking needs to know of a live session record.
type Turn struct {
	N            int64
	Conversation string
	Pieces       int
}

// Turns returns those that pass f. Of one conversation it takes only those up to a number.
func (r Reader) Turns(f Filter, conversation string, upTo int) ([]Turn, error) {
	where := "pieces > 0 AND scope IN (SELECT value FROM json_each(?)) AND (conversation != ? OR number BETWEEN 1 AND ?)"
	args := []any{asJSON(f.Scopes), conversation, upTo}
	if f.IsNarrow() {
		narrow, more := f.where()
		where += " AND record IN (SELECT n FROM records WHERE " + narrow + ")"
		args = append(args, more...)
	}
	var records, pieces, conversations string
	const query = `SELECT group_concat(record), group_concat(pieces), group_concat(conversation) FROM turns WHERE `
	err := r.one(query+where+" HAVING count(*) > 0", args, &records, &pieces, &conversations)
	if err != nil {
		return nil, err
	}
	counts := parseList[int64](pieces)
	turns := make([]Turn, len(counts))
	for i, n := range parseList[int64](records) {
		turns[i] = Turn{N: n, Pieces: int(counts[i])}
		turns[i].Conversation, conversations, _ = strings.Cut(conversations, ",")
	}
	return turns, nil
}

const inOrder = " ORDER BY (SELECT conversation || printf('%9d', number) FROM turns WHERE record = n), n"

// Conversation returns, in order, the turns of the conversations whose id starts so, live or not.
func (r Reader) Conversation(prefix string) ([]*Row, error) {
	const of = "n IN (SELECT record FROM turns WHERE conversation >= ?1 AND conversation < ?1 || 'g')"
	return r.rows(of+inOrder, prefix)
}

// LastTurn returns a conversation's last live turn, or nil.
func (r Reader) LastTurn(conversation string) (*Row, error) {
	const last = "SELECT record FROM turns WHERE conversation = ? AND pieces > 0 ORDER BY number DESC, record DESC"
	return r.row("n = ("+last+")", conversation)
}

// TurnsAfter returns, in order, up to limit live turns that follow the one with the number n.
func (r Reader) TurnsAfter(n int64, limit int) ([]*Row, error) {
	// Without the plus, SQLite compiles this anew for each call.
	return r.rows("n IN ("+turnsAfter("?")+" ORDER BY b.number, b.record LIMIT +?)"+inOrder, n, limit)
}

func turnsAfter(n string) string {
	return `SELECT b.record FROM turns a JOIN turns b USING (conversation)
		WHERE a.record = ` + n + " AND b.pieces > 0 AND (b.number, b.record) > (a.number, a.record)"
}

// CountConversations counts, by scope, those that have a live turn.
func (r Reader) CountConversations() (map[int64]int, error) {
	counts := map[int64]int{}
	var scope int64
	var n int
	err := r.each("SELECT scope, count(DISTINCT conversation) FROM turns WHERE pieces > 0 GROUP BY scope", nil,
		func() { counts[scope] = n }, &scope, &n)
	return counts, err
}

// BarCopies keeps an author's turns with one of these record.Record.CopyIDs from being captured.
func (tx *Tx) BarCopies(author string, hashes []string) {
	tx.exec("INSERT OR IGNORE INTO barred SELECT value, ? FROM json_each(?)", author, asJSON(hashes))
}

// Barring returns the authors for whom BarCopies has had one of the hashes.
func (r Reader) Barring(hashes []string) ([]string, error) {
	return column[string](r, "SELECT author FROM barred WHERE hash IN (SELECT value FROM json_each(?))", asJSON(hashes))
}

// HasBars reports whether Barring can find anything.
func (r Reader) HasBars() (has bool, err error) {
	err = r.one("SELECT EXISTS (SELECT 1 FROM barred)", nil, &has)
	return has, err
}

// CopiedBy returns the turns of other conversations, live or not, that these have too as their forks.
func (r Reader) CopiedBy(conversations []string) ([]*Row, error) {
	return r.rows(`kind = 'session' AND instr(attrs, '"forks"') AND EXISTS (
		SELECT 1 FROM json_each(attrs, '$.origin.forks') WHERE value IN (SELECT value FROM json_each(?)))`, asJSON(conversations))
}

// WithTurnIDs returns the turns of every conversation, live or not, that have one of these ids.
func (r Reader) WithTurnIDs(ids []string) ([]*Row, error) {
	return r.rows("kind = 'session' AND "+turnID+" IN (SELECT value FROM json_each(?))", asJSON(ids))
}

// turnID is spelt as its index has it.
const turnID = "iif(json_valid(attrs), attrs ->> '$.origin.turn_id', NULL)"
