package memory

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	"memorize/embed"
	"memorize/internal/config"
	"memorize/internal/replica"
	"memorize/store"
)

const (
	// fetchPatience is how long after its start a server's calls wait for the first download.
	fetchPatience = 15 * time.Second
	retryAfter    = 30 * time.Second
)

// loader gets the model once, and again later if a server's attempt failed.
type loader struct {
	*engine
	mu      sync.Mutex
	attempt *attempt
	lending io.Closer
}

type attempt struct {
	started time.Time
	done    chan struct{}
	model   *embed.Model
	err     error
}

func (a *attempt) failed() bool {
	select {
	case <-a.done:
		return a.err != nil
	default:
		return false
	}
}

func (l *loader) start() *attempt {
	l.mu.Lock()
	defer l.mu.Unlock()
	if a := l.attempt; a != nil && (l.role != Server || !a.failed() || time.Since(a.started) < retryAfter) {
		return a
	}
	a := &attempt{started: time.Now(), done: make(chan struct{})}
	if l.attempt != nil {
		a.started = a.started.Add(time.Second - fetchPatience) // no call waits long for a second try
	}
	l.attempt = a
	go func() {
		defer close(a.done)
		if a.model, a.err = l.load(); a.err != nil {
			slog.Debug("no model", "error", a.err)
		}
	}()
	return a
}

func (l *loader) load() (*embed.Model, error) {
	dir, sockets := l.cfg.ModelDir, config.StateDir("run")
	if l.role == Hook {
		if model := embed.Borrow(sockets, dir); model != nil {
			return model, nil
		}
		return embed.Load(dir)
	}
	model, err := embed.Load(dir)
	if errors.Is(err, embed.ErrNotFetched) {
		if err = embed.Fetch(l.ctx, dir, l.progress.Download); err == nil {
			model, err = embed.Load(dir)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil && l.role == Server && l.ctx.Err() == nil {
		var unlent error
		if l.lending, unlent = model.Lend(sockets, dir); unlent != nil {
			slog.Debug("hooks will load the model themselves", "error", unlent)
		}
	}
	return model, err
}

func (l *loader) get() (*embed.Model, error) {
	a := l.start()
	var impatient <-chan time.Time
	if l.role == Server {
		impatient = time.After(max(time.Until(a.started.Add(fetchPatience)), 50*time.Millisecond))
	}
	select {
	case <-a.done:
		return a.model, a.err
	case <-impatient:
	case <-l.ctx.Done():
	}
	return nil, errors.New("the model is still being fetched")
}

func (l *loader) close() {
	l.mu.Lock()
	a := l.attempt
	if l.lending != nil {
		l.lending.Close()
	}
	l.mu.Unlock()
	if a != nil && l.role != Hook {
		// Give a cancelled pip the time to be killed.
		select {
		case <-a.done:
		case <-time.After(300 * time.Millisecond):
		}
	}
}

// modelFor returns the model, if the store's vectors are its own. A process
// switches a store to its model once: two that differ must not take turns at it.
func (m *Memory) modelFor(s *site) (*embed.Model, error) {
	model, err := m.model.get()
	if err != nil {
		return nil, err
	}
	db, err := s.Current()
	if err != nil {
		return nil, err
	}
	s.adopting.Lock()
	defer s.adopting.Unlock()
	current, err := db.Model()
	if err != nil {
		return nil, err
	}
	maySwitch := !s.adopted && m.role != Hook
	s.adopted = true
	switch {
	case current == model.ID:
		return model, nil
	case current == "" || maySwitch:
		return model, db.Write(func(tx *store.Tx) error { tx.UseModel(model.ID); return nil })
	}
	return nil, errors.New("another model made the store's vectors; restart this program with the same --model-dir as the others")
}

// catchUp embeds what lacks vectors, for as long as the role allows. It returns
// the model, if there is one, and a notice if results will be the worse.
func (m *Memory) catchUp(sites []*site) (model *embed.Model, notice string, err error) {
	missing := 0
	for _, s := range sites {
		usable, err := m.modelFor(s)
		if store.Suspect(err) {
			return nil, "", err
		} else if err != nil {
			notice = "matching is by keywords alone: " + err.Error()
			continue
		}
		model = usable
		left, err := m.fill(s, model)
		if store.Suspect(err) {
			return nil, "", err
		} else if err != nil {
			slog.Debug("vectors are not filled in", "error", err)
		}
		missing += left
	}
	if notice == "" && missing > 0 {
		notice = fmt.Sprintf("vectors are still being built, so %d records match by keywords alone", missing)
	}
	return model, notice, nil
}

// fill returns how many records still lack vectors.
func (m *Memory) fill(s *site, model *embed.Model) (int, error) {
	db, err := s.Current()
	if err != nil {
		return 0, err
	}
	missing, err := db.CountUnembedded()
	if missing == 0 {
		return 0, err
	}
	few := missing <= replica.Batch/4
	switch {
	case m.role == Command && !few:
		add, bar := m.progress.Records("embedding", missing)
		err = s.Fill(m.ctx, model, add)
		bar.Close()
	case m.role == Command:
		_, err = s.FillBatch(m.ctx, model)
	case few:
		// What a pull or an edit brought should count at once.
		ctx, cancel := context.WithTimeout(m.ctx, 300*time.Millisecond)
		defer cancel()
		_, err = s.FillBatch(ctx, model)
	}
	if left, failure := db.CountUnembedded(); failure == nil {
		missing = left
	}
	if missing > 0 && m.role == Server {
		m.fillBehind(s)
	}
	return missing, err
}

func (m *Memory) fillBehind(s *site) {
	m.mu.Lock()
	busy := s.filling
	s.filling = true
	m.mu.Unlock()
	if busy {
		return
	}
	m.background(func() {
		select {
		case <-m.model.start().done:
		case <-m.ctx.Done():
			return
		}
		model, err := m.modelFor(s)
		if err == nil {
			err = s.Fill(m.ctx, model, nil)
		}
		if err != nil {
			slog.Debug("vectors are not filled in", "error", err)
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		s.filling = false
	})
}

// afterChange embeds the text that a change brought. A failure is left for the next search to find.
func (m *Memory) afterChange(sites []*site) {
	for _, s := range sites {
		if db, err := s.Current(); err == nil {
			if missing, _ := db.CountUnembedded(); missing > 0 {
				if _, notice, _ := m.catchUp([]*site{s}); notice != "" && m.role == Command {
					m.tell(notice)
				}
			}
		}
	}
}

// Embed fills in all the vectors that are missing.
func (m *Memory) Embed() error {
	return m.with(func(sites []*site) error { m.afterChange(sites); return nil })
}

// EmbedFor fills in vectors for at most the given time. Loading the model does
// not count, or a slow machine would never get to any.
func (m *Memory) EmbedFor(limit time.Duration) error {
	return m.with(func(sites []*site) error {
		for _, s := range sites {
			db, err := s.Current()
			if err != nil {
				return err
			}
			if missing, _ := db.CountUnembedded(); missing == 0 {
				continue
			}
			model, err := m.modelFor(s)
			if err != nil {
				continue
			}
			end := time.Now().Add(limit)
			ctx, cancel := context.WithDeadline(m.ctx, end)
			err = s.Fill(ctx, model, nil)
			cancel()
			if limit = time.Until(end); err != nil {
				return err
			}
		}
		return nil
	})
}
