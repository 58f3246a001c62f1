// Package memory has the use cases, over one store or two. Every rule that
// must hold on all routes, such as redaction and the size limit, is here.
package memory

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"memorize/embed"
	"memorize/internal/config"
	"memorize/internal/project"
	"memorize/internal/recall"
	"memorize/internal/replica"
	"memorize/store"
)

// Role says how a process gets its model, and when it does slow work.
type Role int

// The roles.
const (
	// Command fetches and embeds while the user waits, and writes the snapshot on Close.
	Command Role = iota
	// Server does all of that in the background.
	Server
	// Hook borrows a server's model or loads its own, and never downloads.
	Hook
)

// Progress reports slow work to a user.
type Progress struct {
	Download embed.Progress
	// Records starts a report on total records. Their count is passed to add as they are done.
	Records func(what string, total int) (add func(int), done io.Closer)
}

// Memory is the stores as one caller sees them. It is safe for concurrent use.
type Memory struct {
	*engine
	asker func() recall.Asker
}

type engine struct {
	cfg      *config.Config
	role     Role
	progress Progress
	project  func() []string
	model    *loader

	ctx     context.Context // ends at Close
	stop    context.CancelFunc
	workers sync.WaitGroup
	written atomic.Bool

	mu     sync.Mutex
	opened map[string]*site // by database path
	news   []string
}

// A site is an open store, and what this process has left to do on it.
type site struct {
	*replica.Replica
	filling, dirty bool // guarded by engine.mu

	adopting sync.Mutex
	adopted  bool // it has had its one chance to switch to our model
}

// Open returns at once. Stores and model are opened when they are needed, or, by a Server, in the background.
func Open(cfg *config.Config, role Role, progress Progress) *Memory {
	e := &engine{cfg: cfg, role: role, progress: progress, project: sync.OnceValue(cfg.Project.Names),
		opened: map[string]*site{}, news: cfg.Ignored}
	e.ctx, e.stop = context.WithCancel(context.Background())
	e.model = &loader{engine: e}
	m := &Memory{e, func() recall.Asker { return recall.Asker{User: cfg.User, Projects: e.project()} }}
	if role == Server {
		e.background(m.startUp)
	}
	return m
}

// As returns the view of a shared server's caller. Without a project or user it has the server's own.
func (m *Memory) As(user, project string) *Memory {
	return &Memory{m.engine, func() recall.Asker {
		if project == "" {
			return recall.Asker{User: cmp.Or(user, m.cfg.User), Projects: m.project(), Remote: true}
		}
		return recall.Asker{User: cmp.Or(user, m.cfg.User), Projects: []string{project}, Remote: true}
	}}
}

func (m *Memory) startUp() {
	// A client's handshake gets the processor first. A call does not wait for this.
	select {
	case <-time.After(20 * time.Millisecond):
		m.model.start()
	case <-m.ctx.Done():
	}
	err := m.with(func(sites []*site) error {
		for _, s := range sites {
			if err := s.Flush(); err != nil {
				slog.Warn("the snapshot is not in step", "error", err)
			}
			m.fillBehind(s)
		}
		return nil
	})
	if err != nil {
		slog.Error("start-up failed", "error", err)
	}
}

// background runs fn unless Close has begun. Close waits for it.
func (e *engine) background(fn func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.ctx.Err() == nil {
		e.workers.Go(fn)
	}
}

// Close writes the snapshots that this process changed, and closes the stores.
// It returns the notices that are left.
func (m *Memory) Close() []string {
	m.mu.Lock()
	m.stop()
	m.mu.Unlock()
	idle := make(chan struct{})
	go func() { m.workers.Wait(); close(idle) }()
	m.model.close()
	select {
	case <-idle:
	case <-time.After(400 * time.Millisecond):
		// Taking in a huge snapshot cannot be interrupted, but it is safe to abandon.
		if !m.written.Load() {
			return nil
		}
		<-idle
	}
	for _, s := range m.opened {
		m.flush(s)
	}
	var notices []string
	if m.role != Hook {
		notices = m.Notices()
	}
	for _, s := range m.opened {
		s.Close()
	}
	return notices
}

// Notices returns what the user should be told about the stores.
func (m *Memory) Notices() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	notices := m.news
	m.news = nil
	for _, s := range m.opened {
		notices = append(notices, s.Notices()...)
	}
	return notices
}

// Notice joins the Notices with what one call has to say, which may be "".
func (m *Memory) Notice(own string) string {
	return strings.Join(slices.DeleteFunc(append(m.Notices(), own), func(s string) bool { return s == "" }), "; ")
}

func (e *engine) tell(news string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !slices.Contains(e.news, news) {
		e.news = append(e.news, news)
	}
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
