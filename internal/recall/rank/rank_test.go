package rank

import (
	"math"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"memorize/internal/model"
	"memorize/internal/record"
	"memorize/internal/view"
	"memorize/store"
)

// A stored record has a vector at an angle, so that the test chooses every cosine.
type stored struct {
	text, project string
	kind          record.Kind
	degrees       float64
}

func at(degrees float64) record.Vector {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return record.Vector{Values: []float32{float32(cos), float32(sin)}, Read: 1}
}

var spec = &model.Spec{ID: "test", Cosines: model.English.Cosines}

// storeOf dates the records in their order.
func storeOf(t *testing.T, all ...stored) []view.Store {
	path := filepath.Join(t.TempDir(), "a.db")
	check(t, store.Create(path))
	db, err := store.Open(path)
	check(t, err)
	t.Cleanup(func() { db.Close() })
	check(t, db.Write(func(tx *store.Tx) error {
		tx.UseModel(spec.ID)
		for i, s := range all {
			r := &record.Record{Kind: s.kind, Project: s.project, Text: s.text}
			if r.Kind == "" {
				r.Kind = record.Note
			}
			r.Version = record.Version{ID: r.TrueID(), Rev: 1}
			r.Created = record.Stamp(time.Unix(int64(i+1), 0))
			tx.Put(r, 0)
			tx.SetPassages(spec.ID, r, []store.Passage{{Vector: at(s.degrees)}})
		}
		return nil
	}))
	return []view.Store{{DB: db}}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ranked searches with a vector at 0 degrees, and checks the texts that come.
func ranked(t *testing.T, stores []view.Store, q Query, want ...string) []*Match {
	t.Helper()
	q.Depth = DefaultDepth
	q.Projects = []string{"shop"}
	search, err := Begin(stores, spec, q)
	check(t, err)
	ranking, err := search.Rank(at(0))
	check(t, err)
	matches, err := ranking.Best(10)
	check(t, err)
	var got []string
	for _, m := range matches {
		got = append(got, m.Text)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
	return matches
}

func TestAScoreIsClosenessAndTheShareOfWords(t *testing.T) {
	stores := storeOf(t, stored{text: "closest", degrees: -40}, stored{text: "ERR_4012", degrees: 60}, stored{text: "opposite", degrees: 180})
	matches := ranked(t, stores, Query{Text: "ERR_4012"}, "ERR_4012", "closest")
	if m := matches[0]; math.Abs(m.Score-(0.5+0.35)/1.35) > 0.005 || m.Rare != "ERR_4012" || matches[1].Words != nil {
		t.Errorf("the features are %+v and %+v", m.Features, matches[1].Features)
	}
}

func TestANewerRecordDisplacesACloseOlderOne(t *testing.T) {
	const older, newer = "We deploy on Tuesdays", "We now deploy on Thursdays"
	stores := storeOf(t, stored{text: older, degrees: 10}, stored{text: newer, degrees: 45})
	matches := ranked(t, stores, Query{Text: "deploy"}, newer, older)
	if matches[0].Displaced != matches[1] || matches[0].Score < matches[1].Score {
		t.Errorf("the features are %+v and %+v", matches[0].Features, matches[1].Features)
	}
	const unrelated = "We deploy the docs by hand"
	ranked(t, storeOf(t, stored{text: older, degrees: 10}, stored{text: unrelated, degrees: -45}), Query{Text: "deploy"}, older, unrelated)
}

func TestUnaskedTakesOnlyAnswersOfOtherProjects(t *testing.T) {
	stores := storeOf(t,
		stored{text: "their note", project: "blog"},
		stored{text: "their answer", project: "blog", kind: record.QA, degrees: 50},
		stored{text: "their turn", project: "blog", kind: record.Session, degrees: 80},
		stored{text: "our note", project: "shop", degrees: -51},
	)
	ranked(t, stores, Query{}, "their note", "our note", "their answer", "their turn")
	ranked(t, stores, Query{Unasked: true}, "our note", "their answer")
}

func TestAConversationIsItsBestTurnAndLeavesItselfOut(t *testing.T) {
	const mail, menu = "User: Why do mails bounce?\n\nAssistant: The relay drops large attachments.", "User: Fix the menu"
	stores := storeOf(t, stored{text: mail, kind: record.Session, degrees: 20}, stored{text: menu, kind: record.Session, degrees: 70})
	matches := ranked(t, stores, Query{Text: "relay attachments", Unasked: true}, mail, menu)
	if m := matches[0]; m.Pieces[0].Said() != "The relay drops large attachments." || m.OfBest != 1 || m.Evidence.Words < 1.5 || m.Evidence.Share < 0.8 {
		t.Errorf("its best piece is %q, and its features are %+v", m.Pieces[0].Said(), m.Features)
	}
	ranked(t, stores, Query{Text: "relay attachments", Asking: matches[0].ID}, menu)
}
