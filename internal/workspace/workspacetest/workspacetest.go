// Package workspacetest gives a test real stores in temporary folders. It has no model, so matching goes by keywords.
package workspacetest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/project"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/store"
)

// Site is a project with a store, and a user's home folder.
type Site struct {
	*testing.T
	*workspace.Pool
	Caller view.Caller
}

// New returns an empty site.
func New(t *testing.T) Site {
	home, dir := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	cfg := &config.Config{Project: project.Find(dir), Home: filepath.Join(home, config.HomeDir), User: "ada", Capture: true}
	cfg.ModelDir = filepath.Join(home, "no-model")
	s := Site{T: t, Pool: workspace.Open(cfg, workspace.Command, workspace.Progress{})}
	t.Cleanup(func() { s.Close() })
	s.WriteFile(project.StoreDir+"/memorize_data.json", `{"qa_records": []}`)
	return s
}

// WriteFile makes a file of the project, and returns its path.
func (s Site) WriteFile(name, content string) string {
	path := filepath.Join(s.Config.Project.Root, name)
	if err := files.Replace(path, 0o644, strings.NewReader(content)); err != nil {
		s.Fatal(err)
	}
	return path
}

// Try runs fn as one call.
func (s Site) Try(fn func(*workspace.Workspace) error) error {
	_, err := s.Do(s.Context(), s.Caller, fn)
	return err
}

// Must runs a use case, which must succeed.
func Must[In, Out any](s Site, useCase func(*workspace.Workspace, In) (Out, error), in In) Out {
	s.Helper()
	out, _, err := workspace.Call(s.Context(), s.Pool, s.Caller, useCase, in)
	if err != nil {
		s.Fatal(err)
	}
	return out
}

// Holds checks the texts of all live records, in any order.
func (s Site) Holds(want ...string) {
	s.Helper()
	all := func(db *store.Store) ([]*store.Row, error) { return db.List(store.Filter{}, store.Position{}, -1) }
	var got []string
	for _, row := range Must(s, (*workspace.Workspace).Rows, all) {
		got = append(got, row.Text)
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		s.Errorf("the stores have %q, and not %q", got, want)
	}
}
