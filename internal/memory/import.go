package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"memorize/internal/exchange"
	"memorize/internal/record"
	"memorize/internal/replica"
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
