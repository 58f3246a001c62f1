package memory

import (
	"cmp"
	"slices"
	"strings"

	"memorize/internal/clean"
	"memorize/internal/exchange"
	"memorize/internal/markdown"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/secret"
	"memorize/internal/text"
	"memorize/store"
)

// firstRelease is what became of the notes that the first release cut from a document. They name no source.
type firstRelease struct {
	live   []held
	byPart map[string][]held
	// omitted has the record.LineHash of each line whose note was deleted or edited.
	omitted map[string]bool
}

// sameWords is the share of its words that an old note must have in common with a bullet of today to be that one.
const sameWords = 0.6

func (in *importer) firstReleaseNotes(src *source) (first firstRelease, err error) {
	notes := src.Items
	if src.Document == "" || len(notes) == 0 {
		return first, nil
	}
	first.byPart = map[string][]held{}
	bullets := markdown.Bullets(src.Name, src.Document)
	found, dropped, err := in.findBullets(src.to, bullets)
	if err != nil {
		return first, err
	}
	for _, f := range found {
		after := slices.IndexFunc(notes, func(n exchange.Item) bool { return n.Line > f.line })
		if after < 0 {
			after = len(notes)
		}
		part := notes[max(after-1, 0)].Part
		first.byPart[part] = append(first.byPart[part], f.held)
		first.live = append(first.live, f.held)
	}
	// Once the document has its new notes, a teammate's import may be what deleted the old ones.
	if !slices.ContainsFunc(src.rows, func(n *earlierNote) bool { return n.Live }) {
		first.omitted = onlyIn(src.Document, dropped)
	}
	return first, nil
}

// onlyIn returns the hashes of the lines that some bullets have, and the rest of the document has not.
func onlyIn(doc string, bullets []markdown.Bullet) map[string]bool {
	if len(bullets) == 0 {
		return nil
	}
	numbers := map[int]bool{}
	for _, b := range bullets {
		for _, number := range b.Lines {
			numbers[number] = true
		}
	}
	only := map[string]bool{}
	for i, line := range strings.Split(doc, "\n") {
		redacted, _ := secret.Redact(line)
		hash := record.LineHash(redacted)
		wasOnly, isSeen := only[hash]
		only[hash] = numbers[i+1] && (wasOnly || !isSeen) && strings.TrimSpace(line) != ""
	}
	return only
}

// adapt makes a new note the successor of the old ones. It reports false if they were all deleted.
func (first firstRelease) adapt(st *step) bool {
	for _, old := range first.byPart[st.Part] {
		st.succeeds = true
		st.Pinned = st.Pinned || old.Pinned
		st.Cite(slices.Concat(st.Cited(), old.Cited()))
		st.Succeed(&old.Record)
	}
	var omit []string
	for line := range strings.Lines(st.Text) {
		if first.omitted[record.LineHash(line)] {
			omit = append(omit, record.LineHash(line))
		}
	}
	if omit == nil {
		return true
	}
	trim(&st.Item, strings.Join(omit, " "))
	_, body := text.Head(st.Text)
	return strings.TrimSpace(body) != ""
}

func trim(item *exchange.Item, omit string) {
	from := item.From()
	from.Omit = omit
	item.Text = from.Trim(item.Text)
	from.Hash = item.TextHash()
	item.SetFrom(from)
}

type foundBullet struct {
	held
	line int
}

// findBullets returns the live notes that were made of a document, and the bullets whose note a person has deleted.
func (in *importer) findBullets(
	to target, bullets []markdown.Bullet,
) (found []foundBullet, dropped []markdown.Bullet, err error) {
	var changed []markdown.Bullet
	for _, b := range bullets {
		rows, deleted, err := in.notesOf(to, b.Record)
		switch {
		case err != nil:
			return nil, nil, err
		case len(rows) == 0 && deleted:
			dropped = append(dropped, b)
		case len(rows) == 0:
			changed = append(changed, b)
		}
		for _, row := range rows {
			found = append(found, foundBullet{row, b.Line})
		}
	}
	found, err = in.addReworded(to, found, changed)
	if err != nil {
		return nil, nil, err
	}
	found, err = addBetween(found)
	return found, dropped, err
}

