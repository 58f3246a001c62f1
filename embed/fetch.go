package embed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"memorize/internal/files"
	"memorize/internal/model"
)

const stallLimit = time.Minute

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
			if err := fetchModel(ctx, model.English, scratch, progress); err != nil {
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

func fetchModel(ctx context.Context, e model.Spec, scratch string, progress Progress) error {
	for _, file := range e.Files() {
		if verify(cachedFile(e, file), file.SHA256) == nil {
			continue
		}
		partial := filepath.Join(scratch, path.Base(file.Path))
		if err := download(ctx, e, file, partial, progress); err != nil {
			return err
		}
		if err := verify(partial, file.SHA256); err != nil {
			return err
		}
		if err := files.Copy(partial, cachedFile(e, file), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func download(ctx context.Context, e model.Spec, file model.File, to string, progress Progress) error {
	if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE"))) {
		return errors.New("HF_HUB_OFFLINE is set")
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(errors.New("the download stalled")) })
	defer stall.Stop()
	hub := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	url := hub + "/" + e.Repository + "/resolve/" + e.Revision + "/" + file.Path
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", req.URL.Host, resp.Status)
	}
	bar := progress(path.Base(file.Path), resp.ContentLength)
	defer bar.Close()
	body := io.LimitReader(resp.Body, file.Bytes+1)
	return files.Replace(to, 0o644, io.TeeReader(body, io.MultiWriter(bar, watchdog{stall})))
}

// watchdog puts its timer back whenever bytes arrive.
type watchdog struct{ *time.Timer }

func (w watchdog) Write(p []byte) (int, error) {
	w.Reset(stallLimit)
	return len(p), nil
}
