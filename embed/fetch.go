package embed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/gofrs/flock"

	"memorize/internal/files"
	"memorize/internal/model"
)

// Progress starts a report on one download of size bytes, or -1 if that is
// unknown. The bytes are written to the result as they arrive.
type Progress func(name string, size int64) io.WriteCloser

// Start calls p, unless that is nil.
func (p Progress) Start(name string, size int64) io.WriteCloser {
	if p == nil {
		return discard{io.Discard}
	}
	return p(name, size)
}

type discard struct{ io.Writer }

func (discard) Close() error { return nil }

// Fetch downloads into the user's cache whatever Load(dir) would look for
// there, unless a sound copy is there already. Processes take turns, and a
// file appears only once it is whole and its checksum is right. progress may be nil.
func Fetch(ctx context.Context, dir string, progress Progress) error {
	wantModel := dir == "" && !files.Exists(besideBinary(bundledModel))
	wantRuntime := os.Getenv(runtimeVariable) == "" && !files.Exists(besideBinary(libraryName()))
	if !wantModel && !wantRuntime {
		return nil
	}
	return fetching(ctx, progress, func(scratch string, progress Progress) error {
		if wantModel {
			if err := fetchModel(ctx, model.English, progress); err != nil {
				return fmt.Errorf("cannot fetch the model: %w; run `memorize setup` when online, or use --model-dir", err)
			}
		}
		if wantRuntime {
			return fetchRuntime(ctx, scratch, progress)
		}
		return nil
	})
}

// fetching runs fn with an empty folder, while no other process fetches.
func fetching(ctx context.Context, progress Progress, fn func(scratch string, progress Progress) error) error {
	if cached() == "" {
		return errors.New("there is no cache folder for the model; set HOME")
	}
	if err := os.MkdirAll(cached(), 0o755); err != nil {
		return err
	}
	lock := flock.New(cached("fetch.lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	scratch := cached("partial")
	if err := errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	return fn(scratch, progress.Start)
}

func fetchModel(ctx context.Context, e model.Spec, progress Progress) error {
	for _, file := range e.Files() {
		if verify(cachedFile(e, file), file.SHA256) == nil {
			continue
		}
		partial := cached(file.SHA256[:16] + ".part")
		if err := download(ctx, e, file, partial, progress); err != nil {
			return err
		}
		err := verify(partial, file.SHA256)
		if err == nil {
			err = files.Copy(partial, cachedFile(e, file), 0o644)
		}
		if err := errors.Join(err, os.Remove(partial)); err != nil {
			return err
		}
	}
	return nil
}
