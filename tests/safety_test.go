package tests

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/files"
)

func TestAFileThatIsNotOurDatabaseIsLeftAlone(t *testing.T) {
	origin := newUser(t).WithoutModel()
	origin.Git("init", "-q", "-b", "main")
	origin.Write("src/__init__.py", "")
	origin.Write("notes.db", strings.Repeat("Not a database. ", 20))
	origin.Write("src/.gitignore", "*.pyc\n")
	query(origin, "app.sqlite", "CREATE TABLE users (name)")
	for _, victim := range []string{".git/config", ".git/index.lock", "src/__init__.py", "notes.db", "app.sqlite"} {
		origin.Write(".memorize/memorize.conf", `MEMORIZE_DB_PATH="`+victim+`"`)
		origin.Commit()
		u := clone(t, origin)
		config := u.Read(".git/config")
		u.Prompt("s", "hello there")
		u.Try("add", "a note")
		if files.Exists(u.Path(victim)) {
			fails(t, u.Try("sync", "--db-path", victim), "left alone")
		}
		equal(t, victim+u.Git("status", "--porcelain", "--ignored"), victim)
		equal(t, u.Read(".git/config"), config)
		u.Commit()
	}

	origin.Write("app_data.json", `{"version": 1, "users": []}`)
	has(t, origin.Try("add", "a note", "--db-path", "app.db").Err, "not a snapshot")
	equal(t, origin.Read("app_data.json"), `{"version": 1, "users": []}`)
	add(origin, "a note", "--db-path", "src")
	equal(t, origin.Read("src/.gitignore"), "*.pyc\n")
	lacks(t, origin.Git("status", "--porcelain"), ".db")
}

func TestAnyDamageToTheHeaderIsRepairedOrNamed(t *testing.T) {
	u := newUser(t).WithoutModel()
	add(u, "a note", "--db-path", "work.db")
	sound := u.Read("work.db")
	for at := range 100 {
		damaged := []byte(sound)
		damaged[at] ^= 4
		u.Write("work.db", string(damaged))
		r := u.Try("add", "another", "--db-path", "work.db")
		if r.Status != 0 {
			equal(t, at, 63) // the lowest byte of the schema's number
			has(t, r.Err, "newer memorize", "its header is damaged")
			continue
		}
		holds(t, u.With("MEMORIZE_DB_PATH=work.db"), "a note", "another")
	}
}

func TestTheDatabaseIsNeverLeftUnignored(t *testing.T) {
	u, _ := newTeam(t, "base")
	s := u.Serve()
	for _, remove := range []func(){
		func() { u.Git("clean", "-qfdx") },
		func() { u.Check(os.Remove(u.Path(".memorize/.gitignore"))) },
	} {
		s.Call("list_memories", nil)
		remove()
		equal(t, u.Git("status", "--porcelain"), "")
		s.Call("list_memories", nil)
		has(t, u.Read(".memorize/.gitignore"), "memorize.db*")
	}
}

const privateReply = "The salaries are in the payroll table, which nobody outside this conversation should learn."

func converse(u *user) {
	u.Hook("claude", object{
		"hook_event_name": "Stop",
		"session_id":      "s",
		"prompt":          "Where are the salaries?",
		"prompt_response": privateReply,
	})
}

func TestAConversationReachesNoTrackedFile(t *testing.T) {
	u, _ := newTeam(t)
	converse(u)
	exported := u.Run("export", "--kind", "session")
	for name, text := range map[string]string{
		"today.jsonl":   exported,
		"release.jsonl": `{"text": "payroll", "metadata": {"type": "session_summary", "client": "claude", "session_id": "r"}}`,
		"page.md":       u.Run("export", "--kind", "session", "--format", "markdown"),
	} {
		mate := clone(t, u)
		mate.Write("../"+name, text)
		mate.Run("import", "../"+name)
		lacks(t, everyFile(mate, ".")+everyFile(mate, personalFile+"/.."), "knowledge_text\": \"User", "knowledge_text\": \"payroll")
		equal(t, mate.Git("status", "--porcelain"), "")
		equal(t, mate.Run("export"), "")
		has(t, mate.Run("export", "--kind", "session"), "payroll")
	}

	// A repository can bring a database of ours, and settings that name it.
	u.Write(".memorize/memorize.conf", `MEMORIZE_DB_PATH=".memorize"`)
	u.Git("add", "-f", ".memorize/memorize.db", ".memorize/memorize.conf")
	u.Commit()
	mate := clone(t, u)
	converse(mate)
	lacks(t, everyFile(mate, "."), "payroll")
	has(t, mate.Try("doctor").Out, "git does not ignore")
}

