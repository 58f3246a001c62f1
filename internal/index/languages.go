package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"memorize/embed"
	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/model"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

const (
	// refetchAfter is how long a server leaves a hub alone that has failed it.
	refetchAfter = 5 * time.Minute
	// After costlyTries that each took bytes or time, as behind a firewall, all processes make one a day.
	costlyTries = 3
	longPause   = 24 * time.Hour
)

// A languageFetch is the state of getting the second model.
type languageFetch struct {
	running sync.Mutex
	// The embedder's mutex guards these.
	started time.Time
	trouble error
}

// fetchLanguages is called for each text that needs the second model while there is none.
// A command waits for it, and a server goes on by keywords meanwhile.
func (e *Embedder) fetchLanguages() {
	if !e.policy.Background {
		e.languages.running.Lock()
		defer e.languages.running.Unlock()
		e.tryLanguages()
	} else if e.languages.running.TryLock() {
		go func() {
			defer e.languages.running.Unlock()
			if e.tryLanguages() {
				e.fillAdopted()
			}
		}()
	}
}

func (e *Embedder) tryLanguages() (fetched bool) {
	e.mu.Lock()
	isDue := time.Since(e.languages.started) > refetchAfter
	if isDue {
		e.languages.started = time.Now()
		e.languages.trouble = errors.New("the model for other languages is being fetched")
	}
	e.mu.Unlock()
	if !isDue {
		return false
	}
	err := e.download()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.languages.trouble = err
	return err == nil
}

func (e *Embedder) download() error {
	path := config.StateDir("language-fetches") // it has a byte for each costly try
	tries := 0
	if note, err := os.Stat(path); err == nil {
		tries = int(note.Size())
		if tries >= costlyTries && time.Since(note.ModTime()) < longPause {
			return fmt.Errorf("fetching the model for other languages has failed %d times; %w", tries, embed.ErrNoLanguages)
		}
	}
	begin := sync.OnceFunc(func() {
		e.sayWhy()
		// The try is noted now, since the user may interrupt it. Without the note there is no pause.
		_ = files.Replace(path, 0o600, strings.NewReader(strings.Repeat(".", tries+1)))
	})
	defer time.AfterFunc(time.Second, begin).Stop()
	err := embed.FetchLanguages(e.life, func(name string, size int64) io.WriteCloser {
		begin()
		return e.progress.Download.Start(name, size)
	})
	if err == nil {
		os.Remove(path)
	}
	return err
}

func (e *Embedder) sayWhy() {
	megabytes := (model.Multilingual.Weights.Bytes + model.Multilingual.Tokenizer.Bytes) / 1e6
	line := fmt.Sprintf("some text is not English, so a model for other languages is fetched (%d MB, once); "+
		"MEMORIZE_LANGUAGES=english prevents that", megabytes)
	if e.progress.Tell == nil {
		slog.Warn(line)
		return
	}
	e.progress.Tell(line)
}

// retryWaiting has the text embedded again that had to go without the second model, if there is one now.
func (e *Embedder) retryWaiting(ctx context.Context, s *replica.Store, m *embed.Model) error {
	if !e.policy.Download || e.options.EnglishOnly {
		return nil
	}
	upTo := record.Waiting
	if embed.HasLanguages() {
		upTo = record.Unsure
	}
	waiting, err := s.DB.Embeddings().CountWaiting(upTo)
	if err != nil || waiting == 0 {
		return err
	}
	if m.LoadLanguages() != nil {
		return nil // WhyWaiting has the cause
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second) // a search must not wait long for another process's write
	defer cancel()
	return s.DB.WriteContext(ctx, func(tx *store.Tx) error {
		tx.RetryWaiting()
		return nil
	})
}

// WhyWaiting is the notice for a result that rests on text for which there was no model.
func (e *Embedder) WhyWaiting() string {
	cause := errors.New("it is still to be embedded")
	if m, err := e.model(e.life); err == nil {
		cause = cmp.Or(m.LoadLanguages(), cause)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return "text that is not English matches by keywords alone: " + cmp.Or(e.languages.trouble, cause).Error()
}
