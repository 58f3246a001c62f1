package memory

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"memorize/internal/config"
	"memorize/internal/project"
	"memorize/internal/recall"
	"memorize/internal/replica"
	"memorize/store"
)

// A site is an open store, and what this process has left to do on it.
type site struct {
	*replica.Replica
	filling, dirty bool // guarded by engine.mu

	adopting sync.Mutex
	adopted  bool // it has had its one chance to switch to our model
}

// Locations lists the stores in use: the project's, if it has one, and last the one for everything else.
func Locations(cfg *config.Config) []replica.Location {
	personal := replica.Locate(cfg.Home)
	if cfg.DBPath != "" {
		loc := replica.Locate(cfg.DBPath)
		dir := filepath.Dir(loc.DB)
		_, inside := cfg.Project.Rel(filepath.Join(project.Resolve(filepath.Dir(dir)), filepath.Base(dir)))
		loc.InProject = inside && loc.DB != personal.DB && (cfg.Project.InGit() || filepath.Base(dir) == project.StoreDir)
		return []replica.Location{loc}
	}
	// A folder with nothing but settings does not mean that the user wants to share.
	entries, err := os.ReadDir(filepath.Join(cfg.Project.Root, project.StoreDir))
	isSetting := func(e os.DirEntry) bool { return e.Name() == config.FileName || e.Name() == ".gitignore" }
	if err != nil || len(entries) > 0 && !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !isSetting(e) }) {
		return []replica.Location{personal}
	}
	return []replica.Location{projectStore(cfg), personal}
}

func projectStore(cfg *config.Config) replica.Location {
	loc := replica.Locate(filepath.Join(cfg.Project.Root, project.StoreDir))
	loc.InProject = true
	return loc
}

// sites looks again on every call, since `memorize init` or a pull can add a store under a running server.
func (m *Memory) sites() ([]*site, error) {
	var sites []*site
	for _, loc := range Locations(m.cfg) {
		s, err := m.open(loc)
		if err != nil {
			return nil, err
		}
		sites = append(sites, s)
	}
	return sites, nil
}

func (m *Memory) open(loc replica.Location) (*site, error) {
	m.mu.Lock()
	s := m.opened[loc.DB]
	if s != nil {
		m.mu.Unlock()
		return s, nil
	}
	r, err := replica.Open(loc)
	if err == nil {
		s = &site{Replica: r}
		m.opened[loc.DB] = s
	}
	m.mu.Unlock()
	if err == nil && m.role != Hook {
		m.importShared(s)
	}
	return s, err
}

// with runs fn on the stores, and once more if a damaged one had to be rebuilt.
func (m *Memory) with(fn func([]*site) error) error {
	sites, err := m.sites()
	if err != nil {
		return err
	}
	if err = fn(sites); !store.Suspect(err) {
		return err
	}
	retry := false
	for _, s := range sites {
		rebuilt, failure := s.Repair()
		if failure != nil {
			return errors.Join(err, failure)
		}
		retry = retry || rebuilt
	}
	if retry {
		err = fn(sites)
	}
	return err
}

// read is with, for a function that needs only the databases.
func (m *Memory) read(fn func([]recall.Source) error) error {
	return m.with(func(sites []*site) error {
		sources, err := m.sources(sites)
		if err != nil {
			return err
		}
		return fn(sources)
	})
}

func (m *Memory) sources(sites []*site) ([]recall.Source, error) {
	sources := make([]recall.Source, len(sites))
	for i, s := range sites {
		db, err := s.Current()
		if err != nil {
			return nil, err
		}
		if sources[i].DB = db; s.InProject {
			sources[i].Owner = m.project()[0]
		}
	}
	return sources, nil
}

// event starts a change. Its parts in two stores share it, so that one undo reverses both.
func (m *Memory) event(action string) store.Event {
	return store.Event{Change: time.Now().UnixNano(), Action: action, Author: m.asker().User}
}

// write commits a change, and sees to it that the snapshot follows.
func (m *Memory) write(s *site, event store.Event, fn func(*replica.Change) error) error {
	if err := s.Write(event, fn); err != nil {
		return err
	}
	m.written.Store(true)
	m.mu.Lock()
	scheduled := s.dirty
	s.dirty = true
	m.mu.Unlock()
	if m.role == Server && !scheduled {
		m.background(func() {
			select {
			case <-time.After(250 * time.Millisecond): // writes come in bursts
				m.flush(s)
			case <-m.ctx.Done():
			}
		})
	}
	return nil
}

// flush returns no error: the database's commit was the acknowledgement, and Notices has the trouble.
func (m *Memory) flush(s *site) {
	m.mu.Lock()
	dirty := s.dirty
	s.dirty = false
	m.mu.Unlock()
	if !dirty {
		return
	}
	if err := s.Flush(); err != nil {
		slog.Debug("the snapshot is not written", "error", err)
		if !errors.As(err, &replica.FileError{}) {
			m.tell("the change is saved, but " + s.Snapshot + " does not have it yet: " + err.Error() + "; run `memorize sync`")
		}
	}
}
