package ui_test

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"memorize/internal/record"
	"memorize/internal/usecase/edit"
	"memorize/internal/usecase/inject"
	"memorize/internal/usecase/usage"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// These tests are of actions that could do more, or less, than they say.

func TestATurnGoesAloneAndStaysGone(t *testing.T) {
	s := newSite(t)
	id := s.talk("s1", 5)
	second := s.get(id).Turns[1].ID
	b := open(t, s.at("id="+second))
	b.pressed(".turn[aria-current=true] .drop", "Deleted turn 2.")
	b.until(`all(".turn").length == 4`)

	b.press("#delete")
	b.until(`text("dialog").includes("4 turns") && text("dialog").includes("Turn 5: Tidy module 5")`)
	b.audit()
	b.keys(kb.Escape)
	b.until(`!$("dialog") && $("main").ariaBusy == "false" && all(".turn").length == 4 && document.activeElement.id == "delete"`)
	b.agree("#delete", "4 turns")
	b.says("Deleted 4 turns.")

	check(t, b.navigate(s.at("id="+id)))
	b.until(`text("#record .warning").includes("has been deleted") && !text("#pane").includes("memorize restore")`)
	b.audit()
	b.pressed("#restore", "Restored 4 turns")
	b.until(`all(".turn").length == 4 && !text("#record").includes("module 2") && $("#delete")`)

	check(t, b.navigate(s.at("id="+second)))
	b.pressed("#restore", "Restored turn 2")
	b.until(`all(".turn").length == 5`)
	check(t, b.navigate(s.at("id=0123456789abcdef")))
	b.until(`text("#pane .warning").startsWith("No record has that id")`)
}

func TestSharingNamesWhatGoesAlong(t *testing.T) {
	s := newSite(t)
	first := s.add(edit.Draft{Question: "Who may deploy?", Text: "Only the person on call", Private: true})
	second := s.add(edit.Draft{Question: "When may we deploy?", Text: "Before noon", Private: true})
	id := use(s, edit.MergeAll, []edit.Merge{{Sources: []string{first, second}, Text: "Deploy with care"}})[0].ID
	b := open(t, s.at("id="+id))
	b.press("#share")
	b.press("#refuse")
	b.until(`$("main").ariaBusy == "false"`)
	s.holds("personal: Deploy with care", "personal: Who may deploy?\nOnly the person on call", "personal: When may we deploy?\nBefore noon")
	b.agree("#share", "only yours", "Only the person on call", "Before noon")
	b.says("Shared “Who may deploy?”, “When may we deploy?” and “Deploy with care” in .memorize")

	s.commit()
	b.agree("#share", "leaves .memorize", "Before noon")
	b.says("It has been committed")
	b.agree("#offer", "only yours", "Deploy with care")
	b.says("Undid the move")
	s.holds("team: Deploy with care", "team: Who may deploy?\nOnly the person on call", "team: When may we deploy?\nBefore noon")
}

func TestRestoringAVersion(t *testing.T) {
	s := newSite(t)
	s.write("a.go", "one\n")
	s.write("b.go", "two\n")
	id := s.add(edit.Draft{Text: "The client is slow to pay", Files: []string{"a.go"}, Private: true})
	s.update(id, edit.Edit{Text: new("Invoices take time"), Files: []string{"b.go"}})
	s.move(id, view.Team)
	s.update(id, edit.Edit{Pinned: new(true)})
	b := open(t, s.at("id="+id))
	b.agree(".history li:nth-last-child(2) button", "was only yours", "slow to pay")
	b.says("Changed the text and citations of")
	if now := s.get(id); now.Text != "The client is slow to pay" || len(now.Files) != 1 || now.Files[0].Path != "a.go" || !now.Pinned {
		t.Errorf("it is now %s", now.Describe())
	}
	b.pressed("#share", "back out of")
	b.until(`!text("#toast").includes("committed")`)
}

