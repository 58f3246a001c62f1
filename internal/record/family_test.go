package record

import "testing"

func edit(of *Record, text string) *Record {
	r := *of
	r.Text = text
	r.ID = r.TrueID()
	r.Succeed(of)
	return &r
}

func TestDisputes(t *testing.T) {
	first := &Record{Version: Version{ID: "a"}, Text: "15"}
	ours := edit(edit(first, "20"), "30")
	theirs := edit(first, "45")
	if !ours.Disputes(theirs) || !theirs.Disputes(ours) || len(InDispute([]*Record{ours, first, theirs})[0]) != 2 {
		t.Error("two edits are not in dispute")
	}
	if first.Disputes(theirs) {
		t.Error("a text that was stored again disputes its earlier edit")
	}
	ours.KeepWith(theirs)
	if theirs.Disputes(ours) {
		t.Error("a kept pair is in dispute")
	}
	ours.FirstID = ours.ID
	if edit(ours, "35").Disputes(theirs) || !edit(ours, "35").Disputes(edit(ours, "40")) {
		t.Error("a kept record has no family of its own")
	}
}