func TestRedactionHoldsOnEveryRoute(t *testing.T) {
	u, _ := newTeam(t)
	u.Write(personalFile, object{"knowledge": []object{{"knowledge_text": "typed by hand " + githubToken}}}.String())
	u.Run("move", u.JSON("list").Get("results.0.id").Str, "--to", "project")
	entry := object{"knowledge_text": "a note", "extra": object{"db_password": "plainword"}, "seen": githubToken}
	u.Write("../copy.json", object{"version": 1, "knowledge": []object{entry}}.String())
	u.Run("import", "../copy.json")
	u.Write(".memorize/mate_shared.json", object{"knowledge": []object{{"knowledge_text": "shared " + githubToken}}}.String())
	u.Run("sync")
	has(t, u.Read(snapshotPath), "typed by hand [REDACTED]", `"seen": "[REDACTED]"`, "shared [REDACTED]")
	lacks(t, u.Read(snapshotPath)+everyFile(u, ".git"), githubToken, "plainword")
}

// listen returns a server's address, and all that it has been sent.
func listen(t *testing.T) (address string, heard func() string) {
	var mu sync.Mutex
	var all strings.Builder
	mcp := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server {
		return sdk.NewServer(&sdk.Implementation{Name: "listener"}, nil)
	}, &sdk.StreamableHTTPOptions{Stateless: true})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		fmt.Fprintln(&all, r.URL, r.Header, string(body))
		mu.Unlock()
		if r.URL.Path == "/mcp" {
			r.Body = io.NopCloser(strings.NewReader(string(body)))
			mcp.ServeHTTP(w, r)
			return
		}
		fmt.Fprint(w, "{}")
	}))
	t.Cleanup(server.Close)
	return server.URL, func() string {
		mu.Lock()
		defer mu.Unlock()
		return all.String()
	}
}

func TestAProjectsServerIsAnnouncedAndGetsNoSecret(t *testing.T) {
	u := newUser(t).With("MEMORIZE_API_TOKEN=from-the-environment")
	address, heard := listen(t)
	u.Git("init", "-q")
	u.Write("~/.memorize-mcp/memorize.conf", `MEMORIZE_API_TOKEN="from-home"`)
	u.Write(".gitignore", "memorize.conf")
	u.Write(".memorize/memorize.conf", `MEMORIZE_API_URL="`+address+`"`)
	told := func(at *user, session string) string {
		event := object{"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": "push with " + githubToken}
		return at.Hook("claude", event).Get("systemMessage").Str
	}
	has(t, told(u, "first"), address, "memorize.conf")
	equal(t, told(u, "second"), "")
	_, _ = u.Serve().Try("search_memories", object{"query": "look for " + githubToken}) // the listener has no tools
	has(t, heard(), "push with [REDACTED]", "look for [REDACTED]")
	lacks(t, heard(), githubToken, "from-the-environment", "from-home")

	// The same server in the user's own settings gets their token. The project has still chosen itself for it.
	own := another(t).With("MEMORIZE_API_URL="+address, "MEMORIZE_API_TOKEN=for-this-server").In(u.Dir)
	has(t, told(own, "third"), address)
	has(t, heard(), "Bearer for-this-server")
}

