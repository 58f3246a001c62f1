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
	"memorize/internal/passage"
	"memorize/internal/recall/rank"
	"memorize/internal/terms"
	"memorize/internal/text"
	"memorize/internal/usecase/edit"
	"memorize/internal/usecase/inject"
	"memorize/internal/usecase/review"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

func reviewCommands() []*cli.Command {
	return []*cli.Command{
		{
			Name:      "review",
			Usage:     "go through what is disputed, nearly the same, stale, on no branch, or newly learned",
			ArgsUsage: "[--keep ID ID...] [--confirm ID...]",
			Flags: []cli.Flag{
				&cli.BoolFlag{Name: "keep", Usage: "say that these records are all true"},
				&cli.BoolFlag{Name: "confirm", Usage: "let these learned rules hold up their commands"},
			},
			Action: withStores(0, unlimited, showQueue),
		},
		{
			Name:      "stale",
			Usage:     "list the records whose cited code has changed",
			ArgsUsage: "[--confirm ID...]",
			Flags:     []cli.Flag{&cli.BoolFlag{Name: "confirm", Usage: "say that these records are still true"}},
			Action:    withStores(0, unlimited, stale),
		},
	}
}

func stale(c call) error {
	if c.Bool("confirm") != (c.NArg() > 0) {
		return errors.New("ids and --confirm go together; use: memorize stale --confirm ID")
	}
	for _, ref := range c.refs() {
		if err := confirm(c, ref); err != nil {
			return err
		}
	}
	if c.NArg() > 0 {
		return nil
	}
	all, err := get(c, review.Stale)
	if err != nil {
		return err
	}
	p := page{Results: []view.Whole{}}
	for _, k := range all {
		p.Results = append(p.Results, wholesOf(k)...)
	}
	return show(c.Context, p, func() {
		for _, k := range all {
			sayRecords(k, 400)
			say()
		}
		if len(all) == 0 {
			say("no record is stale")
		}
	})
}

