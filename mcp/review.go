package mcp

import (
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"memorize/internal/recall/block"
	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/internal/usecase/review"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// reviewBudget is in bytes, and the case that passes it is still taken.
const reviewBudget = 16_000

var reviewTasks = map[review.Reason]string{
	review.Dispute: "disputed: these are edits of one record. Delete the wrong ones with delete_memory.",
	review.Duplicate: "similar: if they say the same, or the older is outdated, leave one that has all that is true, " +
		"with update_memory and delete_memory.",
	review.Changed: "stale: the code that it cites or names has changed. If it still holds, call update_memory with confirm. " +
		"Otherwise correct its text, with confirm too, or delete it. " +
		"One that was imported is brought up to date by `memorize import`.",
	review.NoBranch: "on_no_branch: its branch was deleted. " +
		"If it is true of this code, store it again; otherwise delete it.",
}

const reviewTask = `Above are stored records that need a look, as numbered cases. Check each case against the code ` +
	`as it is now, and read a record that is cut short with list_memories first. Give update_memory the id that ` +
	`you saw as version. Where several records are all true, say so with its keep_with. ` +
	`Ask me before you put text of a personal record into one that is not. ` +
	`If the code cannot settle a case, leave it and ask me. End with a list of what you changed.`

func reviewPrompt(w *workspace.Workspace, _ *sdk.GetPromptRequest) (string, error) {
	queue, err := review.Queue(w)
	queue = slices.DeleteFunc(queue, func(k review.Case) bool { return reviewTasks[k.Reason] == "" }) // the others are for the user alone
	if err != nil || len(queue) == 0 {
		return "Tell me that no record needs a review.", err
	}
	var entries []block.Labelled
	var tasks []string
	size := 0
	for i, k := range queue {
		if size > reviewBudget {
			tasks = append(tasks, fmt.Sprintf("Then tell me that %d more cases are waiting for this prompt.",
				len(queue)-i))
			break
		}
		tasks = record.Union(tasks, []string{"- " + reviewTasks[k.Reason]})
		for _, q := range quotesOf(k) {
			q.Label = fmt.Sprintf("case %d, %s, %s", i+1, k.Reason, q.Label)
			entries = append(entries, q)
			size += len(q.Label) + len(q.Text)
		}
	}
	return block.Whole(entries) + "\n" + reviewTask + "\n" + strings.Join(tasks, "\n"), nil
}

func quotesOf(k review.Case) (all []block.Labelled) {
	for _, h := range k.Records {
		label := append([]string{h.ID, h.Date()}, h.Stale...)
		for _, name := range h.Removed("") {
			label = append(label, name.String())
		}
		if h.In == view.Personal {
			label = append(label, "personal")
		}
		all = append(all, block.Labelled{Label: strings.Join(label, ", "),
			Text: text.Clip(h.Describe(), 2000)})
	}
	for _, code := range k.Code {
		if code.Now != "" {
			all = append(all, block.Labelled{Label: "what " + code.Now + " says now", Text: code.Text})
		}
	}
	return all
}
