package ui_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"memorize/internal/record"
	"memorize/internal/rule"
	"memorize/internal/usecase/edit"
	"memorize/internal/usecase/inject"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

func TestRulesAreWrittenAndTried(t *testing.T) {
	s := newSite(t)
	s.add(edit.Draft{Text: "Answer in British English", RuleEdit: edit.RuleEdit{IsRule: new(true)}})
	b := open(t, s.at("tab=rules"))
	b.press("#new-rule")
	b.enter("#text", "Open pull requests as drafts")
	b.enter("#before", "gh pr create")
	b.enter("#on", "/etc/passwd")
	b.audit()
	b.pressed("#save", "give a glob")
	b.enter("#on", "")
	b.pressed("#save", "Stored “Open pull requests as drafts”")

	b.enter("#command", "git push && gh pr create --draft")
	b.until(`text("#verdict") == "1 rule would hold it up." && text(".holds").includes("held up 0 commands")`)
	b.press(b.labelled("Edit"))
	b.enter("#unless", "--draft")
	b.pressed("#save", "Changed the triggers")
	b.until(`text("#verdict") == "It would run." && text(".card").includes("complies") && text(".card").includes("--draft")`)
	b.enter("#command", "ls")
	b.until(`text("#verdict").includes("no rule is about it")`)

	_, err := inject.Rules(t.Context(), s.pool, view.Caller{}, inject.RuleCall{Commands: rule.Commands("gh pr create")})
	check(t, err)
	b.until(`text(".card").includes("held up 1 command")`)
	b.audit()
}

func TestWhatWasLearnedIsSettledByKeyboard(t *testing.T) {
	s := newSite(t)
	b := open(t, s.at("tab=learned"))
	b.until(`text("#pane").includes("memorize learn")`)
	turn := s.get(s.talk("s1", 1, record.Turn{Number: 1, Request: "Never force a push here", Replies: []string{"I will not."}})).Turns[0].ID
	for _, r := range []record.Record{
		{Kind: record.QA, Question: "What is this?", Text: "Nonsense"},
		{Kind: record.QA, Question: "Which port?", Text: "80"},
		{Kind: record.QA, Question: "Which database?", Text: "SQLite"},
		{Kind: record.Rule, Text: "Never force a push", Attrs: record.Attrs{Rule: &record.Triggers{Before: []string{"git push --force"}}}},
	} {
		s.learn(r, turn)
	}
	b.until(`text("h2") == "4 learned records, 4 not confirmed" && text(".source").includes("Never force a push here")`)
	b.until(`$(".card").offsetTop == $(".source").offsetTop`)
	b.audit()
	b.keys(kb.ArrowDown + strings.Repeat(kb.ArrowUp, 4) + "c")
	b.says("Confirmed “Never force a push”")
	b.keys("s")
	b.says("Shared “Which database?”")
	b.keys("e")
	b.enter("#text", "8080")
	b.pressed("#save", "Changed the text of “Which port?”. Confirmed")
	b.keys("d")
	b.says("Deleted “What is this?”")
	b.until(`text("h2") == "3 learned records, 0 not confirmed"`)
	s.holds("personal: Never force a push", "team: Which database?\nSQLite", "personal: Which port?\n8080",
		"personal: User: Never force a push here\n\nAssistant: I will not.")
}

func TestTheTimelineAndRemovedNames(t *testing.T) {
	s := newSite(t)
	s.write("store.go", "package a\n\nfunc openLegacyStore() {}\n")
	s.commit()
	friday := time.Date(2026, 3, 6, 12, 0, 0, 0, time.Local)
	reply := []string{"The store is opened by openLegacyStore, which now waits for the lock."}
	s.talk("s1", 1, record.Turn{Number: 1, Request: "Fix the lock", Replies: reply, At: friday, Branch: "locks", Files: []string{"store.go"}})
	s.talk("s2", 1, record.Turn{Number: 1, Request: "Write the manual", Replies: []string{"Done."}, At: friday.AddDate(0, 0, 3), Branch: "main"})
	note := s.add(edit.Draft{Text: "Call openLegacyStore first"})
	t.Setenv("GIT_AUTHOR_DATE", time.Now().Add(time.Minute).Format(time.RFC3339))
	s.write("store.go", "package a\n")
	s.commit()
	commit := use(s, func(w *workspace.Workspace, name string) (string, error) {
		return w.Removed().In(name)[0].Commit[:7], nil
	}, "openLegacyStore")
	removal := `.includes("openLegacyStore was removed in ` + commit + `")`

	b := open(t, s.at("tab=timeline"))
	b.until(`all(".day h3, .day h4").map(h => h.innerText).join() == "2026-03-09 Monday,main,2026-03-06 Friday,locks"`)
	b.until(`["Fix the lock", "waits for the lock", "store.go"].every(s => text(".day:last-child").includes(s)) && text(".removed")` + removal)
	b.audit()
	b.enter("#until", "2026-03-08")
	b.until(`all(".day").length == 1 && text(".day h4") == "locks"`)
	b.enter("#until", "")
	b.until(`all(".day").length == 2`)
	b.press(".day:last-child h4 a")
	b.until(`all(".day").length == 1 && text("h2") == "Conversations on locks"`)
	b.press(".day .row")
	b.until(`text(".turn")` + removal)

	check(t, b.navigate(s.at("id="+note)))
	b.until(`text(".code")` + removal)
	b.pressed("#confirm", "Confirmed")
	b.until(`!$("#confirm")`)
}

func TestALearnedKeyActsOnlyOnTheRecordInSight(t *testing.T) {
	s := newSite(t)
	turn := s.get(s.talk("s1", 1)).Turns[0].ID
	for i := range 12 {
		s.learn(record.Record{Kind: record.QA, Question: fmt.Sprint("Question ", i), Text: "Yes"}, turn)
	}
	b := open(t, s.at("tab=learned"))
	b.until(`document.activeElement.matches(".lesson")`)
	b.keys(kb.ArrowDown + kb.ArrowDown)
	use(s, edit.Delete, workspace.Refs(b.value(`new URL(document.querySelector(".lesson a").href).searchParams.get("id")`)))
	b.until(`all(".lesson").length == 11`)
	b.keys("s")
	b.says("Shared “Question 9”")
	b.scrollPane(700)
	b.keys("d")
	b.until(`document.activeElement.getBoundingClientRect().bottom > 0 && $("main").ariaBusy != "true"`)
	b.until(`text("#toast").includes("Shared") && all(".lesson").length == 11`)
}

func TestAConversationIsSplitByDayAndBranchAndPinnedByTurn(t *testing.T) {
	s := newSite(t)
	friday := time.Date(2026, 3, 6, 12, 0, 0, 0, time.Local)
	s.talk("s1", 3,
		record.Turn{Number: 1, Request: "Fix the lock", Replies: []string{"The lock waits now."}, At: friday, Branch: "locks"},
		record.Turn{Number: 2, Request: "Merge it", Replies: []string{"It is merged."}, At: friday.Add(time.Hour), Branch: "main"},
		record.Turn{Number: 3, Request: "Release it", Replies: []string{"It is out."}, At: friday.AddDate(0, 0, 3), Branch: "main"})
	b := open(t, s.at("tab=timeline"))
	b.until(`all(".day h4, .day .excerpt").map(h => h.innerText).join() == "main,It is out.,main,It is merged.,locks,The lock waits now."`)
	b.press(".day:last-child .row")
	b.pressed(".turn[aria-current=true] .pin", "Pinned turn 2")
}
