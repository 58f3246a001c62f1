package importer

import (
	"cmp"
	"maps"
	"slices"

	"memorize/internal/exchange"
	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/workspace"
)

// An earlierNote was imported before. One that is not live was deleted by someone.
type earlierNote struct {
	workspace.Row
	claimed bool
	isOwn   bool // it was imported on this machine
}

// planTracked removes a note only if it has read that note's file. One that is not here may be uncommitted,
// outside a sparse checkout, or deleted because memorize now has it.
func (p *planner) planTracked(tracked []*exchange.File) error {
	sources, err := p.sourcesOf(tracked)
	if err != nil {
		return err
	}
	earlier, err := p.earlierNotes()
	if err != nil {
		return err
	}
	gone := orphans{byFile: map[string][]*earlierNote{}, byBody: map[string][]string{}}
	byPath := func(a, b sourceKey) int { return cmp.Compare(a.path, b.path) }
	for _, key := range slices.SortedFunc(maps.Keys(earlier), byPath) {
		if key.tool == "" && key.path != "" && !files.Exists(key.path) && key.global == (p.scope == "global") {
			gone.add(key.path, earlier[key])
		}
	}
	for _, src := range sources {
		src.rows = earlier[src.key()]
		if src.IfKnown && len(src.rows) == 0 {
			continue
		}
		if err := p.planSource(src, gone); err != nil {
			return err
		}
	}
	return nil
}

// earlierNotes has, of each part, the live notes, or else the last one if it was deleted here.
func (p *planner) earlierNotes() (map[sourceKey][]*earlierNote, error) {
	rows, err := importedRows(p.w)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	all := map[sourceKey][]*earlierNote{}
	for _, row := range rows {
		from := row.From
		isLatest := !seen[row.PartTombstone().ID]
		seen[row.PartTombstone().ID] = true
		actions, err := row.Store.DB.History().Actions(row.ID)
		if err != nil {
			return nil, err
		}
		if !row.Live {
			mayReturn, err := replica.MayReturn(row.Store.DB.Reader, row.Row)
			if err != nil {
				return nil, err
			}
			// Only this machine's history shows that nothing has happened to the part since.
			if isLatest && mayReturn && len(actions) > 0 && actions[0] != "import" {
				p.mayReturn[row.PartTombstone().ID] = true
			}
			if !isLatest || len(actions) == 0 || actions[0] != "delete" {
				continue
			}
		}
		key := sourceKey{from.Tool, p.w.Checker().PathOf(from), row.Place().IsGlobal()}
		all[key] = append(all[key], &earlierNote{Row: row, isOwn: !row.Store.InProject || slices.Contains(actions, "import")})
	}
	return all, nil
}

func (p *planner) planSource(src *source, gone orphans) (err error) {
	problems := len(p.plan.settled.Problems)
	items := p.prepare(src)
	if src.Partial {
		items = markSuperseded(src, items)
	}
	// Teammates do not have such a file, so its notes are not shared merely by being brought up to date.
	wasPersonal := slices.ContainsFunc(src.rows, func(n *earlierNote) bool { return n.Live && !n.Store.InProject })
	if src.from.Local != "" && p.scope == "" && !src.to.IsGlobal() && wasPersonal {
		src.to = p.w.Private()
	}
	if src.from.Local != "" && p.scope == "" && src.to.Store.InProject && len(src.rows) == 0 {
		p.w.Tell("files that are not in the repository go into the team's store too; --global keeps them to yourself")
	}
	var file string
	if !src.Partial {
		src.rows, file = p.ofThisFile(src, items)
	}
	var former []*earlierNote
	if src.IsDocument {
		former = gone.formerSelf(items)
	}
	for i, old := range match(src, items, former) {
		item := items[i]
		item.From.File = file
		switch {
		case item.Removed && old != nil:
			p.retireUnedited(old)
		case item.Removed:
		case old == nil:
			err = p.addNote(src, item)
		case !old.Live || !old.IsAsImported():
			p.plan.settled.Gone++
			p.follow(item, old)
		case item.From.At < old.From.At:
			p.plan.settled.Known++
		default:
			err = p.replace(src, item, old)
		}
		if err != nil {
			return err
		}
	}
	if len(p.plan.settled.Problems) > problems || len(src.Problems) > 0 || src.IsIncomplete {
		return nil // what seems to be missing may be what could not be read
	}
	isElsewhere := p.onOtherBranches(src)
	for _, old := range src.rows {
		if !src.Partial && !old.claimed && !isElsewhere(old) {
			old.claimed = true
			p.retireUnedited(old)
		}
	}
	return nil
}

