package record

import "testing"

func TestCovers(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"**/*_test.go", "a_test.go"}: true, {"*.go", "a/b.go"}: true, {"docs/", "docs/a/b.md"}: true, {"docs", "docs.md"}: false, {"a/*.go", "a/b/c.go"}: false,
	} {
		if Covers(pair[0], pair[1]) != want {
			t.Errorf("%v: want %v", pair, want)
		}
	}
}
