package memory

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"memorize/internal/files"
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
func (m *Memory) Sync() (all []Status, err error) {
	err = m.with(func(sites []*site) error {
		var failures []error
		for _, s := range sites {
			_, err := s.Repair()
			if err == nil {
				err = s.Sync(false)
			}
			failures = append(failures, err)
		}
		m.afterChange(sites)
		all, err = m.status(sites)
		return errors.Join(append(failures, err)...)
	})
	return all, err
}

func (m *Memory) status(sites []*site) (all []Status, err error) {
	sources, err := m.sources(sites)
	for i, src := range sources {
		status := Status{Snapshot: sites[i].Snapshot}
		scopes, err := src.DB.Scopes()
		if err == nil {
			status.Unembedded, err = src.DB.CountUnembedded()
		}
		if err != nil {
			return nil, err
		}
		for _, scope := range scopes {
			status.Records += scope.Live
		}
		all = append(all, status)
	}
	return all, err
}

// Init makes the project's store, and has git merge its snapshot with binary.
// It returns the snapshot's path, and whether there is a git to register with.
func (m *Memory) Init(binary string) (path string, inGit bool, err error) {
	loc := projectStore(m.cfg)
	if m.cfg.DBPath != "" {
		loc = Locations(m.cfg)[0]
	}
	s, err := m.open(loc)
	if err == nil {
		err = s.Sync(true)
	}
	if err != nil || !m.cfg.Project.InGit() || !loc.InProject {
		return loc.Snapshot, false, err
	}
	attributes := filepath.Join(filepath.Dir(loc.Snapshot), ".gitattributes")
	if err := files.RefuseLinks(attributes); err != nil {
		return "", false, err
	}
	if err := files.AddLines(attributes, filepath.Base(loc.Snapshot)+" merge=memorize"); err != nil {
		return "", false, err
	}
	// Without the fallback, a missing binary would leave our side alone in the file, with no marker to show it.
	driver := fmt.Sprintf("%s merge-driver %%O %%A %%B || git merge-file %%A %%O %%B", strings.ReplaceAll(shell.Quote(filepath.ToSlash(binary)), "%", "%%"))
	_, err = m.cfg.Project.Git("config", "--local", "merge.memorize.driver", driver)
	return loc.Snapshot, true, err
}
