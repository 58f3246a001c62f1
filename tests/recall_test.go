package tests

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestTopicsResolveOnlyWhenTheyMeanTheSame(t *testing.T) {
	s := newUser(t).Serve()
	for i, c := range [][2]string{
		{"Rust Programming", "Rust Programming"}, {"rust programming language", "Rust Programming"}, {"Go Programming", "Go Programming"},
		{"Rust 编程", "Rust 编程"}, {"Rust 部署", "Rust 部署"}, {"Python 3.11", "Python 3.11"}, {"Python 3.12", "Python 3.12"},
		{"PostgreSQL", "PostgreSQL"}, {"Postgres", "PostgreSQL"}, {"C++", "C++"}, {"C#", "C#"},
	} {
		equal(t, s.Call("add_memory", object{"text": fmt.Sprint(i), "topic": c[0]}).Get("topic").Str, c[1])
	}
}

func TestALongRecordIsFoundByItsLastParagraph(t *testing.T) {
	s := newUser(t).Serve()
	long := strings.Repeat("The quarterly planning meeting went over budgets, hiring, the office move and the holiday schedule for each of the teams.\n\n", 40) +
		"Finally, the nightly export dies whenever the volume has no space left, so old dumps must be pruned first."
	id := s.Call("add_memory", object{"text": long}).Get("id").Str
	for _, other := range []string{"Backups are encrypted with age", "The disk of the CI runner is an SSD", "Cron jobs are listed in ops/cron"} {
		s.Call("add_memory", object{"text": other})
	}
	best := s.Call("search_memories", object{"query": "overnight data dump crashes because storage is full"}).Get("results.0")
	equal(t, best.Get("id").Str, id)
	has(t, best.Get("text").Str, "must be pruned")
}

func TestOnlyIdenticalTextIsADuplicate(t *testing.T) {
	u := newUser(t)
	s := u.Serve()
	all := []string{"The service listens on port 8080", "The service listens on port 8081", "Use Node 20", "Use Node 22", "It is safe to retry", "It is not safe to retry"}
	for i, text := range append(all, all...) {
		saved := s.Call("add_memory", object{"text": text})
		if equal(t, saved.Get("duplicate").Bool(), i >= len(all)); i == 1 {
			equal(t, stringsAt(saved, "similar.#.text"), all[:1])
		}
	}
	holds(t, u, all...)
}

func TestEarlierTextCanBeStoredAgain(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Run("edit", add(u, "A"), "B")
	add(u, "A")
	holds(t, u, "A", "B")
}

func TestKeywords(t *testing.T) {
	s := newUser(t).WithoutModel().Serve()
	cases := map[string][]string{
		"数据库连接池的锁超时":                      {"锁", "超时"},
		"デプロイの手順を確認する":                    {"デプロイ"},
		"배포는 화요일에 합니다":                    {"화요일"},
		"Ошибка Подключения":              {"ошибка", "ПОДКЛЮЧЕНИЯ"},
		"set max_retry_count first":       {"max_retry_count", "retry"},
		"call getUserProfile here":        {"getUserProfile", "profile", "get_user_profile"},
		"see ABC-0054":                    {"ABC-0054", "abc-0054"},
		"see ABC-0055":                    {"ABC-0055"},
		"fixed in v1.2.3":                 {"v1.2.3"},
		"broken in v1.3.2":                {"v1.3.2"},
		"templates in C++ compile slowly": {"C++"},
	}
	for text := range cases {
		s.Call("add_memory", object{"text": text})
	}
	for text, queries := range cases {
		for _, q := range queries {
			found := s.Call("search_memories", object{"query": q})
			equal(t, found.Get("results.0.text").Str, text)
			has(t, found.Get("notice").Str, "keywords alone")
		}
	}
	for _, q := range []string{`"`, `a" OR "b`, "NEAR(", "*", "-", "terms:x", "'); DROP TABLE records; --", "\x00", "AND", "😀"} {
		s.Call("search_memories", object{"query": q})
	}
}

