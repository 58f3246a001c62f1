package importer

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"memorize/internal/clean"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/secret"
	"memorize/internal/workspace"
)

// batchSize keeps transactions short, so that other processes can write in between.
const batchSize = 1000

// Report says what an import does.
type Report struct {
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
	// Changes are listed only by Preview.
	Changes []Change `json:"changes,omitempty"`
}

// Change is what an import does to one record.
type Change struct {
	Effect string `json:"effect"` // add, replace or remove
	ID     string `json:"id"`
	Title  string `json:"title"`
	Place  string `json:"from,omitempty"`
	Store  string `json:"store"`
}

// Apply carries the plan out, as one change.
func (p *Plan) Apply(w *workspace.Workspace) (Report, error) {
	for _, list := range p.keptOut {
		if err := list.Restore(); err != nil {
			return Report{}, err
		}
	}
	if err := p.applyBookkeeping(w); err != nil {
		return Report{}, err
	}
	t := p.newTally()
	for _, batch := range p.batches(w) {
		err := w.WriteTo(batch.store, "import", func(change *replica.Change) error {
			return t.add(batch, func(st *step) (replica.Outcome, error) {
				if batch.retires {
					return replica.Outcome{}, change.Retire(st.ID, st.why)
				}
				return change.Put(&st.Record, st.how)
			})
		})
		if err != nil {
			return t.Report, err
		}
	}
	t.Changes = nil
	return t.Report, nil
}

// Preview says what Apply would do, record by record.
func (p *Plan) Preview(w *workspace.Workspace) (Report, error) {
	t := p.newTally()
	for _, batch := range p.batches(w) {
		err := t.add(batch, func(st *step) (replica.Outcome, error) {
			if batch.retires {
				return replica.Outcome{}, nil
			}
			return replica.Settle(batch.store.DB.Reader, &st.Record, st.how)
		})
		if err != nil {
			return t.Report, err
		}
	}
	return t.Report, nil
}

// applyBookkeeping writes what is no record.
func (p *Plan) applyBookkeeping(w *workspace.Workspace) error {
	what := workspace.Write{Stores: slices.Collect(maps.Keys(p.history))}
	if len(p.paths)+len(p.usage)+len(p.standIns) > 0 {
		what.Stores = append(what.Stores, w.Personal())
	}
	return w.Write(what, func(changes workspace.Changes) error {
		for key, path := range p.paths {
			changes[w.Personal()].SetLocalPath(key, path)
		}
		for _, standIn := range p.standIns {
			changes[w.Personal()].AddStandIn(standIn)
		}
		for _, u := range p.usage {
			changes[w.Personal()].AddUsage(u)
		}
		for s, events := range p.history {
			if err := changes[s].LogNew(events); err != nil {
				return err
			}
		}
		return nil
	})
}

// A batch is steps of one kind for one store.
type batch struct {
	store   *replica.Store
	steps   []step
	retires bool
}

func (p *Plan) batches(w *workspace.Workspace) (all []batch) {
	for _, phase := range []batch{{steps: p.replacing}, {steps: p.retiring, retires: true}, {steps: p.adding}} {
		for _, s := range w.Stores {
			own := slices.DeleteFunc(slices.Clone(phase.steps), func(st step) bool { return st.store != s })
			for steps := range slices.Chunk(own, batchSize) {
				all = append(all, batch{s, steps, phase.retires})
			}
		}
	}
	return all
}

// A tally counts the steps of a plan. It remembers them, since in a preview the stores do not.
type tally struct {
	Report
	written, retired map[storedID]bool
}

type storedID struct {
	store *replica.Store
	id    string
}

func (p *Plan) newTally() *tally {
	return &tally{Report: p.settled, written: map[storedID]bool{}, retired: map[storedID]bool{}}
}

// add counts what do does with each step. A record that is refused is a problem, and does not stop the others.
func (t *tally) add(b batch, do func(*step) (replica.Outcome, error)) error {
	for _, st := range b.steps {
		if b.retires && t.written[storedID{st.store, st.ID}] {
			continue // another section has that text now
		}
		out, err := do(&st)
		switch {
		case errors.Is(err, clean.ErrPrivate):
			t.Redacted = record.Union(t.Redacted, []string{secret.PrivateKind})
		case replica.Refused(err):
			t.Problems = append(t.Problems, fmt.Sprintf("%s: %v", st.place, err))
		case err != nil:
			return err
		case b.retires:
			t.countRetired(st)
		default:
			t.count(st, out)
		}
	}
	return nil
}

func (t *tally) countRetired(st step) {
	t.retired[storedID{st.store, st.ID}] = true
	if !st.succeeded {
		t.Removed++
		t.list("remove", st)
	}
}

func (t *tally) count(st step, out replica.Outcome) {
	id := storedID{st.store, st.ID}
	isNew := (out.Changed && !out.WasLive || t.retired[id]) && !t.written[id]
	t.written[id] = true
	t.Redacted = record.Union(t.Redacted, out.Redacted)
	switch {
	case st.Deleted() && out.Changed && out.WasLive:
		t.Deleted++
		t.list("remove", st)
	case st.Deleted() || st.how == replica.Remembered:
	case isNew && st.succeeds:
		t.Replaced++
		t.list("replace", st)
	case isNew:
		t.Added++
		t.list("add", st)
	case out.WasDeleted && !out.Changed:
		t.Gone++
	default:
		t.Known++
	}
}

func (t *tally) list(effect string, st step) {
	t.Stores = record.Union(t.Stores, []string{st.store.Dir()})
	t.Changes = append(t.Changes, Change{effect, st.ID, st.Title(), st.place, st.store.Dir()})
}
