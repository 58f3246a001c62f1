package capture

import (
	"fmt"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/store"
)

// Undistilled is turns for an agent to make records of.
type Undistilled struct {
	Turns []*view.Item
	More  bool
}

// Distill hands over about room bytes of this project's turns, and notes that, so that the next call goes on.
// It takes the latest conversation first, and each in order. With a conversation's id, it starts that one anew.
func Distill(w *workspace.Workspace, again string, room int) (out Undistilled, err error) {
	if again != "" {
		turns, err := w.Current(workspace.Ref{ID: again})
		if err != nil {
			return out, err
		}
		if turns[0].Kind != record.Session {
			return out, fmt.Errorf("%s is no conversation; `memorize list --kind session` has their ids", turns[0].ID)
		}
		if err := markDistilled(w, turns, false); err != nil {
			return out, err
		}
		again = turns[0].Conversation()
	}
	for !out.More {
		waiting, err := nextUndistilled(w, again)
		if err != nil || len(waiting) == 0 {
			return out, err
		}
		taken := 0
		for taken < len(waiting) && room > 0 {
			room -= len(waiting[taken].Text)
			out.Turns = append(out.Turns, w.Item(waiting[taken]))
			taken++
		}
		out.More = taken < len(waiting)
		if err := markDistilled(w, waiting[:taken], true); err != nil {
			return out, err
		}
	}
	return out, nil
}

// nextUndistilled returns the waiting turns of a conversation, or for "" of the latest that has any.
func nextUndistilled(w *workspace.Workspace, conversation string) (waiting []workspace.Row, err error) {
	s := w.Personal()
	if conversation == "" {
		filter, err := view.Filter{Kinds: []record.Kind{record.Session}, Own: true}.In(w.Caller, w.View(s))
		if err != nil {
			return nil, err
		}
		filter.Undistilled = true
		rows, err := s.DB.List(filter, store.Position{}, 1)
		if err != nil || len(rows) == 0 {
			return nil, err
		}
		conversation = rows[0].Conversation()
	}
	rows, err := s.DB.Conversation(conversation)
	for _, row := range rows {
		if row.Live && !row.Origin.Distilled && !row.Origin.Rewound {
			waiting = append(waiting, workspace.Row{Row: row, Store: s})
		}
	}
	return waiting, err
}

func markDistilled(w *workspace.Workspace, turns []workspace.Row, distilled bool) error {
	return w.WriteEach("", turns, func(change *replica.Change, turn workspace.Row) error {
		turn.Origin.Distilled = distilled
		_, err := change.Put(&turn.Record, replica.Revised)
		return err
	})
}
