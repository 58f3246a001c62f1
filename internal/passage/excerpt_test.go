package passage

import (
	"testing"

	"memorize/internal/terms"
)

func TestExcerpt(t *testing.T) {
	// Five sentences, which start 20 bytes apart.
	const s = "Apples grow slowly. Bridges carry cars. Candles burn right. Dolphins swim fast. Engines need diesel."
	for _, c := range []struct {
		name        string
		start, stop int
		query       string
		limit       int
		want        string
	}{
		{"all that fits", 40, 59, "", 100, s},
		{"the start, with nothing to go by", 0, 0, "", 42, "Apples grow slowly. Bridges carry cars.…"},
		{"the start, if no term is there", 0, 0, "zebra", 42, "Apples grow slowly. Bridges carry cars.…"},
		{"the span, before the terms", 20, 39, "diesel", 45, "…Bridges carry cars. Candles burn right.…"},
		{"the terms, without a span", 0, 0, "candle dolphin", 45, "…Candles burn right. Dolphins swim fast.…"},
		{"the terms, in a long span", 20, 100, "candle dolphin", 45, "…Candles burn right. Dolphins swim fast.…"},
		{"a span past the end is ignored", 40, 101, "", 42, "Apples grow slowly. Bridges carry cars.…"},
		{"what leads up to the end", 80, 100, "", 50, "…Dolphins swim fast. Engines need diesel."},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := Excerpt(s, Span{Start: c.start, Stop: c.stop}, terms.Of(c.query), c.limit)
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
