package browse

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"memorize/internal/cite"
	"memorize/internal/project"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/store"
)

// beforeCommit is how long before a commit a turn may have begun, and be taken for its author.
const beforeCommit = 6 * time.Hour

// Line is what is known of how a line came to be.
type Line struct {
	project.Blame
	Turn    *rank.Match // nil if no conversation is known to have written it
	Records []*view.Item
}

// Why explains a line, which is given as path:number.
func Why(w *workspace.Workspace, spec string) (out Line, err error) {
	file, number, err := fileAndLine(w, spec)
	if err != nil {
		return out, err
	}
	if number == 0 {
		return out, fmt.Errorf("%.80q names no line; write it as %s:12", spec, file)
	}
	if out.Records, err = citingLine(w, file, number); err != nil {
		return out, err
	}
	if w.Caller.Remote {
		return out, nil // it cannot see the caller's history
	}
	if out.Blame, err = blame(w, file, number); err != nil {
		return out, err
	}
	turn, err := writer(w, out.Blame)
	if turn != nil {
		out.Turn = rank.Within(turn, terms.Of(out.Text+" "+path.Base(file)+" "+out.Subject))
	}
	return out, err
}

// writer returns the last turn that has changed a line's file shortly before its commit, or nil.
// One that has a name from the line comes first. What someone else has committed in between is theirs.
func writer(w *workspace.Workspace, b project.Blame) (*view.Item, error) {
	until := cmp.Or(b.At, time.Now())
	since := until.Add(-beforeCommit)
	if b.Commit != "" {
		since = slices.MaxFunc([]time.Time{since, w.Config.Project.LastByOthers(b, since)}, time.Time.Compare)
	}
	turns, err := Changing(w, b.File, store.Narrowing{Since: since, Until: until.Add(time.Second)}, MaxLimit)
	if err != nil || len(turns) == 0 {
		return nil, err
	}
	names := slices.DeleteFunc(terms.Of(b.Text), func(t terms.Term) bool { return !t.Exact })
	at := slices.IndexFunc(turns, func(turn *view.Item) bool {
		return slices.ContainsFunc(names, func(name terms.Term) bool { return strings.Contains(turn.Text, name.Word) })
	})
	return turns[max(at, 0)], nil
}

func blame(w *workspace.Workspace, file string, number int) (project.Blame, error) {
	lines, err := w.Checker().Pin(record.Citation{Path: file, Lines: strconv.Itoa(number)})
	if err != nil {
		return project.Blame{}, err
	}
	return w.Config.Project.Blame(w.Ctx, lines.Path, number)
}

// citingLine returns the records that cite a line where it is now, or its whole file.
func citingLine(w *workspace.Workspace, file string, number int) (items []*view.Item, err error) {
	rows, err := w.Rows(func(db *store.Store) ([]*store.Row, error) { return db.Search().Citing(file, MaxLimit) })
	for _, row := range rows {
		_, nearness := w.Checker().Near(&row.Record, cite.Touch{Path: file, First: number, Last: number})
		switch {
		case !w.IsOurs(row):
		case nearness == cite.SameLines:
			items = slices.Insert(items, 0, w.Item(row))
		case nearness == cite.WholeFile:
			items = append(items, w.Item(row))
		}
	}
	if err != nil {
		return nil, err
	}
	return items, w.Mark(items...)
}

// Changing returns the caller's latest turns that have changed a file. They are marked.
func Changing(w *workspace.Workspace, file string, when store.Narrowing, limit int) ([]*view.Item, error) {
	filter := view.Filter{Kinds: []record.Kind{record.Session}, Own: true, Narrowing: when}
	filter.Changed = file
	turns, err := Newest(w, Listing{Filter: filter, Turns: true, Limit: limit})
	if err != nil {
		return nil, err
	}
	turns = turns[:min(len(turns), limit)]
	return turns, w.Mark(turns...)
}

// Remover returns the turn that has removed the first name in what m is quoted for, or nil. It has changed that name's file
// shortly before the commit, and one that tells of the name comes first. m must be marked.
func Remover(w *workspace.Workspace, m *rank.Match) (*rank.Match, error) {
	shown := ""
	for _, p := range m.Pieces {
		shown += p.Said() + "\n"
		if !p.User {
			break // an excerpt has at least this much
		}
	}
	names := m.Removed(shown)
	if len(names) == 0 || m.When().After(names[0].At) {
		return nil, nil
	}
	gone := names[0]
	turns, err := Changing(w, gone.File, store.Narrowing{Since: gone.At.Add(-beforeCommit), Until: gone.At.Add(time.Second)}, MaxLimit)
	at := max(slices.IndexFunc(turns, func(turn *view.Item) bool { return strings.Contains(turn.Text, gone.Name) }), 0)
	if len(turns) == 0 || turns[at].ID == m.ID || turns[at].When().Before(m.When()) {
		return nil, err
	}
	remover := rank.Within(turns[at], terms.Of(gone.Name))
	return remover, Entitle(w, remover)
}
