package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"memorize/internal/cite"
	"memorize/internal/memory"
	"memorize/internal/recall"
)

const upkeep = "Upkeep"

func reviewCommands() []*cli.Command {
	return []*cli.Command{
		{
			Name:      "review",
			Category:  upkeep,
			Usage:     "go through what is disputed, nearly the same, stale, or on no branch",
			ArgsUsage: "[--keep ID ID...]",
			Flags:     []cli.Flag{&cli.BoolFlag{Name: "keep", Usage: "say that these records are all true"}},
			Action:    withMemory(0, unlimited, review),
		},
		{
			Name:      "stale",
			Category:  upkeep,
			Usage:     "list the records whose cited code has changed",
			ArgsUsage: "[--confirm ID...]",
			Flags:     []cli.Flag{&cli.BoolFlag{Name: "confirm", Usage: "say that these records are still true"}},
			Action:    withMemory(0, unlimited, stale),
		},
	}
}

func stale(c call) error {
	if c.Bool("confirm") != (c.NArg() > 0) {
		return errors.New("ids and --confirm go together; use: memorize stale --confirm ID")
	}
	for _, id := range c.Args().Slice() {
		if err := confirm(c, id); err != nil {
			return err
		}
	}
	if c.NArg() > 0 {
		return nil
	}
	all, err := c.Stale(c.ctx)
	if err != nil {
		return err
	}
	p := page{Results: []memory.Whole{}}
	for _, s := range all {
		whole := memory.WholeOf(s.Hit)
		whole.Code = s.Code
		p.Results = append(p.Results, whole)
	}
	return show(c.Context, p, func() {
		for _, s := range all {
			sayHit(s.Hit, 400)
			sayCode(s.Code)
			say()
		}
		if len(all) == 0 {
			say("no record is stale")
		}
	})
}

func confirm(c call, id string) error {
	saved, err := c.Confirm(c.ctx, id)
	if err != nil {
		return err
	}
	saved.Status = "confirmed"
	return showSaved(c, saved)
}

func sayCode(all []cite.Code) {
	for _, code := range all {
		if code.Now == "" {
			say("  ", alert("the lines of "+code.Was+" were not found again"))
			continue
		}
		say("  ", bold(code.Now), " now says:")
		say(dim("  | " + strings.ReplaceAll(code.Text, "\n", "\n  | ")))
	}
}

var reasons = map[memory.Reason]struct{ title, inScript, choices string }{
	memory.Dispute: {
		"edited in two ways", "`forget ID` keeps the other, and `review --keep ID ID` both",
		"keep all, keep N, edit N, merge, forget N, skip or quit",
	},
	memory.Duplicate: {
		"nearly the same", "`forget ID` keeps the other, and `review --keep ID ID` both",
		"keep both, keep N, edit N, merge, forget N, skip or quit",
	},
	memory.Changed:  {"stale", "`stale --confirm ID` keeps it", "keep, edit, forget, skip or quit"},
	memory.NoBranch: {"on no branch", "`restore ID` keeps it", "keep, edit, forget, skip or quit"},
}

func review(c call) error {
	if c.Bool("keep") != (c.NArg() > 0) {
		return errors.New("ids and --keep go together; use: memorize review --keep ID ID")
	}
	if c.Bool("keep") {
		ids, err := c.Keep(c.ctx, c.Args().Slice()...)
		if err != nil {
			return err
		}
		return showChanged(c, map[string]any{"status": "kept"}, "kept", ids, undoHint)
	}
	queue, err := c.Review(c.ctx)
	if err != nil {
		return err
	}
	warn(queue.Notice)
	if isTerminal(os.Stdin) && !c.Bool("json") && len(queue.Cases) > 0 {
		return walk(c, queue.Cases)
	}
	cases := []map[string]any{}
	for _, k := range queue.Cases {
		var records []memory.Whole
		for _, h := range k.Records {
			records = append(records, memory.WholeOf(h))
		}
		records[0].Code = k.Code
		cases = append(cases, map[string]any{"reason": k.Reason, "records": records})
	}
	return show(c.Context, map[string]any{"items": cases}, func() {
		for i, k := range queue.Cases {
			sayCase(k, i, len(cases))
			say(dim(reasons[k.Reason].inScript), "\n")
		}
		if len(cases) == 0 {
			say("nothing needs a review")
		}
	})
}

