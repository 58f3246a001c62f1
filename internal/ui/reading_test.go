package ui_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"memorize/internal/record"
	"memorize/internal/usecase/edit"
	"memorize/internal/usecase/inject"
)

func TestStoredTextStaysText(t *testing.T) {
	s := newSite(t)
	var requests atomic.Int32
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer outside.Close()
	markup := `<img src="` + outside.URL + `" onerror="window.ran=1"><script>window.ran=1</script>`
	text := markup + "\n\n__init__.py 2**8 2**9, ![p](" + outside.URL + ") [a](javascript:window.ran=1) **bold**\n| a |\n|-|\n| b |"
	s.add(edit.Draft{Question: markup, Topic: markup, Text: text})
	b := open(t, s.address)
	b.press("#rows a")
	b.until(`["<script>", "__init__.py 2**8 2**9", "![p]("].every(s => text(".markdown").includes(s)) && text("#record h2").includes("<img")`)
	b.until(`text(".markdown strong") == "**bold**" && text(".markdown td") == "b"`)
	b.until(`!window.ran && !$("main img, main script, a[href^=javascript]") && !location.hash`)
	b.until(`text("#record .meta").includes(text("#rows .meta").match(/\d{4}-\d\d-\d\d/)[0])`)
	b.press("#raw")
	b.until(fmt.Sprintf(`$(".raw")?.textContent == %q`, text))
	b.until(`navigator.clipboard.writeText = async text => { window.copied = text }`)
	b.pressed("#copy", "Copied")
	b.until(fmt.Sprintf(`window.copied == %q`, text))
	b.until(`performance.getEntriesByType("resource").every(r => r.name.startsWith(location.origin))`)
	if requests.Load() > 0 {
		t.Error("the page asked another server")
	}
}

func TestSearchAndFiltersSayWhatTheyShow(t *testing.T) {
	s := newSite(t)
	b := open(t, s.address)
	b.until(`text("#none").includes("memorize install") && text("#none").includes("memorize import")`)
	b.audit()
	s.fill(60)
	id := s.add(edit.Draft{Question: "The automobile will not start", Text: "Charge the batteries", Topic: "cars"})
	b.until(`/^5[01] of 61 records$/.test(text("#total"))`) // 51 if the page looked between the two changes
	b.press("#more")
	b.until(`text("#total") == "61 records"`)
	b.enter("#kinds", "qa")
	b.until(`text("#total") == "1 record" && $("#topics").textContent == "All topicscars (1)"`)
	b.until(`$("#kinds").textContent.includes("Note (60)")`)
	b.enter("#search", "filler")
	b.until(`text("#total") == "0 matches" && $("#kinds").selectedOptions[0].text == "Answer"`)
	b.enter("#kinds", "note")
	b.until(`text("#total") == "50 of 60 matches"`)
	b.press("#more")
	b.until(`all("#rows li").length == 60`)
	b.press("#clear")
	b.until(`$("#search").value == "" && $("#kinds").value == ""`)

	b.enter("#search", "zzqxv")
	b.until(`text("#none") == "Nothing matches." && text("#weak").includes("weak match")`)
	b.enter("#search", "my car needs a battery")
	b.until(`text("#rows mark") == "batteries" && text("#total") == "1 match"`)
	b.audit()
	b.enter("#search", id[:8])
	b.until(`text("#rows").includes("automobile") && !$("#weak")`)

	s.before.Store(new(func(route string) bool { return route != "list" }))
	b.press("#clear")
	b.until(`text("#browse").includes("on fire") && !$("#rows")`)
	s.before.Store(nil)
	b.press(b.labelled("Try again"))
	b.until(`all("#rows li").length == 61`)
}

func TestTheAddressHoldsTheView(t *testing.T) {
	s := newSite(t)
	s.fill(3)
	b := open(t, s.address)
	b.enter("#search", "filler")
	b.enter("#topics", "filler")
	b.until(`text("#total") == "3 matches" && ($("#search").focus(), true)`)
	b.keys(strings.Repeat(kb.Tab, 6) + kb.ArrowDown + kb.Enter)
	const isOpen = `text(".markdown").includes("Filler") && $("#search").value == "filler" && $("#topics").value == "filler"`
	b.until(isOpen)
	b.keys(strings.Repeat(kb.Tab, 2))
	b.until(`document.activeElement.id == "edit"`)
	address := b.value("location.href")
	if _, token, _ := strings.Cut(s.address, "#"); strings.Contains(address, token) {
		t.Error("the address has the token")
	}
	b.until(`history.back(), true`)
	b.until(`!$("#record") && $("#topics").value == "filler"`)

	b.openTab(address).until(isOpen)
}

func TestEveryWidthBeginsAtTheTop(t *testing.T) {
	s := newSite(t)
	s.add(edit.Draft{Text: strings.Repeat("A long paragraph of filler.\n\n", 200)})
	s.fill(40)
	b := open(t, s.address)
	check(t, b.resize(420, 700))
	b.until(`all("#rows li").length == 41 && ($("#browse .scroller").scrollTop = 2000)`)
	b.press("#rows li:last-child a")
	b.until(`text("#edit") && $("#pane").scrollTop == 0 && !text("#rows") && document.documentElement.scrollWidth <= innerWidth`)
	b.audit()
	b.press("#back")
	b.until(`text("#rows") && !text("#pane") && $("#browse .scroller").scrollTop > 1000`)
	b.enter("#search", "filler")
	b.until(`text("#total") == "41 matches" && $("#browse .scroller").scrollTop == 0`)
	check(t, b.resize(920, 700))
	b.press("#rows a")
	b.until(`$(".markdown")?.offsetWidth > 500`)
}

