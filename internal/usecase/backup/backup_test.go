package backup

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"memorize/internal/exchange"
	"memorize/internal/replica"
	"memorize/internal/usecase/edit"
	"memorize/internal/workspace"
	"memorize/internal/workspace/workspacetest"
)

func taken(t *testing.T) *exchange.Backup {
	s := workspacetest.New(t)
	workspacetest.Must(s, edit.Add, edit.Draft{Text: "shared"})
	workspacetest.Must(s, edit.Add, edit.Draft{Text: "global", Scope: "global"})
	workspacetest.Must(s, edit.Delete, workspace.Refs(workspacetest.Must(s, edit.Add, edit.Draft{Text: "deleted", Private: true}).ID))
	return workspacetest.Must(s, func(w *workspace.Workspace, _ any) (*exchange.Backup, error) { return Take(w) }, nil)
}

func places(fitted Fitted) map[string]string {
	all := map[string]string{}
	for _, r := range fitted.Records {
		all[r.Text] = fmt.Sprint(r.Store.InProject, " ", r.Project, " ", r.How == replica.Remembered)
	}
	return all
}

func TestInItsOwnProjectEachRecordReturnsToItsStore(t *testing.T) {
	b := taken(t)
	s := workspacetest.New(t)
	here := s.Config.Names()[0]
	b.Project = append(b.Project, here)
	fitted := workspacetest.Must(s, Fit, b)
	want := map[string]string{"shared": "true  false", "global": "false  false", "deleted": "false " + here + " true"}
	if diff := cmp.Diff(want, places(fitted)); diff != "" {
		t.Error(diff)
	}
	for store, events := range fitted.History {
		for _, e := range events {
			if !slices.ContainsFunc(fitted.Records, func(r Placed) bool { return r.Store == store && r.ID == e.ID }) {
				t.Errorf("the history names %s, which no record has here", e.ID)
			}
		}
	}
	s.Holds()
}

func TestInAnotherProjectNothingIsShared(t *testing.T) {
	b := taken(t)
	b.Project = []string{"example.com/other"}
	if got := places(workspacetest.Must(workspacetest.New(t), Fit, b))["shared"]; got != "false example.com/other false" {
		t.Errorf("the team's record goes to %q", got)
	}
}
