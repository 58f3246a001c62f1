package snapshot_test

import (
	"fmt"
	"slices"
	"testing"

	"memorize/internal/record"
	"memorize/internal/snapshot"
)

func note(topic, text string) record.Record {
	r := record.Record{Kind: record.Note, Topic: topic, Text: text}
	r.Version = record.Version{ID: r.TrueID(), Rev: 1}
	return r
}

func fileOf(records ...record.Record) *snapshot.File {
	f := snapshot.New()
	for _, r := range records {
		f.Apply([]*snapshot.Entry{snapshot.NewEntry(&r)}, "")
	}
	return f
}

func live(f *snapshot.File) (all []string) {
	for e := range f.Entries() {
		if r := e.Record(); !r.Deleted() {
			all = append(all, fmt.Sprint(r.Topic, " ", r.Text, " ", r.Pinned, " ", r.Files, " ", string(r.Metadata)))
		}
	}
	return slices.Sorted(slices.Values(all))
}

func TestWhatTwoBranchesDidToOneRecordComesTogether(t *testing.T) {
	base := note("k8s", "old")
	base.Files = []record.Citation{{Path: "a"}}
	changed := func(change func(*record.Record)) []record.Record {
		r := base
		r.AttrRev++
		change(&r)
		return []record.Record{r}
	}
	ended := func(why record.Reason) record.Record {
		return record.Record{Version: record.Version{ID: base.ID, Rev: 2, AttrRev: why}}
	}
	renamed, edited := note("kube", "old"), note("k8s", "new")
	renamed.Derive(&base)
	edited.Succeed(&base)
	does := map[string][]record.Record{
		"pin":     changed(func(r *record.Record) { r.Pinned = true }),
		"cite":    changed(func(r *record.Record) { r.Files = []record.Citation{{Path: "a"}, {Path: "b"}} }),
		"recite":  changed(func(r *record.Record) { r.Files = []record.Citation{{Path: "c"}} }),
		"x":       changed(func(r *record.Record) { r.Metadata = []byte(`{"x": 1}`) }),
		"y":       changed(func(r *record.Record) { r.Metadata = []byte(`{"y": 2}`) }),
		"rename":  {ended(record.Replaced), renamed},
		"edit":    {ended(record.Edited), edited},
		"retract": {ended(record.Retracted)},
		"forget":  {ended(record.Forgotten)},
	}
	for _, c := range [][3]string{
		{"pin", "cite", "[k8s old true [a b] ]"},
		{"cite", "recite", "[k8s old false [c b] ]"},
		{"x", "y", `[k8s old false [a] {"x": 1, "y": 2}]`},
		{"pin", "rename", "[kube old true [] ]"},
		{"pin", "edit", "[k8s new true [] ]"},
		{"rename", "edit", "[kube new false [] ]"},
		{"rename", "forget", "[]"},
		{"pin", "retract", "[k8s old true [a] ]"},
		{"pin", "forget", "[]"},
		{"edit", "forget", "[k8s new false [] ]"},
	} {
		for _, sides := range [][2]string{{c[0], c[1]}, {c[1], c[0]}} {
			f := fileOf(does[sides[0]]...)
			f.Merge(fileOf(base), fileOf(does[sides[1]]...), "")
			if got := fmt.Sprint(live(f)); got != c[2] {
				t.Errorf("%v gives %s", sides, got)
			}
		}
	}
}

func TestARevertedEditOutranksTheEdit(t *testing.T) {
	old, edited := note("t", "old"), note("t", "new")
	head := fileOf(record.Record{Version: record.Version{ID: old.ID, Rev: 2}}, edited)
	reverted := fileOf(old)
	reverted.Outrank(head)
	if got := fmt.Sprint(reverted.Get(old.ID).Rev, reverted.Get(edited.ID).Rev); got != "3 2" {
		t.Error("the revs are", got)
	}
}
