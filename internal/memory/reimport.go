package memory

import (
	"cmp"
	"slices"

	"memorize/internal/exchange"
	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/replica"
)

// An earlierNote was imported before. One that is not live was deleted by someone.
type earlierNote struct {
	held
	from    record.Provenance
	claimed bool
}

func (in *importer) planTracked(tracked []*exchange.File, covered []string) error {
	sources, err := in.sourcesOf(tracked)
	if err != nil {
		return err
	}
	earlier, err := in.earlierNotes()
	if err != nil {
		return err
	}
	var orphans []*earlierNote // a file may only have been renamed
	for key, notes := range earlier {
		if key.tool == "" && key.path != "" && !files.Exists(key.path) && key.global == (in.scope == "global") {
			orphans = append(orphans, notes...)
		}
	}
	slices.SortFunc(orphans, func(a, b *earlierNote) int { return cmp.Compare(a.N, b.N) })
	for _, src := range sources {
		src.rows = earlier[src.key()]
		if err := in.planSource(src, orphans); err != nil {
			return err
		}
	}
	for _, orphan := range orphans {
		path := in.checker.PathOf(orphan.from)
		if slices.ContainsFunc(covered, func(dir string) bool { return files.IsWithin(dir, path) }) {
			in.remove(orphan)
		}
	}
	return nil
}

// earlierNotes has, of each part, the live notes, or else the last one if it was deleted here.
func (in *importer) earlierNotes() (map[sourceKey][]*earlierNote, error) {
	rows, err := in.importedRows()
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	all := map[sourceKey][]*earlierNote{}
	for _, row := range rows {
		from := row.From
		isLatest := !seen[row.PartTombstone().ID]
		seen[row.PartTombstone().ID] = true
		if !row.Live {
			actions, err := row.store.DB.Actions(row.ID)
			if err != nil {
				return nil, err
			}
			if isLatest && replica.MayReturn(actions) {
				in.mayReturn[row.PartTombstone().ID] = true
			}
			if !isLatest || len(actions) == 0 || actions[0] != "delete" {
				continue
			}
		}
		key := sourceKey{from.Tool, in.checker.PathOf(from), row.isGlobal()}
		all[key] = append(all[key], &earlierNote{held: row, from: from})
	}
	return all, nil
}

func (in *importer) planSource(src *source, orphans []*earlierNote) error {
	problems := len(in.Problems)
	items := in.prepare(src)
	var err error
	// Teammates do not have such a file, so its notes are not shared merely by being brought up to date.
	wasPersonal := slices.ContainsFunc(src.rows, func(n *earlierNote) bool { return n.Live && !n.store.InProject })
	if src.from.Local != "" && in.scope == "" && !src.to.isGlobal() && wasPersonal {
		src.to = in.private()
	}
	if src.from.Local != "" && in.scope == "" && src.to.store.InProject && len(src.rows) == 0 {
		in.tell("files that are not in the repository go into the team's store too; --global keeps them to yourself")
	}
	if len(src.rows) == 0 && src.IsDocument {
		src.rows = formerSelf(items, orphans)
	}
	for i, old := range match(src, items, orphans) {
		item := items[i]
		switch {
		case item.Removed && old != nil:
			in.retireUnedited(old)
		case item.Removed:
		case old == nil:
			err = in.addNote(src, item)
		case !old.Live || !old.IsAsImported():
			in.Gone++
			in.follow(item, old)
		case item.From.At < old.from.At:
			in.Known++
		default:
			err = in.replace(src, item, old)
		}
		if err != nil {
			return err
		}
	}
	if len(in.Problems) > problems || len(src.Problems) > 0 {
		return nil // what seems to be missing may be what could not be read
	}
	for _, old := range src.rows {
		if !src.Partial {
			in.remove(old)
		}
	}
	return nil
}

// follow keeps a deletion or an edit with its section, if that has another file or heading now.
func (in *importer) follow(item exchange.Item, old *earlierNote) {
	now := item.From
	if now.Path == old.from.Path && now.Local == old.from.Local && now.Part == old.from.Part {
		return
	}
	item.Project = old.Project
	st := step{Item: exchange.Item{Record: record.Record{Version: item.PartTombstone()}}, store: old.store, how: replica.Joined}
	if old.Live {
		now.Hash = old.from.Hash
		st.Record = old.Record
		st.From = now
		st.how = replica.Revised
		in.Gone-- // it counts as known
	}
	in.adding = append(in.adding, st)
}

func (in *importer) addNote(src *source, item exchange.Item) error {
	to := src.to
	if item.Personal && to.store.InProject {
		to = in.private()
	}
	item.Project = to.project
	grave := item.PartTombstone()
	if !in.mayReturn[grave.ID] {
		row, err := to.store.DB.Get(grave.ID)
		if err != nil {
			return err
		}
		if row != nil && row.Present {
			in.Gone++
			return nil
		}
	}
	st := step{Item: item, store: to.store, how: replica.Imported}
	in.adding = append(in.adding, st)
	return nil
}

// replace keeps what the user has added to a note: its pin, its citations, its topic, and its store.
func (in *importer) replace(src *source, item exchange.Item, old *earlierNote) error {
	to, err := in.homeOf(src, item, old)
	if err != nil {
		return err
	}
	item.From.Omit = old.from.Omit
	item.Text = item.From.Trim(item.Text)
	item.From.Hash = item.TextHash()
	from := item.From
	from.OwnTopic = old.from.OwnTopic
	if from.OwnTopic {
		item.Topic = old.Topic
	}
	item.Project = to.project
	item.ID = item.TrueID()
	item.Pinned = item.Pinned || old.Pinned
	isGlob := func(c record.Cited) bool { return c.Hash == "" }
	cited := slices.Concat(item.Cited(), slices.DeleteFunc(old.Cited(), isGlob))
	if from.Hash == old.from.Hash {
		item.Author = old.Author
		item.Unknown = old.Unknown
		item.FirstID = old.FirstID
		item.KeptPairs = old.KeptPairs
		item.Replaces = old.Replaces
		if item.Created == in.now {
			item.Created = old.Created
		}
	}
	item.From = from
	item.Cite(cited)
	if item.ID != old.ID {
		item.Succeed(&old.Record)
	}
	in.replacing = append(in.replacing, step{Item: item, store: to.store, how: replica.Revised, succeeds: true})
	in.retiring = append(in.retiring, step{Item: exchange.Item{Record: old.Record}, store: old.store, succeeded: true})
	return nil
}

// homeOf leaves a note where it is, unless the project has got a store since, and it was not taken back from there.
func (in *importer) homeOf(src *source, item exchange.Item, old *earlierNote) (target, error) {
	stays := target{old.store, old.Project}
	switch {
	case item.Personal && old.store.InProject:
		return in.private(), nil
	case item.Personal || old.store.InProject || !src.to.store.InProject:
		return stays, nil
	}
	takenBack, err := src.to.store.DB.GaveUp(old.from)
	if takenBack {
		return stays, err
	}
	return src.to, err
}

// remove is for a note that its source no longer has.
func (in *importer) remove(old *earlierNote) {
	if !old.claimed {
		old.claimed = true
		in.retireUnedited(old)
	}
}

func (in *importer) retireUnedited(old *earlierNote) {
	if old.Live && old.IsAsImported() {
		item := exchange.Item{Record: old.Record, Place: old.from.Path}
		in.retiring = append(in.retiring, step{Item: item, store: old.store})
	}
}
