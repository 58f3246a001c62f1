package inject

import (
	"cmp"
	"slices"

	"memorize/internal/model"
	"memorize/internal/recall/block"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/internal/usecase/browse"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// maxExplained is how many matches that stay out an explanation has.
const maxExplained = 10

// judgeMatches returns the matches that are in, in the order of their scores, and for an explanation the best that are not.
func judgeMatches(w *workspace.Workspace, g gate, p Prompt) (all []Judged, err error) {
	limit := min(*cmp.Or(p.Limit, new(browse.DefaultLimit)), browse.MaxLimit)
	ranking, err := browse.Rank(w, rank.Query{
		Filter:  view.Filter{Kinds: p.Kinds},
		Text:    p.Text,
		Depth:   max(rank.DefaultDepth, 2*limit),
		Unasked: true,
		Asking:  w.ConversationID(p.Client, p.Conversation),
		Lost:    p.Lost,
	})
	if err != nil {
		return nil, err
	}
	isFiller := terms.IsFiller(p.Text)
	in := 0
	for ranking.Peek() != nil && in < limit+maxExplained && (p.Explain || in < limit) {
		if !mayPass(ranking.Peek()) && (!p.Explain || len(all)-in >= maxExplained) {
			ranking.Skip() // most candidates end here, unread
			continue
		}
		m, err := ranking.Read()
		if err != nil {
			return nil, err
		}
		if m == nil {
			continue
		}
		j := Judged{Match: m, Verdict: g.judge(m), limit: limit}
		if isFiller && (m.Question == "" || terms.Shared(m.Terms, terms.Of(m.Question)) < 1 && len(m.Terms) > 0) {
			j.Verdict = BelowFloor // "let's try that" only tells the agent to go on, unless it is a stored question
		}
		if j.Verdict.IsIn() {
			in++
		}
		all = append(all, j)
	}
	leaveToLearned(g, all)
	in = 0
	for i, j := range all {
		if j.Verdict.IsIn() {
			in++
		}
		if j.Verdict.IsIn() && in > limit {
			all[i].Verdict = OverLimit
		}
	}
	return all, nil
}

// leaveToLearned lets a learned record come in the place of its turn, even from a little below the floor.
// That turn is then not quoted, nor is it later.
func leaveToLearned(g gate, all []Judged) {
	told := g.shown
	for i, j := range all {
		isItsTurn := func(turn Judged) bool { return turn.Verdict.IsIn() && slices.Contains(j.Learned.Turns, turn.ID) }
		if at := slices.IndexFunc(all, isItsTurn); at >= 0 && j.Verdict == BelowFloor && j.Evidence.Closeness >= model.Related {
			all[i].Verdict = g.allow(j.Match, Quoted)
			all[i].standsFor = all[at].Match
		}
		if all[i].Verdict == Quoted {
			told = record.Union(told, block.LearnedKeys(&j.Item))
		}
	}
	isTold := func(turn string) bool { return slices.Contains(told, block.LearnedKey(turn)) }
	for i, j := range all {
		if j.Verdict.IsIn() && j.Pieces != nil && isTold(j.ID) {
			all[i].Verdict = Learned
			continue
		}
		j.Pieces = slices.DeleteFunc(j.Pieces, func(p *rank.Piece) bool { return isTold(p.Turn.ID) })
		j.Following = slices.DeleteFunc(j.Following, func(t *rank.Turn) bool { return isTold(t.ID) })
	}
}
