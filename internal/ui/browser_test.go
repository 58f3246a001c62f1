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

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"memorize/embed"
	"memorize/internal/config"
	"memorize/internal/exchange"
	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/ui"
	"memorize/internal/usecase/browse"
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
	s := &site{T: t, cfg: &config.Config{Project: project.Find(dir), Home: home, User: "ada", RecallLimit: 5}}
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

type browser struct {
	*testing.T
	ctx context.Context
}

func open(t *testing.T, address string) browser {
	var path string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if found, err := exec.LookPath(name); err == nil {
			path = found
		}
	}
	if path == "" && os.Getenv("CI") == "" {
		t.Skip("there is no Chromium")
	}
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.NoSandbox, chromedp.WindowSize(1280, 800), chromedp.WSURLReadTimeout(time.Minute))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := browser{t, ctx}
	b.do(chromedp.Navigate(address))
	return b
}

func (b browser) do(action chromedp.Action[chromedp.Void]) {
	b.Helper()
	check(b.T, chromedp.Do(b.ctx, action))
}

func (b browser) keys(keys string) { b.Helper(); b.do(chromedp.KeyEvent(keys)) }

// until waits for an expression, in which $ finds an element and text gives what it shows.
func (b browser) until(expression string) {
	b.Helper()
	script := `{
		const $ = s => document.querySelector(s), all = s => [...document.querySelectorAll(s)];
		const text = s => $(s)?.checkVisibility({visibilityProperty: true}) ? $(s).innerText : "";
		Boolean((` + expression + "))}"
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](script))
		if err == nil && holds { // an error may be that of a page on its way
			return
		}
	}
	page, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	b.Fatalf("never true: %s\n%.2000s %v", expression, page, err)
}

// press gives a control the focus and the Enter key.
func (b browser) press(selector string) {
	b.Helper()
	b.until(fmt.Sprintf("text(%q) && ($(%[1]q).focus(), document.activeElement == $(%[1]q))", selector))
	b.keys(kb.Enter)
}

// pressed waits until the change that a control makes has been shown.
func (b browser) pressed(selector, message string) {
	b.Helper()
	b.press(selector)
	b.says(message)
}

func (b browser) says(message string) {
	b.Helper()
	b.until(fmt.Sprintf(`text("#toast").includes(%q) && $("main").ariaBusy != "true"`, message))
}

// labelled marks the first button with that text, and returns its selector.
func (b browser) labelled(label string) string {
	b.Helper()
	b.until(fmt.Sprintf(`$("[data-next]")?.removeAttribute("data-next"),
		all("button").find(b => b.innerText == %q)?.toggleAttribute("data-next", true)`, label))
	return "[data-next]"
}

// enter replaces the value of a field, or makes a choice.
func (b browser) enter(selector, value string) {
	b.Helper()
	b.until(fmt.Sprintf(`$(%q) && ($(%[1]q).value = %q, $(%[1]q).value == %[2]q) &&
		["input", "change"].every(name => $(%[1]q).dispatchEvent(new Event(name)))`, selector, value))
}

// doubleClick clicks a second time where the control was, once that shows something else.
func (b browser) doubleClick(selector, message string) {
	b.Helper()
	b.until(fmt.Sprintf(`text(%q) && $(%[1]q).dispatchEvent(new MouseEvent("click", {detail: 1, bubbles: true, cancelable: true}))`, selector))
	b.says(message)
	b.until(fmt.Sprintf(`$(%q)?.dispatchEvent(new MouseEvent("click", {detail: 2, bubbles: true, cancelable: true})), true`, selector))
}

// audit runs axe-core, which .ci/run installs, in both colour schemes.
func (b browser) audit() {
	b.Helper()
	axe, err := os.ReadFile("../../.ci/node_modules/axe-core/axe.min.js")
	if err != nil && os.Getenv("CI") == "" {
		b.Log("not audited: ", err)
		return
	}
	check(b.T, err)
	b.until(`!$("[aria-busy=true], [inert]")`)
	_, err = chromedp.Run(b.ctx, chromedp.Evaluate[bool]("if (!window.axe) {"+string(axe)+"\n}; true"))
	check(b.T, err)
	for _, scheme := range []string{"light", "dark"} {
		b.until(fmt.Sprintf(`document.documentElement.style.colorScheme = %q, window.faults = undefined,
			axe.run().then(r => { window.faults = r.violations.map(v => v.id + ": " + v.nodes[0].html).join("\n") })`, scheme))
		b.until(`window.faults !== undefined`)
		faults, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("window.faults"))
		if err != nil || faults != "" {
			b.Errorf("%s: %s %v", scheme, faults, err)
		}
	}
}
