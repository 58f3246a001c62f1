package memory

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"memorize/internal/files"
	"memorize/internal/replica"
	"memorize/internal/shell"
)

// Status is the state of one store.
type Status struct {
	Snapshot   string `json:"snapshot"`
	Records    int    `json:"records"`
	Unembedded int    `json:"unembedded"`
}

// Sync checks each database, rebuilds a damaged one, brings it and its snapshot
// into step, repairs conflicts, and fills in the vectors.
func (m *Memory) Sync(ctx context.Context) ([]Status, error) {
	// A call keeps its databases open, so the check comes between two.
	if err := m.do(ctx, func(*call) error { return nil }); err != nil {
		return nil, err
	}
	if _, err := repair(ctx, m.opened(), nil); err != nil {
		return nil, err
	}
	return with(ctx, m, func(c *call) (all []Status, err error) {
		var failures []error
		for _, s := range c.stores {
			failures = append(failures, s.Sync(c.ctx, replica.Thorough))
		}
		c.embed(c.stores)
		for _, s := range c.stores {
			status, err := statusOf(s)
			failures = append(failures, err)
			all = append(all, status)
		}
		return all, errors.Join(failures...)
	})
}

func statusOf(s *replica.Store) (Status, error) {
	status := Status{Snapshot: s.Snapshot}
	scopes, err := s.DB.Scopes()
	if err != nil {
		return status, err
	}
	for _, scope := range scopes {
		status.Records += scope.Live
	}
	status.Unembedded, err = s.DB.CountUnembedded()
	return status, err
}

// Init makes the project's store, and has git merge its snapshot with binary.
// It returns the snapshot's path, and whether there is a git to register with.
func (m *Memory) Init(ctx context.Context, binary string) (path string, inGit bool, err error) {
	loc := Locations(m.cfg)[0]
	if !loc.InProject && m.cfg.DBPath == "" {
		loc = storeIn(m.cfg.Project.Root)
	}
	err = m.doAt(ctx, []replica.Location{loc}, func(c *call) error { return c.stores[0].Sync(c.ctx, replica.Create) })
	if err != nil || !m.cfg.Project.InGit() || !loc.InProject {
		return loc.Snapshot, false, err
	}
	attributes := filepath.Join(loc.Dir(), ".gitattributes")
	if err := files.RefuseLinks(attributes); err != nil {
		return "", false, err
	}
	if err := files.AddLines(attributes, filepath.Base(loc.Snapshot)+" merge=memorize"); err != nil {
		return "", false, err
	}
	command := strings.ReplaceAll(shell.Quote(filepath.ToSlash(binary)), "%", "%%")
	// Without the fallback, a missing binary would leave our side alone in the file, with no marker to show it.
	driver := fmt.Sprintf("%s merge-driver %%O %%A %%B || git merge-file %%A %%O %%B", command)
	_, err = m.cfg.Project.Git("config", "--local", "merge.memorize.driver", driver)
	return loc.Snapshot, true, err
}