func TestReviewShowsWhatTellsRecordsApart(t *testing.T) {
	s := newSite(t)
	s.add(edit.Draft{Question: "When does the backup run?", Text: "At two every night", Topic: "ops", Scope: "global"})
	s.add(edit.Draft{Question: "When does the backup start?", Text: "At four every night", Topic: "storage"})
	b := open(t, s.at("tab=review"))
	b.until(`text(".card").includes("All your projects") && all(".facts mark").map(m => m.innerText).join() == "ops,storage"`)
	b.press(".card:last-child button")
	b.until(`text("dialog").includes("all your projects")`)
	b.press("#refuse")

	b.press(b.labelled("Merge"))
	b.until(`$("#question")?.value == "When does the backup start?" && text("#editor").includes("goes with its record: “When does the backup run?”")`)
	b.enter("#question", "When does the backup run? Or start?")
	b.enter("#text", "At four")
	b.agree("#save", "all your projects")
	b.says("Deleted “When does the backup run?” from all your projects")
	s.holds("team: When does the backup run? Or start?\nAt four")
}

func TestDeletingWhatNoBranchHoldsCanBeUndone(t *testing.T) {
	s := newSite(t)
	s.add(edit.Draft{Text: "on main"})
	s.commit()
	s.git("checkout", "-qb", "spike")
	s.add(edit.Draft{Text: "found on a spike"})
	s.commit()
	s.holds("team: on main", "team: found on a spike")
	s.git("checkout", "-q", "main")
	s.git("branch", "-qD", "spike")
	b := open(t, s.at("tab=review"))
	b.pressed(b.labelled("Delete"), "Deleted “found on a spike”.")
	b.until(`text("h2") == "Nothing needs a review"`)
	b.pressed("#offer", "Undid the deletion")
	b.until(`text(".case h3").includes("No branch holds it")`)
	s.holds("team: on main")
	b.pressed("#offer", "Redid the deletion")
	b.until(`text("h2") == "Nothing needs a review"`)
}

func TestOnlyCodeThatWasShownIsConfirmed(t *testing.T) {
	s := newSite(t)
	s.write("a.go", "limit := 3\n")
	id := s.add(edit.Draft{Text: "a few tries", Files: []string{"a.go:1"}})
	s.write("a.go", "limit := 5\n")
	b := open(t, s.at("id="+id))
	b.until(`text(".code").includes("limit := 5")`)
	s.blind()
	b.until(`text("#notice").includes("on fire")`)
	s.write("a.go", "limit := 500\n")
	b.pressed("#confirm", "changed again")
	b.until(`text(".code").includes("limit := 500")`)

	b.press("#review")
	b.press(b.labelled("Edit"))
	b.enter("#text", "many tries")
	b.until(`text("#editor .code").includes("limit := 500")`)
	s.write("a.go", "limit := 900\n")
	b.pressed("#save", "changed again")
	b.until(`text("#editor .code").includes("limit := 900")`)
	b.pressed("#save", "Changed the text and citations")
	b.until(`text("h2") == "Nothing needs a review"`)
}

func TestSavingKeepsWhatACommandHasAdded(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"a.go", "b.go", "c.go"} {
		s.write(name, name+"\n")
	}
	id := s.add(edit.Draft{Text: "retry", Files: []string{"a.go"}})
	b := open(t, s.at("id="+id))
	b.press("#edit")
	b.enter("#files", "b.go")
	s.update(id, edit.Edit{Files: []string{"a.go", "c.go"}})
	b.pressed("#save", "Changed the citations")
	b.until(`text("dl").includes("c.go\nb.go") && !text("dl").includes("a.go")`)

	b.press("#edit")
	b.enter("#text", "retry twice")
	s.edit(id, "never retry")
	b.pressed("#save", "Your text is kept")
	b.pressed("#theirs", "Discarded your text")
	b.press("#offer")
	b.until(`$("#text")?.value == "retry twice"`)
}

func TestUnmutingATurnUnmutesItsConversation(t *testing.T) {
	s := newSite(t)
	const asked = "Why does the exporter fail with ERR_BLURRY_INVOICE?"
	id := s.talk("s1", 3, record.Turn{Number: 2, Request: asked, Replies: []string{"ERR_BLURRY_INVOICE means that it was rasterised at 72 dpi."}})
	isInjected := func() bool {
		return use(s, inject.ForPrompt, inject.Prompt{Text: asked, Client: "claude", Conversation: "s2"}).Block != ""
	}
	isInjected()
	s.do(func(w *workspace.Workspace) error {
		_, err := usage.Mute(w, workspace.Refs(id), true)
		return err
	})
	b := open(t, s.at("tab=activity"))
	b.pressed(b.labelled("Unmute its conversation"), "Unmuted the whole conversation")
	if !isInjected() {
		t.Error("it is still muted")
	}
}
