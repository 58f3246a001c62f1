package learn

import (
	"slices"

	"memorize/internal/model"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/workspace"
	"memorize/store"
)

// A comparer makes texts ready to be compared by meaning, or without a model by their words.
type comparer struct {
	spec   *model.Spec
	phrase func(string) rank.Phrase
}

type knownRule struct {
	*record.Record
	phrase rank.Phrase
	// isUnwanted means that the user has deleted or muted it. No model is shown it then, so it is compared here.
	isUnwanted bool
}

type ruleSet struct {
	comparer
	rules []knownRule
}

func knownRules(w *workspace.Workspace) (set ruleSet, err error) {
	queries, err := w.Queries()
	if err != nil {
		return set, err
	}
	set.spec = queries.Model
	set.phrase = func(s string) rank.Phrase {
		vector, _ := queries.Embed(s) // without one, its words count
		return rank.NewPhrase(s, vector)
	}
	live, err := liveRules(w)
	if err != nil {
		return set, err
	}
	for _, it := range live {
		withheld, err := isWithheld(w, it)
		if err != nil {
			return set, err
		}
		set.rules = append(set.rules, knownRule{&it.Record, set.phrase(it.Text), withheld})
	}
	dead, err := w.Rows(func(db *store.Store) ([]*store.Row, error) { return db.ForgottenRules() })
	for _, row := range dead {
		if w.IsOurs(row) {
			set.rules = append(set.rules, knownRule{&row.Record, set.phrase(row.Text), true})
		}
	}
	return set, err
}

// covers reports whether a habit is a rule already, or was turned down as one.
func (set ruleSet) covers(h *habit) bool {
	return slices.ContainsFunc(set.rules, func(k knownRule) bool {
		isSource := func(s *sentence) bool {
			return slices.Contains(k.Learned.Turns, s.turn.ID) && rank.Alike(set.spec, &s.phrase, &k.phrase) >= model.Related
		}
		return k.isUnwanted && slices.ContainsFunc(h.said, isSource) || rank.Alike(set.spec, &h.said[0].phrase, &k.phrase) >= model.Similar
	})
}

// repeats reports whether a new rule says what one of the set does, other than those that it is meant to replace.
func (set ruleSet) repeats(r *record.Record, replaced []string) bool {
	phrase := set.phrase(r.Text)
	return slices.ContainsFunc(set.rules, func(k knownRule) bool {
		least := model.AskedAgain // the model has seen it, and two rules can differ in one word
		switch {
		case k.isUnwanted && record.Intersect(k.Learned.Turns, r.Learned.Turns):
			least = model.SameSubject
		case k.isUnwanted:
			least = model.Similar
		}
		return !slices.Contains(replaced, k.ID) && rank.Alike(set.spec, &phrase, &k.phrase) >= least
	})
}
