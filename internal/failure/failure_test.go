package failure

import (
	"slices"
	"strings"
	"testing"

	"memorize/internal/terms"
)

func TestQuotes(t *testing.T) {
	for _, c := range []struct {
		line, stored string
		want         bool
	}{
		{"Error: connect ECONNREFUSED 127.0.0.1:5433", "Tests fail with `connect ECONNREFUSED 10.0.0.2:5432`", false},
		{"Error: connect ECONNREFUSED 127.0.0.1:5433", "Error: connect ECONNREFUSED ::1:5432 on start", true},
		{"ModuleNotFoundError: No module named 'yaml'", `Why "No module named yaml"?`, true},
		{"ModuleNotFoundError: No module named 'yaml'", "ModuleNotFoundError: No module named 'requests'", false},
		{"cannot find module: foo", "cannot find module: bar", false},
		{"bash: line 1: pnpm: command not found", "zsh says pnpm: command not found", true},
		{"bash: line 1: pnpm: command not found", "yarn: command not found, but pnpm works", false},
		{"a/b.go:39:18: undefined: paths.ValidateID", "c.go:1:2: undefined: paths.ValidateID", true},
		{"a/b.go:39:18: undefined: errors", "x.go:3:1: undefined: errors", true},
		{"a/b.go:39:18: undefined: errors", "How do I catch undefined errors?", false},
		{"mise ERROR Config files in ~/a/mise.toml are not trusted.", "mise ERROR Config files in C:\\b\\mise.toml are not trusted", true},
		{"start: load plugins: open store: database disk image is malformed", "SQLite: database disk image is malformed", true},
		{"error TS2345: Argument of type 'x' is not assignable", "error TS2345: Argument of type 'x' is not assignable", true},
		{"错误：无法连接到数据库 10.0.0.1:3306", "启动时报错：无法连接到数据库db.local怎么办", true},
		{"open /a/b: no such file or directory", "open /c: no such file or directory", false},
		{"exit status 1", "exit status 1", false},
	} {
		m := Parse(c.line)
		isIndexed := !slices.ContainsFunc(m.Terms(), func(term terms.Term) bool {
			return !slices.ContainsFunc(terms.Of(c.stored), func(had terms.Term) bool { return had.Key == term.Key })
		})
		if got := m.QuotedIn(c.stored) > 0 && isIndexed; got != c.want {
			t.Errorf("%q in %q: got %v", c.line, c.stored, got)
		}
	}
}

func TestCodes(t *testing.T) {
	for line, want := range map[string]string{
		"Error: listen EADDRINUSE: address already in use": "EADDRINUSE",
		"code: 'ERR_OSSL_EVP_UNSUPPORTED'":                 "ERR_OSSL_EVP_UNSUPPORTED",
		"ENOENT: no such widget":                           "",
		"EXCEPTION in worker EXAMPLE_URL":                  "",
	} {
		if got := Parse(line).Code; got != want {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

func TestLinesAreThoseThatSoundWrong(t *testing.T) {
	output := "Exit code 1\nCompiling widgets\nLinking widgets\n[lint] a.go:3:1: func helper is unused\n" +
		strings.Repeat("ok  some/package\n", 5000) + "\x1b[31merror\x1b[0m: linker cc not found\nERROR task failed\n"
	want := []string{"[lint] a.go:3:1: func helper is unused", "error: linker cc not found"}
	if got := Lines(output, true); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	const odd = "Your branch has diverged sideways"
	if len(Lines(odd, true)) != 1 || len(Lines(odd, false)) != 0 {
		t.Error("a short output is the error only if the command is known to have failed")
	}
}

func FuzzOutput(f *testing.F) {
	f.Add("Error: listen EADDRINUSE: address already in use :::3000\n错误：失败")
	f.Fuzz(func(t *testing.T, output string) {
		lines := Lines(output, true)
		if len(lines) > maxLines {
			t.Errorf("%d lines", len(lines))
		}
		for _, line := range lines {
			Parse(line).Terms()
			Parse(line).QuotedIn(output)
		}
	})
}
