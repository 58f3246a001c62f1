package rank

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"memorize/internal/model"
	"memorize/internal/passage"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/internal/view"
	"memorize/store"
)

// Features say how well a record matches a query.
type Features struct {
	// Score ranks, from 0 to 1.
	Score float64
	// Cosine is that of the best passage. Closeness is on the scale of the
	// model package's thresholds, and also covers text that no model could read.
	Cosine, Closeness float64
	Lift              float64 // see model.Lift

	Words      []string // the query's words that it has
	WordsWorth float64  // of those, in whole words
	Rare       string   // an exact string among them that few records have

	// Displaced is the older record whose place it has taken, as a likely correction.
	Displaced *Match

	Evidence Evidence
	// Only a conversation has these: its place among those that match, from 0, and its score as a part of the best one's.
	Place  int
	OfBest float64
}

// Evidence is what tells whether a match helps. The conversations that a query finds have most of it in common.
type Evidence struct {
	Closeness float64
	// Words is the weight of the shared words, in words that only one text has.
	Words float64
	// Share is a conversation's own: how much of the query's words its best turn has.
	Share float64
	// Crowd counts the further conversations in which the user has said much the same, and for a note the other records that are near.
	Crowd int
	// Texts is how many it was picked from. Among more, more is shared by chance.
	Texts int
}

// Match is an item with its features, and with the places in it that matched.
type Match struct {
	view.Item
	Features
	Terms []terms.Term // the query's

	// An answer or a note has these.
	Passages []store.Passage
	Vector   record.Vector // of the best passage
	Span     passage.Span  // of the best passage, if the model could read it

	// A conversation has these, and its Item is its best turn.
	Pieces    []*Piece // the best first
	IsOwn     bool     // it is the conversation that asks
	Following []*Turn  // the turns after the best one

	candidate store.Candidate
	row       *store.Row // once it has been read
}

// Turn is a turn's record, with its messages found.
type Turn struct {
	passage.Turn
	ID     string
	Number int
	Order  int64 // of two with one Number
}

// NewTurn parses a session record.
func NewTurn(r *record.Record, order int64) *Turn {
	return &Turn{passage.ParseTurn(r.Text), r.ID, r.Origin.Turn, order}
}

// Piece is a part of a turn, with its score.
type Piece struct {
	passage.Piece
	Turn  *Turn
	Score float64

	// Most pieces are never shown, so they are scored by these, and get their Piece and Turn later.
	stats             *turnStats
	index             int
	created           int64
	cosine, closeness float64
}

// Said returns the piece's text.
func (p *Piece) Said() string { return p.Turn.Said(p.Piece) }

// Key names a piece among what a conversation has been shown.
func (p *Piece) Key() string { return fmt.Sprint(p.Turn.ID, "#", p.Start) }

// Unranked returns items as matches that no query has found, for those who show both.
func Unranked(items ...*view.Item) (matches []*Match) {
	for _, it := range items {
		matches = append(matches, &Match{Item: *it})
	}
	return matches
}

// Within returns a turn as a match whose best pieces are those of its replies that have the most of some terms.
func Within(it *view.Item, wanted []terms.Term) *Match {
	m := &Match{Item: *it, Terms: wanted}
	turn := NewTurn(&it.Record, 0)
	for _, piece := range turn.Pieces() {
		p := &Piece{Piece: piece, Turn: turn}
		if !p.User {
			p.Score = (0.1 + terms.Shared(wanted, terms.Of(p.Said()))) * p.substance()
		}
		m.Pieces = append(m.Pieces, p)
	}
	slices.SortStableFunc(m.Pieces, func(a, b *Piece) int { return cmp.Compare(b.Score, a.Score) })
	return m
}

// Items returns those of the matches.
func Items(matches []*Match) (items []*view.Item) {
	for _, m := range matches {
		items = append(items, &m.Item)
	}
	return items
}

// setScore takes a sum of which most is the highest.
func (m *Match) setScore(sum, most float64) {
	if m.Foreign != "" {
		sum = max(sum-foreignPenalty, sum/2)
	}
	m.Score = sum / most
}

// IsWeak reports whether m is only the best of what does not match.
func (m *Match) IsWeak() bool {
	if len(m.Words) > 0 {
		return m.Score < model.Likely && len(m.Words) < len(m.Terms)
	}
	return m.Closeness < model.Related
}

// Distance returns the score on the scale of 2 − 2·cosine, as qa-memorize-mcp gave it.
func (m *Match) Distance() float64 { return Round(2 - 2*m.Score) }

// Round keeps the digits of a score that mean something.
func Round(x float64) float64 { return math.Round(x*1e4) / 1e4 }
