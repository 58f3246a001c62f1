package capture

import (
	"fmt"
	"testing"

	"memorize/internal/record"
	"memorize/internal/usecase/edit"
	"memorize/internal/workspace"
	"memorize/internal/workspace/workspacetest"
)

func said(turns ...record.Turn) Conversation {
	return Conversation{Client: "claude", ID: "s", Turns: turns}
}

func turn(number int, request, reply string) record.Turn {
	return record.Turn{ID: fmt.Sprint("t", number), Number: number, Request: request, Replies: []string{reply}}
}

// keep checks that a preview has said the same.
func keep(s workspacetest.Site, c Conversation) Captured {
	s.Helper()
	preview := workspacetest.Must(s, Preview, c)
	out := workspacetest.Must(s, Keep, c)
	if preview != out {
		s.Errorf("the preview is %+v, and the outcome %+v", preview, out)
	}
	return out
}

func TestATurnTakesThePlaceOfItsEarlierState(t *testing.T) {
	s := workspacetest.New(t)
	keep(s, said(turn(1, "Why slow?", "Looking.")))
	grown := said(turn(1, "Why slow?", "An index was missing."), turn(2, "ok", "Done."))
	if !keep(s, grown).Changed || keep(s, grown).Changed {
		t.Error("only the first of two captures should change anything")
	}
	s.Holds("User: Why slow?\n\nAssistant: An index was missing.")
}

// A hook that runs out of time begins again at the same cursor, so it must not do the same work again.
func TestAHookPlansNoTurnThatIsStoredAsItWasSaid(t *testing.T) {
	s := workspacetest.New(t)
	first := turn(1, "Why slow?", "The disk.")
	first.Files = []string{"a.go"}
	keep(s, said(first))
	for thorough, want := range map[bool]int{false: 1, true: 2} {
		both := said(first, turn(2, "Why full?", "The logs."))
		both.Thorough = thorough
		p := workspacetest.Must(s, func(w *workspace.Workspace, c Conversation) (*plan, error) {
			return planFor(w, w.Personal().DB.Reader, c)
		}, both)
		if len(p.records) != want {
			t.Errorf("thorough %v: it plans %d turns", thorough, len(p.records))
		}
	}
}

func TestTurnsReplaceASummary(t *testing.T) {
	s := workspacetest.New(t)
	keep(s, Conversation{Client: "claude", ID: "s", Summary: "The export was slow"})
	keep(s, said(turn(1, "Why slow?", "The disk.")))
	s.Holds("User: Why slow?\n\nAssistant: The disk.")
}

func TestADeletedConversationStaysSoAsItGoesOn(t *testing.T) {
	s := workspacetest.New(t)
	keep(s, said(turn(1, "Why slow?", "The disk.")))
	workspacetest.Must(s, edit.Delete, workspace.Refs(record.SessionID("claude", "s")))
	if !keep(s, said(turn(2, "And now?", "The network."))).Forgotten {
		t.Error("it is not reported as forgotten")
	}
	s.Holds()
}

func TestDistillGoesOnWhereItStopped(t *testing.T) {
	s := workspacetest.New(t)
	keep(s, said(turn(1, "Why slow?", "The disk."), turn(2, "And now?", "The network.")))
	next := func(w *workspace.Workspace, room int) (Undistilled, error) { return Distill(w, "", room) }
	first, second, third := workspacetest.Must(s, next, 1), workspacetest.Must(s, next, 1000), workspacetest.Must(s, next, 1000)
	if len(first.Turns) != 1 || !first.More || len(second.Turns) != 1 || second.Turns[0].Origin.Turn != 2 || third.Turns != nil {
		t.Errorf("it gives %+v, %+v and %+v", first, second, third)
	}
}
