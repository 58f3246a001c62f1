package usage

import (
	"slices"
	"strings"
	"testing"
	"time"

	"memorize/internal/usecase/edit"
	"memorize/internal/workspace"
	"memorize/internal/workspace/workspacetest"
	"memorize/store"
)

func give(s workspacetest.Site, id string) {
	_ = s.Try(func(w *workspace.Workspace) error {
		Gave(w, Recipient{"claude", "s"}, Injected, []Given{{ID: id, Why: "It matched.", Bytes: 10}})
		return nil
	})
}

func TestUsesAndMutesFollowARecordThroughEdits(t *testing.T) {
	s := workspacetest.New(t)
	first := workspacetest.Must(s, edit.Add, edit.Draft{Text: "Tuesdays"}).ID
	workspacetest.Must(s, edit.Add, edit.Draft{Text: "never given"})
	give(s, first)
	workspacetest.Must(s, func(w *workspace.Workspace, id string) ([]string, error) { return Mute(w, workspace.Refs(id), true) }, first)
	second := workspacetest.Must(s, edit.Add, edit.Draft{Text: "Thursdays", Replaces: first}).ID
	give(s, second)

	stats := workspacetest.Must(s, Summarise, 10)
	if !slices.Equal(stats.MostUsed, []Used{{second, "Thursdays", 2}}) || stats.Unused != 1 || stats.NeverUsed[0].Title != "never given" {
		t.Errorf("the stats are %+v", stats)
	}
	log := workspacetest.Must(s, func(w *workspace.Workspace, id string) ([]Delivery, error) {
		return Log(w, workspace.Ref{ID: id}, "", 10)
	}, second)
	if len(log) != 2 || log[1].Records[0] != (Given{first, second, "Tuesdays", "It matched.", 10, true, false}) {
		t.Errorf("the log is %+v", log)
	}
}

func TestAFullSpoolIsDrainedUnasked(t *testing.T) {
	s := workspacetest.New(t)
	err := s.Try(func(w *workspace.Workspace) error {
		Gave(w, Recipient{}, Injected, []Given{{ID: "a", Why: strings.Repeat("x", 200_000)}})
		counts, err := w.Personal().DB.UseCounts()
		if len(counts) != 1 {
			t.Errorf("the store counts %+v", counts)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestAWeekBeginsOnMonday(t *testing.T) {
	at := func(day int) int64 { return time.Date(2026, 3, day, 12, 0, 0, 0, time.UTC).UnixMicro() }
	weeks := byWeek([]store.Use{
		{At: at(9), How: Injected, Bytes: 1},
		{At: at(9), How: Injected, Bytes: 2},
		{At: at(8), How: "search_memories", Bytes: 4},
	}, time.UnixMicro(at(10)).UTC())
	if got := weeks[len(weeks)-2:]; !slices.Equal(got, []Week{{"2026-03-02", 0, 0, 1, 4}, {"2026-03-09", 1, 3, 0, 0}}) {
		t.Errorf("the weeks are %+v", got)
	}
}
