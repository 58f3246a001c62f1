package importer

import (
	"cmp"
	"slices"
	"strings"

	"memorize/internal/exchange"
	"memorize/internal/record"
	"memorize/internal/text"
)

// markSuperseded begins an entry's text with what supersedes it. The entry and that relation can come in different files
// and imports, so it returns the items with an earlier note's own if only the relation is new.
func markSuperseded(src *source, items []exchange.Item) []exchange.Item {
	at := map[string]int{}
	titles := map[string]string{}
	for i, item := range items {
		at[item.Part] = i
		titles[item.Part] = titleOf(item.Text)
	}
	earlier := map[string]*earlierNote{}
	for _, n := range slices.Backward(src.rows) {
		earlier[n.From.Part] = n
		titles[n.From.Part] = cmp.Or(titles[n.From.Part], titleOf(unmarked(&n.Record)))
	}
	for i, item := range items {
		if n := earlier[item.Part]; n != nil {
			items[i].SupersededBy = cmp.Or(item.SupersededBy, n.From.SupersededBy)
		}
	}
	for _, relation := range latest(src.relations) {
		n := earlier[relation.Old]
		if _, isThere := at[relation.Old]; !isThere && n != nil && n.Live && n.IsAsImported() {
			at[relation.Old] = len(items)
			items = append(items, exchange.Item{Record: n.Record, Place: src.Name, Part: relation.Old})
			items[len(items)-1].Text = unmarked(&n.Record)
			items[len(items)-1].SupersededBy = n.From.SupersededBy
		}
		i, isThere := at[relation.Old]
		successor := cmp.Or(titles[relation.New], "a later entry")
		if isThere && relation.Supersedes {
			items[i].SupersededBy = successor
		} else if isThere && items[i].SupersededBy == successor {
			items[i].SupersededBy = ""
		}
	}
	for i := range items {
		items[i].From.SupersededBy = items[i].SupersededBy
		items[i].Text = mark(items[i].SupersededBy) + items[i].Text
		items[i].From.Hash = items[i].TextHash()
	}
	return items
}

func latest(relations []exchange.Relation) []exchange.Relation {
	slices.SortStableFunc(relations, func(a, b exchange.Relation) int { return a.At.Compare(b.At) })
	return relations
}

func titleOf(entry string) string {
	title, _, _ := strings.Cut(entry, "\n")
	return text.Clip(title, 100)
}

func mark(successor string) string {
	if successor == "" {
		return ""
	}
	return "(superseded by " + successor + ") "
}

func unmarked(r *record.Record) string { return strings.TrimPrefix(r.Text, mark(r.From.SupersededBy)) }
