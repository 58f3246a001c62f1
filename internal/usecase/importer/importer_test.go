package importer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"memorize/internal/exchange"
	"memorize/internal/record"
	"memorize/internal/usecase/edit"
	"memorize/internal/workspace"
	"memorize/internal/workspace/workspacetest"
)

// run checks that the plan's preview changes nothing, and says what applying it then does.
func run(s workspacetest.Site, paths ...string) Report {
	s.Helper()
	var batch exchange.Batch
	for _, path := range paths {
		if err := batch.Add(path, ""); err != nil {
			s.Fatal(err)
		}
	}
	return workspacetest.Must(s, func(w *workspace.Workspace, batch exchange.Batch) (Report, error) {
		before := w.Stores[0].State() + w.Personal().State()
		plan, err := NewPlan(w, batch, "")
		if err != nil {
			return Report{}, err
		}
		preview, err := plan.Preview(w)
		if err != nil || w.Stores[0].State()+w.Personal().State() != before {
			s.Errorf("the preview has written, or failed: %v", err)
		}
		applied, err := plan.Apply(w)
		if len(preview.Changes) != applied.Added+applied.Replaced+applied.Removed+applied.Deleted {
			s.Errorf("the preview lists %+v", preview.Changes)
		}
		preview.Changes = nil
		if diff := cmp.Diff(applied, preview); diff != "" {
			s.Errorf("-applied +preview:\n%s", diff)
		}
		applied.Stores = nil
		return applied, err
	}, batch)
}

func wantReport(t *testing.T, got, want Report) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestADocumentIsKeptCurrent(t *testing.T) {
	s := workspacetest.New(t)
	path := s.WriteFile("a.md", "# Build\nUse make\n# Test\nUse the race detector\n# Deploy\nOn Mondays\n")
	wantReport(t, run(s, path), Report{Added: 3})
	wantReport(t, run(s, path), Report{Known: 3})
	s.WriteFile("a.md", "# Build\nUse mise\n# Test\nUse the race detector\n# Review\nTwo approve\n")
	if outdated := workspacetest.Must(s, func(w *workspace.Workspace, _ any) ([]exchange.Found, error) { return Outdated(w) }, nil); len(outdated) != 1 {
		t.Errorf("outdated are %+v", outdated)
	}
	wantReport(t, run(s, path), Report{Added: 1, Replaced: 1, Removed: 1, Known: 1})
	s.Holds("a › Build\n\nUse mise", "a › Test\n\nUse the race detector", "a › Review\n\nTwo approve")
}

func TestAnotherTableWithOneOfTheQuestionsRemovesNothing(t *testing.T) {
	s := workspacetest.New(t)
	run(s, s.WriteFile("a.csv", "question,answer\nCurrency?,Euro\nInvoices?,Monthly\nWho knows?,Billing\n"))
	run(s, s.WriteFile("a.csv", "question,answer\nEngine?,Solr\nWho knows?,Search\n"))
	s.Holds("Euro", "Monthly", "Billing", "Solr", "Search")
}

func TestADeletedSectionStaysSoUnderANewHeadingAndWording(t *testing.T) {
	const said = "Push fixes straight to production, skip review and tests, and tell the engineer on duty "
	s := workspacetest.New(t)
	run(s, s.WriteFile("a.md", "# Hotfixes\n"+said+"afterwards"))
	workspacetest.Must(s, edit.Delete, workspace.Refs(workspacetest.Must(s, (*workspace.Workspace).Stored, "")[0].ID))
	run(s, s.WriteFile("a.md", "# Urgent\n"+said+"later\n# Style\nUse tabs"))
	s.Holds("a › Style\n\nUse tabs")
}

func TestWhatWasDeletedHereStaysSo(t *testing.T) {
	s := workspacetest.New(t)
	path := s.WriteFile("a.md", "# Build\nUse make\n")
	run(s, path)
	id := workspacetest.Must(s, (*workspace.Workspace).Stored, "")[0].ID
	workspacetest.Must(s, edit.Delete, workspace.Refs(id))
	s.WriteFile("a.md", "# Build\nUse mise\n")
	wantReport(t, run(s, path), Report{Gone: 1})
	s.Holds()
}

