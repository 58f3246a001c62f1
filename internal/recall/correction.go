package recall

import (
	"slices"
	"strings"

	"memorize/internal/passage"
	"memorize/internal/terms"
	"memorize/store"
)

// followingTurns is how far after the best turn a correction is looked for. It seldom has the query's words.
const followingTurns = 6

// A user objects, or an agent takes something back, with one of these near the start of a message.
// In other languages, the reaction that is always quoted has to do.
var (
	objections = strings.Split("\nno, |\nno. |\nnope|\nwrong|are you sure|that's wrong|that is wrong|not right|incorrect|"+
		"revert|it is not |it's not |still happens|still fails|不对|不是|错了|撤销|确定吗", "|")
	retractions = strings.Split("i was wrong|i was mistaken|my mistake|the real cause|我错了|弄错了", "|")
)

func corrects(turn string, piece passage.Piece) bool {
	marks := retractions
	if piece.User {
		marks = objections
	}
	said := "\n" + strings.ToLower(turn[piece.Start:piece.Stop])
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(said, mark) })
}

// correction returns the user's side and the agent's of a turn that corrects the best piece, or nil. That turn comes
// next, but for others that only say to go on, or it has words of that piece.
func (t *talk) correction() []*match {
	isNext := true
	for _, row := range t.following {
		sides := openings(row)
		at := slices.IndexFunc(sides, func(m *match) bool { return corrects(row.Text, m.Piece) })
		if at >= 0 && (isNext || terms.Shared(terms.Of(sides[at].text()), terms.Of(t.matches[0].text())) >= 0.15) {
			return sides
		}
		isNext = isNext && len(terms.Of(passage.ParseTurn(row.Text).Request(reactionSize))) <= 2
	}
	return nil
}

// openings returns the first piece of a turn's request, and of its last reply.
func openings(row *store.Row) (sides []*match) {
	conclusion := conclusionStart(row.Text)
	for _, message := range passage.ParseTurn(row.Text).Messages {
		if len(sides) > 0 && message.Start != conclusion {
			continue
		}
		for piece := range passage.ParseTurn(row.Text).PiecesOf(message) {
			sides = append(sides, &match{Piece: piece, row: row})
			break
		}
	}
	return sides
}
