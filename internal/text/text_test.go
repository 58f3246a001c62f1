package text_test

import (
	"testing"

	"memorize/internal/text"
)

func TestClip(t *testing.T) {
	for _, c := range []struct {
		in    string
		limit int
		want  string
	}{
		{"", 0, ""},
		{"abcdef", 6, "abcdef"},
		{"abcdefg", 6, "abc…"},
		{"abcdefg", 3, "…"},
		{"数据库表", 9, "数据…"},
		{"数据库表", 8, "数…"},
	} {
		if got := text.Clip(c.in, c.limit); got != c.want {
			t.Errorf("Clip(%q, %d) = %q, want %q", c.in, c.limit, got, c.want)
		}
	}
}

func TestFairShare(t *testing.T) {
	for _, c := range []struct {
		name       string
		sizes      []int
		room, want int
	}{
		{"no texts", nil, 100, 100},
		{"all fit", []int{70, 10, 20}, 100, 100},
		{"all are long", []int{80, 90}, 100, 50},
		{"a short one leaves its part", []int{500, 10, 500}, 100, 45},
		{"only the longest is cut", []int{10, 500, 40}, 100, 50},
		{"it rounds down", []int{50, 50, 50}, 100, 33},
		{"no room", []int{1}, 0, 0},
	} {
		if got := text.FairShare(c.sizes, c.room); got != c.want {
			t.Errorf("%s: FairShare(%v, %d) = %d, want %d", c.name, c.sizes, c.room, got, c.want)
		}
	}
}

func TestPrintable(t *testing.T) {
	for _, c := range []struct{ name, in, want string }{
		{"tabs and line breaks", "a\tb\nc", "a\tb\nc"},
		{"other scripts", "é 数据 שלום 👩\u200d💻", "é 数据 שלום 👩\u200d💻"},
		{"CRLF", "a\r\nb", "a\nb"},
		{"a lone carriage return", "a\rb", "a\uFFFDb"},
		{"an escape sequence", "\x1b[2J", "\uFFFD[2J"},
		{"other controls", "\x00\x7f\u009b", "\uFFFD\uFFFD\uFFFD"},
		{"a change of direction", "a\u202eb", "a\uFFFDb"},
		{"Unicode's separators", "a\u2028b\u2029", "a\uFFFDb\uFFFD"},
		{"invalid UTF-8", "a\xffb", "a\uFFFDb"},
	} {
		if got := text.Printable(c.in); got != c.want {
			t.Errorf("%s: Printable(%q) = %q, want %q", c.name, c.in, got, c.want)
		}
	}
}
