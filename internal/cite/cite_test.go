package cite

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"memorize/internal/project"
	"memorize/internal/record"
)

func TestConfirmFollowsTheLinesOrCitesTheFile(t *testing.T) {
	const (
		retry = "func retry() {\n\tlimit := 3\n\twait := 1\n\treturn run(limit, wait)\n}\n"
		twin  = "func poll() {\n\tlimit := 9\n\twait := 1\n\treturn run(limit, wait)\n}\n"
		top   = "package a\n\nimport \"x\"\n\n"
		end   = "\nvar last = 0\n"
	)
	changed := strings.Replace(retry, "3", "5", 1)
	filler := "// one\n// two\n// three\n// four\n// five\n// six\n"
	for _, c := range []struct{ name, before, lines, after, want string }{
		{"only moved", top + retry + end, "5-9", filler + top + retry + end, "11-15"},
		{"moved and changed", top + retry + end, "5-9", filler + top + changed + end, "11-15"},
		{"moved past its neighbours", top + retry + end, "5-9", top + filler + end + changed, "13-17"},
		{"grown", top + retry + end, "5-9", top + strings.Replace(retry, "\twait", "\tlog()\n\twait", 1) + end, "5-10"},
		{"indented", top + retry + end, "6-8", top + strings.ReplaceAll(retry, "\t", "    ") + end, "6-8"},
		{"its last line cut", top + retry + end, "6-7", top + strings.Replace(retry, "\twait := 1\n", "", 1) + end, "6"},
		{"one line, by its neighbours", top + retry + end, "6", filler + top + changed + end, "12"},
		{"the only line", "limit = 3\n", "1", "limit = 5\n", "1"},
		{"deleted", top + retry + end + filler, "5-9", top + end + filler, ""},
		{"deleted beside its twin", top + retry + twin + end, "5-9", top + twin + end, ""},
		{"copied and changed twice", top + retry, "6-8", filler + changed + changed, ""},
		{"a line with a twin", "api:\n  wait: 30\nworker:\n  wait: 30\n", "2", "api:\n  wait: 60\nworker:\n  wait: 30\n", "2"},
		{"one of its lines elsewhere", top + retry + end, "5-8", top + "a\nb\nc\nd\n}\n" + end + "func x() {\n\twait := 1\n}\n", ""},
		{"other code in its place", top + retry + end, "5-9", top + "func purge() {\n\ta()\n\tb()\n\tc()\n}\n" + end, ""},
		{"rewritten", top + retry + end, "5-9", filler + filler, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			in := project.Find(t.TempDir())
			write := func(content string) {
				if err := os.WriteFile(filepath.Join(in.Root, "a.go"), []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			write(c.before)
			cited, err := NewChecker(in).Pin(record.Citation{Path: "a.go", Lines: c.lines})
			if err != nil {
				t.Fatal(err)
			}
			var r record.Record
			r.Cite([]record.Cited{cited})
			write(c.after)
			k := NewChecker(in)
			k.Confirm(&r)
			if r.Files[0].Lines != c.want || k.Stale(&r) != nil {
				t.Errorf("it cites %v, want the lines %q; stale: %v", r.Files, c.want, k.Stale(&r))
			}
		})
	}
}
