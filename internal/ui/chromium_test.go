package ui_test

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

type chromium struct {
	ctx    context.Context
	cancel func()
}

// installed returns the path of one of some programs. Outside CI, it skips the test if there is none.
func installed(t *testing.T, names ...string) string {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "" {
		t.Skip("there is no ", names[0])
	}
	t.Fatal("there is no ", names[0])
	return ""
}

// sharedChromium is started by the first test that needs it, since that takes as long as a test.
// Each site has a port of its own, and so its own storage.
var sharedChromium struct {
	ctx  context.Context
	stop func()
}

func TestMain(m *testing.M) {
	m.Run()
	if sharedChromium.stop != nil {
		sharedChromium.stop()
	}
}

func startChromium(t *testing.T) tab {
	if sharedChromium.ctx == nil {
		path := installed(t, "chromium", "chromium-browser", "google-chrome")
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WSURLReadTimeout(time.Minute))
		if os.Geteuid() == 0 {
			options = append(options, chromedp.NoSandbox) // it does not start otherwise
		}
		process, stop := chromedp.NewExecAllocator(context.Background(), options...)
		sharedChromium.stop = stop
		sharedChromium.ctx, _ = chromedp.NewContext(process)
		check(t, chromedp.Do(sharedChromium.ctx, chromedp.Navigate("about:blank")))
	}
	ctx, cancel := chromedp.NewContext(sharedChromium.ctx)
	t.Cleanup(cancel)
	return chromium{ctx, cancel}
}

func (c chromium) navigate(address string) error {
	return chromedp.Do(c.ctx, chromedp.Navigate(address))
}

func (c chromium) run(body string) (string, error) {
	// A tab in the background draws nothing, and the page does not poll there.
	if _, err := chromedp.Call(c.ctx, page.BringToFront, cdp.Empty{}); err != nil {
		return "", err
	}
	return chromedp.Run(c.ctx, chromedp.Evaluate[string]("(() => {"+body+"\n})()"))
}

func (c chromium) typeKeys(keys string) error {
	if keys != kb.Enter {
		return chromedp.Do(c.ctx, chromedp.KeyEvent(keys))
	}
	// KeyEvent sends the character apart, and it would be typed into whatever the key has opened.
	enter := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: "Enter", Text: keys, WindowsVirtualKeyCode: 13}
	_, err := chromedp.Call(c.ctx, input.DispatchKeyEvent, enter)
	return err
}

func (c chromium) resize(width, height int) error {
	return chromedp.Do(c.ctx, chromedp.EmulateViewport(int64(width), int64(height)))
}

func (c chromium) another() (tab, error) {
	ctx, cancel := chromedp.NewContext(c.ctx)
	return chromium{ctx, cancel}, nil
}

func (c chromium) close() error {
	c.cancel()
	return nil
}
