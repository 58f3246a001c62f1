// Package review finds the records that need a look, and settles each case as its user decides.
package review

import (
	"slices"

	"memorize/internal/cite"
	"memorize/internal/record"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/edit"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// A Reason is why records need a look.
type Reason string

// The reasons, in the order of the queue.
const (
	Dispute   Reason = "disputed"
	Duplicate Reason = "similar"
	Changed   Reason = "stale"
	NoBranch  Reason = "on_no_branch"
	NewRule   Reason = "new_rule"
	Useful    Reason = "worth_sharing"
)

// Case is one entry of the queue.
type Case struct {
	Reason  Reason
	Records []*view.Item // the oldest first
	Code    []cite.Code
	// CodeState is that of a stale record. An Answer's Edit has it as its CodeSeen.
	CodeState string
	// Source is the turn that a learned record came from, if that is still there.
	Source *view.Item
}

// Queue returns the cases among this project's records and the global ones.
func Queue(w *workspace.Workspace) ([]Case, error) {
	return gather(w, disputes, duplicates, Stale, WithoutBranch, learned)
}

// Pressing returns the part of the queue that needs no model, and no search through git's history.
func Pressing(w *workspace.Workspace) ([]Case, error) { return gather(w, disputes, Stale, learned) }

func gather(w *workspace.Workspace, finders ...func(*workspace.Workspace) ([]Case, error)) (queue []Case, err error) {
	for _, find := range finders {
		cases, err := find(w)
		if err != nil {
			return nil, err
		}
		queue = append(queue, slices.DeleteFunc(cases, func(k Case) bool { return k.Reason == Duplicate && slices.ContainsFunc(queue, k.isSame) })...)
	}
	return queue, nil
}

func (k Case) isSame(other Case) bool {
	return slices.EqualFunc(k.Records, other.Records, func(a, b *view.Item) bool { return a.ID == b.ID })
}

func disputes(w *workspace.Workspace) (cases []Case, err error) {
	for _, s := range w.Stores {
		rows, err := s.DB.Rivals()
		if err != nil {
			return nil, err
		}
		var records []*record.Record
		items := map[*record.Record]*view.Item{}
		for _, row := range rows {
			if it := w.Item(workspace.Row{Row: row, Store: s}); it.Foreign == "" {
				records = append(records, &it.Record)
				items[&it.Record] = it
			}
		}
		for _, group := range record.InDispute(records) {
			k := Case{Reason: Dispute}
			for _, r := range group {
				k.Records = append(k.Records, items[r])
			}
			if err := w.Mark(k.Records...); err != nil {
				return nil, err
			}
			cases = append(cases, k)
		}
	}
	return cases, nil
}

// Stale returns a case for each of this project's records whose files have changed, or that names what has been removed since. The newest is first.
func Stale(w *workspace.Workspace) (cases []Case, err error) {
	listing := browse.Listing{Cites: true, Turns: true, Limit: browse.Everything}
	if w.Removed() != nil {
		listing.Cites = false
		listing.Filter = view.Filter{Kinds: record.Shareable, Own: true}
	}
	page, err := browse.List(w, listing)
	for _, it := range page.Items {
		if len(it.Stale) > 0 || len(it.Outdated()) > 0 {
			cases = append(cases, Case{
				Reason:    Changed,
				Records:   []*view.Item{it},
				Code:      w.Checker().Changed(&it.Record),
				CodeState: edit.CodeState(w, it.Record),
			})
		}
	}
	return cases, err
}

// WithoutBranch returns a case for each record that this machine has seen, and that no branch holds any more.
func WithoutBranch(w *workspace.Workspace) (cases []Case, err error) {
	for _, s := range w.Stores {
		rows, err := s.Abandoned(w.Ctx)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			cases = append(cases, Case{Reason: NoBranch, Records: []*view.Item{w.Item(workspace.Row{Row: row, Store: s})}})
		}
	}
	return cases, nil
}
