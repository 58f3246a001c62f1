// Package memory has the use cases, over all the stores that a project sees.
package memory

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"memorize/embed"
	"memorize/internal/config"
	"memorize/internal/index"
	"memorize/internal/recall"
	"memorize/internal/replica"
)

// Role says what a process may do about the model, and when it does slow work.
type Role = index.Policy

// Progress reports slow work to a user.
type Progress = index.Progress

var (
	// Command fetches, embeds and writes the snapshot while the user waits.
	Command = Role{Download: true}
	// Server does all of that in the background.
	Server = Role{Download: true, Background: true, Search: 300 * time.Millisecond, Write: 300 * time.Millisecond}
)

// Hook borrows a server's model or loads its own, never downloads, and embeds for a part of its deadline.
func Hook(deadline time.Duration) Role {
	return Role{Search: deadline * 15 / 100, Write: deadline * 30 / 100}
}

const (
	// flushDelay lets a server write the snapshot once for a burst of changes.
	flushDelay = 250 * time.Millisecond
	// exitPatience is how long a server that is told to stop waits for another process's lock.
	exitPatience = time.Second
)

// Memory is the stores as one caller sees them. It is safe for concurrent use.
type Memory struct {
	*engine
	asker      func() recall.Asker
	rehearsing bool
	apart      bool
	from       recall.Sharing
	noted      *int64
	told       string
}

type engine struct {
	cfg     *config.Config
	role    Role
	project func() []string
	vectors *index.Embedder
	life    context.Context // ends at Close
	stop    context.CancelFunc

	mu        sync.Mutex
	replicas  map[string]*replica.Replica // by database path
	scheduled map[*replica.Replica]bool   // for a flush
	news      []string
}

// Open returns at once. Stores and model are opened when they are needed, or, by a Server, in the background.
func Open(cfg *config.Config, role Role, progress Progress) *Memory {
	e := &engine{
		cfg:       cfg,
		role:      role,
		project:   sync.OnceValue(cfg.Names),
		replicas:  map[string]*replica.Replica{},
		scheduled: map[*replica.Replica]bool{},
		news:      cfg.Ignored,
	}
	e.life, e.stop = context.WithCancel(context.Background())
	e.vectors = index.New(e.life, embed.Options{Dir: cfg.ModelDir, EnglishOnly: cfg.EnglishOnly}, role, progress)
	m := &Memory{engine: e, asker: func() recall.Asker { return recall.Asker{User: cfg.User, Projects: e.project()} }}
	if role.Background {
		e.vectors.SpareCore()
		go m.startUp()
	}
	return m
}

// As returns the view of a shared server's caller. Without a project or user it has the server's own.
func (m *Memory) As(user string, projects []string) *Memory {
	return &Memory{engine: m.engine, asker: func() recall.Asker {
		asker := recall.Asker{User: cmp.Or(user, m.cfg.User), Projects: projects, Remote: true}
		if len(projects) == 0 {
			asker.Projects = m.project()
		}
		return asker
	}}
}

// In returns the view from another project's folder, for importing its conversations.
func (m *Memory) In(projects []string) *Memory {
	view := *m
	view.asker = func() recall.Asker { return recall.Asker{User: m.cfg.User, Projects: projects} }
	return &view
}

// Rehearsal returns a view whose writes say what they would do, and are taken back.
func (m *Memory) Rehearsal() *Memory {
	view := *m
	view.rehearsing = true
	return &view
}

// Telling returns a view whose Notice also has a line about the call itself.
func (m *Memory) Telling(line string) *Memory {
	view := *m
	view.told = line
	return &view
}

func (m *Memory) startUp() {
	// A client's handshake gets the processor first. A call does not wait for this.
	time.AfterFunc(20*time.Millisecond, func() {
		if m.life.Err() == nil {
			m.vectors.Start()
		}
	})
	err := m.do(m.life, func(c *call) error {
		for _, s := range c.stores {
			if err := s.Sync(c.ctx, replica.StartUp); err != nil && c.ctx.Err() == nil {
				slog.Warn("the snapshot is not in step", "error", err)
			}
			m.vectors.FillBehind(s.Replica)
		}
		return nil
	})
	if err != nil && m.life.Err() == nil {
		slog.Error("start-up failed", "error", err)
	}
}

// flushSoon sees to it that the snapshot follows a write.
func (m *Memory) flushSoon(ctx context.Context, r *replica.Replica) {
	if !m.role.Background {
		m.flush(ctx, r)
		return
	}
	if m.schedule(r, true) {
		return
	}
	time.AfterFunc(flushDelay, func() {
		m.schedule(r, false)
		m.flush(m.life, r)
	})
}

func (m *Memory) schedule(r *replica.Replica, value bool) (was bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	was = m.scheduled[r]
	m.scheduled[r] = value
	return was
}

// flush returns no error: the database's commit was the acknowledgement, and the notices have the trouble.
func (m *Memory) flush(ctx context.Context, r *replica.Replica) {
	var err error
	// A database that is deleted meanwhile leaves the writes for another round.
	for round := 0; round < maxRounds && r.Dirty() && ctx.Err() == nil; round++ {
		err = flushOnce(ctx, r)
		if !r.Replaced() {
			break
		}
	}
	if err == nil || errors.Is(err, context.Canceled) { // Close takes over
		return
	}
	slog.Debug("the snapshot is not written", "error", err)
	if !errors.As(err, new(replica.FileError)) {
		m.tell("the change is saved, but " + r.Snapshot + " does not have it yet: " + err.Error() +
			"; run `memorize sync`")
	}
}

func flushOnce(ctx context.Context, r *replica.Replica) error {
	s, err := r.Refresh(ctx)
	if err != nil {
		return err
	}
	defer s.Release()
	return s.Sync(ctx, replica.Flush)
}

func (e *engine) opened() []*replica.Replica {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Collect(maps.Values(e.replicas))
}

// Close ends the calls under way, writes the snapshots that they changed, and closes the stores.
// It returns the notices that are left, except in a hook, which has nobody to tell.
func (m *Memory) Close() (notices []replica.Notice) {
	m.stop()
	ctx, cancel := context.WithTimeout(context.Background(), exitPatience)
	defer cancel()
	if m.role.Background {
		for _, r := range m.opened() {
			m.flush(ctx, r)
		}
	}
	m.vectors.Close()
	if m.role.Download {
		notices = m.notices()
	}
	for _, r := range m.opened() {
		r.Close()
	}
	return notices
}

// notices returns what the user should be told about the stores. News is in it only once.
func (m *Memory) notices() (notices []replica.Notice) {
	m.mu.Lock()
	for _, news := range m.news {
		notices = append(notices, replica.Notice{Cause: news})
	}
	m.news = nil
	m.mu.Unlock()
	for _, r := range m.opened() {
		notices = append(notices, r.Notices()...)
	}
	return notices
}

// Notice joins the notices with what one call has to say, which may be "". Call it only for a result that is sent.
func (m *Memory) Notice(own string) string {
	var all []string
	for _, notice := range m.notices() {
		all = append(all, notice.String())
	}
	all = append(all, own, m.told)
	return strings.Join(slices.DeleteFunc(all, func(line string) bool { return line == "" }), "; ")
}

func (e *engine) tell(news string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !slices.Contains(e.news, news) {
		e.news = append(e.news, news)
	}
}
