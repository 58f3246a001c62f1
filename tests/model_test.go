package tests

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"memorize/embed"
	"memorize/internal/sandbox"
)

func modelFiles(u *user) (model, tokenizer, library string) {
	model, err := embed.ModelPath("")
	u.Check(err)
	return model, filepath.Join(filepath.Dir(model), "tokenizer.json"), u.JSON("setup").Get("runtime").Str
}

func TestWithoutAWorkingModelKeywordsWorkAndVectorsComeLater(t *testing.T) {
	u := newUser(t)
	model, tokenizer, library := modelFiles(u)
	u.Write("../cut/model.onnx", u.Read(model)[:1<<20])
	u.Write("../cut/tokenizer.json", u.Read(tokenizer))
	u.Write("../cut.so", u.Read(library)[:1<<20])
	for setting, fix := range map[string]string{
		"MEMORIZE_MODEL_DIR=../cut": "--model-dir", "MEMORIZE_MODEL_DIR=../none": "--model-dir",
		"ORT_DYLIB_PATH=../cut.so": "ORT_DYLIB_PATH", "ORT_DYLIB_PATH=../none.so": "ORT_DYLIB_PATH",
	} {
		broken := u.With(setting)
		has(t, broken.JSON("add", "The automobile will not start").Get("notice").Str, fix)
		found := broken.JSON("search", "automobile")
		has(t, found.Get("notice").Str, "keywords alone", fix)
		equal(t, found.Get("results.#").Int(), int64(1))
		equal(t, broken.Try("doctor").Status, 1)
	}
	equal(t, u.JSON("search", "my car is broken").Get("[results.#,notice]").Raw, "[1]")
}

func TestVectorsOfTwoModelsNeverMix(t *testing.T) {
	u := newUser(t)
	model, tokenizer, _ := modelFiles(u)
	// The same weights with shifted token ids are another model of the same width.
	var parsed map[string]any
	u.Check(json.Unmarshal([]byte(u.Read(tokenizer)), &parsed))
	vocab := parsed["model"].(map[string]any)["vocab"].(map[string]any)
	for piece, id := range vocab {
		if id.(float64) > 2000 {
			vocab[piece] = id.(float64) - 1
		}
	}
	u.Write("../other/tokenizer.json", object(parsed).String())
	u.Write("../other/model_ort.onnx", u.Read(model))
	const text = "The automobile will not start"
	// A command leaves the embedding to a process that is at it, such as the old server or the dying one.
	matchesItself := func(at *user, said string) {
		t.Helper()
		var found gjson.Result
		eventually(t, "every record had its vectors", func() bool {
			found = at.JSON("recall", "--explain", said)
			return !strings.Contains(found.Get("notice").Str, "still being built")
		})
		if found.Get(`candidates.#(title=="`+said+`").cosine`).Num < 0.999 {
			t.Errorf("%q does not match itself: %s", said, found.Raw)
		}
	}

	old := u.Serve()
	old.Call("add_memory", object{"text": text})
	u.Import(notes("some other note", 400))
	other := u.With("MEMORIZE_MODEL_DIR=../other")
	interrupted := other.Serve()
	interrupted.Call("search_memories", object{"query": text})
	u.Check(interrupted.Cmd.Process.Kill())
	has(t, old.Call("add_memory", object{"text": "written by the old process"}).Get("notice").Str, "another model")
	has(t, old.Call("search_memories", object{"query": text}).Get("notice").Str, "keywords alone")
	matchesItself(other, text)
	matchesItself(other, "written by the old process")
	matchesItself(u, text)
}

// With nothing to recall, a hook does not wait for the model that it began to load.
func TestAProcessMayEndWhileTheModelLoads(t *testing.T) {
	u := another(t) // it runs alone, so that other tests' hooks keep their deadlines
	event := object{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "How do we deploy?"}.String()
	var running sync.WaitGroup
	for i := range 6 {
		running.Go(func() {
			for j := range 10 {
				r := u.Finish(u.Program(u.Binary, "hook", "claude", "--db-path", fmt.Sprint(i, "-", j)), event)
				r.Err = strings.TrimPrefix(r.Err, "Failed to create DXGI factory.\r\n") // Wine, which has no graphics here
				equal(t, r, sandbox.Result{})
			}
		})
	}
	running.Wait()
}

func TestAnInterruptedPreparationLeavesNoCopyOfTheModel(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("no variable moves the cache folder")
	}
	u := newUser(t)
	model, _, library := modelFiles(u)
	cache := u.Path("../cache")
	u = u.With("XDG_CACHE_HOME="+cache, "LOCALAPPDATA="+cache, "ORT_DYLIB_PATH="+library, "MEMORIZE_MODEL_DIR="+filepath.Dir(model))
	copies := func() []string {
		found, _ := filepath.Glob(filepath.Join(cache, "memorize", "prepared", "*"))
		return found
	}
	s := u.Serve()
	eventually(t, "the server began to prepare the model", func() bool { return len(copies()) > 0 })
	u.Check(s.Cmd.Process.Kill())
	_ = s.Wait()

	add(u, "The automobile will not start")
	equal(t, u.JSON("search", "my car is broken").Get("[results.#,notice]").Raw, "[1]")
	equal(t, len(copies()), 1)
	lacks(t, filepath.Base(copies()[0]), "partial")
}

func TestFetching(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("no variable moves the cache folder")
	}
	u := newUser(t)
	model, _, library := modelFiles(u)
	var mode atomic.Value
	var downloads atomic.Int32
	release := make(chan struct{})
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, _ := os.ReadFile(filepath.Join(filepath.Dir(model), path.Base(r.URL.Path)))
		switch mode.Load() {
		case "tampered":
			content[100]++
		case "cut":
			w.Header().Set("Content-Length", "99999999")
			content = nil
		case "slow":
			<-release
		default:
			downloads.Add(1)
		}
		_, _ = w.Write(content)
	}))
	defer hub.Close()
	cache := u.Path("../cache")
	fresh := u.With("XDG_CACHE_HOME="+cache, "LOCALAPPDATA="+cache, "ORT_DYLIB_PATH="+library, "HF_ENDPOINT="+hub.URL)
	fails(t, fresh.Try("setup"), "HF_HUB_OFFLINE")
	fresh = fresh.With("HF_HUB_OFFLINE=")
	for failure, want := range map[string]string{"tampered": "checksum", "cut": "unexpected EOF"} {
		mode.Store(failure)
		fails(t, fresh.Try("setup"), want)
		equal(t, everyFile(u, cache), "")
	}

	// The server answers while its download hangs, and a kill leaves nothing in the way.
	mode.Store("slow")
	s := fresh.Serve()
	s.Call("list_memories", nil)
	u.Check(s.Cmd.Process.Kill())
	close(release)
	_ = s.Wait()

	mode.Store("sound")
	add(u, "something to recall")
	fresh.Prompt("s", "something to recall")
	equal(t, downloads.Load(), int32(0))
	var both sync.WaitGroup
	for range 2 {
		both.Go(func() { equal(t, strings.HasPrefix(fresh.Try("setup").Out, "ready"), true) })
	}
	both.Wait()
	equal(t, downloads.Load(), int32(2)) // the model and its tokenizer
}
