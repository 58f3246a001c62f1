package browse

import (
	"slices"
	"strings"

	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// Get returns one conversation or record, even one that no branch holds.
func Get(w *workspace.Workspace, ref workspace.Ref) (*view.Item, error) {
	rows, err := w.Reachable(ref)
	if err != nil {
		return nil, err
	}
	it := ItemOf(w, rows)
	return it, w.Mark(it)
}

// ItemOf returns the record or the conversation that a lookup has found, live or not.
func ItemOf(w *workspace.Workspace, rows []workspace.Row) *view.Item {
	if rows[0].PartOf != "" {
		return whole(w, rows)
	}
	return w.Item(rows[0])
}

// Standing is Get, but where an undo has removed a version it returns the one that came back.
func Standing(w *workspace.Workspace, ref workspace.Ref) (*view.Item, error) {
	it, failure := Get(w, ref)
	if failure == nil {
		return it, nil
	}
	rows, err := w.Versions(ref)
	if err != nil {
		return nil, err
	}
	rows = workspace.Live(rows)
	if len(rows) != 1 {
		return nil, failure
	}
	it = w.Item(rows[0])
	return it, w.Mark(it)
}

// whole returns a conversation as one item, which has the text of all its turns, and the date of the last.
func whole(w *workspace.Workspace, turns []workspace.Row) *view.Item {
	it := w.Item(turns[len(turns)-1])
	it.ID = it.Conversation()
	it.Origin = it.Origin.Brief()
	it.Origin.Type = record.SummaryType
	var texts []string
	var records []*record.Record
	for _, turn := range turns {
		records = append(records, &turn.Record)
		it.Changed = record.Union(it.Changed, turn.Origin.Files)
		it.Pinned = it.Pinned || turn.Pinned
		it.Turns = append(it.Turns, w.Item(turn))
		texts = append(texts, turn.Text)
	}
	it.Text = strings.Join(texts, "\n\n")
	gist := record.GistOf(records...)
	it.Name = gist.Title
	it.Outcome = gist.Outcome
	return it
}

// conversationOf returns the whole of the one that a turn or a summary is part of.
func conversationOf(w *workspace.Workspace, it *view.Item) (*view.Item, error) {
	turns, err := w.Turns(it.Conversation())
	turns = workspace.Live(turns)
	if len(turns) == 0 {
		it.Name = record.GistOf(&it.Record).Title
		return it, err
	}
	return whole(w, turns), err
}

// Around returns up to most turns on each side of one.
func Around(w *workspace.Workspace, turn *view.Item, most int) (before, after []*view.Item, err error) {
	if turn.ID == turn.Conversation() {
		return nil, nil, nil
	}
	conversation, err := conversationOf(w, turn)
	all := slices.DeleteFunc(conversation.Turns, func(it *view.Item) bool { return it.Origin.Rewound && it.ID != turn.ID })
	at := slices.IndexFunc(all, func(it *view.Item) bool { return it.ID == turn.ID })
	if at < 0 {
		return nil, nil, err // it has just been deleted
	}
	return all[max(at-most, 0):at], all[at+1 : min(at+1+most, len(all))], err
}

// SourceOf returns the turn that a record was learned from, or nil if there is none on this machine.
func SourceOf(w *workspace.Workspace, it *view.Item) *view.Item {
	if !it.IsLearned() {
		return nil
	}
	turn, err := Get(w, workspace.Ref{ID: it.Learned.Turns[0]})
	if err != nil || turn.Kind != record.Session {
		return nil
	}
	return turn
}

// Entitle gives each turn among the matches its conversation's title.
func Entitle(w *workspace.Workspace, matches ...*rank.Match) error {
	for _, m := range matches {
		if m.Kind != record.Session {
			continue
		}
		whole, err := conversationOf(w, new(m.Item))
		if err != nil {
			return err
		}
		m.Name = whole.Name
	}
	return nil
}
