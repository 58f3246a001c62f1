package edit

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"memorize/internal/record"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/internal/workspace/workspacetest"
)

func add(s workspacetest.Site, text string) string {
	return workspacetest.Must(s, Add, Draft{Question: "How many?", Text: text}).ID
}

func update(s workspacetest.Site, ref workspace.Ref, e Edit) (saved Saved, err error) {
	err = s.Try(func(w *workspace.Workspace) (err error) {
		saved, err = Update(w, ref, e)
		return err
	})
	return saved, err
}

func retext(s workspacetest.Site, id, text string) string {
	s.Helper()
	saved, err := update(s, workspace.Ref{ID: id}, Edit{Text: &text})
	if err != nil {
		s.Fatal(err)
	}
	return saved.ID
}

func current(s workspacetest.Site, id string) workspace.Row {
	s.Helper()
	return workspacetest.Must(s, (*workspace.Workspace).Current, workspace.Ref{ID: id})[0]
}

func ignoring[T any](_ T, err error) error { return err }

func TestADraftIsRefusedWithItsCause(t *testing.T) {
	s := workspacetest.New(t)
	for want, d := range map[string]Draft{
		"text is missing":       {Text: " \n"},
		"answer is missing":     {Question: "Why?"},
		"limit is 64 KB":        {Text: strings.Repeat("x", 70_000)},
		"longer than 200":       {Text: "x", Topic: strings.Repeat("t", 201)},
		"not UTF-8":             {Text: "\xff"},
		"must be a JSON object": {Text: "x", Metadata: []byte("[1]")},
		"use project or global": {Text: "x", Scope: "team"},
		"has no file":           {Text: "x", Files: []string{"missing.go"}},
		"replaces: no record":   {Text: "x", Replaces: "ffff"},
	} {
		err := s.Try(func(w *workspace.Workspace) error { return ignoring(Add(w, d)) })
		if err == nil || !strings.Contains(err.Error(), want) || errors.As(err, new(workspace.Failure)) {
			t.Errorf("the error is %v, and not about %q", err, want)
		}
	}
	s.Holds()
}

// everyChange has a change of each sort, for the pairs "one" and "two", and the texts that it leaves.
var everyChange = map[string]struct {
	change func(w *workspace.Workspace, refs []workspace.Ref) error
	leaves []string
}{
	"an edit": {func(w *workspace.Workspace, refs []workspace.Ref) error {
		return ignoring(Update(w, refs[0], Edit{Text: new("three")}))
	}, []string{"three", "two"}},
	"an edit to a twin": {func(w *workspace.Workspace, refs []workspace.Ref) error {
		return ignoring(Update(w, refs[0], Edit{Text: new("two")}))
	}, []string{"two"}},
	"an edit that keeps a pair": {func(w *workspace.Workspace, refs []workspace.Ref) error {
		return ignoring(Update(w, refs[0], Edit{Text: new("three"), KeepWith: []string{refs[1].ID}}))
	}, []string{"three", "two"}},
	"a deletion": {func(w *workspace.Workspace, refs []workspace.Ref) error { return ignoring(Delete(w, refs)) }, nil},
	"a move": {func(w *workspace.Workspace, refs []workspace.Ref) error {
		return ignoring(Move(w, refs, view.Personal))
	}, []string{"one", "two"}},
	"keeping": {func(w *workspace.Workspace, refs []workspace.Ref) error {
		return ignoring(Keep(w, refs))
	}, []string{"one", "two"}},
	"combining": {func(w *workspace.Workspace, refs []workspace.Ref) error {
		return ignoring(Combine(w, refs, Edit{Text: new("both")}))
	}, []string{"both"}},
}

func TestEveryChangeIsUndoneAndRedone(t *testing.T) {
	for name, c := range everyChange {
		t.Run(name, func(t *testing.T) {
			s := workspacetest.New(t)
			refs := workspace.Refs(add(s, "one"), add(s, "two"))
			before := current(s, refs[0].ID).Record.Seen() + current(s, refs[1].ID).Record.Seen()
			if err := s.Try(func(w *workspace.Workspace) error { return c.change(w, refs) }); err != nil {
				t.Fatal(err)
			}
			s.Holds(c.leaves...)
			workspacetest.Must(s, Undo, workspace.Ref{})
			s.Holds("one", "two")
			if after := current(s, refs[0].ID).Record.Seen() + current(s, refs[1].ID).Record.Seen(); after != before {
				t.Errorf("the versions were %s, and are %s", before, after)
			}
			if err := s.Try(func(w *workspace.Workspace) error { return ignoring(Redo(w)) }); err != nil {
				t.Fatal(err)
			}
			s.Holds(c.leaves...)
		})
	}
}

func TestNoChangeIsMadeToWhatHasChangedSinceItWasSeen(t *testing.T) {
	for name, c := range everyChange {
		t.Run(name, func(t *testing.T) {
			s := workspacetest.New(t)
			refs := workspace.Refs(add(s, "one"), add(s, "two"))
			refs[0].Seen = current(s, refs[0].ID).Record.Seen()
			s.WriteFile("a.go", "package a\n")
			if _, err := update(s, workspace.Ref{ID: refs[0].ID}, Edit{Files: []string{"a.go"}}); err != nil {
				t.Fatal(err)
			}
			err := s.Try(func(w *workspace.Workspace) error { return c.change(w, refs) })
			if !errors.As(err, new(workspace.Changed)) {
				t.Errorf("the error is %v", err)
			}
			s.Holds("one", "two")
		})
	}
}