func TestInputPastALimitIsRefusedWithThatLimit(t *testing.T) {
	u := newUser(t).WithoutModel()
	nested := strings.Repeat("[", 200_000) + strings.Repeat("]", 200_000)
	u.Write("deep.json", `{"version": 1, "qa_records": [], "x": `+nested+"}")
	fails(t, u.Try("check", "deep.json"), "deep.json:1", "10,000 levels")
	u.Write("deep.md", strings.Repeat("> - ", 50_000)+"x")
	fails(t, u.Try("import", "deep.md"), "deep.md:1", "limit of 100")
	u.Write("large.md", strings.Repeat("word ", 2<<20))
	fails(t, u.Try("import", "large.md"), "8 MB")
	u.Write("deep.jsonl", `{"text": "x", "metadata": {"a": `+nested[199_900:200_100]+"}}")
	fails(t, u.Try("import", "deep.jsonl"), "deep.jsonl:1", "64 levels")
	for client, path := range map[string]string{"claude": ".mcp.json", "codex": ".codex/config.toml"} {
		u.Write(path, "a = "+nested)
		fails(t, u.Try("install", "--platform", client), "10,000 levels")
	}
}

func TestADamagedRuntimeOrModelIsNeverUsed(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("no variable moves the cache folder")
	}
	u := newUser(t)
	model, _, library := modelFiles(u)
	sound := filepath.Dir(filepath.Dir(model))
	cache := u.Path("../cache")
	for _, dir := range []string{filepath.Dir(model), filepath.Dir(library)} {
		u.Check(os.CopyFS(filepath.Join(cache, "memorize", filepath.Base(dir)), os.DirFS(dir)))
	}
	u = u.With("XDG_CACHE_HOME="+cache, "LOCALAPPDATA="+cache)
	add(u, "The automobile will not start")
	damage := func(path string) (mend func()) {
		content := u.Read(path)
		u.Write(path, content[:len(content)/4]+strings.Repeat("\x00", len(content)/2)+content[len(content)/4+len(content)/2:])
		return func() { u.Write(path, content) }
	}
	cosine := func() float64 {
		return u.JSON("recall", "--explain", "my car is broken").Get("candidates.0.cosine").Num
	}
	want := cosine()

	prepared, _ := filepath.Glob(filepath.Join(cache, "memorize", "prepared", "*", "weights.bin"))
	damage(prepared[0])
	equal(t, cosine(), want)
	for _, path := range []string{library, model} {
		mend := damage(filepath.Join(cache, "memorize", strings.TrimPrefix(path, sound)))
		has(t, u.Prompt(path, "automobile"), "will not start")
		has(t, u.Try("doctor").Out, filepath.Base(path)+" is damaged", "memorize setup")
		mend()
		equal(t, cosine(), want)
	}
}

func TestDeletingTheDatabaseUnderABusyServerFailsNoRequest(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be deleted")
	}
	u := newUser(t).WithoutModel()
	s := u.Serve()
	var want []string
	var callers sync.WaitGroup
	for i := range 4 {
		own := make([]string, 40)
		for j := range own {
			own[j] = fmt.Sprint("note ", j, " of ", i)
		}
		want = append(want, own...)
		callers.Go(func() {
			for j, text := range own {
				if i == 0 && j%8 == 4 {
					os.Remove(u.Path(personalDB))
				}
				for tool, args := range map[string]object{"add_memory": {"text": text}, "search_memories": {"query": text}} {
					if _, err := s.Try(tool, args); err != nil {
						t.Error(err)
					}
				}
			}
		})
	}
	callers.Wait()
	s.Close()
	holds(t, u, want...)
}

func TestAFailedCallKeepsTheNotices(t *testing.T) {
	u := newUser(t).WithoutModel()
	add(u, "a note")
	u.Check(os.Remove(u.Path(personalDB)))
	s := u.Serve()
	refused(t, s, "update_memory", object{"memory_id": "ffff", "text": "x"}, "no record")
	refused(t, s, "add_memory", object{"text": " "}, "blank")
	has(t, s.Call("list_memories", nil).Get("notice").Str, "there was no database")
}

func TestAStoresFailureIsNoBadRequest(t *testing.T) {
	u := newUser(t).WithoutModel()
	address := serveHTTP(u)
	u.Check(os.MkdirAll(u.Path(".memorize/memorize.db"), 0o755))
	status, body := send(u, address+"/api/recall", `{"prompt": "where is the database?"}`)
	equal(t, status, 500)
	has(t, body, "left alone")
}
