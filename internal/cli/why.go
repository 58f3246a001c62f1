package cli

import (
	"memorize/internal/project"
	"memorize/internal/recall/block"
	"memorize/internal/recall/rank"
	"memorize/internal/usecase/browse"
	"memorize/internal/view"
)

func explainLine(c call) error {
	line, err := use(c, browse.Why, fromHere(c.Args().First()))
	if err != nil {
		return err
	}
	const size = 1200
	out := struct {
		project.Blame
		Turn    *view.Whole  `json:"turn"`
		Reason  string       `json:"reason,omitempty"`
		Records []view.Whole `json:"records"`
	}{Blame: line.Blame, Records: []view.Whole{}}
	if line.Turn != nil {
		out.Turn = new(line.Turn.Whole())
		out.Reason = block.Excerpt(line.Turn, size)
	}
	for _, it := range line.Records {
		out.Records = append(out.Records, it.Whole())
	}
	return show(c.Context, out, func() {
		if line.Commit == "" {
			say("that line is in no commit")
		} else {
			say(dim(line.Text), "\n", line.String())
		}
		say()
		if line.Turn == nil {
			say("no conversation is known to have written it")
		} else {
			sayMatch(line.Turn, size)
		}
		for _, m := range rank.Unranked(line.Records...) {
			say()
			sayMatch(m, 400)
		}
	})
}
