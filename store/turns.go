package store

import (
	"strconv"
	"strings"

	"memorize/internal/record"
	"memorize/internal/text"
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
	rows, err := tx.rows("n IN (SELECT record FROM unindexed) ORDER BY n")
	tx.check(err)
	for _, row := range rows {
		tx.exec("DELETE FROM words WHERE docid = ?", row.N) // where the first release has it
		tx.exec("DELETE FROM said WHERE docid >= ? AND docid < ?", row.N<<recordShift, (row.N+1)<<recordShift)
	}
	for _, row := range rows {
		var pieces []text.Piece
		if row.Live {
			pieces = text.Pieces(row.Text)
		}
		for i, p := range pieces {
			keys := strings.Join(keysOf(row.Text[p.Start:p.Stop]), " ")
			tx.exec("INSERT INTO said (docid, terms) VALUES (?, ?)", NewPieceID(row.N, i, p.User), keys)
		}
		tx.exec("INSERT OR REPLACE INTO turns VALUES (?, ?, ?, ?, ?)",
			row.N, row.Conversation(), record.OriginOf(row.Metadata).Turn, row.scope, len(pieces))
	}
	if len(rows) > 0 {
		tx.exec("DELETE FROM unindexed")
	}
}

// Sayers returns, in order, the pieces of live turns that have a term.
func (r Reader) Sayers(key string) ([]PieceID, error) { return matching[PieceID](r, "said", key) }

// Turn is what ranking needs to know of a live session record.
type Turn struct {
	N            int64
	Conversation string
	Pieces       int
}

// Turns returns those that pass f, by their N.
func (r Reader) Turns(f Filter) ([]Turn, error) {
	where := "pieces > 0 AND scope IN (SELECT value FROM json_each(?))"
	args := []any{asJSON(f.Scopes)}
	if f.IsNarrow() {
		narrow, more := f.where()
		where += " AND record IN (SELECT n FROM records WHERE " + narrow + ")"
		args = append(args, more...)
	}
	var list string
	query := "SELECT coalesce(group_concat(record || ' ' || pieces || ' ' || conversation), '') FROM turns WHERE "
	if err := r.one(query+where, args, &list); err != nil || list == "" {
		return nil, err
	}
	turns := make([]Turn, 0, strings.Count(list, ",")+1)
	for item := range strings.SplitSeq(list, ",") {
		number, rest, _ := strings.Cut(item, " ")
		pieces, conversation, _ := strings.Cut(rest, " ")
		t := Turn{Conversation: conversation}
		t.N, _ = strconv.ParseInt(number, 10, 64)
		t.Pieces, _ = strconv.Atoi(pieces)
		turns = append(turns, t)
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
	return r.rows("n IN ("+turnsAfter("?")+" ORDER BY b.number, b.record LIMIT ?)"+inOrder, n, limit)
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
