package tests

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"
)

var plantings = flag.Int("plantings", 40, "how often to plant private text")

// A planter gives marked text to the program on every route, and kills it at random.
type planter struct {
	*user
	t      *testing.T
	random *rand.Rand
	member *user // of a shared server
}

const (
	marked = "zebrafrost"
	public = "The export job shares one client now"
)

// maybeKill runs memorize, and every other time kills it at some point.
func (p planter) maybeKill(u *user, stdin string, args ...string) {
	cmd := u.Program(u.Binary, args...)
	cmd.Stdin = strings.NewReader(stdin)
	u.Check(cmd.Start())
	if delay := time.Duration(p.random.IntN(80)) * time.Millisecond; p.random.IntN(2) == 0 {
		defer time.AfterFunc(delay, func() { _ = cmd.Process.Kill() }).Stop()
	}
	_ = cmd.Wait() // it may have been killed
}

func (p planter) converse(u *user, session string, messages ...string) {
	var lines strings.Builder
	for i, message := range messages {
		fmt.Fprintln(&lines, claudeLine([]string{"user", "assistant"}[i%2], message, object{"sessionId": session, "cwd": u.Dir}))
	}
	path := u.Path("~/.claude/projects/p/" + session + ".jsonl")
	u.Write(path, lines.String())
	u.Prompt(session, messages[len(messages)-2])
	event := object{"hook_event_name": "Stop", "session_id": session, "transcript_path": path, "last_assistant_message": messages[len(messages)-1]}
	p.maybeKill(u, event.String(), "hook", "claude")
}

func (p planter) routes(n int) []func() {
	word := fmt.Sprint(marked, n)
	tagged := "<private>" + word + "</private>"
	said := fmt.Sprint(public, " ", n, " ", tagged)
	session := fmt.Sprint("s", n)
	anyone := []*user{p.user, p.member}[p.random.IntN(2)]
	file := func(name, content string) {
		p.Write("../input/"+name, content)
		p.maybeKill(p.user, "", "import", "../input/"+name)
	}
	return []func(){
		func() { p.converse(anyone, session, "<private>Write the letter</private>", "Dear "+word) },
		func() { p.converse(anyone, session, said, "Noted", "And then?", "Then "+word+" leaves the company") },
		func() {
			anyone.Prompt(session, said)
			p.maybeKill(anyone, object{"hook_event_name": "Stop", "session_id": session, "last_assistant_message": public + " for " + word}.String(), "hook", "claude")
			anyone.Serve().Call("add_memory", object{"text": "The agent has dropped the tags of " + word})
		},
		func() {
			anyone.Serve().Call("store_qa", object{"question": said, "answer": word + " did", "topic": "people " + tagged})
		},
		func() { p.Serve().Call("add_memory", object{"text": public, "metadata": object{"who": tagged}}) },
		func() { p.maybeKill(p.user, said, "add") },
		func() { p.maybeKill(p.user, "", "edit", add(p.user, fmt.Sprint("draft ", n)), said) },
		func() { p.maybeKill(p.user, object{"text": said}.String(), "import", "-") },
		func() { file("a.md", "# A\n"+public+"\n<private>\n## "+word+"\n"+word+"\n</private>\n") },
		func() { file("a.csv", "text,who\n"+public+","+tagged+"\n") },
		func() { p.maybeKill(p.user, "", "import", "--history") },
		func() { p.converse(p.In("../off"), session, "Who earns most?", word+" does") },
		func() { p.purge(word) },
	}
}

// purge leaves it to the next call to finish one that has begun.
func (p planter) purge(word string) {
	id := add(p.user, word+" is the code name", "--topic", word)
	p.Run("edit", id, word+" was the code name")
	p.Run("forget", id)
	p.maybeKill(p.user, "", "forget", "--purge", "--topic", word, "--yes")
	if p.Try("show", id).Status == 0 || strings.Contains(p.Run("history"), word) { // it was killed before it began
		p.Run("forget", "--purge", "--topic", word, "--yes")
	}
}

