package embed

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The ids in tokens.jsonl come from PyPI's tokenizers 0.21, without padding and cut at 256.
func TestTokenIDs(t *testing.T) {
	check(t, Fetch(context.Background(), "", nil))
	text, err := os.ReadFile(cachedModel(tokenizerFile))
	check(t, err)
	tokenizer, err := parseTokenizer(string(text))
	check(t, err)
	cases, err := os.ReadFile(filepath.Join("testdata", "tokens.jsonl"))
	check(t, err)
	for line := range strings.Lines(string(cases)) {
		var want struct {
			Text string
			IDs  []int64
		}
		check(t, json.Unmarshal([]byte(line), &want))
		got, _ := tokenizer.encode(want.Text)
		if diff := cmp.Diff(want.IDs, got); diff != "" {
			t.Errorf("%.200q: -want +got:\n%s", want.Text, diff)
		}
	}
}

func TestABorrowedModelGivesTheSameVectors(t *testing.T) {
	check(t, Fetch(context.Background(), "", nil))
	model, err := Load("")
	check(t, err)
	dir, err := os.MkdirTemp("", "run") // a socket's path must be short
	check(t, err)
	defer os.RemoveAll(dir)
	lending, err := model.Lend(dir, "")
	check(t, err)
	borrowed := Borrow(dir, "")
	for text, read := range map[string]float32{"plain English": 1, "数据库": 0, "Rust 编程": 0.5} {
		want, err := model.Embed(text)
		check(t, err)
		got, err := borrowed.Embed(text)
		check(t, err)
		if diff := cmp.Diff(want, got); diff != "" || borrowed.ID != model.ID || got.Read != read || len(got.Values) != 384 {
			t.Errorf("%q: read %v of %d values\n%s", text, got.Read, len(got.Values), diff)
		}
	}
	if lending.Close(); Borrow(dir, "") != nil {
		t.Error("a closed socket still lends")
	}
}
