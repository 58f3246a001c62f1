package browse

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"memorize/internal/record"
	"memorize/internal/usecase/capture"
	"memorize/internal/usecase/edit"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/internal/workspace/workspacetest"
)

func textsOf(items []*view.Item) (texts []string) {
	for _, it := range items {
		texts = append(texts, it.Text)
	}
	return texts
}

func TestPagesGiveEachRecordOfBothStoresOnce(t *testing.T) {
	s := workspacetest.New(t)
	var want, got []string
	for i := range 7 {
		want = append(want, fmt.Sprint("note ", i))
		workspacetest.Must(s, edit.Add, edit.Draft{Text: want[i], Private: i%2 == 0})
	}
	for l := (Listing{Limit: 3}); len(got) == 0 || l.Cursor != ""; {
		page := workspacetest.Must(s, List, l)
		got = append(got, textsOf(page.Items)...)
		l.Cursor = page.Next
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("the pages have %q", got)
	}
}

func TestATextInBothStoresIsOneUnlessCopiesAreWanted(t *testing.T) {
	s := workspacetest.New(t)
	workspacetest.Must(s, edit.Add, edit.Draft{Text: "twin"})
	id := workspacetest.Must(s, edit.Add, edit.Draft{Text: "twin", Scope: "global"}).ID
	for want, filter := range map[int]view.Filter{1: {}, 2: {Copies: true}} {
		listed := workspacetest.Must(s, List, Listing{Filter: filter, Limit: 5}).Items
		found := workspacetest.Must(s, Search, Question{Filter: filter, Text: "twin", Limit: 5})
		if len(listed) != want || len(found) != want {
			t.Errorf("%+v lists %d and finds %d", filter, len(listed), len(found))
		}
	}
	if it := workspacetest.Must(s, Get, workspace.Ref{ID: id, In: view.Personal}); !it.IsGlobal() {
		t.Errorf("it got the one in the %s store", it.In)
	}
}

func TestAConversationIsListedOnceAndReadWhole(t *testing.T) {
	s := workspacetest.New(t)
	workspacetest.Must(s, capture.Keep, capture.Conversation{Client: "claude", ID: "s", Turns: []record.Turn{
		{ID: "a", Number: 1, Request: "Why is the export slow?", Replies: []string{"The disk."}},
		{ID: "b", Number: 2, Request: "And the import?", Replies: []string{"The network."}},
	}})
	items := workspacetest.Must(s, List, Listing{Limit: 5}).Items
	if len(items) != 1 || items[0].Title() != "Why is the export slow?" || len(items[0].Turns) != 2 {
		t.Fatalf("it lists %+v", items)
	}
	if whole := workspacetest.Must(s, Get, workspace.Ref{ID: items[0].ID[:6]}); whole.Text != items[0].Text {
		t.Errorf("it gets %q", whole.Text)
	}
	s.Caller = view.Caller{User: "another", Remote: true}
	if items := workspacetest.Must(s, List, Listing{Limit: 5}).Items; len(items) > 0 {
		t.Errorf("another user of a shared server sees %q", textsOf(items))
	}
}

func TestASearchTellsOfABetterKind(t *testing.T) {
	s := workspacetest.New(t)
	workspacetest.Must(s, edit.Add, edit.Draft{Text: "The staging host is rebuilt every night"})
	q := Question{Filter: view.Filter{Kinds: record.Answers}, Text: "staging host rebuilt", Limit: 5, Rivals: []record.Kind{record.Note}}
	found, notices, err := workspace.Call(t.Context(), s.Pool, s.Caller, Search, q)
	if len(found) > 0 || !slices.Contains(notices, "a note matches better; call search_memories") || err != nil {
		t.Errorf("it finds %d, and tells %q: %v", len(found), notices, err)
	}
}

func TestADayEndsAtItsMidnight(t *testing.T) {
	start, end, err := parseTime("until", "Saturday", time.Date(2026, 2, 3, 12, 0, 0, 0, time.Local))
	if err != nil || start.Format(time.DateTime) != "2026-01-31 00:00:00" || end.Format(time.DateTime) != "2026-02-01 00:00:00" {
		t.Errorf("it is from %v to %v: %v", start, end, err)
	}
}
