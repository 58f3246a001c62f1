package block

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"memorize/internal/passage"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/internal/view"
)

// A source is a match that is being quoted.
type source struct {
	*rank.Match
	// A conversation has these.
	end     *rank.Piece // where it ended, if that is to be quoted in any case
	planned []quote
	quoted  []string // the keys of the pieces in its latest excerpt
}

func sourcesOf(matches []*rank.Match) (all []*source) {
	for _, m := range matches {
		all = append(all, &source{Match: m})
	}
	return all
}

// Excerpt returns a record's text if it has at most limit bytes, and otherwise the part that matched.
// Of a conversation it quotes the request and what matched, in later turns too.
func Excerpt(m *rank.Match, limit int) string { return (&source{Match: m}).excerpt(limit) }

// excerpt is never empty, though a turn may have nothing but patter.
func (s *source) excerpt(limit int) string {
	if quoted := s.choose(limit); quoted != "" {
		return quoted
	}
	return text.Clip(s.Text, limit)
}

func (s *source) choose(limit int) string {
	switch {
	case s.Pieces != nil:
		return s.quote(limit)
	case s.IsImported():
		return passage.HeadedExcerpt(s.Text, s.Span, s.Terms, limit)
	case s.Kind != record.Session || len(s.Text) <= limit:
		return passage.Excerpt(s.Text, s.Span, s.Terms, limit)
	}
	turns := s.Turns
	if turns == nil {
		turns = []*view.Item{&s.Item}
	}
	return (&source{Match: &rank.Match{Pieces: endingOf(turns)}}).quote(limit)
}

// The texts of a tool's reply share a budget, so that a search cannot fill the agent's context.
const (
	ReplyBudget = 5000
	// MaxQuestion is how much of a question a reply shows beside an excerpt.
	MaxQuestion     = 300
	minExcerpt      = 200
	minConversation = 220 // a request, and a little of the answer
)

// Excerpts returns one for each match. With their titles and questions they take about room bytes.
func Excerpts(matches []*rank.Match, room int) (all []string) {
	beside := func(s *source) int { return len(s.Name) + len(text.Clip(s.Question, MaxQuestion)) }
	sources := sourcesOf(matches)
	var planning sync.WaitGroup // that is a sixth of a search among conversations
	for _, s := range sources {
		planning.Go(func() { s.plan() })
	}
	planning.Wait()
	for i, s := range sources {
		share := layout{room: room, beside: beside, least: minConversation}.shareOfFirst(sources[i:])
		if s.Kind != record.Session {
			share = min(share, ReplyBudget/2)
		}
		excerpt := s.excerpt(max(share-beside(s), minExcerpt))
		room -= beside(s) + len(excerpt)
		all = append(all, excerpt)
	}
	return all
}

// A layout says what sources cost in a reply or a block, in bytes.
type layout struct {
	room int
	// beside is what a source takes besides its excerpt, and indent what each line of that does.
	beside func(*source) int
	indent int
	// least is what each conversation gets before the best gets more.
	least int
}

// shareOfFirst divides the room. Short records leave their part to long ones, and the
// conversations' parts together go to the best quotes, whichever has them.
func (l layout) shareOfFirst(sources []*source) int {
	sizes := make([]int, len(sources))
	for i, s := range sources {
		sizes[i] = l.room
		if s.Pieces == nil {
			sizes[i] = l.beside(s) + len(s.Text) + l.indent*strings.Count(s.Text, "\n")
		}
	}
	share := text.FairShare(sizes, l.room)
	if sources[0].Pieces == nil {
		return share
	}

	type claim struct {
		quote
		source int
	}
	var claims []claim
	shares := make([]int, len(sources))
	pool := 0
	for i, s := range sources {
		if s.Pieces == nil {
			continue
		}
		shares[i] = l.least
		pool += share - l.least
		for _, q := range s.plan() {
			claims = append(claims, claim{q, i})
		}
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(b.urgency, a.urgency) })
	wanted := make([]int, len(sources))
	for _, c := range claims {
		if wanted[c.source] == 0 {
			wanted[c.source] = l.beside(sources[c.source])
		}
		wanted[c.source] += c.size() + l.indent*(strings.Count(c.said, "\n")+1)
		more := min(max(wanted[c.source]-shares[c.source], 0), max(pool, 0))
		shares[c.source] += more
		pool -= more
	}
	return shares[0]
}