// notesOf looks for a record under each of the project's names, in each store.
func (in *importer) notesOf(to target, r record.Record) (rows []held, deleted bool, err error) {
	if _, err := clean.Record(&r); err != nil {
		return nil, false, nil //nolint:nilerr // then it was never stored
	}
	for _, s := range in.stores {
		for _, r.Project = range append([]string{""}, in.asker().Projects...) {
			row, err := s.DB.Get(r.TrueID())
			if err != nil {
				return nil, false, err
			}
			if row == nil || !row.Present || row.IsImported() || (target{s, r.Project}).isGlobal() != to.isGlobal() {
				continue
			}
			actions, err := s.DB.Actions(row.ID)
			if err != nil {
				return nil, false, err
			}
			if row.Live && !slices.Contains(actions, "add") {
				rows = append(rows, held{Row: row, store: s})
			}
			deleted = deleted || !row.Live && !replica.MayReturn(actions)
		}
	}
	return rows, deleted, nil
}

// addReworded finds the notes whose bullet has changed since: imported ones with its heading, and most of its words.
func (in *importer) addReworded(to target, found []foundBullet, changed []markdown.Bullet) ([]foundBullet, error) {
	byTopic := map[string][]held{}
	for _, b := range changed {
		if _, isListed := byTopic[b.Topic]; !isListed {
			rows, err := in.uneditedImports(to, b.Topic, found)
			if err != nil {
				return nil, err
			}
			byTopic[b.Topic] = rows
		}
		byTopic[b.Topic] = slices.DeleteFunc(byTopic[b.Topic], func(row held) bool {
			isAlike := text.Shared(text.Terms(row.Text), text.Terms(b.Text)) >= sameWords
			if isAlike {
				found = append(found, foundBullet{row, b.Line})
			}
			return isAlike
		})
	}
	return found, nil
}

// uneditedImports goes by the history, or for a teammate's notes by the time, which all of one import share.
func (in *importer) uneditedImports(to target, topic string, found []foundBullet) (all []held, err error) {
	rows, err := in.inTopic(topic)
	for _, row := range rows {
		isFound := slices.ContainsFunc(found, func(f foundBullet) bool { return f.ID == row.ID })
		if isFound || !isBullet(row.Row) || !in.isOurs(row) || row.isGlobal() != to.isGlobal() {
			continue
		}
		actions, err := row.store.DB.Actions(row.ID)
		if err != nil {
			return nil, err
		}
		cameAlong := slices.ContainsFunc(found, func(f foundBullet) bool { return f.Created == row.Created })
		if slices.Contains(actions, "import") || cameAlong {
			all = append(all, row)
		}
	}
	return all, err
}

func isBullet(row *store.Row) bool {
	return row != nil && row.Live && row.Kind == record.Note && row.Replaces == "" && !row.IsImported()
}

// addBetween finds the notes whose bullet has gone since: one import wrote them between two that are known.
func addBetween(found []foundBullet) ([]foundBullet, error) {
	slices.SortFunc(found, func(a, b foundBullet) int { return cmp.Compare(a.N, b.N) })
	for i := len(found) - 1; i > 0; i-- {
		before, after := found[i-1], found[i]
		if before.store != after.store || before.Created != after.Created || after.N-before.N < 2 {
			continue
		}
		rows, err := before.store.DB.ImportedBetween(before.ID, after.ID)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if isBullet(row) && !slices.ContainsFunc(found, func(f foundBullet) bool { return f.ID == row.ID }) {
				found = append(found, foundBullet{held{Row: row, store: before.store}, before.line})
			}
		}
	}
	return found, nil
}
