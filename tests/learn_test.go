//go:build unix

package tests

import (
	"regexp"
	"strings"
	"testing"
)

const (
	learnedAnswer = "The relay drops mails over 10 MB, so attachments are sent as links."
	learnedRule   = "Do not commit before the tests have run."
)

var mailLesson = object{"title": "Lost invoice mails", "outcome": "Attachments became links", "records": []object{
	{"question": "Why do some invoice mails never arrive?", "answer": learnedAnswer, "turn": "1", "quote": "The relay drops mails over 10 MB"},
	{"rule": learnedRule, "before": []string{"git commit"}, "turn": "2", "quote": "never commit before the tests"},
}}

// withReader has one conversation, and a reader that gives the mailLesson.
func withReader(t *testing.T) *user {
	u := newUser(t)
	u.Git("init", "-q", "-b", "main")
	u.Run("init")
	talk(u, "mail", "2026-01-10", "main",
		"Some invoice mails never arrive. Why?", "The relay drops mails over 10 MB, and the invoice attachments are larger.",
		"Fix it, and never commit before the tests have run", "Attachments are now links.")
	u.Write("~/reply", mailLesson.String())
	return u.With("MEMORIZE_LEARN_COMMAND=cat > ~/sent; cat ~/reply")
}

func learned(u *user, kind string) string {
	return u.JSON("list", "--learned", "--kind", kind).Get("results.0.id").Str
}

func TestLearnAsksFirstAndItsRulesWaitToBeConfirmed(t *testing.T) {
	u := withReader(t)
	fails(t, u.Try("learn"), "will be sent 1 conversation", "--yes")
	shown := u.JSON("learn", "--dry-run").Get("requests.0.text").Str
	has(t, u.Run("learn", "--yes"), "Lost invoice mails", "learned 1 answer and 1 rule")
	equal(t, u.Read("~/sent"), shown)
	has(t, u.Run("learn", "--yes"), "no conversation of this project is waiting")
	has(t, u.Run("list", "--kind", "session"), "Lost invoice mails", "Attachments became links")
	lacks(t, u.Read(snapshotPath), "relay")

	has(t, u.Prompt("next", "hello"), learnedRule, "learned, not confirmed")
	equal(t, u.HeldUp("next", "git commit -m x"), "")
	u.Serve().Call("update_memory", object{"memory_id": learned(u, "rule"), "pinned": true, "Approve": true})
	u.Serve().Call("add_memory", object{"text": learnedRule, "rule": true, "scope": "personal"})
	lacks(t, u.Run("export", "--format", "markdown"), "git commit")
	equal(t, reasons(u), []string{"new_rule"})
	u.Run("review", "--confirm", learned(u, "rule"))
	has(t, u.HeldUp("next", "git commit -m x"), learnedRule)
}

func TestALearnedAnswerStandsForItsTurnAndIsOfferedForSharing(t *testing.T) {
	u := withReader(t)
	const prompt = "Why does the relay drop the invoice mails with attachments?"
	has(t, later(u, "before", prompt), "attachments are larger")
	u.Run("learn", "--yes")
	block := later(u, "one", prompt)
	has(t, block, learnedAnswer, "learned from ")
	lacks(t, block+u.Prompt("one", prompt+" Again?"), "attachments are larger")
	equal(t, reasons(u), []string{"new_rule"})
	later(u, "two", prompt)
	equal(t, reasons(u), []string{"new_rule", "worth_sharing"})
	has(t, atTerminal(t, u, "n\ny\n", "review"), "never commit before")
	has(t, u.Read(snapshotPath), learnedAnswer, `"learned": {"turns"`)
	equal(t, len(reasons(u)), 0)

	purged := u.Try("forget", "--purge", u.JSON("list", "--kind", "session").Get("results.0.id").Str)
	has(t, purged.Err, learned(u, "qa")+" was learned from that and shared")
	lacks(t, everyFile(u, "~/.memorize-mcp"), learnedRule, learnedAnswer, "Lost invoice mails")
}

func TestAPurgeLeavesNoTitle(t *testing.T) {
	u := withReader(t)
	talk(u, "short", "2026-02-01", "main", "Why so slow?", "An index was missing.")
	u.Write("~/reply", `{"title": "The heron", "records": []}`)
	id := u.JSON("learn", "--yes", "--limit", "1").Get("lessons.0.conversation").Str
	u.Run("forget", "--purge", id)
	lacks(t, everyFile(u, "~/.memorize-mcp"), "heron")
}

func TestAServerLearnsOnlyIfTheUserHasSaidSo(t *testing.T) {
	u := withReader(t)
	u.Write(".memorize/.gitignore", "*")
	u.Write(".memorize/memorize.conf", "MEMORIZE_LEARN=auto")
	has(t, u.Try("doctor").Out, "MEMORIZE_LEARN is ignored", "only when you run")
	u.With("MEMORIZE_LEARN=auto").Serve()
	eventually(t, "the server has learned", func() bool { return learned(u, "qa") != "" })
}

func TestTheUserHearsOnceAWeekOfWhatWaits(t *testing.T) {
	u := withConversations(t)
	notice := func(u *user, session string) string {
		return u.Hook("claude", object{"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": "ok"}).Get("systemMessage").Str
	}
	equal(t, notice(u, "a"), "")
	talk(u, "third", "2026-03-01", "main", "Why so slow?", "An index was missing.")
	equal(t, notice(u.With("MEMORIZE_LEARN=auto"), "b"), "")
	has(t, notice(u, "c"), "3 conversations are waiting")
	equal(t, notice(u, "d"), "")
}

func TestHooksInAReaderKeepStill(t *testing.T) {
	u := newUser(t)
	talk(u.With("MEMORIZE_READER=1"), "reader", "2026-03-01", "main", "Why so slow?", "An index was missing.")
	holds(t, u)
}

func TestDistillCountsTurnsOnlyWhenTheAgentSaysSo(t *testing.T) {
	u := withReader(t)
	talk(u.In("../other"), "other", "2026-03-02", "main", "Another project's", "Indeed.")
	s := u.Serve()
	request := distill(u, s, "")
	equal(t, distill(u, s, ""), request)
	equal(t, strings.HasPrefix(request, u.JSON("learn", "--dry-run").Get("requests.0.text").Str), true)
	lacks(t, request, "Another project's")
	token := regexp.MustCompile(`token "(.*?)"`).FindStringSubmatch(request)[1]
	refused(t, s, "distill", object{"token": token + "0", "reply": mailLesson}, "the token is wrong")
	done := s.Call("distill", object{"token": token, "reply": mailLesson.String()})
	equal(t, done.Get("[records.#,conversations_waiting]").Raw, "[2,0]")
	has(t, s.Call("distill", object{}).Raw, "has been distilled")
	has(t, distill(u, s, done.Get("conversation").Str), "relay drops")

	// The conversation in which that happens does not get the turns a second time.
	talk(u, "distilling", "2026-03-03", "main", request, "I stored one answer.")
	lacks(t, u.JSON("list").Get("results.0.text").Str, "relay")
}
