package block

import (
	"cmp"
	"slices"
	"strings"

	"memorize/internal/passage"
	"memorize/internal/recall/rank"
	"memorize/internal/terms"
	"memorize/internal/view"
)

// Sizes are in bytes.
const (
	requestSize  = 100
	reactionSize = 160
	maxQuotes    = 12
)

// These are parts of the best piece's score.
const (
	worthQuoting = 0.5
	returning    = 0.85 // a later turn returns to the subject
)

// endingTurns is more than any excerpt has room for.
const endingTurns = 6

// endingOf returns what to quote of turns that no query has found: the last reply that has a point, and then those before.
func endingOf(items []*view.Item) (pieces []*rank.Piece) {
	for n, it := range slices.Backward(items[max(len(items)-endingTurns, 0):]) {
		turn := rank.NewTurn(&it.Record, int64(n))
		for _, message := range slices.Backward(turn.Messages) {
			if message.User && len(turn.Messages) > 1 {
				continue
			}
			for piece := range turn.PiecesOf(message) {
				pieces = append(pieces, &rank.Piece{Piece: piece, Turn: turn})
			}
		}
	}
	at := slices.IndexFunc(pieces, func(p *rank.Piece) bool { return hasPoint(p) && !isChore(p.Turn) })
	if at < 0 {
		at = slices.IndexFunc(pieces, hasPoint)
	}
	return pieces[max(at, 0):]
}

// isChore is true of a turn that a bare command such as /commit has started. Its reply reports on work that an earlier turn explains.
func isChore(turn *rank.Turn) bool {
	request := turn.Request(requestSize)
	return strings.HasPrefix(request, "/") && !strings.Contains(request, " ")
}

// minPoint is how many telling words a conclusion has. "All tests pass" and "Committed as 1a2b3c4" have too few.
// From surePoint words on they are not counted, which would be a large part of a search's time.
const (
	minPoint  = 5
	surePoint = 25
)

func hasPoint(p *rank.Piece) bool {
	if p.User {
		return false
	}
	said := strings.Fields(passage.WithoutPatter(p.Said()))
	if len(said) >= surePoint {
		return true
	}
	words := 0.0
	for _, word := range said {
		worth := 0.0
		for _, term := range terms.Of(word) {
			worth += term.Worth()
		}
		if !strings.ContainsFunc(word, terms.IsOtherScript) {
			worth = min(worth, 1) // a hash or a path is one word
		}
		words += worth
		if words >= minPoint {
			return true
		}
	}
	return false
}

// plan returns what to quote of a conversation, the most urgent first: the best piece, its turn's conclusion,
// a correction, the user's reaction, and the last turn that returns to the subject. The rest goes by score.
func (s *source) plan() []quote {
	if s.planned != nil || len(s.Pieces) == 0 {
		return s.planned
	}
	best := s.Pieces[0]
	s.want(best, best.Score)
	s.wantConclusion(best, best.Score)
	if s.end != nil {
		s.want(s.end, best.Score)
	}
	for _, p := range s.correction() {
		s.want(p, best.Score)
	}
	if len(s.Following) > 0 {
		s.wantReaction(s.Following[0], best.Score)
	}
	last := best
	for _, p := range s.Pieces {
		if p.Score >= returning*best.Score && inOrder(last.Turn, p.Turn) < 0 {
			last = p
		}
	}
	urgency := last.Score
	if s.OfBest == 1 {
		urgency = best.Score
	}
	s.want(last, urgency)
	s.wantConclusion(last, urgency)
	for _, p := range s.Pieces[:min(len(s.Pieces), maxQuotes)] {
		if p.Score >= worthQuoting*best.Score && (p.User || hasPoint(p)) {
			s.want(p, p.Score)
		}
	}
	s.wantAnswer(best)
	return s.planned
}

// wantAnswer follows a request with its reply if no part of that has a point, since "8080" is all there is to say to some.
func (s *source) wantAnswer(best *rank.Piece) {
	if slices.ContainsFunc(s.planned, func(q quote) bool { return q.Turn.ID == best.Turn.ID && !q.User }) {
		return
	}
	if sides := openings(best.Turn); len(sides) > 1 {
		s.want(sides[1], best.Score)
	}
}

