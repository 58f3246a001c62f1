package markdown

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"memorize/internal/record"
)

func cut(t *testing.T, path, doc string) []Note {
	t.Helper()
	notes, err := Folders{}.Notes(path, doc)
	if err != nil {
		t.Fatal(err)
	}
	return notes
}

func TestNotes(t *testing.T) {
	for _, c := range []struct {
		name, path, doc string
		want            []string
	}{
		{
			"a section has the title and its headings", "rules.md",
			"# Conventions\n## Never do these\n### Database\n- Migrate by hand\n- Drop tables\n## Style\nUse tabs.",
			[]string{
				"Conventions › Never do these › Database\n\n- Migrate by hand\n- Drop tables",
				"Conventions › Style\n\nUse tabs.",
			},
		},
		{
			"what install wrote is left out", "AGENTS.md",
			"# Shop\n" + OwnStart + "\n## Memory\nCall the tools.\n" + OwnEnd + "\n## Style\nUse tabs.",
			[]string{"Shop › Style\n\nUse tabs."},
		},
		{
			"several top headings are sections of the file", "MEMORY.md", "# Testing\nUse -race.\n# `__init__.py`\nKeep it empty.",
			[]string{"MEMORY › Testing\n\nUse -race.", "MEMORY › `__init__.py`\n\nKeep it empty."},
		},
		{
			"a lead-in goes with all that it introduces", "a.md",
			"# A\n## Patterns\nAvoid the following.\n### Globals\nShare state.\n### Sleep\nWait a second.",
			[]string{
				"A › Patterns › Globals\nAvoid the following.\n\nShare state.",
				"A › Patterns › Sleep\nAvoid the following.\n\nWait a second.",
			},
		},
		{
			"dates and links join a neighbour, and decoration goes", "a.md",
			"# A\n[![ci](b.svg)](c)\n\n- [Use](#use)\n\n_Last updated: 2026-01-02_\n## Use\nRun make.\n<!-- later -->\n" +
				"## See also\n- [Guide](https://example.com/guide)",
			[]string{
				"A › Use\n\nRun make.\n\n## A\n\n_Last updated: 2026-01-02_\n\n## See also\n\n- [Guide](https://example.com/guide)",
			},
		},
		{
			"a prohibition at the top reaches every section", "a.md",
			"# A\nDo NOT do any of the things in this file.\n## Git\n- Force push",
			[]string{"A › Git\nDo NOT do any of the things in this file.\n\n- Force push"},
		},
		{
			"a link does not join a prohibition", "a.md",
			"# A\n## Build\nRun make.\n## Never\n- Force push\n## Links\nhttps://example.com",
			[]string{"A › Build\n\nRun make.\n\n## Links\n\nhttps://example.com", "A › Never\n\n- Force push"},
		},
		{"only a link is no note", "CLAUDE.md", "@AGENTS.md\n", nil},
		{
			"a heading can be a rule", "a.md", "# A\n## Always migrate before a deploy\n## Notes",
			[]string{"A › Always migrate before a deploy"},
		},
		{
			"code has no headings", "", "Tag first.\n\n```sh\n# not a heading\n```",
			[]string{"Tag first.\n\n```sh\n# not a heading\n```"},
		},
		{"a rule is no front matter", "", "---\n\nFirst rule: never push.\n\n---\n", []string{"First rule: never push."}},
		{
			"Cursor's front matter is no YAML", "ts.mdc",
			"---\ndescription: Types: be strict\nglobs: *.ts,src/**/*.{js,jsx}\nalwaysApply: false\n---\n- No any",
			[]string{"ts\nTypes: be strict\nApplies to: *.ts, src/**/*.{js,jsx}\n\n- No any"},
		},
		{
			"one memory is one note", "n.md",
			"---\ntitle: \"Invoicer\"\npermalink: x\ndescription: >\n  Bills\n  people\ntags:\n- ops\n---\n" +
				"# Invoicer\n## Observations\n- [limit] 5 s\n## Relations\n- part_of [[Backend]]",
			[]string{
				"Invoicer\nBills people\n\n## Observations\n\n- [limit] 5 s\n\n## Relations\n\n- part_of [[Backend]]\n\nTags: ops",
			},
		},
		{
			"a decision leads with its status and outcome", "3.md",
			"# Queue\n## Status\nAccepted\n\nSuperseded by [7. NATS](7.md)\n## Options\n* Kafka\n## Decision\nWe use:\n\n* Postgres",
			[]string{
				"Decision (Superseded by 7. NATS): Queue\nWe use:\n* Postgres\n\n" +
					"## Status\n\nAccepted\n\nSuperseded by [7. NATS](7.md)\n\n## Options\n\n* Kafka",
			},
		},
		{
			"a log has several decisions", "log.md",
			"# Log\n## ADR-1 Redis\n**Status:** Rejected\n### Decision\nCache in Redis.\n" +
				"## ADR-2 Files\n- Status: deprecated\n\nCache in files.",
			[]string{
				"Decision (Rejected): Log › ADR-1 Redis\nCache in Redis.\n\n**Status:** Rejected",
				"(deprecated) Log › ADR-2 Files\n\n- Status: deprecated\n\nCache in files.",
			},
		},
		{
			"a retired document says so in every note", "a.md",
			"---\nstatus: deprecated\n---\n# A\n## Build\nRun make.\n## Test\nRun make test.",
			[]string{"(deprecated) A › Build\n\nRun make.", "(deprecated) A › Test\n\nRun make test."},
		},
		{
			"a status in code retires nothing", "a.md", "# A\n```yaml\nstatus: rejected\n```",
			[]string{"A\n\n```yaml\nstatus: rejected\n```"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for _, n := range cut(t, c.path, c.doc) {
				got = append(got, n.Text)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestIsRetired(t *testing.T) {
	for status, want := range map[string]bool{
		"⌛️ Superseded 0019": true, "Superceded by 4": true, "REJECTED": true, "已废弃": true,
		"Accepted on 2019-03-04 by the architecture board, superseded by ADR-30": true,
		"Accepted; supersedes the rejected 3":                                    false, "accepted": false, "not deprecated": false,
	} {
		if IsRetired(status) != want {
			t.Errorf("%q: want %v", status, want)
		}
	}
}

func TestStatus(t *testing.T) {
	for doc, want := range map[string]string{
		"# A\n## Status\n- [ ] Proposed\n- [x] Accepted\n- [ ] Deprecated":       "Accepted",
		"---\nstatus: accepted\nsuperseded_by: none\n---\n# A":                   "accepted",
		"# A\n## Status\nAccepted\n\nThe deprecated library is removed in v3.":   "Accepted",
		"# A\n- **Status:** Accepted\n- **Superseded by:** N/A":                  "Accepted",
		"# A\n- **Status:** Accepted\n- **Superseded by:** ADR-011":              "superseded by ADR-011",
		"# A\n## Status: Superseded by ADR-12":                                   "Superseded by ADR-12",
		"# A\n**Date:** 2020-01-02 | **Status:** Deprecated | **By:** the board": "Deprecated",
		"# A\n## Metadata\n- Status: Superseded by 0020":                         "Superseded by 0020",
		"# [SUPERSEDED] A":                                  "SUPERSEDED",
		"# A\n| Status | Rejected |\n|-|-|":                 "Rejected",
		"# A\nDeprecated: `getUser()`. Call `fetchUser()`.": "",
	} {
		n := cut(t, "a.md", doc+"\n## Context\nWhy.\n## Decision\nWhat.")[0]
		if got := gjson.GetBytes(n.Metadata, "status").Str; got != want {
			t.Errorf("%q: got %q, want %q", doc, got, want)
		}
	}
}

func TestFrontMatterIsKept(t *testing.T) {
	n := cut(t, "r.md", "---\ndate: 2024-05-06\nstatus: draft\ntags: [a, b]\npaths:\n  - \"api/**\"\n---\n# R\nBe brief.")[0]
	got := []any{n.Created, string(n.Metadata), n.Files, n.Topic}
	want := []any{"2024-05-06T00:00:00Z", `{"status":"draft","tags":["a","b"]}`, []record.Citation{{Path: "api/**"}}, "R"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnIndexKeepsOnlyWhatItsFilesDoNot(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "here.md"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	notes := cut(t, filepath.Join(dir, "MEMORY.md"), "- [Here](here.md) — a\n- [Icons](gone.md) — use Lucide\n")
	if want := "MEMORY\n\n- Icons — use Lucide"; notes[0].Text != want {
		t.Errorf("got %q", notes[0].Text)
	}
}

func TestALongSectionIsCutWithItsLeadIn(t *testing.T) {
	var doc strings.Builder
	doc.WriteString("# A\nNever do this:\n")
	for i := range 5000 {
		fmt.Fprintf(&doc, "- thing number %d of many\n", i)
	}
	notes := cut(t, "a.md", doc.String())
	things := 0
	for _, n := range notes {
		things += strings.Count(n.Text, " of many")
		if len(n.Text) > record.MaxBytes || !strings.HasPrefix(n.Text, "A\n\nNever do this:\n- thing") {
			t.Errorf("%d bytes: %.60q", len(n.Text), n.Text)
		}
	}
	if len(notes) < 3 || things != 5000 {
		t.Errorf("%d notes have %d things", len(notes), things)
	}
}

func FuzzNotes(f *testing.F) {
	f.Add("---\nglobs: *.ts\n---\n# A\n## Status\nRejected\n## Decision\nUse:\n- a\n\n[x]: y\n")
	f.Add("A\n===\n> - b\n\n\t- c\n")
	f.Fuzz(func(t *testing.T, doc string) {
		notes, err := Folders{}.Notes("adr/1.md", doc)
		if err != nil {
			return
		}
		parts := map[string]bool{}
		for _, n := range notes {
			if parts[n.Part] || strings.TrimSpace(n.Text) == "" {
				t.Errorf("the note %q is empty, or has another's part", n.Text)
			}
			parts[n.Part] = true
		}
	})
}
