package index

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"memorize/embed"
	"memorize/internal/config"
)

const (
	// fetchPatience is how long after its start a server's calls wait for the first download.
	fetchPatience = 15 * time.Second
	retryAfter    = 30 * time.Second
	afterHook     = 100 * time.Millisecond
	// killTime is what a cancelled pip gets to be killed in.
	killTime = 300 * time.Millisecond
)

// An attempt gets the model. A server makes another if one has failed.
type attempt struct {
	started  time.Time
	patience time.Duration
	done     chan struct{}
	model    *embed.Model
	err      error
}

func (a *attempt) failed() bool {
	select {
	case <-a.done:
		return a.err != nil
	default:
		return false
	}
}

// Start begins to load the model, so that other work can go on meanwhile. A hook
// that names its texts is spared the loading of a model that those do not need.
func (e *Embedder) Start(texts ...string) {
	e.mu.Lock()
	if !e.policy.Download && texts != nil {
		e.expected = texts
	}
	e.mu.Unlock()
	e.start()
}

func (e *Embedder) start() *attempt {
	e.mu.Lock()
	defer e.mu.Unlock()
	last := e.attempt
	if last != nil && (!e.policy.Background || !last.failed() || time.Since(last.started) < retryAfter) {
		return last
	}
	a := &attempt{started: time.Now(), patience: fetchPatience, done: make(chan struct{})}
	if last != nil {
		a.patience = time.Second
	}
	e.attempt = a
	go func() {
		defer close(a.done)
		a.model, a.err = e.load()
		if a.err != nil {
			slog.Debug("no model", "error", a.err)
		} else if e.policy.Background {
			e.lend(a.model)
		}
	}()
	return a
}

func socketDir() string { return config.StateDir("run") }

func (e *Embedder) load() (*embed.Model, error) {
	if !e.policy.Download {
		// The server gets longer than a search has for vectors, since this one is the prompt's own.
		if model := embed.Borrow(socketDir(), e.options, 3*e.policy.Search); model != nil {
			return model, nil
		}
	}
	options := e.options
	options.FewTexts = !e.policy.Download
	if e.policy.Download && options.Dir == "" {
		options.Missing = e.fetchLanguages
	}
	e.mu.Lock()
	expected := e.expected
	e.mu.Unlock()
	model, err := embed.LoadFor(options, expected...)
	if !e.policy.Download || !errors.Is(err, embed.ErrNotFetched) {
		return model, err
	}
	if err := embed.Fetch(e.life, e.options.Dir, e.progress.Download); err != nil {
		return nil, err
	}
	return embed.LoadFor(options, expected...)
}

func (e *Embedder) lend(model *embed.Model) {
	// A hook that has captured a turn embeds it through us. What it had no time for, we finish.
	finish := time.AfterFunc(afterHook, e.fillAdopted)
	lending, err := model.Lend(socketDir(), func() { finish.Reset(afterHook) })
	if err != nil {
		slog.Debug("hooks will load the model themselves", "error", err)
		return
	}
	e.mu.Lock()
	e.lending = lending
	e.mu.Unlock()
	if e.life.Err() != nil {
		lending.Close()
	}
}

func (e *Embedder) model(ctx context.Context) (*embed.Model, error) {
	a := e.start()
	var impatient <-chan time.Time
	if e.policy.Background {
		impatient = time.After(max(time.Until(a.started.Add(a.patience)), 50*time.Millisecond))
	}
	select {
	case <-a.done:
		return a.model, a.err
	case <-impatient:
	case <-ctx.Done():
	}
	return nil, errors.New("the model is still being fetched")
}

// Close follows the end of the embedder's life.
func (e *Embedder) Close() {
	e.mu.Lock()
	a := e.attempt
	lending := e.lending
	e.mu.Unlock()
	if lending != nil {
		lending.Close()
	}
	if a == nil || !e.policy.Download {
		return
	}
	select {
	case <-a.done:
	case <-time.After(killTime):
	}
}
