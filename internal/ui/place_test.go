package ui_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"memorize/internal/usecase/edit"
	"memorize/internal/usecase/inject"
)

// These tests are of the reader's place, and of text that has been typed.

func TestAReloadAndBackKeepTheList(t *testing.T) {
	s := newSite(t)
	s.fill(210)
	b := open(t, s.address)
	for shown := 50; shown < 200; shown += 50 {
		b.press("#more")
		b.until(fmt.Sprintf(`document.activeElement == all("#rows a")[%d]`, shown))
	}
	b.keys(strings.Repeat(kb.ArrowDown, 20) + kb.Enter)
	const isThere = `$("#rows li:nth-child(171) [aria-current=true]") && inSight("#rows [aria-current=true]")`
	b.until(`$("#rows li:nth-child(171) [aria-current=true]") && $(".markdown")`)
	b.keys(kb.ArrowUp + kb.ArrowUp + kb.Tab)
	b.until(`document.activeElement.id == "pane"`)
	b.until(`$("#rows [aria-current=true]").scrollIntoView({block: "center"}), window.settled = false,
		requestAnimationFrame(() => requestAnimationFrame(() => { window.settled = true }))`)
	b.until(`window.settled`)
	b.reload()
	b.until(isThere)
	b.enter("#search", "filler")
	b.until(`text("#total").includes("matches")`)
	b.until(`history.back(), true`)
	b.until(`$("#search").value == "" && ` + isThere)
}

func TestEachViewKeepsItsPlace(t *testing.T) {
	s := newSite(t)
	filler := strings.Repeat("A long paragraph.\n\n", 150)
	s.add(edit.Draft{Text: filler + "The printer needs a ribbon.\n\n" + filler})
	s.add(edit.Draft{Question: "Which Go version?", Text: "1.26"})
	for i := range 20 {
		use(s, inject.ForPrompt, inject.Prompt{Text: "Which Go version?", Client: "claude", Conversation: fmt.Sprint(i)})
	}
	b := open(t, s.at("q=printer+ribbon"))
	b.press("#rows a")
	b.until(`text("[data-match]") == "The printer needs a ribbon." && inSight("[data-match]")`)
	b.scrollPane(900)
	b.reload()
	b.until(`$(".markdown") && $("#pane").scrollTop == 900`)

	b.press("#try")
	b.enter("#prompt", "Who feeds the office cat?")
	b.until(`/^Nothing. The closest record has \d+% of the evidence/.test(text("#nothing"))`)
	b.enter("#prompt", "ok")
	b.press("#activity")
	b.scrollPane(700)
	b.press("#records")
	b.until(`$(".markdown") && $("#pane").scrollTop == 900 && (history.back(), true)`)
	b.until(`$(".given") && $("#pane").scrollTop == 700`)
	b.reload()
	b.until(`$(".given") && $("#pane").scrollTop == 700`)
	b.press("#try")
	b.until(`$("#prompt")?.value == "ok" && text("#nothing").includes("only says to go on")`)
}

func TestEachEditorHasADraftOfItsOwn(t *testing.T) {
	s := newSite(t)
	id := s.add(edit.Draft{Text: "wait"})
	b := open(t, s.at("id="+id))
	b.press("#edit")
	b.enter("#text", "wait for the lock")
	b.until(`!Object.keys(localStorage).some(key => key.startsWith("unsent"))`)

	other := b.openTab(b.value("location.href"))
	other.until(`$("#text")?.value == "wait"`)
	other.enter("#topic", "locks")
	other.pressed("#save", "Changed the topic")
	b.reload()
	b.until(`$("#text")?.value == "wait for the lock"`)
}

func TestNoCountIsGivenPastTheMatchesThatWereRead(t *testing.T) {
	s := newSite(t)
	s.fill(210)
	s.add(edit.Draft{Text: "The plasterer wants more sand, lime, water and a little filler for the wall", Topic: "walls"})
	b := open(t, s.at("q=filler"))
	b.until(`text("#total").includes("there may be more") && [...$("#topics").options].map(o => o.text).join() == "All topics,filler,walls"`)
	b.enter("#topics", "walls")
	b.until(`text("#total") == "1 match"`)
}
