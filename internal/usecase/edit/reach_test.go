package edit

import (
	"slices"
	"strings"
	"testing"

	"memorize/internal/record"
	"memorize/internal/usecase/capture"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/internal/workspace/workspacetest"
)

func TestRestoringAConversationLeavesOutATurnThatWasDeletedBefore(t *testing.T) {
	s := workspacetest.New(t)
	workspacetest.Must(s, capture.Keep, capture.Conversation{Client: "claude", ID: "s", Turns: []record.Turn{
		{ID: "a", Number: 1, Request: "Tidy the parser", Replies: []string{"It is tidy."}},
		{ID: "b", Number: 2, Request: "Tidy the lexer", Replies: []string{"That too."}},
	}})
	whole := workspace.Refs(record.SessionID("claude", "s"))
	turns := workspacetest.Must(s, (*workspace.Workspace).Current, whole[0])
	workspacetest.Must(s, Delete, workspace.Refs(turns[0].ID))
	workspacetest.Must(s, Delete, whole)
	workspacetest.Must(s, Restore, whole)
	s.Holds(turns[1].Text)
}

func TestASharedRecordGoesBackToWhereItCameFrom(t *testing.T) {
	s := workspacetest.New(t)
	move := func(id string, to view.Sharing) string {
		return workspacetest.Must(s, func(w *workspace.Workspace, id string) ([]string, error) {
			return Move(w, workspace.Refs(id), to)
		}, id)[0]
	}
	for _, scope := range []string{"global", "personal", "project"} {
		id := workspacetest.Must(s, Add, Draft{Text: "It began as " + scope, Scope: scope}).ID
		back := current(s, move(retext(s, move(id, view.Team), "It was "+scope), view.Personal))
		if back.Store.InProject || (back.Project == "") != (scope == "global") {
			t.Errorf("a %s record came back to the project %q", scope, back.Project)
		}
	}
}

func TestOnlyCodeThatWasShownIsConfirmed(t *testing.T) {
	s := workspacetest.New(t)
	s.WriteFile("port.go", "80\n")
	id := workspacetest.Must(s, Add, Draft{Text: "The port is fixed", Files: []string{"port.go"}}).ID
	shown := func() string {
		return workspacetest.Must(s, func(w *workspace.Workspace, r record.Record) (string, error) {
			return CodeState(w, r), nil
		}, current(s, id).Record)
	}
	s.WriteFile("port.go", "8080\n")
	seen := shown()
	s.WriteFile("port.go", "any port\n")
	_, err := update(s, workspace.Ref{ID: id}, Edit{Confirm: true, CodeSeen: seen})
	if err == nil || !strings.Contains(err.Error(), "changed again") {
		t.Errorf("confirming unseen code gave %v", err)
	}
	if _, err := update(s, workspace.Ref{ID: id}, Edit{Confirm: true, CodeSeen: shown()}); err != nil {
		t.Error(err)
	}
}

func TestAMergeNamesTheQuestionsThatItDrops(t *testing.T) {
	item := func(question string, in view.Sharing) *view.Item {
		return &view.Item{Record: record.Record{Question: question}, In: in}
	}
	items := []*view.Item{item("Which port?", view.Team), item("", view.Personal), item("Which host?", view.Personal)}
	if got := LostQuestions(items); !slices.Equal(got, []string{"Which host?"}) {
		t.Errorf("it names %q", got)
	}
}

func TestOneRulesExemptionDoesNotFreeTheCommandOfAnother(t *testing.T) {
	s := workspacetest.New(t)
	rule := func(before string, unless ...string) string {
		triggers := RuleEdit{IsRule: new(true), Before: []string{before}, Unless: unless}
		return workspacetest.Must(s, Add, Draft{Text: "Think before " + before, RuleEdit: triggers}).ID
	}
	refs := workspace.Refs(rule("rm -rf", "--dry-run"), rule("git clean", "build", "--dry-run"))
	merged := workspacetest.Must(s, func(w *workspace.Workspace, text string) (Saved, error) {
		return Combine(w, refs, Edit{Text: &text})
	}, "Think first")
	if got := current(s, merged.ID).Rule.String(); got != "before git clean, rm -rf unless --dry-run" {
		t.Errorf("its triggers are %q", got)
	}
}
