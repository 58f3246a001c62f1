package importer

import (
	"fmt"
	"slices"
	"strings"
	"sync"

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
		if isBetter && 2*count > len(o.byFile[file]) {
			best = file
		}
	}
	return o.byFile[best]
}

// maxCandidates keeps a section that every document has from making the work grow with their square.
const maxCandidates = 20

// ofThisFile leaves out of the notes that name a source's path those that it never had: they are of another file of
// that name, or of a teammate's uncommitted section. It returns the File that the rest have.
func (p *planner) ofThisFile(src *source, items []exchange.Item) (notes []*earlierNote, file string) {
	has := map[string]bool{}
	for _, item := range items {
		for _, key := range []string{item.From.Hash, item.From.Part, item.From.Key, bodyOf(&item.Record)} {
			has[key] = key != ""
		}
	}
	byFile := map[string][]*earlierNote{}
	for _, n := range src.rows {
		byFile[n.From.File] = append(byFile[n.From.File], n)
	}
	isAlike := map[string]bool{}
	for name, group := range byFile {
		isAlike[name] = resemble(src, items, has, group)
	}
	for _, n := range src.rows {
		// Git cannot show the rows of a workbook, and outside git there is only the likeness.
		goesByLikeness := n.isOwn || !src.IsDocument && src.history() != "" || !p.w.Config.Project.InGit()
		isUnchanged := !n.Live || !n.IsAsImported() || has[n.From.Hash] || src.IsDocument && has[bodyOf(&n.Record)]
		if isUnchanged || goesByLikeness && isAlike[n.From.File] || src.IsDocument && isMostlyIn(src.history(), n) {
			notes = append(notes, n)
		}
	}
	if others := len(src.rows) - len(notes); others > 0 {
		p.w.Tell(fmt.Sprintf("%d records stay that were imported from another file or version named %s; `memorize stale` lists them",
			others, src.Name))
	}
	if at := slices.IndexFunc(notes, func(n *earlierNote) bool { return n.Live }); at >= 0 {
		return notes, notes[at].From.File
	}
	if len(items) > 0 {
		file = items[0].From.Hash[:6]
	}
	return notes, file
}

// resemble reports whether a file still has a text of some notes, most of their headings, or the words of its only one.
func resemble(src *source, items []exchange.Item, has map[string]bool, notes []*earlierNote) bool {
	headings := 0
	for _, n := range notes {
		body := bodyOf(&n.Record)
		hasText := has[n.From.Hash] || src.IsDocument && has[body]
		isBoilerplate := src.IsDocument && len(strings.Fields(body)) == 1 && len(body) < 12 // such as "None."
		if hasText && !isBoilerplate {
			return true
		}
		if has[n.From.Part] || has[n.From.Key] || hasText {
			headings++
		}
	}
	hasWords := func(item exchange.Item) bool {
		return terms.Shared(terms.Of(item.Body()), terms.Of(notes[0].Body())) >= 0.5
	}
	return 2*headings > len(notes) || !src.IsDocument && 2*headings == len(notes) || len(notes) == 1 && slices.ContainsFunc(items, hasWords)
}

// historyOf returns every line that some commits have had in a source since that was last deleted, or "".
func (p *planner) historyOf(src *source, commits ...string) string {
	if src.from.Local != "" || !p.w.Config.Project.InGit() {
		return ""
	}
	log := []string{"log", "--patch", "--follow", "--no-ext-diff", "--no-textconv", "--no-color", "--no-show-signature", "--format="}
	patches, _ := p.w.Config.Project.Git(slices.Concat(log, commits, []string{"--", ":(literal)" + src.from.Path})...) // it fails if there is no commit
	patches, _, _ = strings.Cut(patches, "\ndeleted file mode ")
	return patches
}

// onOtherBranches knows the personal notes whose section this branch has never had. The team's follow their branch.
func (p *planner) onOtherBranches(src *source) func(*earlierNote) bool {
	elsewhere := sync.OnceValue(func() string { return p.historyOf(src, "--branches", "--not", "HEAD") })
	return func(n *earlierNote) bool {
		return src.IsDocument && !n.Store.InProject && isMostlyIn(elsewhere(), n) && !isMostlyIn(src.history(), n)
	}
}

// isMostlyIn goes by the lines below a note's title. Redaction may have changed some.
func isMostlyIn(history string, n *earlierNote) bool {
	_, said, _ := strings.Cut(n.Text, "\n")
	if said == "" { // the heading is all of it
		headings := strings.Split(n.Text, " › ")
		said = headings[len(headings)-1]
	}
	balance := 0
	for line := range strings.Lines(said) {
		if line = strings.TrimSpace(line); strings.Contains(history, line) {
			balance += len(line)
		} else {
			balance -= len(line)
		}
	}
	return balance > 0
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
	if !src.Partial {
		pass(src.rows, true, byText)
		pass(src.rows, false, byText)
	}
	if src.Tool != "" {
		byKey := func(r *record.Record) string { return r.From.Key }
		pass(src.rows, true, byKey, byPart)
		pass(src.rows, false, byKey, byPart)
		return matches
	}
	pass(src.rows, true, byPart, bodyOf)
	pass(src.rows, false, byPart, bodyOf)
	pass(former, true, byText, bodyOf)
	pass(former, false, byText, bodyOf, byPart)
	isTeammates := func(n *earlierNote) bool { return n.IsAsImported() && !n.isOwn }
	pass(slices.DeleteFunc(slices.Clone(former), isTeammates), true, byPart)
	matchReworded(src.rows, items, matches)
	return matches
}

// matchReworded finds the section of a deleted note that has a new heading, and nearly the same words.
func matchReworded(notes []*earlierNote, items []exchange.Item, matches []*earlierNote) {
	const minTerms, minShared = 8, 0.85
	itemTerms := map[int][]terms.Term{} // made once, and only if a deleted note asks
	for _, n := range notes {
		if n.Live || n.claimed {
			continue
		}
		had := terms.Of(bodyOf(&n.Record))
		if len(had) < minTerms {
			continue
		}
		for i := range items {
			if matches[i] != nil {
				continue
			}
			if itemTerms[i] == nil {
				itemTerms[i] = terms.Of(bodyOf(&items[i].Record))
			}
			if terms.Shared(had, itemTerms[i]) >= minShared {
				n.claimed = true
				matches[i] = n
				break
			}
		}
	}
}
