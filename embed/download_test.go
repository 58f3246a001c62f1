package embed

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"memorize/internal/model"
)

func TestADownloadWaitsAsToldFallsBackToMainAndResumes(t *testing.T) {
	const content = "0123456789"
	var asked []string
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, strings.TrimSpace(r.URL.Path+" "+r.Header.Get("Range")))
		switch len(asked) {
		case 1:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			w.WriteHeader(http.StatusNotFound)
		case 3:
			_, _ = io.WriteString(w, content[:4])
			w.(http.Flusher).Flush() // so that it has no length
		case 4:
			w.WriteHeader(http.StatusBadGateway)
		default:
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
		}
	}))
	defer hub.Close()
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("HF_HUB_OFFLINE", "")
	spec := model.Spec{Download: model.Download{Repository: "r", Revision: "c"}}
	to := filepath.Join(t.TempDir(), "part")
	try := func() error {
		return download(t.Context(), spec, model.File{Path: "f", Bytes: 10}, to, Progress(nil).Start)
	}
	if first, second := try(), try(); first == nil || second != nil {
		t.Fatalf("the tries end with %v and %v", first, second)
	}
	want := []string{"/r/resolve/c/f", "/r/resolve/c/f", "/r/resolve/main/f", "/r/resolve/main/f bytes=4-", "/r/resolve/c/f bytes=4-"}
	if got, _ := os.ReadFile(to); string(got) != content || !slices.Equal(asked, want) {
		t.Errorf("it has %q after %q", got, asked)
	}
}

func TestHowLongARefusalIsWaitedOut(t *testing.T) {
	for header, want := range map[string]string{"Retry-After: 30": "30s true", `RateLimit: "api";r=0;t=12`: "12s true", "Retry-After: 3600": "1h0m0s false"} {
		name, value, _ := strings.Cut(header, ": ")
		answer := &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{}}
		answer.Header.Set(name, value)
		if got := fmt.Sprint(refusal{answer}.wait()); got != want {
			t.Errorf("%s gives %s", header, got)
		}
	}
}
