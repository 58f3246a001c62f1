package rank

import (
	"fmt"
	"math"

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

	// Only a conversation has these. Evidence is that of all conversations together, and
	// 1 where it is just enough. OfBest is its score as a part of the best conversation's.
	Evidence, OfBest float64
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