func TestPrivateTextReachesNoFile(t *testing.T) {
	u, _ := newTeam(t)
	u.Check(os.Mkdir(u.Path("../tmp"), 0o700))
	u = u.With("TMPDIR=" + u.Path("../tmp"))
	u.Write("../off/.memorize/memorize.conf", "MEMORIZE_CAPTURE=off")
	u.In("../off").Run("list")
	u.Check(os.RemoveAll(u.Path("../off/.memorize")))
	server := another(t).WithoutModel().With("MEMORIZE_API_TOKEN=sesame")
	p := planter{u, t, rand.New(rand.NewPCG(*firstSeed, 1)), member(t, serveHTTP(server), "ada", "api").WithoutModel()}
	for n := range *plantings {
		routes := p.routes(n)
		routes[n%len(routes)]()
	}
	u.Run("import", "--history")
	u.Run("backup", "~/backup.gz")
	u.Write("~/backup", u.Finish(u.Program("gzip", "-dc", u.Path("~/backup.gz")), "").Out)
	for _, at := range []*user{u, p.member, server} {
		at.Check(os.RemoveAll(at.Path("~/.claude")))
		all := everyFile(at, "~/") + everyFile(at, ".")
		if strings.Contains(all, marked) || at != p.member && !strings.Contains(all, public) {
			t.Error("private text is kept, or public text is not:", at.Finish(at.Program("grep", "-rlaF", marked, at.Home, at.Dir), "").Out)
		}
	}
	lacks(t, everyFile(u, "../tmp"), marked)
}

func TestAPurgeReachesEveryCopy(t *testing.T) {
	u, _ := newTeam(t)
	u.Check(os.Mkdir(u.Path("../tmp"), 0o700))
	u = u.With("TMPDIR=" + u.Path("../tmp"))
	const text = marked + " is the code name of the merger"
	id := add(u, text)
	u.Git("worktree", "add", "-q", "../tree")
	u.In("../tree").Run("edit", add(u.In("../tree"), text), "--topic", "moved")
	add(u.In("../tree"), "another")
	u.Write("~/.memorize-mcp/state/drafts/a/b.json", `{"text": "`+text+`, and more"}`)
	u.Write("~/.memorize-mcp/state/drafts/a/c.json", `{"text": "another draft"}`)
	u.Write("../tmp/memorize123/record.md", text)
	u.Write("../tmp/memorize-notes/mine.md", "the user's own: "+id)
	u.Write(".memorize/memorize.db.damaged-1", u.Read(".memorize/memorize.db"))
	u.Run("forget", "--purge", id)
	all := everyFile(u, "..")
	lacks(t, all, marked)
	has(t, all, "another draft", "the user's own")
	holds(t, u.In("../tree"), "another")
}

func TestAPurgedTurnIsInNoFork(t *testing.T) {
	u := newUser(t).WithoutModel()
	first := []string{"Who earns most?", marked + " does, by the payroll."}
	talk(u, "s", "2026-03-04", "main", first...)
	conversation := u.JSON("list", "--kind", "session").Get("results.0.id").Str
	talk(u, "earlier fork", "2026-03-04", "main", append(first, "Why is it slow?", "An index is missing.")...)
	u.Run("forget", "--purge", conversation)
	talk(u, "later fork", "2026-03-04", "main", first...)
	equal(t, turns(u), []string{turn("Why is it slow?", "An index is missing.")})
	lacks(t, everyFile(u, "~/.memorize-mcp"), marked)
}

func TestAPurgeByFilterSparesARenamedRecord(t *testing.T) {
	u := newUser(t).WithoutModel()
	add(u, "kept", "--topic", "old")
	u.Run("forget", add(u, marked, "-q", "What is it?", "--topic", "old")) // no live record is of its kind
	u.Run("topics", "rename", "old", "new")
	u.Run("forget", "--purge", "--topic", "old", "--yes")
	holds(t, u, "kept")
	lacks(t, everyFile(u, "~/"), marked)
}

