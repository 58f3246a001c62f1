package capture

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"memorize/internal/record"
	"memorize/internal/usecase/browse"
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
	if !reflect.DeepEqual(preview, out) {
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

func in(session string, turns ...record.Turn) Conversation {
	return Conversation{Client: "claude", ID: session, Turns: turns}
}

func TestAForkStoresOnlyWhatIsItsOwn(t *testing.T) {
	s := workspacetest.New(t)
	first, tests := turn(1, "Why slow?", "The disk."), turn(3, "Run the tests", "All 12 pass.")
	first.At = time.Unix(1000, 0)
	tests.At = time.Unix(2000, 0)
	keep(s, in("a", first, turn(2, "Fix it", "I added a cache."), tests))
	first.At = time.Unix(3000, 0) // as Codex stamps a copy
	first.Restamped = true
	tests.Restamped = true
	tests.At = time.Unix(4000, 0)
	fork := in("b", first, turn(2, "Fix it", "I added an index."), tests)
	if out := keep(s, fork); len(out.Copied) != 1 || keep(s, fork).Changed {
		t.Errorf("the fork gives %+v, or changes something when it is read again", out)
	}
	const ran = "User: Run the tests\n\nAssistant: All 12 pass."
	s.Holds("User: Why slow?\n\nAssistant: The disk.", "User: Fix it\n\nAssistant: I added a cache.", ran,
		"User: Fix it\n\nAssistant: I added an index.", ran)
}

func titleOf(s workspacetest.Site) string {
	return workspacetest.Must(s, browse.Get, workspace.Ref{ID: record.SessionID("claude", "s")}).Name
}

func TestATitleGoesWhenATurnIsDeleted(t *testing.T) {
	s := workspacetest.New(t)
	keep(s, said(turn(1, "Why slow?", "The disk.")))
	named := said(turn(2, "And now?", "The network."))
	named.Title = "The slow\nexport"
	keep(s, named)
	keep(s, said(turn(1, "Why slow?", "The disk is full.")))
	if got := titleOf(s); got != "The slow export" {
		t.Errorf("the title is %q", got)
	}
	workspacetest.Must(s, edit.Delete, workspace.Refs(record.Hash(record.SessionID("claude", "s"), "t2")))
	keep(s, named)
	if got := titleOf(s); got != "Why slow?" {
		t.Errorf("after the deletion, the title is %q", got)
	}
}

func TestAnImportBringsNoPartOfADeletedTurnBack(t *testing.T) {
	s := workspacetest.New(t)
	keep(s, said(turn(1, "Plan it\n\nImplement the plan.", "It is built."), turn(3, "Why slow?", "The disk.")))
	workspacetest.Must(s, edit.Delete, workspace.Refs(record.Hash(record.SessionID("claude", "s"), "t1")))
	again := said(turn(1, "Plan it", "The plan."), turn(2, "Implement the plan.", "It is built."))
	again.Turns[1].Continues = true
	again.Thorough = true
	keep(s, again)
	s.Holds("User: Why slow?\n\nAssistant: The disk.")
}

func TestTheSameWordsOnAnotherDayAreNoCopy(t *testing.T) {
	s := workspacetest.New(t)
	for day, session := range []string{"a", "b"} {
		deploy := turn(1, "Deploy main", "It is live.")
		deploy.At = time.Date(2026, 9, 1+day, 9, 0, 0, 0, time.UTC)
		if !keep(s, in(session, deploy)).Changed {
			t.Errorf("%s is not stored", session)
		}
	}
}

func TestATurnOfTwoConversationsOutlastsARewindButNotAPurge(t *testing.T) {
	s := workspacetest.New(t)
	shared := turn(1, "Why slow?", "The disk.")
	keep(s, in("a", shared))
	keep(s, in("s", shared, turn(2, "Fix it", "I added an index.")))
	shared.Rewound = true
	if keep(s, in("a", shared)).Changed {
		t.Error("the turn is marked, although it stands in the fork")
	}
	workspacetest.Must(s, edit.Purge, workspace.Refs(record.SessionID("claude", "s")))
	s.Holds()
}
