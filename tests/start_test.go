//go:build unix

package tests

import (
	"fmt"
	"testing"
)

// newcomer has a conversation in the project, an agent's instructions, a stale copy of those, and a decision record.
func newcomer(t *testing.T) *user {
	u := newUser(t)
	u.Git("init", "-q", "-b", "main")
	more := object{"sessionId": "mail", "timestamp": "2026-01-10T12:00:00Z", "cwd": u.Dir}
	u.Write("~/.claude/projects/shop/mail.jsonl", fmt.Sprint(
		claudeLine("user", "Some invoice mails never arrive. Why?", more), "\n",
		claudeLine("assistant", "The relay drops mails over 10 MB, and the invoice attachments are larger.", more), "\n",
		claudeLine("user", "Fix it, and never commit before the tests have run", more), "\n",
		claudeLine("assistant", "Attachments are now links.", more), "\n"))
	const common = "# Shop\n\nMoney is a whole number of cents everywhere.\n\nEvery handler checks the session first.\n\n"
	u.Write("CLAUDE.md", common+"We deploy on Thursdays.\n")
	u.Write("api/CLAUDE.md", "The api is versioned by its path.\n")
	u.Write(".windsurfrules", common+"We deploy on Tuesdays.\n")
	u.Write("docs/adr/1-queue.md", "# Use a queue\n\n## Status\n\nAccepted\n\n## Decision\n\nMails go through a queue.\n")
	u.Write("~/reply", mailLesson.String())
	return u.With("MEMORIZE_LEARN_COMMAND=cat > ~/sent; cat ~/reply")
}

var installClaude = []string{"install", "--global", "--platform", "claude"}

func TestThreeTimesYesGivesRulesAndAnswers(t *testing.T) {
	u := newcomer(t)
	has(t, atTerminal(t, u, ""), "none is connected", "memorize install --global", "1 earlier conversation")
	out := atTerminal(t, u, "y\ny\ny\ny\n", installClaude...)
	has(t, out, "one core", "docs/adr", "will be sent 1 conversation", "quota", "learned 1 answer and 1 rule")
	lacks(t, out, "CLAUDE.md", "windsurfrules")
	has(t, u.Prompt("next", "Why do some invoice mails never arrive?"), learnedRule, learnedAnswer)
	lacks(t, u.Run("export"), "cents", "versioned")
	equal(t, u.Read("~/.memorize-mcp/memorize.conf"), "MEMORIZE_LEARN=auto\n")

	lacks(t, atTerminal(t, u, "", installClaude...), "[y/N]")
	state := atTerminal(t, u, "")
	has(t, state, "Claude Code", "1 rule, 1 answer, 1 note and 1 conversation", "memorize review")
	lacks(t, state, "memorize import", "memorize install")
}

func TestTheWayInDoesNothingUnasked(t *testing.T) {
	u := newcomer(t)
	has(t, u.Run(installClaude...), "memorize import --history", "import 1 record")
	has(t, atTerminal(t, u, "n\n\nq\n", installClaude...), "Later: memorize import --history")
	holds(t, u)
	has(t, u.Run("import", "--yes"), "Claude Code loads it already", "mostly a copy of CLAUDE.md")
	lacks(t, u.Run("export"), "Tuesdays")
}

func TestAnInstallFromAnotherFolderLearnsForTheLatestProject(t *testing.T) {
	u := newcomer(t)
	has(t, atTerminal(t, u.In("../clone"), "y\ny\nn\n", installClaude...), "conversations in project", "learned 1 answer")
	has(t, u.Prompt("next", "hello"), learnedRule)
}

func TestHelpIsShortAndLeadsToTheRest(t *testing.T) {
	u := newUser(t)
	has(t, u.Run("--help"), "search", "memorize help all")
	lacks(t, u.Run("--help"), "unmute", "--transport")
	has(t, u.Run("help", "all"), "unmute", "--transport")
	equal(t, u.Run("help", "unmute"), u.Run("unmute", "--help"))
}

func TestTheAuthorIsGitsUserAndEarlierRecordsStayYours(t *testing.T) {
	u := newUser(t).With("MEMORIZE_USER_ID=")
	u.Git("init", "-q", "-b", "main")
	u.Run("init")
	talk(u, "mail", "2026-01-10", "main", "Why do invoice mails never arrive?", "The relay drops invoice mails over 10 MB.")
	early := u.JSON("show", add(u, "An early private note", "--scope", "personal"))
	add(u, "An early shared note")
	u.Run("mute", early.Get("id").Str)
	u.Git("config", "user.name", "Grace Brewster")
	equal(t, u.JSON("show", add(u, "A later note")).Get("author").Str, "Grace Brewster")
	has(t, u.Run("history"), "by Grace Brewster")

	has(t, later(u, "next", "Why does the relay drop invoice mails?"), "over 10 MB")
	has(t, u.Run("mute"), "An early private note")
	has(t, u.Run("list", "--author", early.Get("author").Str), "A later note", "An early shared note")
	byName := u.Run("list", "--author", "grace brewster")
	has(t, byName, "A later note", "An early private note", "invoice mails")
	lacks(t, byName, "An early shared note") // a teammate may have the same login name
	named := u.With("MEMORIZE_USER_ID=grace")
	equal(t, named.JSON("show", add(named, "A named note")).Get("author").Str, "grace")
}

func TestACommandCanBeTriedAgainstTheRules(t *testing.T) {
	u := newUser(t)
	add(u, "Open pull requests as drafts", "--rule", "--before", "gh pr create", "--unless=--draft")
	equal(t, u.Run("recall", "--command", "gh pr create --draft"), "")
	tried := u.Run("recall", "--command", "gh pr create --fill")
	has(t, u.Run("log"), "no agent has been given")
	equal(t, tried, u.HeldUp("s", "gh pr create --fill")+"\n")
}