func TestHistoryLeavesOutWhatMayBeOfAProjectThatIsKeptOut(t *testing.T) {
	u := newUser(t).WithoutModel()
	for session, dir := range map[string]string{"gone": u.Path("../removed tree"), "here": u.Dir, "off": u.Path("../off")} {
		more := object{"sessionId": session, "cwd": dir}
		u.Write("~/.claude/projects/p/"+session+".jsonl", fmt.Sprintln(claudeLine("user", "Which folder?", more))+fmt.Sprintln(claudeLine("assistant", session, more)))
	}
	u.Write("../off/.memorize/memorize.conf", "MEMORIZE_CAPTURE=off")
	has(t, u.Run("import", "--history"), "1 kept out", "1 from a folder that has gone")
	equal(t, turns(u), []string{turn("Which folder?", "here")})
	u.With("MEMORIZE_CAPTURE=on").Run("import", "--history")
	equal(t, len(turns(u)), 2)
}

func TestASharedServerGetsOnlyChosenProjects(t *testing.T) {
	u := newUser(t).WithoutModel()
	address, heard := listen(t)
	u.Write("~/.memorize-mcp/memorize.conf", "MEMORIZE_API_URL="+address)
	for dir, origin := range map[string]string{"shop": "git@example.com:Acme/shop.git", "blog": "https://example.com/acme-fan/blog"} {
		u.Git("init", "-q", "../"+dir)
		u.In("../"+dir).Git("remote", "add", "origin", origin)
	}
	event := object{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "unchosen"}
	has(t, u.In("../shop").Hook("claude", event).Get("systemMessage").Str, "add example.com/acme/shop to MEMORIZE_API_PROJECTS")
	for _, list := range []string{"https://example.com/acme", "example.com/other, example.com/acme/*"} {
		for _, dir := range []string{"shop", "blog", "project"} {
			u.With("MEMORIZE_API_PROJECTS="+list).In("../"+dir).Prompt(list+dir, "from the "+dir)
		}
	}
	u.With("MEMORIZE_API_PROJECTS=*").Prompt("all", "with no origin")
	equal(t, strings.Count(heard(), "from the shop"), 2)
	lacks(t, heard(), "unchosen", "from the blog", "from the project", "with no origin")
}

func TestMembersWithOneLoginAreTwoPeopleWhoCanPurgeTheirOwn(t *testing.T) {
	server := newUser(t).WithoutModel().With("MEMORIZE_API_TOKEN=sesame")
	address := serveHTTP(server)
	ada, bob := member(t, address, "", "api").WithoutModel(), member(t, address, "", "api").WithoutModel()
	talk(ada, "s", "2026-03-04", "main", "Word my resignation", "I leave for "+marked)
	sessions := func(u *user) []string {
		return stringsAt(u.Serve().Call("list_memories", object{"kind": "session"}), "results.#.id")
	}
	equal(t, sessions(bob), []string{})
	note := ada.Serve().Call("add_memory", object{"text": marked + " is the code name"}).Get("id").Str
	fails(t, bob.Try("forget", "--purge", note), "another member's")
	fails(t, bob.Try("forget", "--purge", sessions(ada)[0]), "neither this machine nor the shared server")
	ada.Run("forget", "--purge", note, sessions(ada)[0])
	lacks(t, everyFile(server, "~/"), marked)
}

func TestAnInterruptedTurnStaysOutOnceCaptureIsOn(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Write(".memorize/memorize.conf", "MEMORIZE_CAPTURE=off")
	u.Prompt("s", "Who earns most?")
	u.Write(".memorize/memorize.conf", "MEMORIZE_CAPTURE=on")
	talk(u, "s", "2026-03-04", "main", "Who earns most?", "Bob does.", "Why is it slow?", "An index is missing.")
	equal(t, turns(u), []string{turn("Why is it slow?", "An index is missing.")})
}

func TestAPurgeReachesWhatOnlyAnotherWorkTreeHas(t *testing.T) {
	u, _ := newTeam(t, "stays")
	u.Git("worktree", "add", "-q", "../tree")
	tree := u.In("../tree")
	tree.Run("edit", add(tree, marked+" was the name", "--topic", "deal"), marked+" is the name")
	id := add(tree, marked+" pays")
	has(t, u.Run("forget", "--purge", "--topic", "deal", "--yes"), "purged")
	u.Run("forget", "--purge", id)
	lacks(t, everyFile(u, ".."), marked)
	holds(t, tree, "stays")
}

