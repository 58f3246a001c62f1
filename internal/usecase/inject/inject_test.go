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
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/internal/workspace/workspacetest"
)

func TestTheGateByFeatures(t *testing.T) {
	match := func(f rank.Features) *rank.Match { return &rank.Match{Features: f} }
	foreign := func(f rank.Features) *rank.Match { return &rank.Match{Features: f, Item: view.Item{Foreign: "other"}} }
	conversation := func(f rank.Features) *rank.Match { return &rank.Match{Features: f, Pieces: []*rank.Piece{{}}} }
	for _, c := range []struct {
		match *rank.Match
		want  Verdict
		why   string
	}{
		{match(rank.Features{Closeness: 0.50}), Passed, "reaches the floor"},
		{match(rank.Features{Closeness: 0.49}), BelowFloor, "below the floor of 0.50"},
		{match(rank.Features{Closeness: 0.40, Lift: 0.25}), Passed, "reaches the floor with the words that it shares"},
		{match(rank.Features{Rare: "ERR_4012"}), Passed, "has the rare string ERR_4012"},
		{match(rank.Features{Displaced: match(rank.Features{Closeness: 0.5})}), Passed, "is much like an older record that matches"},
		{match(rank.Features{Displaced: match(rank.Features{Closeness: 0.4})}), BelowFloor, "below the floor of 0.50"},
		{foreign(rank.Features{Closeness: 0.59, Rare: "ERR_4012"}), BelowFloor, "below the floor of 0.60 for another project"},
		{conversation(rank.Features{Evidence: 0.995, OfBest: 1}), TooLittleEvidence, "conversations give 99% of the evidence that is needed"},
		{conversation(rank.Features{Evidence: 1, OfBest: 0.79}), BelowBest, "well below the best conversation"},
		{conversation(rank.Features{Evidence: 1, OfBest: 0.8}), Passed, "shares enough words of a subject with what the agent said"},
	} {
		j := Judged{Match: c.match, Verdict: byFeatures(c.match)}
		if j.Verdict != c.want || j.why() != c.why {
			t.Errorf("%+v: %v, %q", c.match.Features, j.Verdict, j.why())
		}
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
	add("autumn", Passed)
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
