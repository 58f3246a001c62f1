// Package index gets a process its model, and fills in the vectors that records lack.
package index

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"memorize/embed"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// Policy says what a process may do about vectors.
type Policy struct {
	// Download lets it fetch the model, and switch a store to that. Otherwise it borrows a server's if it can.
	Download bool
	// Background has it lend its model, and leave long work to a goroutine.
	Background bool
	// Search and Write are how long such a call may spend on missing vectors. Zero is as long as it takes.
	Search, Write time.Duration
}

// Progress reports slow work to a user.
type Progress struct {
	Download embed.Progress
	Tell     func(line string)
	// Records starts a report on total records. Their count is passed to add as they are done.
	Records func(what string, total int) (add func(int), done io.Closer)
}

// few is how many records a search stops for, since what a pull or an edit brought should count at once.
const few = batch / 4

// Embedder is safe for concurrent use.
type Embedder struct {
	policy   Policy
	progress Progress
	options  embed.Options
	life     context.Context
	sparing  atomic.Bool
	oneStore sync.Mutex // stores take turns at being filled, or two would have every core

	mu        sync.Mutex
	attempt   *attempt
	expected  []string // the texts that the model is loaded for
	languages languageFetch
	lending   io.Closer
	filling   map[*replica.Replica]bool
	adopted   map[*replica.Replica]bool // it has had its one chance to switch to our model
}

// New returns an embedder for a model. Its work in the background ends with life.
func New(life context.Context, options embed.Options, policy Policy, progress Progress) *Embedder {
	return &Embedder{
		policy:   policy,
		progress: progress,
		options:  options,
		expected: []string{""},
		life:     life,
		filling:  map[*replica.Replica]bool{},
		adopted:  map[*replica.Replica]bool{},
	}
}

// mark sets a replica's flag in one of the maps, and returns what it was.
func (e *Embedder) mark(flags map[*replica.Replica]bool, r *replica.Replica, value bool) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	was := flags[r]
	flags[r] = value
	return was
}

// modelFor returns the model, if the store's vectors are its own. A process
// switches a store to its model once: two that differ must not take turns at it.
func (e *Embedder) modelFor(ctx context.Context, s *replica.Store) (*embed.Model, error) {
	model, err := e.model(ctx)
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	maySwitch := e.policy.Download && !e.adopted[s.Replica]
	e.mu.Unlock()
	current, err := s.DB.Embeddings().Model()
	if err != nil {
		return nil, err
	}
	if current != model.ID {
		if current != "" && !maySwitch {
			return nil, errors.New("another model made the store's vectors; " +
				"restart this program with the same --model-dir as the others")
		}
		err := s.DB.WriteContext(ctx, func(tx *store.Tx) error {
			tx.UseModel(model.ID)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	e.mark(e.adopted, s.Replica, true)
	return model, nil
}

// AfterWrite is ForSearch for stores that may have new text. It needs no model if they have none.
func (e *Embedder) AfterWrite(ctx context.Context, stores []*replica.Store) (notice string, err error) {
	var lacking []*replica.Store
	for _, s := range stores {
		missing, err := s.DB.Embeddings().CountUnembedded()
		if err != nil {
			return "", err
		}
		waiting := 0
		if e.policy.Download && !e.options.EnglishOnly {
			if waiting, err = s.DB.Embeddings().CountWaiting(record.Waiting); err != nil {
				return "", err
			}
		}
		if missing+waiting > 0 {
			lacking = append(lacking, s)
		}
	}
	_, notice, err = e.catchUp(ctx, lacking, e.policy.Write, e.policy.Background)
	return notice, err
}

func (e *Embedder) catchUp(
	ctx context.Context, stores []*replica.Store, limit time.Duration, onlyFew bool,
) (model *embed.Model, notice string, err error) {
	var usable []*replica.Store
	for _, s := range stores {
		own, err := e.modelFor(ctx, s)
		if store.Suspect(err) {
			return nil, "", err
		}
		if err != nil {
			notice = keywordsAlone + err.Error()
			continue
		}
		if err := e.retryWaiting(ctx, s, own); store.Suspect(err) {
			return nil, "", err
		}
		model = own
		usable = append(usable, s)
	}
	if limit > 0 { // only now, or a slow machine would spend it all on loading the model
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	missing, waiting := 0, 0
	for _, s := range usable {
		left, err := e.fillNow(ctx, s, model, onlyFew)
		if store.Suspect(err) {
			return nil, "", err
		}
		if err != nil {
			slog.Debug("vectors are not filled in", "error", err)
		}
		if left > 0 {
			e.FillBehind(s.Replica)
		}
		missing += left
		more, _ := s.DB.Embeddings().CountWaiting(record.Waiting) // it is only for the notice
		waiting += more
	}
	if notice == "" && missing > 0 {
		notice = fmt.Sprintf("vectors are still being built, so %d records match by keywords alone", missing)
	}
	if notice == "" && waiting > 0 && !e.options.EnglishOnly {
		notice = e.WhyWaiting()
	}
	return model, notice, nil
}

// fillNow returns how many records still lack vectors.
func (e *Embedder) fillNow(ctx context.Context, s *replica.Store, model *embed.Model, onlyFew bool) (int, error) {
	missing, err := s.DB.Embeddings().CountUnembedded()
	switch {
	case err != nil || missing == 0:
		return 0, err
	case missing <= few:
		_, err = onEveryCore(s, model).batch(ctx)
	case onlyFew:
		return missing, nil
	case e.progress.Records == nil:
		err = e.fill(ctx, onEveryCore(s, model), func(int) {})
	default:
		add, bar := e.progress.Records("embedding", missing)
		err = e.fill(ctx, onEveryCore(s, model), add)
		bar.Close()
	}
	if err != nil {
		return missing, err
	}
	return s.DB.Embeddings().CountUnembedded()
}

// FillBehind has a goroutine embed all that a store lacks, if the policy allows one.
func (e *Embedder) FillBehind(r *replica.Replica) {
	if !e.policy.Background || e.mark(e.filling, r, true) {
		return
	}
	go func() {
		defer e.mark(e.filling, r, false)
		if err := e.fillAll(r); err != nil {
			slog.Debug("vectors are not filled in", "error", err)
		}
	}()
}

func (e *Embedder) fillAdopted() {
	e.mu.Lock()
	replicas := slices.Collect(maps.Keys(e.adopted))
	e.mu.Unlock()
	for _, r := range replicas {
		if e.life.Err() == nil && !r.Replaced() { // a store that git has removed must not be made anew
			e.FillBehind(r)
		}
	}
}

func (e *Embedder) fillAll(r *replica.Replica) error {
	select {
	case <-e.start().done:
	case <-e.life.Done():
		return nil
	}
	s, err := r.Refresh(e.life)
	if err != nil {
		return err
	}
	defer s.Release()
	model, err := e.modelFor(e.life, s)
	if err != nil {
		return err
	}
	if err := e.retryWaiting(e.life, s, model); err != nil {
		return err
	}
	return e.fill(e.life, onEveryCore(s, model), func(int) {})
}
