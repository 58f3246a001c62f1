package ui_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"memorize/internal/memory"
)

func TestAnUndoReversesOnlyWhatItNames(t *testing.T) {
	s := newSite(t)
	s.fill(2)
	b := open(t, s.address)
	b.press("#rows a")
	b.press("#edit")
	b.pressed("#save", "Nothing was changed")
	b.until(`!$("#offer")`)

	b.pressed("#delete", "Deleted")
	s.add(memory.Draft{Text: "a later change"})
	b.doubleClick("#offer", "Undid the deletion of “Filler")
	b.until(`text("#offer") == "Redo" && text("#total") == "3 records"`)
	s.holds("team: Filler 0", "team: Filler 1", "team: a later change")
	b.pressed("#offer", "Redid the deletion")
	b.until(`text("#total") == "2 records"`)

	_, err := s.In([]string{"example.com/payroll"}).Add(t.Context(), memory.Draft{Text: "of another project"})
	check(t, err)
	b.pressed("#undo", "the addition of “of another project”, in another project, example.com/payroll")
	b.until(`text("#total") == "3 records"`)
	_, err = s.Undo(t.Context(), "")
	check(t, err)
	b.pressed("#offer", "taken back already")
	b.until(`text("#total") == "2 records"`)
}

func TestAnotherChangeIsNotOverwritten(t *testing.T) {
	s := newSite(t)
	id := s.add(memory.Draft{Text: "wait 15 minutes"})
	b := open(t, s.address)
	b.press("#rows a")
	b.press("#edit")
	b.enter("#text", "wait 30 minutes")
	s.edit(id, "wait 45 minutes")
	b.pressed("#save", "Not saved")
	b.until(`text("#conflict del mark") == "45" && text("#conflict ins mark") == "30"`)
	b.audit()
	s.holds("team: wait 45 minutes")
	b.pressed("#mine", "Saved")
	b.until(`text(".markdown") == "wait 30 minutes"`)

	s.blind()
	b.until(`text("#notice").includes("on fire")`)
	s.edit(id, "wait an hour")
	b.pressed("#delete", "nothing was done")
	s.holds("team: wait an hour")

	b.press("#edit")
	b.enter("#text", "wait a day")
	_, err := s.Delete(t.Context(), id)
	check(t, err)
	b.pressed("#save", "Not saved")
	b.keys(kb.Escape)
	b.until(`!$("#editor") && text("#record").includes("has been deleted")`)
	b.press(".draft")
	b.press("#save")
	b.until(`text("#conflict").includes("was deleted") && $("main").ariaBusy == "false"`)
	b.pressed("#both", "Stored")
	s.holds("team: wait a day")
}

func TestADraftComesBack(t *testing.T) {
	s := newSite(t)
	s.fill(1)
	b := open(t, s.address)
	isBack := func() { t.Helper(); b.until(`$("#question")?.value == "half a thought"`) }
	b.press("#new")
	b.keys("half a thought")
	b.press("#rows a")
	b.press("#new")
	isBack()
	b.keys(kb.Escape)
	b.until(`!$("#editor")`)
	b.press(".draft")
	b.until(`window.old = true, location.reload(), true`)
	b.until(`!window.old`)
	isBack()

	b.until(`!Object.keys(localStorage).some(key => key.startsWith("unsent"))`)
	s.server.Close()
	b.until(`text("#notice").includes("lost its server")`)
	s.start()
	b.do(chromedp.Navigate(s.address))
	b.press(".draft")
	isBack()

	// A slow reply and a double click still show the outcome, once.
	arrived, release := make(chan bool), make(chan bool)
	s.before.Store(new(func(route string) bool {
		if route == "add" {
			arrived <- true
			<-release
		}
		return true
	}))
	b.enter("#text", "Use ghp_"+strings.Repeat("a1B2c3", 6))
	b.press("#save")
	<-arrived
	b.keys(kb.Enter)
	b.press("#rows a")
	close(release)
	b.says("Secrets were replaced")
	b.until(`text(".markdown") == "Filler 0" && !$(".draft")`)
	s.holds("team: Filler 0", "team: half a thought\nUse [REDACTED]")
}

func TestEveryFieldCanBeChangedAndRestored(t *testing.T) {
	s := newSite(t)
	s.write("a.go", "one\n")
	s.write("b.go", "two\n")
	s.add(memory.Draft{Question: "Which database?", Text: "We use Postgres 16", Topic: "PostgreSQL", Files: []string{"a.go"}})
	s.write("a.go", "changed\n")
	b := open(t, s.address)
	b.press("#rows a")
	b.press("#edit")
	b.enter("#files", "a.go\nb.go:1")
	b.pressed("#save", "Saved")
	b.until(`text("dl").includes("b.go:1") && text("#record .warning").includes("a.go has changed")`)
	b.press("#edit")
	for _, field := range []string{"#question", "#topic", "#files"} {
		b.enter(field, "")
	}
	b.pressed("#save", "Saved")
	s.holds("team: We use Postgres 16")
	b.until(`!text("dl").includes(".go") && text("#record .meta").includes("general")`)
	b.until(`["Q: Which database?", "Topic: PostgreSQL"].every(line => all(".history del").some(d => d.innerText.includes(line)))`)
	b.audit()
	b.pressed(b.labelled("Restore the version before this"), "Restored")
	s.holds("team: Which database?\nWe use Postgres 16")

	b.press("#new")
	b.enter("#text", "The database we use is Postgres 17")
	b.enter("#topic", "Postgres")
	b.audit()
	b.pressed("#save", "Its topic is “PostgreSQL”, not “Postgres”")
	b.says("Similar, and still stored: Which database?")
}

func TestOneTextInTwoStoresIsTwoRecords(t *testing.T) {
	s := newSite(t)
	s.add(memory.Draft{Text: "twin"})
	s.add(memory.Draft{Text: "twin", Scope: "global"})
	b := open(t, s.address)
	b.until(`all("#rows li").length == 2`)
	b.enter("#search", "twin")
	b.until(`text("#total") == "2 matches"`)
	b.press(`#rows a[href*="in=personal"]`)
	b.until(`text("dl").includes("Only on this machine")`)
	b.press("#edit")
	b.enter("#text", "private twin")
	b.pressed("#save", "Saved")
	s.holds("team: twin", "personal: private twin")
	b.pressed("#share", "it is in .memorize/memorize_data.json")
	s.holds("team: twin", "team: private twin")
	b.pressed("#share", "Taken back")
	s.holds("team: twin", "personal: private twin")

	b.press("#new")
	b.enter("#text", "mine")
	b.until(`text("fieldset").includes("memorize_data.json") && ($("#personal").click(), true)`)
	b.pressed("#save", "for you alone")
	s.holds("team: twin", "personal: private twin", "personal: mine")
}
