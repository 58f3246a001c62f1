package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"memorize/internal/clean"
	"memorize/internal/exchange"
	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/shell"
	"memorize/internal/text"
	"memorize/store"
)

// importBatch keeps transactions short, so that other processes can write in between.
const importBatch = 1000

// Imported is the outcome of an import.
type Imported struct {
	Added    int      `json:"added"`
	Replaced int      `json:"replaced"`
	Removed  int      `json:"removed"` // since their source no longer has them
	Deleted  int      `json:"deleted"` // by a snapshot's tombstones
	Known    int      `json:"known"`
	Gone     int      `json:"gone"`             // deleted or edited here earlier, and left so
	Stores   []string `json:"stores,omitempty"` // that it changed
	Redacted []string `json:"redacted,omitempty"`
	// Problems are the entries that were not taken, each with file and line.
	Problems []string `json:"problems,omitempty"`
	// Changes are listed only by a rehearsal.
	Changes []ImportChange `json:"changes,omitempty"`
}

// ImportChange is what an import does to one record.
type ImportChange struct {
	Effect string `json:"effect"` // add, replace or remove
	ID     string `json:"id"`
	Title  string `json:"title"`
	Place  string `json:"from,omitempty"`
	Store  string `json:"store"`
}

// An importer plans an import from what the stores have, and then carries it out.
type importer struct {
	*call
	Imported
	scope string // the user's, or ""
	event store.Event
	now   string
	// In this order a crash loses nothing, and a text that one file drops and another has stays.
	replacing, retiring, adding []step
	written                     map[written]bool
	// mayReturn has the graves of parts that were restored, and later removed by no one's choice.
	mayReturn map[string]bool
}

type written struct {
	store *replica.Store
	id    string
}

// A step is one record for one store.
type step struct {
	exchange.Item
	store *replica.Store
	how   replica.Arrival
	// succeeds marks a record that stands for earlier ones, and succeeded those.
	succeeds, succeeded bool
}

// Import takes in files as one change. What was deleted or edited here stays so, and what was private stays private.
// An empty scope leaves it to each file.
func (m *Memory) Import(ctx context.Context, batch exchange.Batch, scope string) (Imported, error) {
	return with(ctx, m, func(c *call) (Imported, error) {
		in := &importer{call: c, scope: scope, event: c.event("import"), now: record.Stamp(time.Now())}
		in.written = map[written]bool{}
		in.mayReturn = map[string]bool{}
		if err := in.plan(batch); err != nil {
			return Imported{}, err
		}
		if len(in.retiring) == 0 && batch.Refusal() != nil {
			return Imported{}, fmt.Errorf("%w (nothing was imported)", batch.Refusal())
		}
		if err := in.run(in.replacing, in.put); err != nil {
			return in.Imported, err
		}
		if err := in.run(in.retiring, in.retire); err != nil {
			return in.Imported, err
		}
		err := in.run(in.adding, in.put)
		return in.Imported, err
	})
}

func (in *importer) plan(batch exchange.Batch) error {
	var tracked []*exchange.File
	for _, f := range batch.Files {
		in.Problems = append(in.Problems, f.Problems...)
		var err error
		switch {
		case f.Backup != nil:
			err = in.planBackup(f)
		case f.IsTracked():
			tracked = append(tracked, f)
		default:
			err = in.planPlain(f)
		}
		if err != nil {
			return err
		}
	}
	if len(tracked)+len(batch.Covered) == 0 {
		return nil
	}
	return in.planTracked(tracked, batch.Covered)
}

// A target is a store, and the project that new records name there.
type target struct {
	store   *replica.Store
	project string
}

func (t target) isGlobal() bool { return t.project == "" && !t.store.InProject }

func (h held) isGlobal() bool { return target{h.store, h.Project}.isGlobal() }

func (in *importer) private() target { return target{in.personal(), in.privateProject()} }

func (in *importer) targetOf(f *exchange.File) (target, error) {
	scope := cmp.Or(in.scope, f.Scope)
	if in.scope == "" && scope == exchange.Personal {
		return in.private(), nil
	}
	s, project, err := in.place(scope)
	return target{s, project}, err
}

// planPlain is for records that a later import cannot replace.
func (in *importer) planPlain(f *exchange.File) error {
	to, err := in.targetOf(f)
	if err != nil {
		return err
	}
	earlier, err := in.earlierNames(to)
	if err != nil {
		return err
	}
	for _, item := range f.Items {
		if item.Removed {
			continue
		}
		s := to.store
		if item.Kind == record.Session {
			s = in.personal()
			in.placeConversation(&item)
		} else if !item.Placed || s.InProject { // no path is committed
			item.Project = to.project
		}
		if in.asker().Foreign(in.view(s), item.Project) != "" && files.IsPath(item.Project) &&
			!files.Exists(item.Project) {
			in.tellOfMissing(item.Project)
		}
		if item.Versioned {
			in.adding = append(in.adding, step{Item: item, store: s, how: replica.Joined})
			continue
		}
		in.complete(&item)
		if item.Part != "" {
			item.SetFrom(record.Provenance{Tool: f.Tool, Hash: clean.TextHash(item.Record)})
		}
		settled, err := in.settledEarlier(item, earlier, s == in.personal())
		if err != nil {
			return err
		}
		if !settled {
			in.adding = append(in.adding, step{Item: item, store: s, how: replica.Imported})
		}
	}
	return nil
}