// want adds a piece to the plan, unless it says nothing new.
func (s *source) want(p *rank.Piece, urgency float64) {
	q := quote{Piece: p, said: passage.Plain(p.Said()), urgency: urgency}
	if !p.User {
		q.said = passage.WithoutPatter(q.said)
	}
	inTurn := func(other quote) bool { return other.Turn.ID == p.Turn.ID }
	isRepeat := func(other quote) bool { return other.said == q.said || inTurn(other) && other.Start == p.Start }
	isAside := p.Turn != s.Pieces[0].Turn && p != s.end && isChore(p.Turn)
	if q.said == "" || isAside || slices.ContainsFunc(s.planned, isRepeat) {
		return
	}
	if !q.opensTurn() && !slices.ContainsFunc(s.planned, inTurn) {
		q.request = p.Turn.Request(requestSize)
	}
	s.planned = append(s.planned, q)
}

// wantConclusion follows a piece with the best of its turn's last reply, since a request
// or a first guess can mislead without that.
func (s *source) wantConclusion(of *rank.Piece, urgency float64) {
	start := of.Turn.Conclusion()
	at := slices.IndexFunc(s.Pieces, func(p *rank.Piece) bool { return p.Turn == of.Turn && p.Start >= start && hasPoint(p) })
	if of.Start < start && at >= 0 {
		s.want(s.Pieces[at], urgency)
	}
}

// wantReaction adds a line of what the user said next, if that is on the subject. "/commit" is not.
func (s *source) wantReaction(next *rank.Turn, urgency float64) {
	reaction := next.Request(reactionSize)
	isQuoted := func(q quote) bool { return q.Turn.ID == next.ID && q.opensTurn() }
	isOnSubject := terms.Shared(terms.Of(reaction), append(terms.Of(s.Pieces[0].Said()), s.Terms...)) > 0
	if !isOnSubject && !terms.MayBeForeign(reaction) || isChore(next) || slices.ContainsFunc(s.planned, isQuoted) {
		return
	}
	opening := &rank.Piece{Turn: next}
	opening.Start = len(passage.UserLabel)
	opening.User = true
	s.planned = append(s.planned, quote{Piece: opening, said: reaction, urgency: urgency})
}

func inOrder(a, b *rank.Turn) int {
	if a.ID == b.ID {
		return 0
	}
	return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Order, b.Order))
}

// A user objects, or an agent takes something back, with one of these near the start of a message.
// In other languages, the reaction that is always quoted has to do.
var (
	objections = strings.Split("\nno, |\nno. |\nnope|\nwrong|are you sure|that's wrong|that is wrong|not right|incorrect|"+
		"revert|it is not |it's not |still happens|still fails|不对|不是|错了|撤销|确定吗", "|")
	retractions = strings.Split("i was wrong|i was mistaken|my mistake|the real cause|我错了|弄错了", "|")
)

func corrects(p *rank.Piece) bool {
	marks := retractions
	if p.User {
		marks = objections
	}
	said := "\n" + strings.ToLower(p.Said())
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(said, mark) })
}

// correction returns the user's side and the agent's of a turn that corrects the best piece, or nil. That turn comes
// next, but for others that only say to go on, or it has words of that piece.
func (s *source) correction() []*rank.Piece {
	isNext := true
	for _, turn := range s.Following {
		sides := openings(turn)
		at := slices.IndexFunc(sides, corrects)
		if at >= 0 && (isNext || terms.Shared(terms.Of(sides[at].Said()), terms.Of(s.Pieces[0].Said())) >= 0.15) {
			return sides
		}
		isNext = isNext && len(terms.Of(turn.Request(reactionSize))) <= 2
	}
	return nil
}

// openings returns the first piece of a turn's request, and of its last reply.
func openings(turn *rank.Turn) (sides []*rank.Piece) {
	for _, message := range turn.Messages {
		if len(sides) > 0 && message.Start != turn.Conclusion() {
			continue
		}
		for piece := range turn.PiecesOf(message) {
			sides = append(sides, &rank.Piece{Piece: piece, Turn: turn})
			break
		}
	}
	return sides
}