func TestACallThatFailsChangesNothing(t *testing.T) {
	s := workspacetest.New(t)
	shared, private := add(s, "shared"), workspacetest.Must(s, Add, Draft{Text: "private", Private: true}).ID
	other := add(s, "other")
	for want, call := range map[string]func(*workspace.Workspace) error{
		"no record has": func(w *workspace.Workspace) error {
			return ignoring(Update(w, workspace.Ref{ID: shared}, Edit{Text: new("edited"), KeepWith: []string{"ffff"}}))
		},
		"limit is 64 KB": func(w *workspace.Workspace) error {
			return ignoring(Combine(w, workspace.Refs(private, shared), Edit{Text: new(strings.Repeat("x", 70_000))}))
		},
		"merges[0]: text": func(w *workspace.Workspace) error {
			return ignoring(MergeAll(w, []Merge{{Sources: []string{shared, other}, Text: strings.Repeat("x", 70_000)}}))
		},
		"longer than 200": func(w *workspace.Workspace) error {
			return ignoring(RenameTopic(w, record.DefaultTopic, strings.Repeat("t", 201)))
		},
	} {
		if err := s.Try(call); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, and not about %q", err, want)
		}
		s.Holds("shared", "private", "other")
	}
}

func TestUndoBringsNoCorrectedTextBack(t *testing.T) {
	s := workspacetest.New(t)
	logs, port := add(s, "a week"), add(s, "8080")
	workspacetest.Must(s, Delete, workspace.Refs(logs, port))
	workspacetest.Must(s, Restore, workspace.Refs(port))
	retext(s, port, "9443")
	err := s.Try(func(w *workspace.Workspace) error { return ignoring(Undo(w, workspace.Ref{ID: logs})) })
	if !errors.As(err, new(workspace.Changed)) {
		t.Errorf("the error is %v", err)
	}
	s.Holds("9443")
}

func TestARecordThatReturnsKeepsItsHistory(t *testing.T) {
	edits := func(texts string) func(workspacetest.Site, string) {
		return func(s workspacetest.Site, id string) {
			for text := range strings.FieldsSeq(texts) {
				retext(s, id, text)
			}
		}
	}
	for name, travel := range map[string]func(workspacetest.Site, string){
		"to a text":    edits("b c b"),
		"to two texts": edits("b c b d e d"),
		"to a topic": func(s workspacetest.Site, id string) {
			for _, topic := range []string{"b", "c", "b"} {
				_, _ = update(s, workspace.Ref{ID: id}, Edit{Topic: &topic}) // the history shows a failure
			}
		},
		"to a store": func(s workspacetest.Site, id string) {
			retext(s, id, "b")
			for _, to := range []view.Sharing{view.Personal, view.Team} {
				_ = s.Try(func(w *workspace.Workspace) error { return ignoring(Move(w, workspace.Refs(id), to)) })
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := workspacetest.New(t)
			first := add(s, "a")
			travel(s, first)
			history := func(w *workspace.Workspace, id string) ([]Change, error) {
				return History(w, workspace.Ref{ID: id}, 100)
			}
			all, own := workspacetest.Must(s, history, ""), workspacetest.Must(s, history, current(s, first).ID)
			if diff := cmp.Diff(all, own); diff != "" || len(own) < 4 {
				t.Errorf("it has %d changes:\n%s", len(own), diff)
			}
		})
	}
}

func TestKnowledgeStandsForItsSourcesWhereverItGoes(t *testing.T) {
	s := workspacetest.New(t)
	ids := []string{add(s, "80"), add(s, "443")}
	knowledge := workspacetest.Must(s, MergeAll, []Merge{{Sources: ids, Text: "80 or 443"}})[0].ID
	workspacetest.Must(s, Delete, workspace.Refs(knowledge))
	alone := current(s, ids[0])
	workspacetest.Must(s, Restore, workspace.Refs(knowledge))
	if again := current(s, ids[0]); alone.Merged || !again.Merged {
		t.Errorf("merged is %v, and then %v", alone.Merged, again.Merged)
	}
	_ = s.Try(func(w *workspace.Workspace) error { return ignoring(Move(w, workspace.Refs(knowledge), view.Personal)) })
	moved := current(s, knowledge)
	if want := []string{current(s, ids[0]).ID, current(s, ids[1]).ID}; moved.Store.InProject || !slices.Equal(moved.Sources, want) {
		t.Errorf("its sources are %v, and not %v", moved.Sources, want)
	}
}

func TestPurgeErasesEveryVersion(t *testing.T) {
	s := workspacetest.New(t)
	id := add(s, "zebra")
	for _, text := range []string{"yak", "walrus", "yak"} {
		id = retext(s, id, text)
	}
	workspacetest.Must(s, Purge, workspace.Refs(id))
	content, err := os.ReadFile(workspace.Locations(s.Config)[0].Database)
	if err != nil || bytes.Contains(content, []byte("zebra")) || bytes.Contains(content, []byte("walrus")) {
		t.Errorf("the database still has a text: %v", err)
	}
}
