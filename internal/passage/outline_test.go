package passage

import (
	"strings"
	"testing"
)

func TestAnExcerptKeepsWhatTurnsItRound(t *testing.T) {
	filler := strings.Repeat("- something else, of no interest here\n", 30)
	for _, c := range []struct{ note, want string }{
		{
			"Rules › Never\n\nOn production, do not:\n" + filler + "- migrate by hand\n" + filler,
			"Rules › Never\nOn production, do not:\n…- migrate by hand\n",
		},
		{
			"Decision (rejected): Queue\nUse Kafka.\n\n## Options\n" + filler + "### NATS\n- Bad\n  - migrate by hand\n" + filler,
			"Decision (rejected): Queue\nUse Kafka.\n## Options\n### NATS\n- Bad\n…  - migrate by hand\n",
		},
		{
			"T\n\n| Wrong | Right |\n|-|-|\n" + strings.Repeat("| a | b |\n", 80) + "| migrate by hand | deploy |\n" + filler,
			"T\n| Wrong | Right |\n…| migrate by hand | deploy |\n",
		},
	} {
		at := strings.Index(c.note, "migrate")
		got := HeadedExcerpt(c.note, Span{at, at + 15}, nil, 200)
		if !strings.HasPrefix(got, c.want) || len(got) > 200 {
			t.Errorf("got %q, want it to begin %q", got, c.want)
		}
	}
}