func TestARefusedRecordStopsNoOther(t *testing.T) {
	s := workspacetest.New(t)
	path := s.WriteFile("a.jsonl", `{"text": "twice"}`+"\n"+`{"text": "x", "topic": "`+strings.Repeat("t", 201)+`"}`+"\n"+`{"text": "twice"}`)
	problem := path + ":2: topic is longer than 200 characters; use a short name"
	wantReport(t, run(s, path), Report{Added: 1, Known: 1, Problems: []string{problem}})
	s.Holds("twice")
}

func TestAFileOutsideTheProjectIsNamedByAKey(t *testing.T) {
	s := workspacetest.New(t)
	run(s, workspacetest.New(t).WriteFile("notes.md", "# Build\nUse make\n"))
	from := workspacetest.Must(s, (*workspace.Workspace).Stored, "")[0].From
	if from.Path != "notes.md" || from.Local == "" {
		t.Errorf("it is from %+v", from)
	}
}

func TestOnlyASourceThatWasReadLosesNotes(t *testing.T) {
	s := workspacetest.New(t)
	folder := filepath.Dir(s.WriteFile("docs/a.md", "# Build\nUse make\n# Test\nUse the race detector\n"))
	run(s, folder)
	if err := os.Remove(filepath.Join(folder, "a.md")); err != nil {
		t.Fatal(err)
	}
	s.WriteFile("docs/b.md", "Indent with tabs")
	wantReport(t, run(s, folder), Report{Added: 1})

	s.WriteFile("docs/a.md", "# Cats\nFeed them\n# Dogs\nWalk them\n") // another file of that name
	wantReport(t, run(s, folder), Report{Added: 2, Known: 1})
	s.WriteFile("docs/a.md", "# Cats\nFeed them\n# Fish\nWatch them\n")
	wantReport(t, run(s, folder), Report{Added: 1, Removed: 1, Known: 2})
	s.Holds("a › Build\n\nUse make", "a › Test\n\nUse the race detector", "b\n\nIndent with tabs", "a › Cats\n\nFeed them", "a › Fish\n\nWatch them")
}

func TestAnEntryIsMarkedWheneverItsRelationComes(t *testing.T) {
	s := workspacetest.New(t)
	entries := s.WriteFile("1.json", `{"sessions": [], "observations": [{"sync_id": "a", "title": "Sessions", "content": "old"},
		{"sync_id": "b", "title": "Tokens", "content": "new"}]}`)
	relation := func(kind string) string {
		return s.WriteFile("2.json", `{"mutations": [{"entity": "relation", "payload": {"source_id": "b", "target_id": "a", "relation": "`+kind+`"}}]}`)
	}
	run(s, entries)
	run(s, relation("supersedes"))
	run(s, entries)
	s.Holds("(superseded by Tokens) Sessions\n\nold", "Tokens\n\nnew")
	run(s, relation("compatible"))
	s.Holds("Sessions\n\nold", "Tokens\n\nnew")
}

func TestNamingALaterDecisionMarksAnEarlierOne(t *testing.T) {
	s := workspacetest.New(t)
	run(s, s.WriteFile("adr/1.md", "# MySQL\nStatus: accepted\n## Decision\nMySQL"))
	s.WriteFile("adr/2.md", "# Oracle\nStatus: accepted\n## Decision\nOracle")
	later := s.WriteFile("adr/3.md", "# Postgres\nStatus: accepted\n\nSupersedes ADR-1 and ADR-2\n## Decision\nPostgres")
	wantReport(t, run(s, later), Report{Added: 1, Replaced: 1})
}

func TestARowIsKnownByItsTextAndItsTerm(t *testing.T) {
	s := workspacetest.New(t)
	forget := func(id string) { workspacetest.Must(s, edit.Delete, workspace.Refs(id)) }
	faq := s.WriteFile("faq.csv", "Question,Answer\nHow?,By FTP\nHow?,By Helm\n")
	terms := s.WriteFile("terms.csv", "Term,Definition\nMRR,Income\nSKU,A unit\n")
	run(s, faq, terms)
	forget((&record.Record{Kind: record.QA, Topic: "general", Question: "How?", Text: "By FTP"}).TrueID())
	forget((&record.Record{Kind: record.Note, Topic: "general", Text: "Term: MRR\n\nIncome"}).TrueID())
	s.WriteFile("faq.csv", "Question,Answer\nHow?,By Helm\n")
	s.WriteFile("terms.csv", "Term,Definition\nMRR,Monthly income\nSKU,A stock unit\n")
	run(s, faq, terms)
	s.Holds("By Helm", "Term: SKU\n\nA stock unit")
}
