package doctor

import (
	"path/filepath"
	"strings"
	"testing"

	"memorize/internal/usecase/edit"
	"memorize/internal/workspace/workspacetest"
)

func want(t *testing.T, got Check, state, detail string) {
	t.Helper()
	if got.State != state || !strings.Contains(got.Detail, detail) {
		t.Errorf("it says %+v, and not %s with %q", got, state, detail)
	}
}

func TestEachFailureNamesItsFix(t *testing.T) {
	s := workspacetest.New(t)
	want(t, snapshotFile(s.WriteFile("a.json", "{")), Failed, "`memorize check`")
	want(t, snapshotFile(filepath.Join(t.TempDir(), "none.json")), OK, "with the first record")
	want(t, database(s.WriteFile("notes.txt", "text")), Failed, "choose another --db-path")
	want(t, database(s.WriteFile(".memorize/memorize.db", "garbage")), Failed, "`memorize sync`")
	want(t, encoder(s.Config.ModelDir, true), Failed, "point --model-dir at")
}

func TestRecordsOfAFormerNameArePointedOut(t *testing.T) {
	s := workspacetest.New(t)
	s.Caller.Projects = []string{filepath.Join(t.TempDir(), filepath.Base(s.Config.Project.Root))}
	workspacetest.Must(s, edit.Add, edit.Draft{Text: "from before the folder moved"})
	found := projects(s.Config, true)
	want(t, found[len(found)-1], Note, "has 1 records; if it was this project, `memorize move --from-project")
}
