package ui_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"memorize/internal/usecase/edit"
	"memorize/internal/view"
	"memorize/internal/workspace"

	"github.com/chromedp/chromedp/kb"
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
	s.add(edit.Draft{Text: "a later change"})
	b.doubleClick("#offer", "Undid the deletion of “Filler")
	b.until(`text("#offer") == "Redo" && text("#total") == "3 records"`)
	s.holds("team: Filler 0", "team: Filler 1", "team: a later change")
	b.pressed("#offer", "Redid the deletion")
	b.until(`text("#total") == "2 records"`)

	_, _, err := workspace.Call(t.Context(), s.pool, view.Caller{Projects: []string{"example.com/payroll"}}, edit.Add, edit.Draft{Text: "of another project"})
	check(t, err)
	b.pressed("#undo", "the addition of “of another project”, in another project, example.com/payroll")
	b.until(`text("#total") == "3 records"`)
	use(s, edit.Undo, workspace.Ref{})
	b.pressed("#offer", "taken back already")
	b.until(`text("#total") == "2 records"`)
}

func TestAnotherChangeIsNotOverwritten(t *testing.T) {
	s := newSite(t)
	id := s.add(edit.Draft{Text: "wait 15 minutes"})
	b := open(t, s.address)
	b.press("#rows a")
	b.press("#edit")
	b.enter("#text", "wait 30 minutes")
	s.edit(id, "wait 45 minutes")
	b.pressed("#save", "Not saved")
	b.until(`text("#conflict del mark") == "45" && text("#conflict ins mark") == "30"`)
	b.audit()
	s.holds("team: wait 45 minutes")
	b.pressed("#mine", "Changed the ")
	b.until(`text(".markdown") == "wait 30 minutes"`)

	s.blind()
	b.until(`text("#notice").includes("on fire")`)
	s.edit(id, "wait an hour")
	b.pressed("#delete", "nothing was done")
	s.holds("team: wait an hour")

	b.press("#edit")
	b.enter("#text", "wait a day")
	use(s, edit.Delete, workspace.Refs(id))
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
	b.reload()
	isBack()

	b.until(`!Object.keys(localStorage).some(key => key.startsWith("unsent"))`)
	s.server.Close()
	b.until(`text("#notice").includes("lost its server")`)
	s.start()
	check(t, b.navigate(s.address))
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

func TestTypingOutlastsTheRecoveryOfDrafts(t *testing.T) {
	s := newSite(t)
	s.before.Store(new(func(route string) bool { return route != "drafts" }))
	b := open(t, s.address)
	b.press("#new")
	b.keys("half")
	b.until(`!Object.keys(localStorage).some(key => key.startsWith("unsent"))`)
	asked, release := make(chan bool), make(chan bool)
	s.before.Store(new(func(route string) bool {
		if route == "drafts" {
			asked <- true
			<-release
		}
		return route != "draft"
	}))
	<-asked
	b.keys(" a thought")
	close(release)
	b.until(`!text("#notice").includes("on fire")`)
	b.keys("!")
	b.until(`$("#question").value == "half a thought!"`)
}

func TestEveryFieldCanBeChangedAndRestored(t *testing.T) {
	s := newSite(t)
	s.write("a.go", "one\n")
	s.write("b.go", "two\n")
	s.add(edit.Draft{Question: "Which database?", Text: "We use Postgres 16", Topic: "PostgreSQL", Files: []string{"a.go"}})
	s.write("a.go", "changed\n")
	b := open(t, s.address)
	b.press("#rows a")
	b.press("#edit")
	b.enter("#files", "a.go\nb.go:1")
	b.pressed("#save", "Changed the ")
	b.until(`text("dl").includes("b.go:1") && text("#record .warning").includes("a.go has changed")`)
	b.press("#edit")
	for _, field := range []string{"#question", "#topic", "#files"} {
		b.enter(field, "")
	}
	b.pressed("#save", "Changed the ")
	s.holds("team: We use Postgres 16")
	b.until(`!text("dl").includes(".go") && text("#record .meta").includes("general")`)
	b.until(`["Q: Which database?", "Topic: PostgreSQL"].every(line => all(".history del").some(d => d.innerText.includes(line)))`)
	b.audit()
	b.pressed(b.labelled("Restore the version before this"), "Changed the question, topic and citations of")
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
	s.add(edit.Draft{Text: "twin"})
	s.add(edit.Draft{Text: "twin", Scope: "global"})
	b := open(t, s.address)
	b.until(`all("#rows li").length == 2`)
	b.enter("#search", "twin")
	b.until(`text("#total") == "2 matches"`)
	b.press(`#rows a[href*="in=personal"]`)
	b.until(`text("dl").includes("Only on this machine")`)
	b.press("#edit")
	b.enter("#text", "private twin")
	b.pressed("#save", "Changed the ")
	s.holds("team: twin", "personal: private twin")
	b.agree("#share", "all your projects")
	b.says("Shared “private twin” in .memorize/memorize_data.json")
	s.holds("team: twin", "team: private twin")
	b.pressed("#share", "back out of .memorize/memorize_data.json, for all your projects")
	s.holds("team: twin", "personal: private twin")

	b.press("#new")
	b.enter("#text", "mine")
	b.until(`text("fieldset").includes("memorize_data.json") && ($("#personal").click(), true)`)
	b.pressed("#save", "for you alone")
	s.holds("team: twin", "personal: private twin", "personal: mine")
}

func TestPrivateTextIsNotSharedUnasked(t *testing.T) {
	s := newSite(t)
	id := s.add(edit.Draft{Text: "The backup runs at two every night", Private: true})
	b := open(t, s.address)
	b.press("#rows a")
	b.pressed("#share", "Shared")
	b.pressed("#offer", "Undid the move")
	b.until(`text("#share") == "Share with the team" && !$("#record .warning")`)

	b.press("#edit")
	b.enter("#text", "The backup runs at four every night")
	s.move(id, view.Team)
	b.pressed("#save", "Not saved")
	b.until(`text("#conflict").includes("shares your text") && text("#mine").endsWith("for the team")`)
	b.pressed("#both", "for you alone")
	s.holds("team: The backup runs at two every night", "personal: The backup runs at four every night")

	b.press("#review")
	b.press(b.labelled("Merge"))
	b.until(`text("#editor .warning").includes("only yours")`)
	b.enter("#text", "It runs twice")
	s.edit(id, "The backup runs at one")
	b.pressed("#save", "Not saved")
	b.until(`text("#conflict del").includes("at one")`)
	b.pressed("#mine", "for the team")
	s.holds("team: It runs twice")

	b.press("#records")
	b.until(`text("#total") == "1 record"`)
	b.press("#rows a")
	b.until(`text(".markdown") == "It runs twice" && !$("[inert]")`)
	b.press("#edit")
	b.enter("#text", "It runs thrice")
	s.move(id, view.Personal)
	b.pressed("#save", "Not saved")
	b.pressed("#both", "for you alone")
	s.holds("personal: It runs twice", "personal: It runs thrice")
}

func TestKeepBothStoresWhatTheConflictShowed(t *testing.T) {
	s := newSite(t)
	id := s.add(edit.Draft{Question: "How long?", Text: "outdated", Scope: "global"})
	b := open(t, s.address)
	b.press("#rows a")
	b.press("#edit")
	b.enter("#question", "How soon?")
	b.keys(kb.Escape)
	s.edit(id, "corrected")
	b.until(`text(".markdown") == "corrected"`)
	b.press("#edit")
	b.until(`$("#question")?.value == "How soon?"`)
	b.pressed("#save", "Not saved")
	b.pressed("#both", "Stored")
	s.holds("personal: How long?\ncorrected", "personal: How soon?\ncorrected")
	b.until(`text("h2") == "How soon?" && text("dl").includes("for all your projects")`)
}

func TestADraftOutlivesAnotherTabAndAFailedRequest(t *testing.T) {
	s := newSite(t)
	s.fill(1)
	b := open(t, s.address)
	other := b.openTab(s.address)
	other.until(`text("#rows")`)
	const isSent = `!Object.keys(localStorage).some(key => key.startsWith("unsent"))`
	for tab, typed := range map[*browser]string{&b: "Use ghp_" + strings.Repeat("a1B2c3", 6), &other: "dropped"} {
		tab.until(`$("#new")?.click(), $("#text")`)
		tab.enter("#text", typed)
	}
	other.until(`$("#cancel")?.click(), !$("#editor") && ` + isSent)
	check(t, other.close())

	var asked atomic.Int32
	s.before.Store(new(func(route string) bool { return route != "drafts" || asked.Add(1) > 1 }))
	b.reload()
	b.until(`$("#text")?.value == "Use [REDACTED]" && text("#editor .warning").includes("was replaced")`)
}

func TestTypingGoesOnWhileAnotherChangeIsSent(t *testing.T) {
	s := newSite(t)
	s.fill(1)
	b := open(t, s.address)
	release := make(chan bool)
	defer close(release)
	s.before.Store(new(func(route string) bool { return route != "settle" || <-release }))
	b.press("#rows a")
	b.press("#pin")
	b.press("#new")
	b.keys("abc")
	b.until(`$("#question").value == "abc" && $("main").ariaBusy == "true"`)
}

func TestThePlaceAndTheUndoAreKept(t *testing.T) {
	s := newSite(t)
	s.add(edit.Draft{Text: strings.Repeat("A long paragraph.\n\n", 200)})
	s.fill(45)
	b := open(t, strings.Replace(s.address, "#", "?edit=constructor#", 1))
	b.press("#rows li:last-child a")
	b.scrollPane(900)
	b.press("#edit")
	b.press("#cancel")
	b.until(`$(".markdown") && $("#pane").scrollTop == 900`)
	b.press("#review")
	b.press("#records")
	b.pressed("#delete", "Deleted")
	b.keys(kb.ArrowDown)
	b.until(`document.activeElement.matches(".row") && $("#browse .scroller").scrollTop > 1000`)

	b.until(`window.real = fetch, window.fetch = () => Promise.reject()`)
	b.pressed("#offer", "You can still undo the deletion")
	b.until(`window.fetch = window.real`)
	b.pressed("#offer", "Undid the deletion")
	b.until(`text("#total") == "46 records" && !text("#notice")`)
}
