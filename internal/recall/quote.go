package recall

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"memorize/internal/passage"
	"memorize/internal/terms"
	"memorize/internal/text"
	"memorize/store"
)

// Sizes are in bytes.
const (
	requestSize  = 100
	reactionSize = 160
	minQuote     = 100 // less of a piece says too little
)

const maxQuotes = 12

// These are parts of the best piece's score.
const (
	worthQuoting = 0.5
	returning    = 0.85 // a later turn returns to the subject
)

const later = "\n(later) "

// A talk is what one conversation has for a query.
type talk struct {
	matches   []*match     // the best first
	following []*store.Row // the turns after the best one
	// end is where the conversation ended, if that is to be quoted in any case.
	end *match
	// These are of all conversations together.
	evidence, best float64

	planned []quote
	quoted  []string // the keys of the pieces in the latest quote
}

// A quote is a piece as it is shown.
type quote struct {
	*match
	said    string
	request string // of its turn, if no earlier quote shows that
	urgency float64
}

func (q quote) size() int {
	size := len("\n"+passage.AgentLabel+"… ") + len(q.said)
	if q.request != "" {
		size += len(later+passage.UserLabel) + len(q.request)
	}
	return size
}

func (m *match) opensTurn() bool { return m.User && m.Start == len(passage.UserLabel) }

// endingTurns is more than any excerpt has room for.
const endingTurns = 6

// ending is the talk of turns that no query has found. Their point is the last reply, and then those before.
func ending(turns ...*Hit) *talk {
	t := &talk{}
	for n, turn := range slices.Backward(turns[max(len(turns)-endingTurns, 0):]) {
		row := &store.Row{Record: turn.Record, N: int64(n)}
		pieces := passage.ParseTurn(row.Text).Pieces()
		messages := passage.ParseTurn(row.Text).Messages
		for _, message := range slices.Backward(messages) {
			for _, piece := range pieces {
				if piece.Start >= message.Start && piece.Start < message.Stop && (!piece.User || len(messages) == 1) {
					t.matches = append(t.matches, &match{Piece: piece, row: row})
				}
			}
		}
	}
	return t
}

// key names a piece among what a conversation has been shown.
func (m *match) key() string { return fmt.Sprint(m.row.ID, "#", m.Start) }

// conclusionStart returns where the agent's last message is, or 0.
func conclusionStart(turn string) (start int) {
	for _, message := range passage.ParseTurn(turn).Messages {
		if !message.User {
			start = message.Start
		}
	}
	return start
}

// plan returns what to quote, the most urgent first: the best piece, its turn's conclusion,
// a correction, the user's reaction, and the last turn that returns to the subject. The rest goes by score.
func (t *talk) plan() []quote {
	if t.planned != nil || len(t.matches) == 0 {
		return t.planned
	}
	best := t.matches[0]
	t.add(best, best.score)
	t.addConclusion(best, best.score)
	if t.end != nil {
		t.add(t.end, best.score)
	}
	for _, m := range t.correction() {
		t.add(m, best.score)
	}
	if len(t.following) > 0 {
		t.addReaction(t.following[0], best.score)
	}
	last := best
	for _, m := range t.matches {
		if m.score >= returning*best.score && inOrder(last.row, m.row) < 0 {
			last = m
		}
	}
	urgency := last.score
	if best.score == t.best {
		urgency = best.score
	}
	t.add(last, urgency)
	t.addConclusion(last, urgency)
	for _, m := range t.matches[:min(len(t.matches), maxQuotes)] {
		if m.score >= worthQuoting*best.score {
			t.add(m, m.score)
		}
	}
	return t.planned
}

