// Package memory has the use cases, over one store or two. Every rule that
// must hold on all routes, such as redaction and the size limit, is here.
package memory

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"memorize/embed"
	"memorize/internal/config"
	"memorize/internal/recall"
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
