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
	"slices"
	"strconv"
	"strings"
	"time"

	"memorize/internal/files"
	"memorize/internal/model"
)

const (
	stallLimit = time.Minute
	// maxWaits is how often a download waits for a busy hub, and maxWait how long each time.
	maxWaits = 4
	maxWait  = 5 * time.Minute
)

// A refusal is an answer of the hub that has no file.
type refusal struct{ *http.Response }

func (r refusal) Error() string { return r.Request.URL.Host + " answered " + r.Status }

// wait returns how long the hub wants to be left alone, and false if waiting will not help.
func (r refusal) wait() (time.Duration, bool) {
	told := r.Header.Get("Retry-After")
	if _, reset, hasReset := strings.Cut(r.Header.Get("RateLimit"), ";t="); hasReset && told == "" {
		told = reset
	}
	wait := 5 * time.Second
	if seconds, err := strconv.Atoi(told); err == nil {
		wait = time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(told); err == nil {
		wait = time.Until(at)
	}
	isBusy := r.StatusCode == http.StatusTooManyRequests || r.StatusCode == http.StatusServiceUnavailable && told != ""
	return wait, isBusy && wait <= maxWait
}

// download completes the file to, which may have the start from an earlier try. It goes on for as long as each
// request brings more. It asks for the model's commit, and then for main, which is all that some mirrors have.
func download(ctx context.Context, e model.Spec, file model.File, to string, progress Progress) error {
	if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE"))) {
		return errors.New("HF_HUB_OFFLINE is set")
	}
	hub := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	revision, waits := e.Revision, 0
	for had := files.Size(to); had < file.Bytes; had = files.Size(to) {
		err := resume(ctx, hub+"/"+e.Repository+"/resolve/"+revision+"/"+file.Path, file, to, progress)
		refused, isRefused := errors.AsType[refusal](err)
		if !isRefused {
			if err == nil || files.Size(to) <= had {
				return err
			}
			continue
		}
		wait, helps := refused.wait()
		switch {
		case helps && waits < maxWaits:
			waits++
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(wait):
			}
		case revision != "main" && slices.Contains([]int{http.StatusForbidden, http.StatusNotFound}, refused.StatusCode):
			revision = "main"
		default:
			return err
		}
	}
	return nil
}

// resume makes one request, for what the file lacks.
func resume(ctx context.Context, url string, file model.File, to string, progress Progress) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(errors.New("the download stalled")) })
	defer stall.Stop()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	if had := files.Size(to); had > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", had))
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	mode := os.O_APPEND
	switch resp.StatusCode {
	case http.StatusPartialContent:
	case http.StatusOK:
		mode = os.O_TRUNC
	case http.StatusRequestedRangeNotSatisfiable: // the hub's file is shorter, which the checksum will tell
		return nil
	default:
		return refusal{resp}
	}
	f, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err != nil {
		return err
	}
	bar := progress(path.Base(file.Path), resp.ContentLength)
	defer bar.Close()
	_, err = io.Copy(io.MultiWriter(f, bar, watchdog{stall}), io.LimitReader(resp.Body, file.Bytes+1))
	isWhole := resp.StatusCode == http.StatusOK && resp.ContentLength >= 0
	if err == nil && !isWhole && files.Size(to) < file.Bytes {
		err = io.ErrUnexpectedEOF
	}
	return errors.Join(err, f.Close())
}

// watchdog puts its timer back whenever bytes arrive.
type watchdog struct{ *time.Timer }

func (w watchdog) Write(p []byte) (int, error) {
	w.Reset(stallLimit)
	return len(p), nil
}
