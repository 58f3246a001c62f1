package ui_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
)

// firefox is a tab that is driven by Marionette, whose messages are JSON after their length and a colon.
type firefox struct {
	conn   *bufio.ReadWriter
	handle string
}

type object = map[string]any

func startFirefox(t *testing.T) tab {
	profile := t.TempDir()
	const preferences = `user_pref("marionette.port", 0); user_pref("network.dns.disabled", true);`
	check(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o600))
	cmd := exec.Command(installed(t, "firefox", "firefox-esr"), "--headless", "--marionette", "--no-remote", "--profile", profile)
	check(t, cmd.Start())
	var port []byte
	for deadline := time.Now().Add(time.Minute); len(port) == 0 && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		port, _ = os.ReadFile(filepath.Join(profile, "MarionetteActivePort")) // it comes once Firefox listens
	}
	conn, err := net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
	check(t, err)
	f := firefox{conn: bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))}
	t.Cleanup(func() {
		check(t, f.send("Marionette:Quit", object{}, nil))
		conn.Close()
		check(t, cmd.Wait())
	})
	check(t, f.receive(new(any))) // the greeting
	check(t, f.send("WebDriver:NewSession", object{}, nil))
	var current struct{ Value string }
	check(t, f.send("WebDriver:GetWindowHandle", object{}, &current))
	f.handle = current.Value
	return f
}

func (f firefox) receive(into any) error {
	var size int64
	if _, err := fmt.Fscanf(f.conn, "%d:", &size); err != nil {
		return err
	}
	message, err := io.ReadAll(io.LimitReader(f.conn, size))
	if err != nil {
		return err
	}
	return json.Unmarshal(message, into)
}

func (f firefox) send(command string, parameters object, result any) error {
	message, err := json.Marshal([]any{0, 1, command, parameters})
	if err != nil {
		return err
	}
	fmt.Fprintf(f.conn, "%d:%s", len(message), message)
	if err := f.conn.Flush(); err != nil {
		return err
	}
	var failure struct{ Message string }
	if err := f.receive(&[]any{nil, nil, &failure, result}); err != nil || failure.Message == "" {
		return err
	}
	return fmt.Errorf("%s: %s", command, failure.Message)
}

// do is send, to this tab.
func (f firefox) do(command string, parameters object, result any) error {
	if err := f.send("WebDriver:SwitchToWindow", object{"handle": f.handle}, nil); err != nil {
		return err
	}
	return f.send("WebDriver:"+command, parameters, result)
}

func (f firefox) navigate(address string) error { return f.do("Navigate", object{"url": address}, nil) }

func (f firefox) run(body string) (string, error) {
	var result struct{ Value string }
	err := f.do("ExecuteScript", object{"script": body}, &result)
	return result.Value, err
}

var webDriverKeys = strings.NewReplacer(kb.Tab, "\ue004", kb.Enter, "\ue006", kb.Escape, "\ue00c", kb.ArrowUp, "\ue013", kb.ArrowDown, "\ue015")

func (f firefox) typeKeys(keys string) error {
	var strokes []object
	for _, key := range webDriverKeys.Replace(keys) {
		strokes = append(strokes, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	return f.do("PerformActions", object{"actions": []object{{"type": "key", "id": "keyboard", "actions": strokes}}}, nil)
}

// resize sets the window's size, of which the page gets less.
func (f firefox) resize(width, height int) error {
	return f.do("SetWindowRect", object{"width": width, "height": height + 85}, nil)
}

func (f firefox) another() (tab, error) {
	var opened struct{ Handle string }
	err := f.do("NewWindow", object{"type": "tab"}, &opened)
	return firefox{f.conn, opened.Handle}, err
}

func (f firefox) close() error { return f.do("CloseWindow", object{}, nil) }
