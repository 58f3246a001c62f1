package edit

import (
	"fmt"
	"slices"
	"strings"

	"memorize/embed"
	"memorize/internal/model"
	"memorize/internal/recall/block"
	"memorize/internal/recall/rank"
	"memorize/internal/recall/similar"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/text"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/store"
)

// findSimilar returns the records that r may repeat or contradict, and a hint if some are worth merging with it.
func findSimilar(
	w *workspace.Workspace, s *replica.Store, r *record.Record, loaded *embed.Model, passages []store.Passage,
) (found []Similar, hint string, err error) {
	found = []Similar{}
	q := rank.Query{Caller: w.Caller, Filter: view.Filter{Kinds: record.Shareable}, Text: r.Body(), Depth: 16}
	spec := &model.English
	var vector record.Vector
	if loaded != nil {
		spec = &loaded.Spec
		vector = passages[0].Vector
	}
	if vector.Read == 1 && vector.Source == record.First {
		q.Text = "" // nothing will depend on words, so they need not be looked up
	}
	search, err := rank.Begin(w.Views(), spec, q)
	if err != nil {
		return found, "", err
	}
	ranking, err := search.Rank(vector)
	if err != nil {
		return found, "", err
	}
	matches, err := ranking.Best(2 * maxSimilar)
	if err != nil {
		return found, "", err
	}
	questions := similar.Questions(r, passages)
	asksTheSame := func(p rank.Phrase) bool { return rank.Alike(spec, &p, &questions[0]) >= model.AskedAgain }
	mergeable := 0
	for _, m := range matches {
		if m.ID == r.ID || m.ID == r.Replaces {
			continue
		}
		if similar.Resembles(m, vector) && len(found) < maxSimilar {
			disputed, err := w.Stores[m.Store].DB.Disputing(&m.Record)
			if err != nil {
				return found, "", err
			}
			question := text.Clip(m.Question, 160)
			found = append(found, Similar{m.ID, question, block.Excerpt(m, 240), rank.Round(m.Closeness), disputed})
		}
		isMergeable := w.Stores[m.Store] == s && strings.EqualFold(m.Topic, r.Topic) && m.Project == r.Project && !m.Merged
		if r.Kind == record.QA && isMergeable && slices.ContainsFunc(similar.Questions(&m.Record, m.Passages), asksTheSame) {
			mergeable++
		}
	}
	if mergeable > 0 {
		hint = fmt.Sprintf("%d records in the topic %q ask nearly this question; merge_knowledge can make them one",
			mergeable+1, r.Topic)
	}
	return found, hint, nil
}