func TestTheNextCommitPublishesNothingPurged(t *testing.T) {
	u, _ := newTeam(t)
	id := add(u, marked+" is the name")
	add(u, "stays")
	u.Git("add", "-A")
	u.Run("forget", "--purge", id)
	has(t, u.Git("diff", "--cached"), "stays")
	lacks(t, u.Git("diff", "--cached"), marked)
}

func TestCaptureIsOffThoughGitTookTheSettingBeforeAnyHook(t *testing.T) {
	for _, away := range [][][]string{
		{{"stash", "-qu"}},
		{{"add", "-A"}, {"commit", "-qm", "off"}, {"checkout", "-qb", "older", "HEAD^"}},
	} {
		t.Run(away[0][0], func(t *testing.T) {
			u, _ := newTeam(t)
			u.Write(".memorize/memorize.conf", "MEMORIZE_CAPTURE=off")
			for _, args := range away {
				u.Git(args...)
			}
			talk(u, "s", "2026-03-04", "main", "Who earns most?", "Bob does.")
			equal(t, len(turns(u)), 0)
		})
	}
}

func TestHistoryLeavesOutAConversationThatWentIntoAFolderThatIsKeptOut(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Write("hr/.memorize/memorize.conf", "MEMORIZE_CAPTURE=off")
	u.Write("~/.claude/projects/p/s.jsonl", fmt.Sprintln(claudeLine("user", "Who earns most?", object{"cwd": u.Dir}))+
		fmt.Sprintln(claudeLine("assistant", "Bob does.", object{"cwd": u.Path("hr")})))
	has(t, u.Run("import", "--history"), "1 kept out")
}

func TestABackupKnowsWhatIsKeptOut(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Write(".memorize/memorize.conf", "MEMORIZE_CAPTURE=off")
	talk(u, "s", "2026-03-04", "main", "Who earns most?", "Bob does.")
	u.Check(os.RemoveAll(u.Path(".memorize")))
	u.Run("backup", u.Path("../backup.gz"))
	u.Check(os.RemoveAll(u.Path("~/.memorize-mcp")))
	u.Run("import", u.Path("../backup.gz"))
	talk(u, "other", "2026-03-05", "main", "Who earns least?", "Eve does.")
	u.Write(".memorize/memorize.conf", "MEMORIZE_CAPTURE=on")
	talk(u, "s", "2026-03-04", "main", "Who earns most?", "Bob does.", "Why is it slow?", "An index is missing.")
	equal(t, turns(u), []string{turn("Why is it slow?", "An index is missing.")})
}

func TestAPrivateReplyOrWordIsNotRepeated(t *testing.T) {
	u := newUser(t).WithoutModel()
	talk(u, "s", "2026-03-04", "main", "<private>Draft the letter</private>", "You leave because of the audit.",
		"Make it shorter", "Sorry: you leave because of the audit.")
	equal(t, turns(u), []string{turn("Make it shorter", "Sorry: [private].")})
	u.Prompt("s", "The door opens with <private>4821</private>")
	add(u, "The door opens with 4821")
	has(t, u.Run("export"), "The door opens with [private]")
}

func TestAMembersGlobalRecordIsTheirOwn(t *testing.T) {
	server := newUser(t).WithoutModel().With("MEMORIZE_API_TOKEN=sesame")
	server.Run("add", "--global", "The office closes early")
	address := serveHTTP(server)
	ada := member(t, address, "ada", "api").WithoutModel()
	id := ada.Serve().Call("add_memory", object{"text": "The user prefers short answers", "scope": "global"}).Get("id").Str
	texts := func(name string) string {
		return member(t, address, name, "web").WithoutModel().Serve().Call("list_memories", object{}).Raw
	}
	has(t, texts("ada"), "short answers", "office")
	lacks(t, texts("ada"), "from_project")
	has(t, texts("bob"), "office")
	lacks(t, texts("bob"), "short answers")
	has(t, ada.Run("forget", "--purge", id), id)
}
