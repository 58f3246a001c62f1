package block

import (
	"cmp"
	"slices"
	"strings"

	"memorize/internal/fence"
	"memorize/internal/passage"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/internal/view"
)

const (
	pointerHeader = fence.Header + " that may help; list_memories with memory_id opens one.\n"
	// pointerBudget keeps a block that has nothing else under 500 bytes.
	pointerBudget = 499 - len(pointerHeader) - len(fence.Closing)
	minPointer    = pointerBudget / 3
	maxPointer    = 240
	maxEnding     = 900
)

// PointedKey marks a conversation or a section that need not be pointed to again. It may still be quoted.
func PointedKey(it *view.Item) string { return "pointed:" + it.Conversation() }

func (b *builder) addPointers(all []*rank.Match, room int) {
	var wanted []*rank.Match
	for _, m := range all {
		isSame := func(other *rank.Match) bool { return other.Conversation() == m.Conversation() }
		isGiven := slices.ContainsFunc(b.Entries, func(e Entry) bool { return isSame(e.Match) })
		if !isGiven && !slices.ContainsFunc(wanted, isSame) && len(wanted) < room/minPointer {
			wanted = append(wanted, m)
		}
	}
	for i, m := range wanted {
		s := &source{Match: m}
		room -= b.point(s, Pointer, s.elsewhere(b.branch, 22), s.phrase(), min(room/(len(wanted)-i), maxPointer))
	}
}

// point writes one line of at most limit bytes, with the title of s and what phrase gives, and returns its size.
func (b *builder) point(s *source, part Part, about string, phrase func(limit int) string, limit int) int {
	title := s.Title()
	label := s.ID[:shortID] + ", " + s.Date() + about
	word := func(size int) string {
		shortTitle := text.Clip(title, max(size*2/5, size-len(phrase(size))))
		said := text.OneLine(phrase(size - len(shortTitle)))
		own := label
		if gone := s.Gone.In(shortTitle + " " + said); gone != nil {
			own += ", " + gone[0].String()
		}
		if said != "" {
			said = ` › "` + said + `"`
		}
		return numbered(len(b.Entries)+1, own, shortTitle+said)
	}
	for size := limit - len(label); size >= 20; size -= 4 {
		if line := word(size); len(line) <= min(limit, b.room) {
			b.Block += line
			b.Quoted = append(b.Quoted, PointedKey(&s.Item))
			b.Entries = append(b.Entries, Entry{s.Match, part, len(line)})
			b.room -= len(line)
			return len(line)
		}
	}
	return 0
}

// phrase returns what cuts out the words that matched: the agent's, where one of the best pieces is, or those of a later turn that corrects them.
func (s *source) phrase() func(limit int) string {
	if sides := s.correction(); sides != nil {
		said := sides[slices.IndexFunc(sides, corrects)].Said()
		line := "(later) " + text.OneLine(passage.Plain(said))
		return func(limit int) string { return text.Clip(line, limit) }
	}
	_, said := passage.Head(s.Text[s.Span.Start:cmp.Or(s.Span.Stop, len(s.Text))])
	if s.Pieces != nil {
		said = s.Pieces[max(slices.IndexFunc(s.Pieces, func(p *rank.Piece) bool { return !p.User }), 0)].Said()
	}
	line := text.OneLine(passage.WithoutPatter(passage.Plain(said)))
	return func(limit int) string { return passage.Around(line, s.Terms, limit) }
}

// addEnding says in a line how the last conversation ended. Only if the prompt matches that one too is its end quoted.
func (b *builder) addEnding(turns []*view.Item, quotes []*source, pointers []*rank.Match) {
	pieces := endingOf(turns)
	if len(pieces) == 0 {
		return
	}
	var records []*record.Record
	for _, turn := range turns {
		records = append(records, &turn.Record)
	}
	gist := record.GistOf(records...)
	last := &source{Match: &rank.Match{Item: *turns[len(turns)-1], Pieces: pieces}}
	last.Name = gist.Title
	about := "where the last conversation ended" + last.elsewhere(b.branch, 80)
	for _, s := range append(slices.Clip(quotes), sourcesOf(pointers)...) {
		if s.Pieces != nil && s.Conversation() == last.Conversation() && s.Place == 0 {
			s.end = pieces[0]
			b.add(s, Ending, about, maxEnding)
			return
		}
	}
	outcome := gist.Outcome
	if outcome == "" || last.Origin.LearnedIn <= 0 {
		outcome = passage.WithoutPatter(passage.Plain(pieces[0].Said()))
	}
	b.point(last, Ending, ", "+about, func(limit int) string { return text.Clip(strings.TrimSpace(outcome), limit) }, maxPointer+len(about))
}
