package inject

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/files"
	"memorize/internal/passage"
	"memorize/internal/recall/block"
	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/terms"
	"memorize/internal/usecase/browse"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

const (
	// maxBriefed is more than any budget has room for.
	maxBriefed    = 40
	briefingQuery = "project architecture tech stack"
)

// brief gathers what a conversation's first prompt gets, whatever it says. It leaves other projects out.
func brief(w *workspace.Workspace, g gate, p Prompt) (*block.Briefing, error) {
	last, err := lastConversation(w, g, p)
	if err != nil {
		return nil, err
	}
	pinned, err := newest(w, g, p, browse.Listing{Pinned: true, Turns: true, Limit: maxBriefed})
	if err != nil {
		return nil, err
	}
	notes, err := projectNotes(w, g, p)
	if err != nil {
		return nil, err
	}
	pinned = slices.DeleteFunc(pinned, func(it *view.Item) bool { return it.Kind == record.Rule })
	briefing := &block.Briefing{Last: last, Pinned: pinned, Notes: notes, CannotWait: !w.Config.Hold}
	if !p.HasRules {
		briefing.Rules, err = standingRules(w, g)
	}
	return briefing, cmp.Or(err, w.Mark(slices.Concat(last, pinned, notes)...))
}

// newest lists the caller's own records, less the asking conversation and what the gate keeps out.
func newest(w *workspace.Workspace, g gate, p Prompt, l browse.Listing) ([]*view.Item, error) {
	l.Own = true
	items, err := browse.Newest(w, l)
	asking := w.ConversationID(p.Client, p.Conversation)
	return slices.DeleteFunc(items, func(it *view.Item) bool {
		return it.Conversation() == asking || slices.Contains(g.shown, it.ID) || g.keepsOut(it)
	}), err
}

// lastConversation returns the turns of the last one that a user had on the prompt's branch, or else on any.
func lastConversation(w *workspace.Workspace, g gate, p Prompt) (turns []*view.Item, err error) {
	for _, branch := range slices.Compact([]string{p.Branch, ""}) {
		conversations := view.Filter{Kinds: []record.Kind{record.Session}}
		conversations.Branch = branch
		ends, err := newest(w, g, p, browse.Listing{Filter: conversations, Attended: true, Limit: 1})
		if err != nil {
			return nil, err
		}
		if len(ends) == 0 {
			continue
		}
		s := w.Stores[ends[0].Store]
		rows, err := s.DB.Conversation(ends[0].Conversation())
		for _, row := range rows {
			if row.Live && !row.Origin.Rewound && !row.Origin.Scripted {
				turns = append(turns, w.Item(workspace.Row{Row: row, Store: s}))
			}
		}
		return turns, err
	}
	return nil, nil
}

// projectNotes returns the short notes, those about the project as a whole first.
func projectNotes(w *workspace.Workspace, g gate, p Prompt) ([]*view.Item, error) {
	filter := view.Filter{Kinds: record.Briefed, Own: true}
	name := path.Base(files.Slashed(w.Caller.Projects[0]))
	ranking, err := browse.Rank(w, rank.Query{Filter: filter, Text: name + " " + briefingQuery, Depth: maxBriefed})
	if err != nil {
		return nil, err
	}
	ranked, err := ranking.Best(maxBriefed)
	if err != nil {
		return nil, err
	}
	notes := slices.DeleteFunc(rank.Items(ranked), func(it *view.Item) bool {
		return slices.Contains(g.shown, it.ID) || g.keepsOut(it)
	})
	// The query ranks nothing that lacks a vector or that the model cannot read.
	unranked, err := newest(w, g, p, browse.Listing{Filter: filter, Turns: true, Limit: maxBriefed})
	return slices.DeleteFunc(append(notes, unranked...), func(it *view.Item) bool {
		said := it.Text
		if _, body := passage.Head(said); body != "" && it.From.IsDocument() && len(said) <= block.MaxNote {
			said = body
		}
		return !standsAlone(said) || gjson.GetBytes(it.Metadata, "retired").Bool()
	}), err
}

// standsAlone reports whether a note can be read with no question in mind: it is short enough
// to be shown whole, and is a statement, not a heading, a link, a piece of code or a lead-in.
func standsAlone(note string) bool {
	if len(note) > block.MaxNote || strings.HasSuffix(note, ":") || strings.HasSuffix(note, "：") {
		return false
	}
	first, _, _ := strings.Cut(note, "\n")
	if first == "" || strings.ContainsAny(first[:1], "|<[!") || strings.HasPrefix(first, "```") {
		return false
	}
	unspaced := 0.0 // words of a script that has no spaces
	for _, term := range terms.Of(note) {
		if term.Worth() < 1 {
			unspaced += term.Worth()
		}
	}
	return len(strings.Fields(note))+int(unspaced) >= 3
}
