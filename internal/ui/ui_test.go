package ui_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"memorize/embed"
	"memorize/internal/config"
	"memorize/internal/memory"
	"memorize/internal/project"
	"memorize/internal/ui"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve also returns the project's folder.
func serve(t *testing.T) (m *memory.Memory, address, dir string) {
	check(t, embed.Fetch(context.Background(), "", nil))
	dir = t.TempDir()
	m = memory.Open(&config.Config{Project: project.Find(dir), DBPath: filepath.Join(dir, "store"), User: "ada", RecallLimit: 5}, memory.Command, memory.Progress{})
	t.Cleanup(func() { m.Close() })
	handler, path := ui.Handler(m)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return m, server.URL + path, dir
}

func add(t *testing.T, m *memory.Memory, d memory.Draft) {
	t.Helper()
	_, err := m.Add(t.Context(), d)
	check(t, err)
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
	script := `{const $ = s => document.querySelector(s), text = s => $(s)?.checkVisibility() ? $(s).innerText : ""; Boolean(` + expression + ")}"
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](script))
		if check(b.T, err); holds {
			return
		}
	}
	page, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	b.Fatalf("never true: %s\n%.2000s %v", expression, page, err)
}

// press gives a control the focus and the Enter key.
func (b browser) press(selector string) {
	b.Helper()
	b.until(fmt.Sprintf("text(%q) && !$(%[1]q).focus()", selector))
	b.keys(kb.Enter)
}

func TestEverythingWorksByKeyboard(t *testing.T) {
	m, address, dir := serve(t)
	for i := range 60 {
		add(t, m, memory.Draft{Text: fmt.Sprint("Filler ", i), Topic: "filler"})
	}
	check(t, os.WriteFile(filepath.Join(dir, "a.go"), []byte("one\n"), 0o644))
	add(t, m, memory.Draft{Question: "The automobile will not start", Text: "Charge the **battery**.\n\n| a | b |\n|---|---|\n| `c` | d |", Topic: "cars", Files: []string{"a.go"}})
	check(t, os.WriteFile(filepath.Join(dir, "a.go"), []byte("two\n"), 0o644))
	b := open(t, address)
	b.until(`$("#rows").children.length == 50`)
	b.press("#more")
	b.until(`$("#rows").children.length == 61`)
	b.press(`#topics [value="cars"]`)
	b.until(`$("#rows").children.length == 1`)
	b.keys(kb.Enter + "/my car is broken")
	b.until(`$("#rows").children.length == 25 && text("#rows li").includes("automobile")`)
	b.keys(kb.ArrowDown + kb.Enter)
	b.until(`text(".markdown strong") == "battery" && text(".markdown td code") == "c" && text(".warning").includes("a.go has changed")`)
	b.press("#confirm")
	b.until(`!$("#confirm") && text(".history").includes("confirm by ada")`)

	b.press("#new")
	b.keys("Which Go?" + kb.Tab + "1.26" + kb.Tab + "build" + kb.Enter)
	b.until(`text("#record h2") == "Which Go?"`)
	b.press("#edit")
	b.keys(kb.End + ".8" + kb.Tab + kb.Enter)
	b.until(`text(".markdown") == "1.26.8" && text(".history").includes("Before: 1.26")`)
	b.press("#pin")
	b.until(`text("#pin") == "Unpin"`)
	b.press("#delete")
	b.until(`text("#toast").includes("Deleted") && !text("#topics").includes("build")`)
	b.press("#toast button")
	b.until(`text(".markdown") == "1.26.8" && text("#pin") == "Unpin"`)

	b.press("#try")
	b.keys("Which Go version do we use?")
	b.until(`text("#explained pre").includes("A: 1.26.8") && text("#explained").includes("below the floor")`)

	b.do(chromedp.EmulateViewport(360, 700))
	b.until(`text("#pane") && !text("#rows") && document.documentElement.scrollWidth <= 360`)
	b.press("#back")
	b.until(`text("#rows") && !text("#pane") && document.documentElement.scrollWidth <= 360`)
}

func TestStoredTextStaysText(t *testing.T) {
	m, address, _ := serve(t)
	var requests atomic.Int32
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer outside.Close()
	markup := `<img src="` + outside.URL + `" onerror="window.ran=1"><script>window.ran=1</script>`
	add(t, m, memory.Draft{Question: markup, Topic: markup, Text: markup + "\n\nA Vec<String>, ![p](" + outside.URL + ") and [a link](javascript:window.ran=1)"})
	b := open(t, address)
	b.press("#rows button")
	b.until(`["<script>", "Vec<String>", "![p]("].every(s => text(".markdown").includes(s)) && text("#record h2").includes("<img")`)
	b.until(`!window.ran && !$("main img, main script, a[href^=javascript]") && !location.hash`)
	if requests.Load() > 0 {
		t.Error("the page asked another server")
	}
}

func TestOnlyThePageReachesTheRecords(t *testing.T) {
	_, address, _ := serve(t)
	base, token, _ := strings.Cut(address, "#")
	for _, c := range []struct {
		token, origin, host string
		want                int
	}{{token, "", "", 200}, {"", "", "", 401}, {"guess", "", "", 401}, {token, "https://evil.example", "", 403}, {token, "", "evil.example", 403}} {
		req, err := http.NewRequest(http.MethodPost, base+"api/list", strings.NewReader("{}"))
		check(t, err)
		req.Header, req.Host = http.Header{"Authorization": {"Bearer " + c.token}, "Origin": {c.origin}}, c.host
		resp, err := http.DefaultClient.Do(req)
		check(t, err)
		if resp.Body.Close(); resp.StatusCode != c.want {
			t.Errorf("%+v gets %d", c, resp.StatusCode)
		}
	}
}
