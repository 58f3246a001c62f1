package learn

import (
	"cmp"
	"slices"
	"strings"

	"memorize/internal/model"
	"memorize/internal/passage"
	"memorize/internal/privacy"
	"memorize/internal/recall/rank"
	"memorize/internal/terms"
	"memorize/internal/text"
	"memorize/internal/workspace"
	"memorize/store"
)

// A habit shows only in repetition, so the user's sentences are grouped by meaning, and the groups go by how many conversations have them.
const (
	pageBudget   = 24_000
	maxTyped     = 600 // bytes; a longer message is a task, or pasted
	maxSentence  = 120
	maxSentences = 5000 // the work grows with its square
	maxCompared  = 100  // of one habit
	sameHabit    = 0.57
	maxExamples  = 4
)

type sentence struct {
	text   string
	turn   *store.Row
	phrase rank.Phrase
}

type habit struct {
	said          []*sentence // the first one stands for all
	conversations map[string]bool
}

func habitsPage(w *workspace.Workspace, r request) (string, error) {
	rules, err := liveRules(w)
	if err != nil {
		return "", err
	}
	lines, err := knownLines(w, rules, nil, KnownBudget/2)
	if err != nil {
		return "", err
	}
	known, err := r.known(w)
	if err != nil {
		return "", err
	}
	habits, err := habitsIn(w, r.turns, known.comparer)
	habits = slices.DeleteFunc(habits, func(h *habit) bool { return len(h.conversations) < 2 || known.covers(h) })
	if err != nil || len(habits) == 0 {
		return "", err
	}
	room := pageBudget - len(enclose("", habitsTask))
	for _, h := range habits {
		said := map[string]string{}
		for _, s := range h.examples(known.spec) {
			said[r.labelOf(s.turn)] = s.text
		}
		if next := line(map[string]any{"in": len(h.conversations), "said": said}); len(lines)+len(next) <= room {
			lines += next
		}
	}
	return enclose(lines, habitsTask), nil
}

// habitsIn returns the most widespread first.
func habitsIn(w *workspace.Workspace, turns conversation, c comparer) (habits []*habit, err error) {
	for _, s := range sentencesOf(w, turns) {
		if err := w.Ctx.Err(); err != nil {
			return nil, err
		}
		s.phrase = c.phrase(s.text)
		reach := s.phrase.Reach(c.spec.Cosine(sameHabit))
		var closest *habit
		best := sameHabit
		for _, h := range habits {
			if s.phrase.TooFar(&h.said[0].phrase.Sketch, reach) {
				continue
			}
			if alike := rank.Alike(c.spec, &s.phrase, &h.said[0].phrase); alike >= best {
				closest = h
				best = alike
			}
		}
		if closest == nil {
			closest = &habit{conversations: map[string]bool{}}
			habits = append(habits, closest)
		}
		closest.said = append(closest.said, s)
		closest.conversations[s.turn.Conversation()] = true
	}
	slices.SortStableFunc(habits, func(a, b *habit) int { return cmp.Compare(len(b.conversations), len(a.conversations)) })
	return habits, nil
}

var (
	sentenceEnd    = text.Pattern(`([.!?]) +|([。！？])`)
	pasted         = text.Pattern(`://|^[-*#>|]|[{}=]`) // a link, a line of a document, or code
	agentsQuestion = text.Pattern(`(?m)^"[^\n]*?": `)   // a turn has it before the user's answer
)

func sentencesOf(w *workspace.Workspace, turns conversation) (all []*sentence) {
	screen := privacy.ScreenForTurns(w.Config)
	for _, turn := range turns {
		for _, message := range typedIn(turn) {
			if len(message) > maxTyped {
				continue
			}
			for said := range strings.Lines(sentenceEnd().ReplaceAllString(hidden(screen, message), "$1$2\n")) {
				said = text.OneLine(said)
				if len(spelling(said)) >= minQuote && len(said) <= maxSentence && !pasted().MatchString(said) && !terms.IsFiller(said) {
					all = append(all, &sentence{text: said, turn: turn})
				}
			}
		}
	}
	return all[:min(len(all), maxSentences)]
}

// typedIn returns the user's own messages of a turn.
func typedIn(turn *store.Row) (messages []string) {
	parsed := passage.ParseTurn(turn.Text)
	for _, message := range parsed.Messages {
		if message.User && !turn.Origin.Scripted {
			messages = append(messages, agentsQuestion().ReplaceAllString(parsed.Said(message), ""))
		}
	}
	return messages
}

// examples are the latest sentence and the most typical ones. They differ in their words and their conversations.
func (h *habit) examples(spec *model.Spec) (chosen []*sentence) {
	most := min(2+len(h.conversations)/4, maxExamples)
	said := h.said[:min(len(h.said), maxCompared)]
	typicality := map[*sentence]float64{}
	for _, s := range said {
		for _, other := range said {
			typicality[s] += rank.Alike(spec, &s.phrase, &other.phrase)
		}
	}
	slices.SortStableFunc(said[1:], func(a, b *sentence) int { return cmp.Compare(typicality[b], typicality[a]) })
	for _, s := range said {
		isRepeat := func(other *sentence) bool {
			return spelling(other.text) == spelling(s.text) || other.turn.Conversation() == s.turn.Conversation()
		}
		if len(chosen) < most && !slices.ContainsFunc(chosen, isRepeat) {
			chosen = append(chosen, s)
		}
	}
	return chosen
}
