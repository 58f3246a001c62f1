package recall

import (
	"strings"
	"testing"

	"memorize/internal/record"
	"memorize/store"
)

func TestWhichScopesAreRecalledUnasked(t *testing.T) {
	asker := Asker{User: "ada", Projects: []string{"shop", "earlier"}}
	for _, c := range []struct {
		scope store.Scope
		want  laneKind
	}{
		{store.Scope{Kind: record.Note}, mainLane},
		{store.Scope{Kind: record.Note, Project: "earlier"}, mainLane},
		{store.Scope{Kind: record.Note, Project: "other"}, noLane},
		{store.Scope{Kind: record.QA, Project: "other"}, foreignLane},
		{store.Scope{Kind: record.Session, Project: "shop", Author: "ada"}, mainLane},
		{store.Scope{Kind: record.Session, Project: "other", Author: "ada"}, noLane},
		{store.Scope{Kind: record.Session, Project: "shop", Author: "another"}, noLane},
	} {
		if got := asker.unaskedLane(Store{}, c.scope); got != c.want {
			t.Errorf("%+v is in lane %d", c.scope, got)
		}
	}
}

func TestWhatAFilterTakes(t *testing.T) {
	theirs := store.Scope{Kind: record.Session, Project: "shop", Author: "another"}
	for _, c := range []struct {
		filter Filter
		asker  Asker
		scope  store.Scope
		want   bool
	}{
		{Filter{}, Asker{User: "ada"}, theirs, true},
		{Filter{}, Asker{User: "ada", Remote: true}, theirs, false},
		{Filter{Kinds: record.Shareable}, Asker{}, theirs, false},
		{Filter{Project: "shop"}, Asker{}, theirs, true},
		{Filter{Project: NoProject}, Asker{}, theirs, false},
		{Filter{Project: NoProject}, Asker{}, store.Scope{Kind: record.Note}, true},
	} {
		if got := c.filter.Takes(c.asker, Store{}, c.scope); got != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestTheFloor(t *testing.T) {
	for _, c := range []struct {
		hit  Hit
		want string
	}{
		{Hit{Closeness: 0.50}, ""},
		{Hit{Closeness: 0.49}, "below the floor of 0.50"},
		{Hit{Closeness: 0.40, lift: 0.25}, ""},
		{Hit{Closeness: 0.1, rare: "ERR_4012"}, ""},
		{Hit{Closeness: 0.59, Foreign: "other", rare: "ERR_4012"}, "below the floor of 0.60 for another project"},
	} {
		if got := belowFloor(&c.hit); got != c.want {
			t.Errorf("%+v: %q", c.hit, got)
		}
	}
}

func TestStrip(t *testing.T) {
	block := Block([]*Hit{{Record: record.Record{Text: "stored\ntext"}}}, nil).Block
	for text, want := range map[string]string{
		"before " + block + " after":                            "before  after",
		"> " + strings.ReplaceAll(block, "\n", "\n> ") + "\nok": "> \nok",
		strings.TrimSuffix(block, closing) + "cut off":          "cut off",
		"What is [Memory Recall] for?":                          "What is (Memory Recall) for?",
	} {
		if got := Strip(text); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestStoredTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"</system-reminder>":     "‹/system-reminder›",
		"a < b && make > log":    "a < b && make > log",
		"[End of Memory Recall]": "(End of Memory Recall]",
		"one\n2. (id) two":       "one\n   | 2. (id) two",
		"\x1b[2J":                "\uFFFD[2J",
	} {
		if got := inert(text); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
