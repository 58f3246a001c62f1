package learn

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"memorize/internal/config"
	"memorize/internal/headless"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// maxFailures is how many failures in a row end a program's part of a run.
const maxFailures = 3

// A Runner does jobs one after the other. All that it stores is one change.
type Runner struct {
	Pool   *workspace.Pool
	Caller view.Caller

	change   int64
	failures map[*headless.Program]int
}

// ErrGivenUp is the result of a job whose program has failed before.
var ErrGivenUp = errors.New("its program has failed")

// ErrNothing is the result of a job that had nothing left to send.
var ErrNothing = errors.New("there is nothing to send")

// Do sends one request and keeps its reply. The caller must have the Lock. No store is held while the program runs.
func (r *Runner) Do(ctx context.Context, job Job) (lesson Lesson, err error) {
	if r.failures == nil {
		r.failures = map[*headless.Program]int{}
	}
	if r.failures[job.Program] >= maxFailures {
		return lesson, ErrGivenUp
	}
	sent, _, err := workspace.Call(ctx, r.Pool, r.Caller, compose, job)
	if err != nil {
		return lesson, err
	}
	if sent.text == "" {
		return lesson, errors.Join(ErrNothing, job.notePage())
	}
	lesson, err = r.ask(ctx, job, sent)
	if ctx.Err() != nil {
		return lesson, err
	}
	noted := changeState(func(s *State) { s.note(job, err) })
	if err != nil {
		r.failures[job.Program]++
		return lesson, err
	}
	r.failures[job.Program] = 0
	return lesson, errors.Join(noted, job.notePage())
}

func (r *Runner) ask(ctx context.Context, job Job, sent request) (lesson Lesson, err error) {
	reply, err := job.Program.Ask(ctx, sent.text)
	if err != nil {
		return lesson, err
	}
	_, err = r.Pool.Do(ctx, r.Caller, func(w *workspace.Workspace) (err error) {
		w.Change = r.change
		lesson, err = keep(w, sent, reply)
		r.change = w.Change
		return err
	})
	return lesson, err
}

// Lock makes this the only process that learns. If another does, it calls waiting and waits, or without that returns nil.
func Lock(ctx context.Context, waiting func()) (*flock.Flock, error) {
	lock := flock.New(config.StateDir("learn/lock"))
	if err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err != nil {
		return nil, err
	}
	isFree, err := lock.TryLock()
	if !isFree && err == nil && waiting != nil {
		waiting()
		isFree, err = lock.TryLockContext(ctx, 200*time.Millisecond)
	}
	if !isFree {
		return nil, err
	}
	return lock, nil
}