func sayCase(k memory.Case, index, total int) {
	say(bold(fmt.Sprintf("%d of %d: %s", index+1, total, reasons[k.Reason].title)))
	for i, h := range k.Records {
		if len(k.Records) > 1 {
			say(fmt.Sprintf("[%d] ", i+1), dim(whose(h)))
		}
		sayHit(h, 2000)
	}
	sayCode(k.Code)
}

func whose(h *recall.Hit) string {
	switch {
	case h.Shared:
		return "the team's"
	case h.Project == "":
		return "personal, for all your projects"
	}
	return "personal"
}

func walk(c call, cases []memory.Case) error {
	for i, k := range cases {
		if !isCurrent(c, k) {
			continue // an earlier answer has settled it
		}
		say()
		sayCase(k, i, len(cases))
		for {
			answer := ask(reasons[k.Reason].choices + "?")
			if strings.HasPrefix(answer, "q") {
				return nil
			}
			err := settle(c, k, answer)
			if err == nil {
				break
			}
			warn(err.Error())
		}
	}
	say("\nthat was all", dim("; `memorize undo` takes back one answer at a time"))
	return nil
}

func isCurrent(c call, k memory.Case) bool {
	return !slices.ContainsFunc(k.Records, func(h *recall.Hit) bool {
		now, err := c.Get(c.ctx, h.ID)
		return err != nil || now.ID != h.ID
	})
}

// settle goes by an answer's first letter, and its number if it has one.
func settle(c call, k memory.Case, answer string) error {
	var ids []string
	for _, h := range k.Records {
		ids = append(ids, h.ID)
	}
	digits := strings.TrimFunc(answer, func(r rune) bool { return r < '0' || r > '9' })
	number, _ := strconv.Atoi(digits) // 0 is none
	if len(ids) == 1 && digits == "" {
		number = 1
	}
	isNumbered := number >= 1 && number <= len(ids)
	switch letter := answer[:min(len(answer), 1)]; {
	case letter == "s" || letter == "":
		return nil
	case letter == "k" && len(ids) == 1:
		return keepOne(c, k)
	case letter == "k" && digits == "":
		_, err := c.Keep(c.ctx, ids...)
		return err
	case letter == "k" && isNumbered:
		_, err := c.Delete(c.ctx, slices.Delete(ids, number-1, number)...)
		return err
	case letter == "f" && isNumbered:
		_, err := c.Delete(c.ctx, ids[number-1])
		return err
	case letter == "e" && isNumbered:
		return editCase(c, k, k.Records[number-1])
	case letter == "m" && len(ids) > 1:
		return mergeCase(c, k, ids)
	}
	return errors.New("answer with a first letter, and where there are several records with a number, as in: f 2")
}

func keepOne(c call, k memory.Case) error {
	if k.Reason == memory.Changed {
		return confirm(c, k.Records[0].ID)
	}
	_, err := c.Restore(c.ctx, k.Records[0].ID)
	return err
}

func editCase(c call, k memory.Case, h *recall.Hit) error {
	return inEditor(c, h.Text, func(edited string) (memory.Saved, error) {
		if k.Reason == memory.NoBranch {
			if _, err := c.Restore(c.ctx, h.ID); err != nil {
				return memory.Saved{}, err
			}
		}
		return c.Update(c.ctx, h.ID, memory.Edit{Text: &edited, Version: h.ID, Confirm: k.Reason == memory.Changed})
	})
}

func mergeCase(c call, k memory.Case, ids []string) error {
	isOfOtherStore := func(h *recall.Hit) bool { return h.Shared != k.Records[0].Shared }
	if slices.ContainsFunc(k.Records, isOfOtherStore) {
		if err := askFirst("one of these is personal; give the merged text to the team?"); err != nil {
			return err
		}
	}
	var texts []string
	for _, h := range k.Records {
		texts = append(texts, h.Text)
	}
	return inEditor(c, strings.Join(texts, "\n\n"), func(edited string) (memory.Saved, error) {
		return c.Combine(c.ctx, ids, edited)
	})
}