func TestSecretsReachNoFile(t *testing.T) {
	u := newUser(t)
	s := u.Serve()
	saved := s.Call("add_memory", object{"text": "push with " + githubToken, "topic": githubToken, "metadata": object{"db_password": "hunter2hunter2"}})
	equal(t, stringsAt(saved, "redacted"), []string{"GitHub token", "password"})
	s.Call("update_memory", object{"memory_id": saved.Get("id").Str, "text": "now " + githubToken})
	s.Call("store_qa", pair("Is "+githubToken+" valid?", "postgres://app:hunter2hunter2@db/app", "ci"))
	u.Import([]object{{"text": "imported " + githubToken}})
	u.Prompt("s", "my token is "+githubToken)
	u.Hook("claude", object{"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": strings.Repeat("I used the token. ", 5) + githubToken})
	equal(t, len(texts(u)), 4)
	lacks(t, everyFile(u, "~/"), githubToken[4:], strings.ToLower(githubToken[4:]), "hunter2hunter2")
}

func TestPurgeErasesEveryTrace(t *testing.T) {
	u := newUser(t)
	s := u.Serve() // it keeps the log open
	s.Call("add_memory", object{"text": "something that stays"})
	id := add(u, "the zanzibar launch code", "--topic", "quokka")
	vector := query(u, personalDB, "SELECT vector FROM passages ORDER BY n DESC")
	second := u.JSON("edit", id, "the xylophone launch code").Get("id").Str
	has(t, everyFile(u, "~/"), "zanzibar", vector)
	u.Run("forget", "--purge", id) // an old version alone
	lacks(t, everyFile(u, "~/"), "zanzibar", vector)
	u.Run("forget", "--purge", u.JSON("edit", second, "the marimba launch code").Get("id").Str)
	lacks(t, everyFile(u, "~/"), "xylophon", "marimba", "quokka")
	holds(t, u, "something that stays")
	u.Run("undo")
	holds(t, u)
}

func TestStoredTextCannotDriveTheTerminal(t *testing.T) {
	u := newUser(t).WithoutModel()
	const nasty = "red \x1b[31m bell\a csi\u009b2J back\b over\rwrite \u202e"
	id := add(u, nasty, "-q", nasty, "-t", nasty)
	for _, args := range [][]string{{"show", id}, {"list"}, {"search", "bell"}, {"history"}, {"topics"}, {"list", "--json"}, {"export"},
		{"export", "--format=markdown"}, {"recall", "--explain", "red bell csi back"}, {"undo"}} {
		out := u.Run(args...)
		has(t, out, "bell")
		lacks(t, out, "\x1b", "\a", "\u009b", "\b", "\r", "\u202e")
	}
}

func TestProjectIdentity(t *testing.T) {
	u := newUser(t).WithoutModel()
	u.Git("init", "-q")
	u.Commit()
	add(u, "from before the remote")
	u.Git("remote", "add", "origin", "git@example.com:team/api.git")
	add(u, "from after the remote")
	u.Git("worktree", "add", "-q", "../tree")
	clone := u.In("../clone")
	clone.Git("init", "-q")
	clone.Git("remote", "add", "origin", "https://someone@example.com/team/api")
	same := []*user{u, u.In("src/deep"), u.In("../tree")}
	if os.Symlink(u.Dir, u.Path("../link")) == nil {
		same = append(same, u.In("../link"))
	}
	for i, at := range same {
		has(t, at.Prompt(fmt.Sprint(i), "hello"), "from before", "from after")
	}
	has(t, clone.Prompt("clone", "hello"), "from after")
	add(u.In("../one/api"), "only in the first api")
	equal(t, u.In("../two/api").Prompt("other", "only in the first api"), "")
}

func TestAnotherProjectsAnswerIsLabelledAndRanksLower(t *testing.T) {
	u := newUser(t)
	other := u.In("../other")
	add(other, "-q", "How do I run the tests?", "make check")
	add(u, "-q", "How do I run the tests?", "go test ./...")
	found := u.JSON("search", "How do I run the tests?")
	equal(t, stringsAt(found, "results.#.text"), []string{"go test ./...", "make check"})
	equal(t, found.Get("results.1.from_project").Str, other.Dir)
	has(t, u.Run("recall", "How do I run the tests?"), "from another project")
}
