package workspace

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"memorize/embed"
	"memorize/internal/config"
	"memorize/internal/index"
	"memorize/internal/record"
	"memorize/internal/removed"
	"memorize/internal/replica"
	"memorize/internal/view"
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
	historyPause = 2 * time.Second
)

// Pool keeps a process's stores and its model open between calls. It is safe for concurrent use.
type Pool struct {
	Config *config.Config
	Index  *index.Embedder

	role     Role
	projects func() []string // the names of the project that the process runs in
	life     context.Context // ends at Close
	stop     context.CancelFunc
	behind   sync.WaitGroup

	mu        sync.Mutex
	replicas  map[string]*replica.Replica // by database path
	scheduled map[*replica.Replica]bool   // for a flush
	news      []string                    // for whoever runs the process
}

// Open returns at once. Stores and model are opened when they are needed, or, by a Server, in the background.
func Open(cfg *config.Config, role Role, progress Progress) *Pool {
	p := &Pool{
		Config:    cfg,
		role:      role,
		projects:  sync.OnceValue(cfg.Names),
		replicas:  map[string]*replica.Replica{},
		scheduled: map[*replica.Replica]bool{},
		news:      cfg.Ignored,
	}
	p.life, p.stop = context.WithCancel(context.Background())
	p.Index = index.New(p.life, embed.Options{Dir: cfg.ModelDir, EnglishOnly: cfg.EnglishOnly}, role, progress)
	if role.Background {
		p.Index.SpareCore()
		go p.startUp()
		p.behind.Go(p.followHistory)
	}
	return p
}

func (p *Pool) startUp() {
	// A client's handshake gets the processor first. A call does not wait for this.
	time.AfterFunc(20*time.Millisecond, func() {
		if p.life.Err() == nil {
			p.Index.Start()
		}
	})
	_, err := p.Do(p.life, view.Caller{}, func(w *Workspace) error {
		for _, s := range w.Stores {
			if err := s.Sync(w.Ctx, replica.StartUp); err != nil && w.Ctx.Err() == nil {
				slog.Warn("the snapshot is not in step", "error", err)
			}
			p.Index.FillBehind(s.Replica)
		}
		return nil
	})
	if err != nil && p.life.Err() == nil {
		slog.Error("start-up failed", "error", err)
	}
}

// followHistory keeps the index of removed names current for the hooks, which only read it.
func (p *Pool) followHistory() {
	for pause := historyPause / 10; ; pause = historyPause {
		select {
		case <-p.life.Done():
			return
		case <-time.After(pause):
			removed.Update(p.life, p.Config.Project)
		}
	}
}

// Replicas returns the stores in use, unopened. It looks for them each time, since `memorize init` or a pull can add one.
func (p *Pool) Replicas() (all []*replica.Replica) {
	for _, loc := range Locations(p.Config) {
		all = append(all, p.replicaAt(loc))
	}
	return all
}

func (p *Pool) replicaAt(loc replica.Location) *replica.Replica {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.replicas[loc.Database] == nil {
		p.replicas[loc.Database] = replica.New(loc)
	}
	return p.replicas[loc.Database]
}

func (p *Pool) opened() []*replica.Replica {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Values(p.replicas))
}

// flushSoon sees to it that the snapshot follows a write.
func (p *Pool) flushSoon(ctx context.Context, r *replica.Replica) {
	if !p.role.Background {
		p.flush(ctx, r)
		return
	}
	if p.schedule(r, true) {
		return
	}
	time.AfterFunc(flushDelay, func() {
		p.schedule(r, false)
		p.flush(p.life, r)
	})
}

func (p *Pool) schedule(r *replica.Replica, value bool) (was bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	was = p.scheduled[r]
	p.scheduled[r] = value
	return was
}

// flush returns no error: the database's commit was the acknowledgement, and the notices have the trouble.
func (p *Pool) flush(ctx context.Context, r *replica.Replica) {
	var err error
	// A database that is deleted meanwhile leaves the writes for another round.
	for round := 0; round < maxRounds && r.Dirty() && ctx.Err() == nil; round++ {
		err = flushOnce(ctx, r)
		if !r.Replaced() {
			break
		}
	}
	if err == nil || errors.Is(err, context.Canceled) || errors.As(err, new(replica.FileError)) {
		return // Close takes over from a cancelled flush, and the replica reports trouble with its file
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	news := fmt.Sprintf("the change is saved, but %s does not have it yet: %v; run `memorize sync`", r.Snapshot, err)
	p.news = record.Union(p.news, []string{news})
}

func flushOnce(ctx context.Context, r *replica.Replica) error {
	s, err := r.Refresh(ctx)
	if err != nil {
		return err
	}
	defer s.Release()
	return s.Sync(ctx, replica.Flush)
}

// Close ends the calls under way, writes the snapshots that they changed, and closes the stores.
// It returns the stores' notices that are left, except in a hook, which has nobody to tell.
func (p *Pool) Close() (notices []replica.Notice) {
	p.stop()
	p.behind.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), exitPatience)
	defer cancel()
	if p.role.Background {
		for _, r := range p.opened() {
			p.flush(ctx, r)
		}
	}
	p.Index.Close()
	if p.role.Download {
		notices = p.takeNotices()
	}
	for _, r := range p.opened() {
		r.Close()
	}
	return notices
}

// takeNotices returns what there is to say about the stores: news once, and trouble while it lasts.
func (p *Pool) takeNotices() (notices []replica.Notice) {
	p.mu.Lock()
	for _, news := range p.news {
		notices = append(notices, replica.Notice{Cause: news})
	}
	p.news = nil
	p.mu.Unlock()
	for _, r := range p.opened() {
		notices = append(notices, r.Notices()...)
	}
	return notices
}
