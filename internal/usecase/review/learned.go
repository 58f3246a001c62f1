package review

import (
	"slices"

	"memorize/internal/usecase/browse"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// provenIn is in how many later conversations an answer must have come to be worth sharing.
const provenIn = 2

// learned returns the learned records that contradict one of the user's, the rules to confirm, and the answers to share.
func learned(w *workspace.Workspace) ([]Case, error) {
	filter := view.Filter{Own: true}
	filter.Learned = true
	page, err := browse.List(w, browse.Listing{Filter: filter, Turns: true, Limit: browse.Everything})
	if err != nil || len(page.Items) == 0 {
		return nil, err
	}
	givenTo, err := conversationsByRecord(w)
	if err != nil {
		return nil, err
	}
	var pairs, rules, answers []Case
	for _, it := range page.Items {
		for _, ref := range workspace.Refs(it.Learned.Corrects...) {
			if old, err := browse.Get(w, ref); err == nil && old.ID == ref.ID && !it.IsKeptWith(&old.Record) { // otherwise it is settled
				pairs = append(pairs, Case{Reason: Duplicate, Records: []*view.Item{old, it}})
			}
		}
		mayShare := it.Kind.Traits().Answers && it.In == view.Personal && w.Stores[0].InProject && !it.Learned.Personal && !it.Muted && !it.Merged
		if !it.IsUnconfirmed() && (!mayShare || len(givenTo[it.ID]) < provenIn) {
			continue
		}
		k := Case{Reason: Useful, Records: []*view.Item{it}, Source: browse.SourceOf(w, it)}
		if k.Source != nil {
			delete(givenTo[it.ID], k.Source.Conversation())
		}
		switch {
		case it.IsUnconfirmed() && !it.Muted:
			k.Reason = NewRule
			rules = append(rules, k)
		case mayShare && len(givenTo[it.ID]) >= provenIn:
			answers = append(answers, k)
		}
	}
	return slices.Concat(pairs, rules, answers), nil
}

// conversationsByRecord says which conversations were given each record, or an earlier version of it.
func conversationsByRecord(w *workspace.Workspace) (map[string]map[string]bool, error) {
	if err := w.TakeUses(); err != nil {
		return nil, err
	}
	uses, err := w.Personal().DB.Uses()
	if err != nil {
		return nil, err
	}
	all := map[string]map[string]bool{}
	current := map[string][]string{}
	for _, use := range uses {
		if use.Session == "" {
			continue
		}
		if _, isKnown := current[use.ID]; !isKnown {
			if current[use.ID], err = w.Successors(use.ID); err != nil {
				return nil, err
			}
		}
		for _, id := range current[use.ID] {
			if all[id] == nil {
				all[id] = map[string]bool{}
			}
			all[id][w.ConversationID(use.Client, use.Session)] = true
		}
	}
	return all, nil
}
