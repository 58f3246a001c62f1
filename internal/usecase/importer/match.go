package importer

import (
	"fmt"
	"slices"
	"strings"

	"memorize/internal/exchange"
	"memorize/internal/passage"
	"memorize/internal/record"
	"memorize/internal/terms"
)

func bodyOf(r *record.Record) string {
	_, body := passage.Head(r.Text)
	return body
}

// orphans are the notes of documents that are not here. One of those may only have been renamed.
type orphans struct {
	byFile map[string][]*earlierNote
	byBody map[string][]string // the files that had it
}

func (o orphans) add(file string, notes []*earlierNote) {
	o.byFile[file] = notes
	for _, n := range notes {
		if n.IsAsImported() {
			o.byBody[bodyOf(&n.Record)] = append(o.byBody[bodyOf(&n.Record)], file)
		}
	}
}

// formerSelf returns the notes of the file of which most are among items.
func (o orphans) formerSelf(items []exchange.Item) []*earlierNote {
	found := map[string]int{}
	for _, item := range items {
		candidates := o.byBody[bodyOf(&item.Record)]
		for _, file := range candidates[:min(len(candidates), maxCandidates)] {
			found[file]++
		}
	}
	best := ""
	for file, count := range found {
		isBetter := count > found[best] || count == found[best] && file < best
		if isBetter && 2*count >= len(o.byFile[file]) {
			best = file
		}
	}
	return o.byFile[best]
}

// maxCandidates keeps a section that every document has from making the work grow with their square.
const maxCandidates = 20

// ofThisFile leaves out of the notes that name a source's path those of another file that had it:
// a teammate's that was never committed, or one that was deleted. It returns the File that the rest have.
func (p *planner) ofThisFile(src *source, items []exchange.Item) (notes []*earlierNote, file string) {
	byFile := map[string][]*earlierNote{}
	for _, n := range src.rows {
		if n.Live {
			byFile[n.From.File] = append(byFile[n.From.File], n)
		}
	}
	isSame := map[string]bool{}
	for name, group := range byFile {
		isSame[name] = p.isSameFile(src, items, group)
	}
	notes = slices.DeleteFunc(slices.Clone(src.rows), func(n *earlierNote) bool { return n.Live && !isSame[n.From.File] })
	if at := slices.IndexFunc(notes, func(n *earlierNote) bool { return n.Live }); at >= 0 {
		return notes, notes[at].From.File
	}
	if len(notes) < len(src.rows) {
		p.w.Tell(fmt.Sprintf("%s has nothing in common with the file of that name which was imported before, so that one's records stay",
			src.Name))
	}
	if len(items) > 0 {
		file = items[0].From.Hash[:6]
	}
	return notes, file
}

// isSameFile needs a text in common, or git's word. If the notes were imported on this machine, a likeness will do.
func (p *planner) isSameFile(src *source, items []exchange.Item, notes []*earlierNote) bool {
	has := map[string]bool{}
	for _, item := range items {
		has[item.From.Hash] = true
		has[item.From.Part] = true
		has[bodyOf(&item.Record)] = bodyOf(&item.Record) != "" && src.IsDocument
	}
	isKept := func(n *earlierNote) bool {
		return has[n.From.Hash] || has[bodyOf(&n.Record)] || !src.IsDocument && has[n.From.Part]
	}
	if slices.ContainsFunc(notes, isKept) {
		return true
	}
	first := notes[0]
	isAlike := func(item exchange.Item) bool {
		return terms.Shared(terms.Of(item.Body()), terms.Of(first.Body())) >= 0.5
	}
	hasHeading := slices.ContainsFunc(notes, func(n *earlierNote) bool { return has[n.From.Part] })
	return first.isOwn && (hasHeading || slices.ContainsFunc(items, isAlike)) || p.wasCommitted(src, first)
}

// wasCommitted reports whether git's history of a source has had a note's longest line.
func (p *planner) wasCommitted(src *source, n *earlierNote) bool {
	if src.from.Local != "" || !p.w.Config.Project.InGit() {
		return false
	}
	said := n.Text
	if src.IsDocument && bodyOf(&n.Record) != "" {
		said = bodyOf(&n.Record)
	} else if src.IsDocument {
		_, said, _ = strings.Cut(said, "\n") // a decision's outcome follows its title
	}
	longest := slices.MaxFunc(strings.Split(said, "\n"), func(a, b string) int { return len(a) - len(b) })
	return longest != "" && len(p.w.Config.Project.Adding(p.w.Ctx, longest, ":(literal)"+src.from.Path)) > 0
}

// match returns for each item the note that it was before, or nil. A section keeps its note if its text is the same,
// or its headings are, or all but its headings is. A teammate's note of its former self it takes only with that note's text:
// the teammate may still have that file.
func match(src *source, items []exchange.Item, former []*earlierNote) []*earlierNote {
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
	pass(former, true, byText, bodyOf)
	pass(former, false, byText, bodyOf, byPart)
	isTeammates := func(n *earlierNote) bool { return n.IsAsImported() && !n.isOwn }
	pass(slices.DeleteFunc(slices.Clone(former), isTeammates), true, byPart)
	return matches
}
