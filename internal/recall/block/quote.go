package block

import (
	"cmp"
	"slices"
	"strings"

	"memorize/internal/passage"
	"memorize/internal/recall/rank"
	"memorize/internal/text"
)

const (
	minQuote = 100 // fewer bytes of a piece say too little
	later    = "\n(later) "
)

// A quote is a piece as it is shown.
type quote struct {
	*rank.Piece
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

func (q quote) opensTurn() bool { return q.User && q.Start == len(passage.UserLabel) }

// quote words as much of a conversation's plan as fits into limit bytes, in the order in which it was said.
func (s *source) quote(limit int) string {
	var quotes []quote
	s.quoted = nil
	room := limit + len(later)
	for _, q := range s.plan() {
		over := q.size() - room
		if over > 0 {
			if len(q.said)-over < minQuote && len(quotes) > 0 {
				break
			}
			q.said = passage.Excerpt(q.said, passage.Span{}, s.Terms, max(len(q.said)-over, minQuote/2))
		}
		// A reaction is only a line, and a piece that is cut short may still come whole.
		if q.Stop > 0 && (over <= 0 || len(quotes) == 0) {
			s.quoted = append(s.quoted, q.Key())
		}
		quotes = append(quotes, q)
		room -= q.size()
	}
	slices.SortFunc(quotes, func(a, b quote) int { return cmp.Or(inOrder(a.Turn, b.Turn), cmp.Compare(a.Start, b.Start)) })
	var out strings.Builder
	for i, q := range quotes {
		if i == 0 || quotes[i-1].Turn.ID != q.Turn.ID {
			out.WriteString(later + q.introduction())
		} else {
			out.WriteString(q.after(quotes[i-1].Piece.Piece))
		}
		out.WriteString(q.said)
	}
	return text.Clip(strings.TrimPrefix(out.String(), later), limit)
}

// introduction is what comes before the first quote of a turn.
func (q quote) introduction() string {
	request := q.Turn.Request(requestSize)
	if q.opensTurn() || request == "" {
		return q.label()
	}
	return passage.UserLabel + request + q.after(passage.Piece{User: true})
}

// after is what comes between an earlier piece of the same turn and q.
func (q quote) after(earlier passage.Piece) string {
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
	opensMessage := slices.ContainsFunc(q.Turn.Messages, func(m passage.Piece) bool { return m.Start == q.Start })
	if !opensMessage && !strings.HasPrefix(q.said, "…") {
		return label + "… "
	}
	return label
}