func (t *talk) add(m *match, urgency float64) {
	q := quote{match: m, said: passage.Plain(m.text()), urgency: urgency}
	if !m.User {
		q.said = passage.WithoutPatter(q.said)
	}
	inTurn := func(other quote) bool { return other.row.ID == m.row.ID }
	isRepeat := func(other quote) bool { return other.said == q.said || inTurn(other) && other.Start == m.Start }
	if q.said == "" || slices.ContainsFunc(t.planned, isRepeat) {
		return
	}
	if !m.opensTurn() && !slices.ContainsFunc(t.planned, inTurn) {
		q.request = passage.ParseTurn(m.row.Text).Request(requestSize)
	}
	t.planned = append(t.planned, q)
}

// addConclusion follows a piece with the best of its turn's last reply, since a request
// or a first guess can mislead without that.
func (t *talk) addConclusion(of *match, urgency float64) {
	start := conclusionStart(of.row.Text)
	at := slices.IndexFunc(t.matches, func(m *match) bool { return m.row == of.row && !m.User && m.Start >= start })
	if of.Start < start && at >= 0 {
		t.add(t.matches[at], urgency)
	}
}

func (t *talk) addReaction(next *store.Row, urgency float64) {
	reaction := passage.ParseTurn(next.Text).Request(reactionSize)
	isQuoted := func(q quote) bool { return q.row.ID == next.ID && q.opensTurn() }
	if terms.IsFiller(reaction) || slices.ContainsFunc(t.planned, isQuoted) {
		return
	}
	opening := passage.Piece{Span: passage.Span{Start: len(passage.UserLabel)}, User: true}
	t.planned = append(t.planned, quote{match: &match{Piece: opening, row: next}, said: reaction, urgency: urgency})
}

func inOrder(a, b *store.Row) int {
	if a.ID == b.ID {
		return 0
	}
	return cmp.Or(cmp.Compare(a.Origin.Turn, b.Origin.Turn), cmp.Compare(a.N, b.N))
}

// quote words as much of the plan as fits into limit bytes, in the order in which it was said.
func (t *talk) quote(wanted []terms.Term, limit int) string {
	var quotes []quote
	t.quoted = nil
	room := limit + len(later)
	for _, q := range t.plan() {
		over := q.size() - room
		if over > 0 {
			if len(q.said)-over < minQuote && len(quotes) > 0 {
				break
			}
			q.said = passage.Excerpt(q.said, passage.Span{}, wanted, max(len(q.said)-over, minQuote/2))
		}
		// A reaction is only a line, and a piece that is cut short may still come whole.
		if q.Stop > 0 && (over <= 0 || len(quotes) == 0) {
			t.quoted = append(t.quoted, q.key())
		}
		quotes = append(quotes, q)
		room -= q.size()
	}
	slices.SortFunc(quotes, func(a, b quote) int {
		return cmp.Or(inOrder(a.row, b.row), cmp.Compare(a.Start, b.Start))
	})
	var out strings.Builder
	for i, q := range quotes {
		if i == 0 || quotes[i-1].row.ID != q.row.ID {
			out.WriteString(later + q.introduction())
		} else {
			out.WriteString(q.after(quotes[i-1].match))
		}
		out.WriteString(q.said)
	}
	return text.Clip(strings.TrimPrefix(out.String(), later), limit)
}

// introduction is what comes before the first quote of a turn.
func (q quote) introduction() string {
	request := passage.ParseTurn(q.row.Text).Request(requestSize)
	if q.opensTurn() || request == "" {
		return q.label()
	}
	return passage.UserLabel + request + q.after(&match{Piece: passage.Piece{User: true}})
}

func (q quote) after(earlier *match) string {
	switch {
	case earlier.User != q.User:
		return "\n" + q.label()
	case earlier.Stop == q.Start:
		return "\n"
	}
	return "\n… "
}

func (q quote) label() string {
	label := passage.AgentLabel
	if q.User {
		label = passage.UserLabel
	}
	if q.Start > 0 && !strings.HasSuffix(q.row.Text[:q.Start], label) && !strings.HasPrefix(q.said, "…") {
		return label + "… "
	}
	return label
}
