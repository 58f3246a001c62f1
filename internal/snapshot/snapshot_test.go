package snapshot_test

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"memorize/internal/record"
	"memorize/internal/snapshot"
)

// The ids are the format's test vectors.
const (
	whichGo = `{"question": "Which Go?", "answer": "1.26", "topic": "build", "merged": false, "created_at": "2026-12-25T09:30:00Z", "id": "f26eb6dc985c2711", "rev": 1}`
	whyCgo  = `{"question": "Why cgo?", "answer": "SQLite", "topic": "build", "merged": false, "created_at": null, "id": "401423b341cfeff1", "rev": 3}`
	example = `{"version": 1, "exported_at": "2026-12-25T00:00:00Z",
"topics": [
{"topic_name": "build"}
],
"qa_records": [
` + whichGo + ",\n\n" + whyCgo + `
],
"knowledge": [
{"knowledge_text": "We deploy on Tuesdays", "topic": "build", "source_questions": [], "created_at": null, "id": "a5c4a6027108d54b", "rev": 1}
],
"deleted": [
{"id": "c81e728d9d4c2f63", "rev": 2}
]}
`
)

func write(f *snapshot.File) string {
	text, _ := io.ReadAll(f.Reader())
	return string(text)
}

func conflict(ours, base, theirs string) string {
	return strings.Replace(example, whyCgo, "<<<<<<< a\n"+ours+"\n||||||| b\n"+base+"\n=======\n"+theirs+"\n>>>>>>> c", 1)
}

func TestReadingThenWritingGivesTheSameBytes(t *testing.T) {
	f, err := snapshot.Parse("", example)
	if err != nil || f.Untidy {
		t.Fatal(err, "or the ids do not match")
	}
	if diff := cmp.Diff(example, write(f)); diff != "" {
		t.Error(diff)
	}
}

func TestJoin(t *testing.T) {
	const tombstone = `{"id": "401423b341cfeff1", "rev": 4}`
	pinned := strings.Replace(whyCgo, "}", `, "attr_rev": 1, "pinned": true}`, 1)
	byHand := `{"question": "Why cgo?", "answer": "SQLite", "topic": "build"}`
	for name, c := range map[string]struct{ text, want string }{
		"a pin beats no pin":                    {conflict(pinned, "", whyCgo), pinned},
		"a deletion beats a pin":                {conflict(pinned, whyCgo, tombstone), tombstone},
		"the base does not count":               {conflict(whyCgo, tombstone, whyCgo), whyCgo},
		"a line by hand revives":                {strings.Replace(example, whyCgo, byHand+",\n"+tombstone, 1), strings.Replace(whyCgo, `"rev": 3`, `"rev": 5`, 1)},
		"but not through a conflict":            {conflict(byHand, "", tombstone), tombstone},
		"an edit by hand deletes the id it has": {strings.Replace(example, "SQLite", "vec0", 1), `{"id": "401423b341cfeff1", "rev": 4, "attr_rev": 2}`},
	} {
		f, err := snapshot.Parse("", c.text)
		if err != nil {
			t.Fatal(name, err)
		}
		if diff := cmp.Diff(c.want, f.Get("401423b341cfeff1").Line); diff != "" || !f.Untidy {
			t.Error(name, diff)
		}
	}
}

func TestDates(t *testing.T) {
	for _, date := range []string{"2026-12-25T09:30:00Z", "2026-12-25T10:30:00+01:00", "2026-12-25T17:30:00+0800", "2026-12-25 09:30:00", "2026-12-25t09:30:00.000z", "2026-12-25T09:30", "20261225T093000Z"} {
		if got := snapshot.ParseDate(date); got != "2026-12-25T09:30:00Z" {
			t.Errorf("%s gives %q", date, got)
		}
	}
}

// Whatever is read must be written as JSON that has the same entries and needs no second repair.
func FuzzReadAndRepair(f *testing.F) {
	for _, seed := range []string{example, conflict(whyCgo, "", whichGo), example[:200], strings.ReplaceAll(example, `"id"`, `"was"`),
		`{"qa_records": [{"question": "q", "answer": "a", "created_at": false, "created_at": "2026-01-10"}]}`,
		`{"qa_records": [7, {"question": "\ud800", "answer": "a", "files": [{"path": "a"}], "created_at": "soon", "metadata": {"a": [1]}}], "x": {}}`} {
		f.Add(seed)
	}
	lines := func(f *snapshot.File) (all []string) {
		for e := range f.Elements() {
			all = append(all, e.Line)
		}
		slices.Sort(all)
		return all
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, err := snapshot.Parse("", text)
		if err != nil {
			return
		}
		written := write(first)
		second, err := snapshot.Parse("", written)
		if err != nil || second.Untidy || !json.Valid([]byte(written)) {
			t.Fatalf("%v, or it needs repair again:\n%s", err, written)
		}
		if diff := cmp.Diff(lines(first), lines(second)) + cmp.Diff(written, write(second)); diff != "" {
			t.Error(diff)
		}
	})
}

// Knowing some lines must change nothing about what is read, wherever they stand.
func FuzzKnownLines(f *testing.F) {
	pinned := strings.Replace(whyCgo, "}", `, "attr_rev": 12, "pinned": true}`, 1)
	quoting := &record.Record{Kind: record.Note, Text: `{"id": "f26eb6dc985c2711", "rev": 8}`}
	quoting.Version = record.Version{ID: quoting.TrueID(), Rev: 1}
	lines := []string{whichGo, whyCgo, pinned, snapshot.Encode(quoting), `{"id": "c81e728d9d4c2f63", "rev": 2}`}
	known := map[int64]bool{}
	for _, line := range lines {
		known[(&snapshot.Entry{Line: line}).Sum()] = true
	}
	for _, seed := range []string{
		example,
		strings.ReplaceAll(example, "\n", "\r\n"),
		strings.Replace(example, whyCgo, strings.Join(lines, ",\n"), 1),
		strings.Replace(example, "SQLite", "vec0", 1),
		strings.Replace(example, whichGo+",", whichGo, 1),
		strings.Replace(example, whyCgo, "[\n"+whyCgo+"\n]", 1),
		strings.Replace(example, whyCgo, whyCgo+", 7", 1),
		strings.Replace(example, `"topics"`, "\"x\":\n"+whyCgo+",\n\"topics\"", 1),
		conflict(pinned, whichGo, whyCgo),
		whyCgo,
	} {
		f.Add(seed)
	}
	describe := func(f *snapshot.File, err error) (all []string) {
		if err != nil {
			return []string{err.Error()}
		}
		for e := range f.Elements() {
			all = append(all, fmt.Sprint(e.Version, e.Number, e.Line, e.Sum()))
		}
		_, sections, _ := strings.Cut(write(f), "\n") // the first line may have the time
		return append(all, fmt.Sprint(f.Problems, f.Conflict, f.Untidy, f.Bare), sections)
	}
	f.Fuzz(func(t *testing.T, text string) {
		diff := cmp.Diff(describe(snapshot.Parse("", text)), describe(snapshot.ParseBesides("", text, known)))
		if diff != "" {
			t.Error(diff)
		}
	})
}
