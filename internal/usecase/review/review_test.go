package review

import (
	"errors"
	"fmt"
	"testing"

	"memorize/internal/usecase/edit"
	"memorize/internal/workspace"
	"memorize/internal/workspace/workspacetest"
)

func queue(s workspacetest.Site) []Case {
	return workspacetest.Must(s, func(w *workspace.Workspace, _ any) ([]Case, error) { return Queue(w) }, nil)
}

func answerTo(s workspacetest.Site, reason Reason, choice Choice) Answer {
	s.Helper()
	cases := queue(s)
	if len(cases) != 1 || cases[0].Reason != reason {
		s.Fatalf("the queue is %+v", cases)
	}
	a := Answer{Reason: reason, Choice: choice}
	if choice == Rewrite || choice == Combine {
		a.Edit.Text = new("settled")
	}
	for _, it := range cases[0].Records {
		a.Refs = append(a.Refs, workspace.RefTo(it))
	}
	return a
}

func withDispute(s workspacetest.Site) {
	const edit = `{"knowledge_text": "%s", "topic": "t", "replaces": "0123456789abcdef"}`
	s.WriteFile(".memorize/memorize_data.json", fmt.Sprintf(`{"knowledge": [`+edit+","+edit+"]}", "noon", "dawn"))
}

func withStale(s workspacetest.Site) {
	s.WriteFile("a.go", "limit := 3\n")
	workspacetest.Must(s, edit.Add, edit.Draft{Text: "three tries", Files: []string{"a.go:1"}})
	s.WriteFile("a.go", "limit := 5\n")
}

func withTwins(s workspacetest.Site) {
	for _, text := range []string{"The nightly backup job runs at two", "The nightly backup job runs at two sharp"} {
		workspacetest.Must(s, edit.Add, edit.Draft{Text: text})
	}
}

func TestEachChoiceSettlesItsCaseAsOneChange(t *testing.T) {
	for _, c := range []struct {
		prepare func(workspacetest.Site)
		reason  Reason
		choice  Choice
		leaves  []string
	}{
		{withDispute, Dispute, Keep, []string{"noon", "dawn"}},
		{withDispute, Dispute, Combine, []string{"settled"}},
		{withTwins, Duplicate, Forget, nil},
		{withStale, Changed, Keep, []string{"three tries"}},
		{withStale, Changed, Rewrite, []string{"settled"}},
	} {
		t.Run(fmt.Sprint(c.reason, " ", c.choice), func(t *testing.T) {
			s := workspacetest.New(t)
			c.prepare(s)
			workspacetest.Must(s, Settle, answerTo(s, c.reason, c.choice))
			s.Holds(c.leaves...)
			if left := queue(s); left != nil {
				t.Errorf("the queue is %+v", left)
			}
			workspacetest.Must(s, edit.Undo, workspace.Ref{})
			answerTo(s, c.reason, c.choice)
		})
	}
}

func TestAnAnswerIsAboutWhatWasShown(t *testing.T) {
	s := workspacetest.New(t)
	withDispute(s)
	a := answerTo(s, Dispute, Forget)
	workspacetest.Must(s, edit.Add, edit.Draft{Text: "dawn", Topic: "t", Pinned: true})
	if _, _, err := workspace.Call(t.Context(), s.Pool, s.Caller, Settle, a); !errors.As(err, new(workspace.Changed)) {
		t.Errorf("the error is %v", err)
	}
	s.Holds("noon", "dawn")
}
