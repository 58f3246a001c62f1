package markdown

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestALaterDecisionMarksTheOneThatItSupersedes(t *testing.T) {
	const first = "# 1. Use MySQL\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use MySQL.\n"
	const marked = "superseded by 7. Use Postgres"
	for later, want := range map[string]string{
		"Status: Accepted\n\nSupersedes [1. Use MySQL](./0001-mysql.md)":  marked,
		"Status: accepted, supersedes ADR-001":                            marked,
		"Status: accepted\n\n**Supersedes:** 3, 1":                        marked,
		"Status: accepted\n\n## Supersedes\n\n- ADR 3\n- ADR 1":           marked,
		"Status: accepted\n\nThis decision replaces ADR-1.":               marked,
		"Status: accepted\n\nPartially supersedes ADR-1":                  "partially " + marked,
		"Status: accepted\n\nSupersedes: [[0001-mysql]]":                  marked,
		"Status: accepted\n\nsupersedes: [1, 2]":                          marked,
		"Status: accepted\n\nADR-0007 supersedes DR-001.":                 marked,
		"Status: accepted\n\nSupersedes [MySQL][a]\n\n[a]: 0001-mysql.md": marked,
		"| Status | Supersedes |\n|---|---|\n| Accepted | ADR-1 |":        marked,
		"| Status | Supersedes | Issue |\n|-|-|-|\n| Accepted | - | 1 |":  "Accepted",
		"Status: accepted\n\nSupersedes: D-001":                           marked,
		"Status: accepted\n\nSupersedes: none (complements ADR-1)":        "Accepted",
		"Status: accepted\n\nThis neither supersedes nor changes ADR-1.":  "Accepted",
		"Status: accepted\n\n<!-- e.g. Supersedes ADR-1 -->":              "Accepted",
		"Status: accepted\n\nThis replaces the cron job from ADR-1.":      "Accepted",
		"Status: proposed\n\nSupersedes ADR-1":                            "Accepted",
		"Status: accepted\n\nSupersedes ADR-3, amends ADR-1":              "Accepted",
		"Status: accepted\n\nSupersedes: none\n\nSee ADR-1":               "Accepted",
		"Status: accepted\n\nReplaces 1 server; supersedes ADR-11":        "Accepted",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "0007-postgres.md"), []byte("# 7. Use Postgres\n\n"+later+"\n\n## Decision\n\nPostgres.\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := cut(t, filepath.Join(dir, "0001-mysql.md"), first)[0].Text; !strings.HasPrefix(got, "Decision ("+want+")") {
			t.Errorf("%q gives %q", later, got)
		}
	}
}

func TestALogOfDecisionsMarksItsOwn(t *testing.T) {
	notes := cut(t, "log.md", "# Log\n## ADR-1: MySQL\nWe use MySQL.\n## ADR-2: Postgres\nWe use Postgres. Supersedes ADR-1.\n")
	if !strings.HasPrefix(notes[0].Text, "(superseded by ADR-2: Postgres)") || strings.HasPrefix(notes[1].Text, "(") {
		t.Errorf("got %q and %q", notes[0].Text, notes[1].Text)
	}
}

func TestADecisionMaySayInATableOrALinkThatItIsSuperseded(t *testing.T) {
	for _, doc := range []string{
		"| Status | Date |\n|---|---|\n| Superseded | 2025-01-01 |\n## Decision\nMySQL",
		"| Status | Superseded by |\n|---|---|\n| Accepted | ADR-7 |\n## Decision\nMySQL",
		"Status: accepted\n## Decision\nMySQL\n## Links\n* Superseded by [ADR-7](7.md)",
	} {
		if got := cut(t, "", "# MySQL\n"+doc)[0].Text; !strings.HasPrefix(strings.ToLower(got), "decision (superseded") {
			t.Errorf("got %q", got)
		}
	}
}