// earlierNames returns the project's others, under which the personal store has had records.
func (in *importer) earlierNames(to target) ([]string, error) {
	if to.isGlobal() {
		return nil, nil
	}
	names, err := in.personal().DB.Projects()
	return slices.DeleteFunc(names, func(name string) bool {
		return name == to.project || !slices.Contains(in.asker().Projects, name)
	}), err
}

// settledEarlier counts an item that has another id under one of those names, if it was deleted there,
// or is there and would stay private.
func (in *importer) settledEarlier(item exchange.Item, names []string, private bool) (bool, error) {
	if len(names) == 0 || item.Kind == record.Session {
		return false, nil
	}
	if _, err := clean.Record(&item.Record); err != nil {
		return false, nil //nolint:nilerr // the gate reports it
	}
	db := in.personal().DB
	for _, item.Project = range names {
		row, err := db.Get(item.TrueID())
		if err != nil {
			return false, err
		}
		if row == nil || row.Live && !private {
			continue
		}
		if row.Live {
			in.Known++
			return true, nil
		}
		actions, err := db.Actions(row.ID)
		if err != nil || !replica.MayReturn(actions) {
			in.Gone++
			return true, err
		}
	}
	return false, nil
}

// placeConversation makes it the importing user's own, under the id that a capture would give it.
func (c *call) placeConversation(item *exchange.Item) {
	origin := record.OriginOf(item.Metadata)
	item.ID = c.sessionID(origin.Client, cmp.Or(origin.Session, item.Text))
	if origin.Conversation != "" {
		origin.Conversation = item.ID
		item.ID = record.Hash(item.ID, cmp.Or(origin.TurnID, item.Text))
		item.Metadata = origin.JSON()
	}
	item.Author = c.asker().User
	item.Project = cmp.Or(item.Project, c.privateProject())
}

func (in *importer) complete(item *exchange.Item) {
	item.Rev = 1
	item.Question = text.Tidy(item.Question)
	item.Text = text.Tidy(item.Text)
	item.Topic = cmp.Or(text.OneLine(item.Topic), record.DefaultTopic)
	if !item.Undated { // then its author is unknown too
		item.Author = cmp.Or(item.Author, in.asker().User)
		item.Created = cmp.Or(item.Created, in.now)
	}
}

func (in *importer) run(steps []step, do func(*replica.Change, step) error) error {
	for _, s := range in.stores {
		own := slices.DeleteFunc(slices.Clone(steps), func(st step) bool { return st.store != s })
		for batch := range slices.Chunk(own, importBatch) {
			if err := in.write(s, in.event, forEach(batch, do)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *importer) put(change *replica.Change, st step) error {
	did, err := change.Put(&st.Record, st.how)
	if replica.Refused(err) {
		in.Problems = append(in.Problems, fmt.Sprintf("%s: %v", st.Place, err))
		return nil
	}
	if err != nil {
		return err
	}
	in.Redacted = record.Union(in.Redacted, did.Redacted)
	isNew := did.Changed && !did.WasLive && !in.written[written{st.store, st.ID}] // a rehearsal forgets its batches
	in.written[written{st.store, st.ID}] = true
	switch {
	case st.Deleted() && did.Changed && did.WasLive:
		in.Deleted++
		in.note("remove", st)
	case st.Deleted() || st.how == replica.Remembered:
	case isNew && st.succeeds:
		in.Replaced++
		in.note("replace", st)
	case isNew:
		in.Added++
		in.note("add", st)
	case did.WasDeleted && !did.Changed:
		in.Gone++
	default:
		in.Known++
	}
	return nil
}

func (in *importer) retire(change *replica.Change, st step) error {
	if in.written[written{st.store, st.ID}] {
		return nil
	}
	if !st.succeeded {
		in.Removed++
		in.note("remove", st)
	}
	return change.Retire(st.ID)
}

func (in *importer) note(effect string, st step) {
	in.Stores = record.Union(in.Stores, []string{st.store.Dir()})
	if in.rehearsing {
		in.Changes = append(in.Changes, ImportChange{effect, st.ID, st.Title(), st.Place, st.store.Dir()})
	}
}

func (in *importer) tellOfMissing(project string) {
	in.tell("the folder of the project " + project +
		" is not here; where it is now, run `memorize move --from-project " +
		shell.Quote(project) + "`")
}
