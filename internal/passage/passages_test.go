package passage_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"memorize/internal/passage"
)

type span struct{ Start, Stop int }

// words has n tokens, in 5n-1 bytes.
func words(n int) string { return strings.TrimSpace(strings.Repeat("word ", n)) }

func TestPassages(t *testing.T) {
	for _, c := range []struct {
		name, in string
		want     []span
	}{
		{"nothing", "", []span{{0, 0}}},
		{"200 tokens stay whole", words(100) + "\n\n" + words(100), []span{{0, 1000}}},
		{"at a paragraph", words(100) + "\n\n" + words(101), []span{{0, 499}, {501, 1005}}},
		{"at the shortest paragraph", words(48) + "\n\n" + words(160), []span{{0, 239}, {241, 1040}}},
		{"past a shorter one", words(47) + "\n\n" + words(160), []span{{0, 1000}, {1001, 1035}}},
		{"at a sentence", words(150) + ". " + words(100), []span{{0, 750}, {751, 1250}}},
		{"at a line", words(150) + "\n" + words(100), []span{{0, 749}, {750, 1249}}},
		{"past an early sentence", words(50) + ". " + words(200), []span{{0, 995}, {996, 1250}}},
		{"past a dot in a name", words(150) + "." + words(100), []span{{0, 994}, {995, 1249}}},
		{"every 200 tokens", words(450), []span{{0, 999}, {1000, 1999}, {2000, 2249}}},
		{"eight letters to a token", strings.Repeat("x", 2000), []span{{0, 1600}, {1600, 2000}}},
		{
			"at a Chinese sentence",
			strings.Repeat("字", 150) + "。" + strings.Repeat("字", 100),
			[]span{{0, 453}, {453, 753}},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []span
			for _, s := range passage.Cut(c.in) {
				got = append(got, span(s))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
