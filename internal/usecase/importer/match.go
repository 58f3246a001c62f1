package importer

import (
	"slices"

	"memorize/internal/exchange"
	"memorize/internal/passage"
	"memorize/internal/record"
)

// formerSelf returns the notes of the file that has gone, and of which most are among items.
func formerSelf(items []exchange.Item, orphans []*earlierNote) []*earlierNote {
	bodies := map[string]bool{}
	for _, item := range items {
		bodies[bodyOf(&item.Record)] = true
	}
	votes := map[string]int{}
	for _, n := range orphans {
		switch {
		case n.claimed || !n.IsAsImported():
		case bodies[bodyOf(&n.Record)]:
			votes[n.From.Path+n.From.Local]++
		default:
			votes[n.From.Path+n.From.Local]--
		}
	}
	for _, first := range orphans {
		if file := first.From.Path + first.From.Local; votes[file] > 0 {
			return slices.DeleteFunc(slices.Clone(orphans), func(n *earlierNote) bool {
				return n.From.Path+n.From.Local != file
			})
		}
	}
	return nil
}

func bodyOf(r *record.Record) string {
	_, body := passage.Head(r.Text)
	return body
}

// match returns for each item the note that it was before, or nil. A section keeps
// its note if its text is the same, or its headings are, or all but its headings is.
func match(src *source, items []exchange.Item, orphans []*earlierNote) []*earlierNote {
	type key func(*record.Record) string
	byText := func(r *record.Record) string { return r.From.Hash }
	byPart := func(r *record.Record) string { return r.From.Part }
	matches := make([]*earlierNote, len(items))
	pass := func(notes []*earlierNote, live bool, keys ...key) {
		for _, keyOf := range keys {
			free := map[string]*earlierNote{}
			for _, n := range notes {
				if n.Live == live && !n.claimed && keyOf(&n.Record) != "" {
					free[keyOf(&n.Record)] = n
				}
			}
			for i := range items {
				if n := free[keyOf(&items[i].Record)]; matches[i] == nil && n != nil && !n.claimed {
					n.claimed = true
					matches[i] = n
				}
			}
		}
	}
	if src.Tool != "" {
		pass(src.rows, true, byPart)
		pass(src.rows, false, byPart)
		return matches
	}
	pass(src.rows, true, byText)
	pass(src.rows, false, byText)
	pass(src.rows, true, byPart, bodyOf)
	pass(src.rows, false, byPart, bodyOf)
	pass(orphans, true, byText, bodyOf)
	return matches
}
