package ui_test

import (
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
)

var inFirefox = flag.Bool("firefox", false, "run the page's tests in Firefox, and not in Chromium")

// A tab is all that the tests need of a browser.
type tab interface {
	navigate(address string) error
	run(body string) (string, error) // of a function that returns a string
	typeKeys(keys string) error
	resize(width, height int) error
	another() (tab, error)
	close() error
}

type browser struct {
	*testing.T
	tab
}

func open(t *testing.T, address string) browser {
	start := startChromium
	if *inFirefox {
		start = startFirefox
	}
	b := browser{t, start(t)}
	check(t, b.resize(1280, 800))
	check(t, b.navigate(address))
	return b
}

func (b browser) openTab(address string) browser {
	other, err := b.another()
	check(b.T, err)
	check(b.T, other.navigate(address))
	return browser{b.T, other}
}

func (b browser) keys(keys string) {
	b.Helper()
	check(b.T, b.typeKeys(keys))
}

func (b browser) value(expression string) string {
	b.Helper()
	value, err := b.run("return " + expression)
	check(b.T, err)
	return value
}

func (b browser) reload() {
	b.Helper()
	b.until(`window.old = true, setTimeout(() => location.reload()), true`)
	b.until(`!window.old`)
}

// scrollPane waits until the page has heard of it.
func (b browser) scrollPane(top int) {
	b.Helper()
	b.until(fmt.Sprintf(`$("#pane")?.scrollHeight > %d + innerHeight && (window.scrolled = false,
		$("#pane").addEventListener("scroll", () => { window.scrolled = true }), $("#pane").scrollTop = %[1]d)`, top))
	b.until(`window.scrolled`)
}

// agree presses a control, and goes on after a question that has each of the words.
func (b browser) agree(selector string, words ...string) {
	b.Helper()
	b.press(selector)
	for _, word := range words {
		b.until(fmt.Sprintf(`text("dialog").includes(%q)`, word))
	}
	b.press("#agree")
}

// until waits for an expression, in which $ finds an element and text gives what it shows.
func (b browser) until(expression string) {
	b.Helper()
	script := `
		const $ = s => document.querySelector(s), all = s => [...document.querySelectorAll(s)];
		const text = s => $(s)?.checkVisibility({visibilityProperty: true}) ? $(s).innerText : "";
		const inSight = s => $(s)?.getBoundingClientRect().top >= 0 && $(s).getBoundingClientRect().bottom <= innerHeight;
		return String(Boolean((` + expression + ")))"
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		holds, err := b.run(script)
		if err == nil && holds == "true" { // an error may be that of a page on its way
			return
		}
	}
	page, err := b.run("return document.body.innerText")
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
	b.until(`$("dialog") || !$("[aria-busy=true], [inert]")`)
	_, err = b.run("if (!window.axe) {" + string(axe) + "\n}; return ''")
	check(b.T, err)
	for _, scheme := range []string{"light", "dark"} {
		b.until(fmt.Sprintf(`document.documentElement.style.colorScheme = %q, window.faults = undefined,
			window.axe.run().then(r => { window.faults = r.violations.map(v => v.id + ": " + v.nodes[0].html).join("\n") })`, scheme))
		b.until(`window.faults !== undefined`)
		if faults := b.value("window.faults"); faults != "" {
			b.Errorf("%s: %s", scheme, faults)
		}
	}
}