func confirm(c call, ref workspace.Ref) error {
	saved, err := update(c, ref, edit.Edit{Confirm: true})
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

var reasons = map[review.Reason]struct{ title, inScript, choices string }{
	review.Dispute: {
		"edited in two ways", "`forget ID` keeps the other, and `review --keep ID ID` both",
		"keep all, keep N, edit N, merge, forget N, skip or quit",
	},
	review.Duplicate: {
		"nearly the same", "`forget ID` keeps the other, and `review --keep ID ID` both",
		"keep both, keep N, edit N, merge, forget N, skip or quit",
	},
	review.Changed:  {"stale", "`stale --confirm ID` keeps it", "keep, edit, forget, skip or quit"},
	review.NoBranch: {"on no branch", "`restore ID` keeps it", "keep, edit, forget, skip or quit"},
	review.NewRule:  {"a learned rule", "`review --confirm ID` confirms it, and `forget ID` turns it down", "confirm it: yes, no, edit, skip or quit"},
	review.Useful: {
		"a learned answer that has come in later conversations", "`move ID --to project` gives it to the team",
		"share it with the team: yes, no, edit, forget, skip or quit",
	},
}

func showQueue(c call) error {
	if (c.Bool("keep") != c.Bool("confirm")) != (c.NArg() > 0) {
		return errors.New("ids and --keep go together, or ids and --confirm; use: memorize review --keep ID ID")
	}
	if c.Bool("confirm") && c.NArg() > 0 {
		ids, err := use(c, edit.Approve, c.refs())
		if err != nil {
			return err
		}
		return showChanged(c, map[string]any{"status": "confirmed"}, "confirmed", ids, undoHint)
	}
	if c.Bool("keep") {
		ids, err := use(c, edit.Keep, c.refs())
		if err != nil {
			return err
		}
		return showChanged(c, map[string]any{"status": "kept"}, "kept", ids, undoHint)
	}
	queue, err := get(c, review.Queue)
	if err != nil {
		return err
	}
	crowding, err := get(c, inject.Crowding)
	if err != nil {
		return err
	}
	if crowding != "" && !c.Bool("json") {
		say(alert(crowding), "\n")
	}
	if isTerminal(os.Stdin) && !c.Bool("json") && len(queue) > 0 {
		return walk(c, queue)
	}
	cases := []map[string]any{}
	for _, k := range queue {
		cases = append(cases, map[string]any{"reason": k.Reason, "records": wholesOf(k)})
	}
	out := map[string]any{"items": cases}
	if crowding != "" {
		out["notice"] = crowding
	}
	return show(c.Context, out, func() {
		for i, k := range queue {
			sayCase(k, i, len(cases))
			say(dim(reasons[k.Reason].inScript), "\n")
		}
		if len(cases) == 0 && crowding == "" {
			say("nothing needs a review")
		}
	})
}

func wholesOf(k review.Case) (all []view.Whole) {
	for _, it := range k.Records {
		all = append(all, it.Whole())
	}
	all[0].Code = k.Code
	return all
}

func sayCase(k review.Case, index, total int) {
	say(bold(fmt.Sprintf("%d of %d: %s", index+1, total, reasons[k.Reason].title)))
	sayRecords(k, 2000)
}

func sayRecords(k review.Case, size int) {
	for i, m := range rank.Unranked(k.Records...) {
		if len(k.Records) > 1 {
			say(fmt.Sprintf("[%d] ", i+1), dim(whose(&m.Item)))
		}
		sayMatch(m, size)
	}
	sayCode(k.Code)
	if k.Source != nil {
		excerpt := passage.Excerpt(passage.Plain(k.Source.Text), passage.Span{}, terms.Of(k.Records[0].Body()), 400)
		say(dim("  from:\n  | " + strings.ReplaceAll(excerpt, "\n", "\n  | ")))
	}
}

func whose(it *view.Item) string {
	switch {
	case it.In == view.Team:
		return "the team's"
	case it.IsGlobal():
		return "personal, for all your projects"
	}
	return "personal"
}

func walk(c call, cases []review.Case) error {
	for i, k := range cases {
		isOpen, err := use(c, review.IsOpen, k)
		if err != nil {
			return err
		}
		if !isOpen {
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

// settle goes by an answer's first letter, and its number if it has one.
func settle(c call, k review.Case, typed string) error {
	digits := strings.TrimFunc(typed, func(r rune) bool { return r < '0' || r > '9' })
	number, _ := strconv.Atoi(digits) // 0 is none
	if len(k.Records) == 1 && digits == "" {
		number = 1
	}
	isNumbered := number >= 1 && number <= len(k.Records)
	switch letter := typed[:min(len(typed), 1)]; {
	case letter == "s" || letter == "":
		return nil
	case letter == "y" && k.Reason == review.Useful:
		return decide(c, k, review.Share, k.Records)
	case letter == "y" && k.Reason == review.NewRule, letter == "n" && k.Reason == review.Useful:
		return decide(c, k, review.Keep, k.Records)
	case letter == "n" && k.Reason == review.NewRule:
		return decide(c, k, review.Forget, k.Records)
	case letter == "k" && (len(k.Records) == 1 || digits == ""):
		return decide(c, k, review.Keep, k.Records)
	case letter == "k" && isNumbered:
		return decide(c, k, review.Forget, slices.Delete(slices.Clone(k.Records), number-1, number))
	case letter == "f" && isNumbered:
		return decide(c, k, review.Forget, k.Records[number-1:number])
	case letter == "e" && isNumbered:
		return decide(c, k, review.Rewrite, k.Records[number-1:number])
	case letter == "m" && len(k.Records) > 1:
		if slices.ContainsFunc(k.Records, func(it *view.Item) bool { return it.In != k.Records[0].In }) {
			if err := askFirst("one of these is personal; give the merged text to the team?"); err != nil {
				return err
			}
		}
		return decide(c, k, review.Combine, k.Records)
	}
	return errors.New("answer with a first letter, and where there are several records with a number, as in: f 2")
}

// decide settles a case, with a text from the user's editor if the choice needs one.
func decide(c call, k review.Case, choice review.Choice, items []*view.Item) error {
	answer := review.Answer{Reason: k.Reason, Choice: choice, Edit: edit.Edit{CodeSeen: k.CodeState}}
	var texts []string
	for _, it := range items {
		answer.Refs = append(answer.Refs, workspace.RefTo(it))
		texts = append(texts, it.Text)
	}
	if choice != review.Rewrite && choice != review.Combine {
		_, err := use(c, review.Settle, answer)
		return err
	}
	for _, lost := range edit.LostQuestions(items) {
		if err := askFirst(fmt.Sprintf("the question %q would go with its record; merge?", text.Clip(lost, 200))); err != nil {
			return err
		}
	}
	return inEditor(c, strings.Join(texts, "\n\n"), func(edited string) (edit.Saved, error) {
		answer.Edit.Text = &edited
		return use(c, review.Settle, answer)
	})
}
