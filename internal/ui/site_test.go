package ui_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"memorize/embed"
	"memorize/internal/config"
	"memorize/internal/exchange"
	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/ui"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/capture"
	"memorize/internal/usecase/edit"
	"memorize/internal/usecase/importer"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A site is a project with a store, and its page. Its pool is another process's, as an agent's would be.
type site struct {
	*testing.T
	pool    *workspace.Pool
	cfg     *config.Config
	address string
	server  *httptest.Server
	// before runs ahead of each request of the page, and reports whether to let it through.
	before atomic.Pointer[func(route string) bool]
}

func newSite(t *testing.T) *site {
	check(t, embed.Fetch(context.Background(), "", nil))
	cache, err := os.UserCacheDir()
	check(t, err)
	home := t.TempDir()
	if runtime.GOOS == "linux" { // elsewhere the model's folder would move too
		t.Setenv("XDG_CACHE_HOME", cache)
		t.Setenv("HOME", home)
	}
	dir := t.TempDir()
	check(t, os.Mkdir(filepath.Join(dir, project.StoreDir), 0o755))
	check(t, exec.Command("git", "init", "-qb", "main", dir).Run())
	s := &site{T: t, cfg: &config.Config{Project: project.Find(dir), Home: home, User: "ada", RecallLimit: 5, Hold: true}}
	s.pool = s.process()
	s.start()
	return s
}

func (s *site) process() *workspace.Pool {
	m := workspace.Open(s.cfg, workspace.Command, workspace.Progress{})
	s.Cleanup(func() { m.Close() })
	return m
}

// start serves the page anew, at another port.
func (s *site) start() {
	handler, path := ui.Handler(s.process())
	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if before := s.before.Load(); before != nil && !(*before)(strings.TrimPrefix(r.URL.Path, "/api/")) {
			http.Error(w, `{"error": "the disk is on fire"}`, http.StatusInternalServerError)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	s.Cleanup(s.server.Close)
	s.address = s.server.URL + path
}

// blind keeps the page from noticing changes by itself.
func (s *site) blind() { s.before.Store(new(func(route string) bool { return route != "setting" })) }

func (s *site) do(fn func(*workspace.Workspace) error) {
	s.Helper()
	_, err := s.pool.Do(s.Context(), view.Caller{}, fn)
	check(s.T, err)
}

func use[In, Out any](s *site, useCase func(*workspace.Workspace, In) (Out, error), in In) Out {
	s.Helper()
	out, _, err := workspace.Call(s.Context(), s.pool, view.Caller{}, useCase, in)
	check(s.T, err)
	return out
}

func (s *site) add(d edit.Draft) string { return use(s, edit.Add, d).ID }

func (s *site) move(id string, to view.Sharing) {
	s.do(func(w *workspace.Workspace) error {
		_, err := edit.Move(w, workspace.Refs(id), to)
		return err
	})
}

func (s *site) edit(id, text string) {
	s.do(func(w *workspace.Workspace) error {
		_, err := edit.Update(w, workspace.Ref{ID: id}, edit.Edit{Text: &text})
		return err
	})
}

func (s *site) write(name, content string) {
	check(s.T, os.WriteFile(filepath.Join(s.cfg.Project.Root, name), []byte(content), 0o644))
}

func (s *site) fill(n int) {
	var items []exchange.Item
	for i := range n {
		items = append(items, exchange.Item{Record: record.Record{Kind: record.Note, Text: fmt.Sprint("Filler ", i), Topic: "filler"}})
	}
	s.do(func(w *workspace.Workspace) error {
		plan, err := importer.NewPlan(w, exchange.Batch{Files: []*exchange.File{{Items: items}}}, "")
		check(s.T, err)
		_, err = plan.Apply(w)
		return err
	})
}

// holds checks the texts of all records, each after its store.
func (s *site) holds(want ...string) {
	s.Helper()
	var got []string
	for _, it := range use(s, browse.List, browse.Listing{Filter: view.Filter{Copies: true}, Limit: 100}).Items {
		got = append(got, string(it.In)+": "+it.Body())
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		s.Error(diff)
	}
}

// talk keeps a conversation in which the agent tidies a module in each turn, but for those that are given.
func (s *site) talk(id string, turns int, given ...record.Turn) (conversation string) {
	said := capture.Conversation{Client: "claude", ID: id}
	for i := range turns {
		turn := record.Turn{Number: i + 1, Request: fmt.Sprint("Tidy module ", i+1), Replies: []string{"It is tidy."}}
		if at := slices.IndexFunc(given, func(t record.Turn) bool { return t.Number == i+1 }); at >= 0 {
			turn = given[at]
		}
		turn.ID = fmt.Sprint(id, i)
		said.Turns = append(said.Turns, turn)
	}
	use(s, capture.Keep, said)
	return record.SessionID("claude", id)
}

func (s *site) get(id string) *view.Item { return use(s, browse.Get, workspace.Ref{ID: id}) }

func (s *site) update(id string, e edit.Edit) {
	s.do(func(w *workspace.Workspace) error {
		_, err := edit.Update(w, workspace.Ref{ID: id}, e)
		return err
	})
}

// at is the address of a view.
func (s *site) at(query string) string { return strings.Replace(s.address, "#", "?"+query+"#", 1) }

func (s *site) git(args ...string) {
	s.Helper()
	all := append([]string{"-C", s.cfg.Project.Root, "-c", "user.name=ada", "-c", "user.email=ada@example.com"}, args...)
	if out, err := exec.Command("git", all...).CombinedOutput(); err != nil {
		s.Fatalf("%s %v", out, err)
	}
}

func (s *site) commit() {
	s.git("add", "-A")
	s.git("commit", "-qm", "work")
}

// learn stores a record as if a model had made it of a turn.
func (s *site) learn(r record.Record, turn string) {
	s.do(func(w *workspace.Workspace) error {
		r.Project = w.Here()[0]
		r.Topic = record.DefaultTopic
		r.Created = record.Stamp(time.Now())
		r.Learned.Turns = []string{turn}
		return w.WriteTo(w.Personal(), "learn", func(change *replica.Change) error {
			_, err := change.Put(&r, replica.Stated)
			return err
		})
	})
}
