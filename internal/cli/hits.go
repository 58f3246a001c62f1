package cli

import (
	"cmp"
	"fmt"
	"strings"

	"memorize/internal/memory"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/text"
)

type page struct {
	Results []memory.Whole `json:"results"`
	Next    string         `json:"next_cursor,omitempty"`
	Notice  string         `json:"notice,omitempty"`
}

func showHits(c call, hits []*recall.Hit, p page, none string) error {
	p.Results = []memory.Whole{}
	for _, h := range hits {
		p.Results = append(p.Results, memory.WholeOf(h))
	}
	warn(p.Notice)
	return show(c.Context, p, func() {
		for i, h := range hits {
			if i > 0 {
				say()
			}
			size := 400
			if h.Kind == record.Session && h.Score > 0 {
				size = 900 // a request, its conclusion, and perhaps a correction
			}
			sayHit(h, size)
		}
		if len(hits) == 0 {
			say(none)
		} else if p.Next != "" {
			say(dim("\nfor more, add --cursor " + p.Next))
		}
	})
}

func sayHit(h *recall.Hit, size int) {
	sayHeading(h)
	if title := cmp.Or(h.Title, h.Question); title != "" {
		say("  ", bold(text.Clip(text.OneLine(title), 200)))
	}
	say("  ", strings.ReplaceAll(strings.TrimSpace(h.Excerpt(size)), "\n", "\n  "))
}

func sayHeading(h *recall.Hit) {
	facts := []string{string(h.Kind), text.OneLine(h.Topic), h.Date()}
	if h.Kind == record.Session {
		origin := h.Origin
		facts[1] = cmp.Or(origin.Client, facts[1])
		if origin.Branch != "" {
			facts = append(facts, "on "+origin.Branch)
		}
		if origin.Conversation != "" {
			facts = append(facts, fmt.Sprint("turn ", origin.Turn, " of ", origin.Conversation))
		}
	}
	if h.Pinned {
		facts = append(facts, "pinned")
	}
	if by := h.EditedBy; by != "" {
		facts = append(facts, "edited by "+by)
	}
	if from := h.From.Name(); from != "" {
		facts = append(facts, from)
	}
	if h.Muted {
		facts = append(facts, "muted")
	}
	if h.Merged {
		facts = append(facts, "merged")
	}
	if h.Foreign != "" {
		facts = append(facts, "from "+h.Foreign)
	}
	if h.Score > 0 {
		facts = append(facts, fmt.Sprintf("relevance %.2f", h.Score))
	}
	say(accent(h.ID), dim("  "+text.OneLine(strings.Join(facts, " · "))))
	if h.Adrift {
		say("  ", alert("no branch holds it any more; `memorize restore "+h.ID+"` brings it back"))
	}
	if len(h.Disputed) > 0 {
		say("  ", alert("disputed: another edit is "+strings.Join(h.Disputed, " and ")))
	}
	for _, what := range h.Stale {
		say("  ", alert("stale: "+what))
	}
}