// follow keeps a deletion or an edit with its section, if that has another file or heading now.
func (p *planner) follow(item exchange.Item, old *earlierNote) {
	now := item.From
	if !old.Live {
		item.Project = old.Project
		p.keepDeleted(item, old.Store)
		return
	}
	if now.Path == old.From.Path && now.Local == old.From.Local && now.Part == old.From.Part {
		return
	}
	now.Hash = old.From.Hash
	st := step{Record: old.Record, store: old.Store, how: replica.Revised}
	st.From = now
	p.plan.settled.Gone-- // it counts as known
	p.plan.adding = append(p.plan.adding, st)
}

// keepDeleted gives a deleted section's tombstones to its present heading and text, so that either can change next.
func (p *planner) keepDeleted(item exchange.Item, s *replica.Store) {
	for _, tombstone := range item.SourceTombstones() {
		p.plan.adding = append(p.plan.adding, step{Record: record.Record{Version: tombstone}, store: s, how: replica.Joined})
	}
}

func (p *planner) addNote(src *source, item exchange.Item) error {
	to := src.to
	if item.Personal && to.Store.InProject {
		to = p.w.Private()
	}
	item.Project = to.Project
	for _, tombstone := range item.SourceTombstones() {
		row, err := to.Store.DB.Get(tombstone.ID)
		if err != nil {
			return err
		}
		if row != nil && row.Present && !p.mayReturn[item.PartTombstone().ID] {
			p.plan.settled.Gone++
			p.keepDeleted(item, to.Store)
			return nil
		}
	}
	p.plan.adding = append(p.plan.adding, stepFor(item, to.Store, replica.Imported))
	return nil
}

// replace keeps what the user has added to a note: its pin, its citations, its topic, its commands, and its store.
func (p *planner) replace(src *source, item exchange.Item, old *earlierNote) error {
	to, err := p.homeOf(src, item, old)
	if err != nil {
		return err
	}
	item.From.Omit = old.From.Omit
	item.Text = item.From.Trim(item.Text)
	item.From.Hash = item.TextHash()
	item.From.OwnTopic = old.From.OwnTopic
	if item.From.OwnTopic {
		item.Topic = old.Topic
	}
	item.Project = to.Project
	item.ID = item.TrueID()
	item.Pinned = item.Pinned || old.Pinned
	item.From.OwnRule = old.From.OwnRule
	item.Rule = triggersOf(item, old)
	isGlob := func(c record.Cited) bool { return c.Hash == "" }
	cited := slices.Concat(item.Cited(), slices.DeleteFunc(old.Cited(), isGlob))
	if item.From.Hash == old.From.Hash {
		item.Author = old.Author
		item.Unknown = old.Unknown
		item.FirstID = old.FirstID
		item.KeptPairs = old.KeptPairs
		item.Replaces = old.Replaces
		item.DerivedFrom = old.DerivedFrom
		// A later date is another section's change, and one a little earlier is the commit of the same file.
		if item.HasFileDate && item.When().After(old.When().AddDate(0, 0, -1)) {
			item.Created = old.Created
		}
	}
	item.Cite(cited)
	if item.ID != old.ID && to.Store == old.Store {
		item.Derive(&old.Record)
	} else if item.ID != old.ID {
		item.Succeed(&old.Record)
	}
	p.plan.replacing = append(p.plan.replacing, step{Record: item.Record, place: item.Place, store: to.Store, how: replica.Revised, succeeds: true})
	retired := step{Record: old.Record, store: old.Store, succeeded: true, why: record.Edited}
	if to.Store == old.Store {
		retired.why = old.ReasonFor(&item.Record)
	}
	p.plan.retiring = append(p.plan.retiring, retired)
	return nil
}

// triggersOf takes the globs from the file, and the commands, which no file has, from the user.
func triggersOf(item exchange.Item, old *earlierNote) *record.Triggers {
	switch {
	case old.From.OwnRule:
		return old.Rule
	case old.Rule == nil:
		return item.Rule
	case item.Rule == nil && len(old.Rule.Before) == 0:
		return nil
	}
	return (&record.Triggers{Before: old.Rule.Before, Unless: old.Rule.Unless}).With(item.Rule)
}

// homeOf leaves a note where it is, unless the project has got a store since, and it was not taken back from there.
func (p *planner) homeOf(src *source, item exchange.Item, old *earlierNote) (workspace.Place, error) {
	stays := old.Place()
	switch {
	case item.Personal && old.Store.InProject:
		return p.w.Private(), nil
	case item.Personal || old.Store.InProject || !src.to.Store.InProject:
		return stays, nil
	}
	takenBack, err := src.to.Store.DB.GaveUp(old.From)
	if takenBack {
		return stays, err
	}
	return src.to, err
}

// retireUnedited leaves a note that someone has made their own, by an edit or a pin.
func (p *planner) retireUnedited(old *earlierNote) {
	if old.Live && old.Pinned {
		p.w.Tell("a pinned record stays although its source no longer has it: " + old.ID)
	} else if old.Live && old.IsAsImported() {
		p.plan.retiring = append(p.plan.retiring, step{Record: old.Record, place: old.From.Path, store: old.Store, why: record.Retracted})
	}
}
