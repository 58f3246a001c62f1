package inject

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"memorize/internal/cite"
	"memorize/internal/config"
	"memorize/internal/recall/block"
	"memorize/internal/recall/rank"
	"memorize/internal/usecase/edit"
	"memorize/internal/usecase/usage"
	"memorize/internal/workspace"
	"memorize/internal/workspace/workspacetest"
)

func TestTheGateByEvidence(t *testing.T) {
	match := func(e rank.Evidence) *rank.Match { return &rank.Match{Features: rank.Features{Evidence: e}} }
	with := func(m *rank.Match, change func(*rank.Match)) *rank.Match {
		change(m)
		return m
	}
	foreign := func(m *rank.Match) { m.Foreign = "other" }
	rare := func(m *rank.Match) { m.Rare = "ERR_4012" }
	section := func(m *rank.Match) { m.From.Path = "README.md" }
	conversation := func(m *rank.Match) { m.Pieces = []*rank.Piece{{}} }
	displacing := func(closeness float64) *rank.Match {
		return with(match(rank.Evidence{}), func(m *rank.Match) { m.Displaced = match(rank.Evidence{Closeness: closeness}) })
	}
	strong := rank.Evidence{Closeness: 0.6, Words: 5, Share: 0.8}
	for _, c := range []struct {
		match *rank.Match
		want  Verdict
		why   string
	}{
		{match(rank.Evidence{Closeness: 0.50, Crowd: 9}), Quoted, "has enough evidence for a quote"},
		{match(rank.Evidence{Closeness: 0.499}), BelowFloor, "has 99% of the evidence that it needs"},
		{with(match(rank.Evidence{}), rare), Quoted, "has the rare string ERR_4012"},
		{displacing(0.5), Quoted, "is much like an older record that matches"},
		{displacing(0.4), BelowFloor, "has 0% of the evidence that it needs"},
		{with(with(match(rank.Evidence{Closeness: 0.59}), rare), foreign), BelowFloor, "has 98% of the evidence that another project's record needs"},
		{with(match(rank.Evidence{Closeness: 0.6}), section), Quoted, "has enough evidence for a quote"},
		{with(match(rank.Evidence{Closeness: 0.6, Words: 0.8, Crowd: 17}), section), BelowFloor, "has 98% of the evidence that it needs"},
		{with(match(strong), conversation), Quoted, "has enough evidence for a quote"},
		{with(match(rank.Evidence{Closeness: 0.6, Words: 5, Share: 0.2}), conversation), Pointed, "has enough evidence for a pointer, and not for a quote"},
		{with(with(match(strong), conversation), func(m *rank.Match) { m.Place = 3 }), BelowBest, "other conversations match better"},
	} {
		j := Judged{Match: c.match, Verdict: byEvidence(c.match)}
		if j.Verdict != c.want || j.why() != c.why {
			t.Errorf("%+v: %v, %q", c.match.Features, j.Verdict, j.why())
		}
	}
	strong.Crowd = 20
	if verdict := byEvidence(with(match(strong), conversation)); verdict != BelowFloor {
		t.Errorf("a habit gets %v", verdict)
	}
}

func TestWhatKeepsAMatchOut(t *testing.T) {
	s := workspacetest.New(t)
	s.WriteFile("CLAUDE.md", "- The ledger service restarts slowly in winter\n")
	want := map[string]Verdict{}
	add := func(season string, verdict Verdict) string {
		id := workspacetest.Must(s, edit.Add, edit.Draft{Text: "The ledger service restarts slowly in " + season}).ID
		want[id] = verdict
		return id
	}
	shown, muted := add("spring", Shown), add("summer", Muted)
	add("winter", Loaded)
	add("the autumn of each leap year", OverLimit)
	add("autumn", Quoted)
	workspacetest.Must(s, func(w *workspace.Workspace, id string) ([]string, error) {
		return usage.Mute(w, workspace.Refs(id), true)
	}, muted)

	p := Prompt{Text: "ledger service restarts slowly", Client: "claude", Shown: []string{shown}, Limit: new(1), Explain: true}
	got := map[string]Verdict{}
	for _, j := range workspacetest.Must(s, ForPrompt, p).Judged {
		got[j.ID] = j.Verdict
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestABriefingHasOnlyThisProjectsStatements(t *testing.T) {
	s := workspacetest.New(t)
	for _, text := range []string{"The shop is written in Go", "See also:", "| a | table of things |"} {
		workspacetest.Must(s, edit.Add, edit.Draft{Text: text})
	}
	elsewhere := s
	elsewhere.Caller.Projects = []string{"example.com/blog"}
	workspacetest.Must(elsewhere, edit.Add, edit.Draft{Text: "The blog is written in Ruby", Pinned: true})
	entries := workspacetest.Must(s, ForPrompt, Prompt{Brief: true}).Entries
	if len(entries) != 1 || entries[0].Text != "The shop is written in Go" || entries[0].Part != block.Note {
		t.Errorf("it has %+v", entries)
	}
}

func TestAFileBringsItsRecordOnce(t *testing.T) {
	s := workspacetest.New(t)
	s.WriteFile("a.go", "limit := 3\n")
	id := workspacetest.Must(s, edit.Add, edit.Draft{Text: "three tries", Files: []string{"a.go"}}).ID
	for _, c := range []struct {
		path  string
		shown []string
		want  int
	}{{"b.go", nil, 0}, {"a.go", nil, 1}, {"a.go", []string{id}, 0}} {
		out, err := AfterTool(t.Context(), s.Pool, s.Caller, ToolCall{Files: []cite.Touch{{Path: c.path}}, Shown: c.shown})
		if len(out.IDs) != c.want || err != nil {
			t.Errorf("%+v gives %q: %v", c, out.Block, err)
		}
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
