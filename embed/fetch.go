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
)

const (
	modelRepository    = "Xenova/all-MiniLM-L6-v2"
	modelRevision      = "751bff37182d3f1213fa05d7196b954e230abad9"
	defaultModelBytes  = 22972370
	defaultModelSHA256 = "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
	stallLimit         = time.Minute
)

var modelFiles = []struct{ path, sha256 string }{
	{tokenizerFile, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"},
	{"onnx/" + modelFile, defaultModelSHA256},
}

// Progress starts a report on one download of size bytes, or -1 if that is
// unknown. The bytes are written to the result as they arrive.
type Progress func(name string, size int64) io.WriteCloser

func silent(string, int64) io.WriteCloser { return discard{io.Discard} }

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
	if progress == nil {
		progress = silent
	}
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
	if wantModel {
		for _, file := range modelFiles {
			if err := fetchModelFile(ctx, file.path, file.sha256, scratch, progress); err != nil {
				return fmt.Errorf("cannot fetch the model: %w; "+
					"run `memorize setup` when online, or use --model-dir", err)
			}
		}
	}
	if wantRuntime {
		return fetchRuntime(ctx, scratch, progress)
	}
	return nil
}

func fetchModelFile(ctx context.Context, file, sha256, scratch string, progress Progress) error {
	name := path.Base(file)
	if verify(cachedModel(name), sha256) == nil {
		return nil
	}
	partial := filepath.Join(scratch, name)
	if err := download(ctx, file, partial, progress); err != nil {
		return err
	}
	if err := verify(partial, sha256); err != nil {
		return err
	}
	return files.Copy(partial, cachedModel(name), 0o644)
}

func download(ctx context.Context, file, to string, progress Progress) error {
	if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE"))) {
		return errors.New("HF_HUB_OFFLINE is set")
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(errors.New("the download stalled")) })
	defer stall.Stop()
	hub := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	url := hub + "/" + modelRepository + "/resolve/" + modelRevision + "/" + file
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
	bar := progress(path.Base(file), resp.ContentLength)
	defer bar.Close()
	body := io.LimitReader(resp.Body, defaultModelBytes+1)
	return files.Replace(to, 0o644, io.TeeReader(body, io.MultiWriter(bar, watchdog{stall})))
}

// watchdog puts its timer back whenever bytes arrive.
type watchdog struct{ *time.Timer }

func (w watchdog) Write(p []byte) (int, error) {
	w.Reset(stallLimit)
	return len(p), nil
}
