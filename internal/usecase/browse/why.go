package browse

import (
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
	until := out.At
	if out.Commit == "" {
		until = time.Now()
	}
	turns, err := Changing(w, out.File, store.Narrowing{Since: until.Add(-beforeCommit), Until: until.Add(time.Second)}, 1)
	if err != nil || len(turns) == 0 {
		return out, err
	}
	out.Turn = rank.Within(turns[0], terms.Of(out.Text+" "+path.Base(file)+" "+out.Subject))
	return out, nil
}

// blame takes a file that git does not have for one that is not committed.
func blame(w *workspace.Workspace, file string, number int) (project.Blame, error) {
	lines, err := w.Checker().Pin(record.Citation{Path: file, Lines: strconv.Itoa(number)})
	if err != nil {
		return project.Blame{}, err
	}
	found, err := w.Config.Project.Blame(w.Ctx, lines.Path, number)
	if err != nil {
		return project.Blame{File: file}, w.Ctx.Err()
	}
	return found, nil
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
// before the commit, and tells of the name, or else has come just before. m must be marked.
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
	// The commit may be a merge, days after the work.
	turns, err := Changing(w, gone.File, store.Narrowing{Since: m.When(), Until: gone.At.Add(time.Second)}, MaxLimit)
	at := slices.IndexFunc(turns, func(turn *view.Item) bool { return strings.Contains(turn.Text, gone.Name) })
	if at < 0 && len(turns) > 0 && gone.At.Sub(turns[0].When()) < beforeCommit {
		at = 0
	}
	if at < 0 || turns[at].ID == m.ID {
		return nil, err
	}
	remover := rank.Within(turns[at], terms.Of(gone.Name))
	return remover, Entitle(w, remover)
}
