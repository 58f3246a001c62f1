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

type known struct {
	*record.Record
	phrase rank.Phrase
	// isUnwanted means that the user has deleted or muted it. No model is shown it then, so it is compared here.
	isUnwanted bool
}

type knownSet struct {
	comparer
	records []known
}

// known has the rules, and the answers from the request's turns that the user has deleted.
func (r request) known(w *workspace.Workspace) (set knownSet, err error) {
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
		set.add(&it.Record, withheld)
	}
	dead, err := w.Rows(func(db *store.Store) ([]*store.Row, error) { return db.DeletedRules() })
	if err != nil {
		return set, err
	}
	if !r.isHabits {
		answers, err := w.Rows(func(db *store.Store) ([]*store.Row, error) { return db.LearnedFrom(r.turns.ids()) })
		if err != nil {
			return set, err
		}
		dead = append(dead, answers...)
	}
	for _, row := range dead {
		wasUndone := row.AttrRev == record.Retracted && row.IsLearned()
		if row.Deleted() && w.IsOurs(row) && (row.AttrRev == record.Forgotten || wasUndone && r.isAuto) {
			set.add(&row.Record, true)
		}
	}
	return set, nil
}

func (set *knownSet) add(r *record.Record, isUnwanted bool) {
	set.records = append(set.records, known{r, set.phrase(r.Body()), isUnwanted})
}

// covers reports whether a habit is a rule already, or was turned down as one.
func (set knownSet) covers(h *habit) bool {
	return slices.ContainsFunc(set.records, func(k known) bool {
		isSource := func(s *sentence) bool {
			return slices.Contains(k.Learned.Turns, s.turn.ID) && rank.Alike(set.spec, &s.phrase, &k.phrase) >= model.Related
		}
		return k.isUnwanted && slices.ContainsFunc(h.said, isSource) || rank.Alike(set.spec, &h.said[0].phrase, &k.phrase) >= model.Similar
	})
}

// repeats reports whether a new record says what one of the set does, other than those that it is meant to replace.
func (set knownSet) repeats(r *record.Record, replaced []string) bool {
	phrase := set.phrase(r.Body())
	return slices.ContainsFunc(set.records, func(k known) bool {
		least := model.AskedAgain // the model has seen it, and two rules can differ in one word
		switch {
		case k.isUnwanted && record.Intersect(k.Learned.Turns, r.Learned.Turns):
			least = model.SameSubject
		case k.isUnwanted:
			least = model.Similar
		}
		return k.Kind == r.Kind && !slices.Contains(replaced, k.ID) && rank.Alike(set.spec, &phrase, &k.phrase) >= least
	})
}
