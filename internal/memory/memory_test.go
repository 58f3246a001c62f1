package memory

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"memorize/internal/config"
	"memorize/internal/project"
)

// open has no model, and so goes by keywords.
func open(t *testing.T) *Memory {
	cfg := &config.Config{
		Project:  project.Find(t.TempDir()),
		Home:     t.TempDir(),
		ModelDir: filepath.Join(t.TempDir(), "none"),
		User:     "ada",
	}
	m := Open(cfg, Command, Progress{})
	t.Cleanup(func() { m.Close() })
	return m
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func texts(t *testing.T, m *Memory) (all []string) {
	hits, _, err := m.List(t.Context(), Listing{Limit: 100})
	if err != nil {
		t.Fatal(err)
	}
	for _, h := range hits {
		all = append(all, h.Text)
	}
	return slices.Sorted(slices.Values(all))
}

func TestADraftIsRefusedWithItsCause(t *testing.T) {
	m := open(t)
	for want, d := range map[string]Draft{
		"text is missing":       {Text: " \n"},
		"answer is missing":     {Question: "Why?"},
		"limit is 64 KB":        {Text: strings.Repeat("x", 70_000)},
		"longer than 200":       {Text: "x", Topic: strings.Repeat("t", 201)},
		"not UTF-8":             {Text: "\xff"},
		"must be a JSON object": {Text: "x", Metadata: []byte("[1]")},
		"use project or global": {Text: "x", Scope: "team"},
		"has no file":           {Text: "x", Files: []string{"missing.go"}},
	} {
		_, err := m.Add(t.Context(), d)
		if err == nil || !strings.Contains(err.Error(), want) || errors.As(err, new(Failure)) {
			t.Errorf("the error is %v, and not about %q", err, want)
		}
	}
	if left := texts(t, m); left != nil {
		t.Errorf("it stored %q", left)
	}
}

func TestEveryChangeIsUndone(t *testing.T) {
	for name, c := range map[string]struct {
		change func(ctx context.Context, m *Memory, ids []string) (any, error)
		want   []string
	}{
		"an edit": {func(ctx context.Context, m *Memory, ids []string) (any, error) {
			return m.Update(ctx, ids[0], Edit{Text: new("three")})
		}, []string{"three", "two"}},
		"an edit to a twin": {func(ctx context.Context, m *Memory, ids []string) (any, error) {
			return m.Update(ctx, ids[0], Edit{Text: new("two")})
		}, []string{"two"}},
		"a deletion": {func(ctx context.Context, m *Memory, ids []string) (any, error) {
			return m.Delete(ctx, ids...)
		}, nil},
		"a merge": {func(ctx context.Context, m *Memory, ids []string) (any, error) {
			return m.Merge(ctx, []Merge{{Sources: ids, Text: "both"}})
		}, []string{"both", "one", "two"}},
	} {
		m := open(t)
		ctx := t.Context()
		ids := []string{
			must(m.Add(ctx, Draft{Question: "How many?", Text: "one"})).ID,
			must(m.Add(ctx, Draft{Question: "How many?", Text: "two", Pinned: true})).ID,
		}
		must(c.change(ctx, m, ids))
		if diff := cmp.Diff(c.want, texts(t, m)); diff != "" {
			t.Errorf("after %s:\n%s", name, diff)
		}
		must(m.Undo(ctx, ""))
		first, second := must(m.Get(ctx, ids[0])), must(m.Get(ctx, ids[1]))
		if len(texts(t, m)) != 2 || first.Text != "one" || first.Merged || !second.Pinned {
			t.Errorf("undoing %s leaves %+v and %+v", name, first, second)
		}
	}
}

func TestRestoredKnowledgeStandsForItsSourcesAgain(t *testing.T) {
	m := open(t)
	ctx := t.Context()
	ids := []string{
		must(m.Add(ctx, Draft{Question: "Which port?", Text: "80"})).ID,
		must(m.Add(ctx, Draft{Question: "What port?", Text: "443"})).ID,
	}
	knowledge := must(m.Merge(ctx, []Merge{{Sources: ids, Text: "80 or 443"}}))[0].ID
	must(m.Delete(ctx, knowledge))
	alone := must(m.Get(ctx, ids[0]))
	must(m.Restore(ctx, knowledge))
	if again := must(m.Get(ctx, ids[0])); alone.Merged || !again.Merged {
		t.Errorf("merged is %v, and then %v", alone.Merged, again.Merged)
	}
}

func TestACancelledCallWritesNothing(t *testing.T) {
	m := open(t)
	texts(t, m)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Add(ctx, Draft{Text: "late"}); !errors.Is(err, context.Canceled) || texts(t, m) != nil {
		t.Errorf("the error is %v, and it has %q", err, texts(t, m))
	}
}

func TestWhichPromptsGetAnything(t *testing.T) {
	for setting, want := range map[string][2]bool{"every": {true, true}, "first": {true, false}, "off": {false, false}} {
		for earlier := range want {
			p, wanted := NewPrompt(&config.Config{Recall: setting}, "hello", earlier)
			if wanted != want[earlier] || p.Brief != (earlier == 0) {
				t.Errorf("%s, after %d: %v, %+v", setting, earlier, wanted, p)
			}
		}
	}
}