func TestChangesAppearWithoutMovingTheReader(t *testing.T) {
	s := newSite(t)
	long := strings.Repeat("A paragraph.\n\n", 200)
	id := s.add(edit.Draft{Text: long})
	s.fill(45)
	b := open(t, s.address)
	b.press("#rows li:last-child a")
	b.until(`$(".markdown") && ($("#pane").scrollTop = 900, window.row = all("#rows li")[20], row.scrollIntoView(), window.y = row.getBoundingClientRect().top)`)
	s.fill(80)
	s.edit(id, long+"The end.")
	b.until(`text("#total") == "81 records" && text(".markdown").endsWith("The end.") && text("#record").includes("changed just now")`)
	b.until(`Math.abs(row.getBoundingClientRect().top - y) < 2 && $("#pane").scrollTop >= 900`)
}

func TestAConversationOpensAtTheTurnThatMatched(t *testing.T) {
	s := newSite(t)
	replies := []string{"Let me look.", strings.Repeat("Nothing here.\n\n", 100) + "The invoices are blurry at 72 dpi.", "Anything else?"}
	s.talk("s1", 30, record.Turn{Number: 21, Request: "What is wrong\nwith the printouts?", Replies: replies})
	b := open(t, s.address)
	b.enter("#search", "blurry invoices")
	b.until(`text("#total") == "1 match"`)
	b.press("#rows a")
	b.until(`all(".turn").length == 30 && text(".turn[aria-current=true] [data-match]").includes("72 dpi") && inSight("[data-match]")`)
	b.audit()
	check(t, b.resize(420, 700))
	b.until(`$("#pane").scrollTop > 2000 && ["#back", "#mute", "#delete"].every(inSight)`)
	b.press(".said:has([data-match]) button:last-child")
	b.pressed("#save", "for you alone")
	b.until(`text("#record h2") == "What is wrong\nwith the printouts?" && text(".markdown").endsWith("blurry at 72 dpi.")`)
}

func TestTheReviewQueue(t *testing.T) {
	s := newSite(t)
	s.write(".memorize/memorize_data.json", `{"version": 1, "qa_records": [
		{"question": "How long?", "answer": "wait 30 minutes", "replaces": "0123456789abcdef", "created_at": "2026-01-01"},
		{"question": "How long?", "answer": "wait 45 minutes", "replaces": "0123456789abcdef", "created_at": "2026-01-02"}]}`)
	s.write("a.go", "limit := 3\n")
	s.add(edit.Draft{Text: "three tries", Files: []string{"a.go:1"}})
	s.write("a.go", "limit := 5\n")
	s.add(edit.Draft{Text: "The backup runs at two every night"})
	s.add(edit.Draft{Text: "The backup runs at four every night"})
	b := open(t, s.address)
	b.press("#review")
	b.until(`text("h2") == "3 cases to review" && all(".card mark").slice(0, 2).map(m => m.innerText).join() == "30,45"`)
	b.until(`all(".card")[0].offsetTop == all(".card")[1].offsetTop && text(".code").includes("limit := 5")`)
	b.audit()
	b.pressed(b.labelled("Keep only this"), "Deleted “How long?” from .memorize")
	b.press(b.labelled("Merge"))
	b.enter("#text", "The backup runs twice")
	b.pressed("#save", "Merged")
	b.pressed(b.labelled("Still true"), "Confirmed")
	b.until(`text("h2") == "Nothing needs a review"`)
	s.holds("team: How long?\nwait 30 minutes", "team: three tries", "team: The backup runs twice")
}

func TestActivityAndReasons(t *testing.T) {
	s := newSite(t)
	s.add(edit.Draft{Question: "Which Go version do we use?", Text: "1.26"})
	s.add(edit.Draft{Question: "Which linter do we use for Go?", Text: "golangci-lint"})
	s.add(edit.Draft{Text: "Answer in British English", Pinned: true})
	b := open(t, s.address)
	b.press("#try")
	b.enter("#prompt", "What version of the compiler is used?")
	b.until(`$("#first").checked || ($("#first").click(), false)`)
	const verdicts = `all("#explained .row").map(row => row.innerText.replace(/\s+/g, " "))`
	b.until(verdicts + `.some(v => /^In Answer in British.*what is pinned/.test(v))`)
	b.until(verdicts + `.some(v => /^Out Which linter.*has \d+% of the evidence that it needs/.test(v))`)
	b.audit()

	b.press("#activity")
	b.until(`text("#pane").includes("Nothing yet")`)
	prompt := inject.Prompt{Text: "Which Go version do we use?", Client: "claude", Conversation: "s1", Limit: new(1)}
	use(s, inject.ForPrompt, prompt)
	b.until(`text(".case h3").includes("claude s1") && text(".given").includes("Which Go version") && text(".chart li:last-child").startsWith("1")`)
	b.audit()
	b.pressed(".given button", "Muted")
	b.until(`text(".given button") == "Unmute"`)
	if again := use(s, inject.ForPrompt, prompt); strings.Contains(again.Block, "1.26") {
		t.Errorf("a muted record was injected: %s", again.Block)
	}
}
