package mcp

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"memorize/internal/recall/rank"
	"memorize/internal/record"
	"memorize/internal/usecase/browse"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// A turn or a conversation comes in pages, and a turn with excerpts of its neighbours.
const (
	pageBytes    = 6000
	neighbours   = 2 // on each side
	beforeBudget = 1000
	afterBudget  = 2000 // a correction is here
)

type reading struct {
	Results []view.Whole `json:"results"`
	Before  []result     `json:"turns_before,omitempty"`
	After   []result     `json:"turns_after,omitempty"`
	Next    string       `json:"next_cursor,omitempty"`
}

func read(w *workspace.Workspace, id, cursor string) (any, error) {
	it, err := browse.Get(w, workspace.Ref{ID: id})
	if err != nil {
		return nil, err
	}
	out := reading{Results: []view.Whole{it.Whole()}}
	if it.Turns == nil && it.Origin.Type != record.TurnType {
		return out, nil
	}
	out.Results[0].Text, out.Next, err = page(it.Transcript(), cursor)
	out.Results[0].Removed = it.Removed(out.Results[0].Text)
	if err != nil || cursor != "" {
		return out, err
	}
	before, after, err := browse.Around(w, it, neighbours)
	err = cmp.Or(err, w.Mark(slices.Concat(before, after)...))
	out.Before = within(beforeBudget, rank.Unranked(before...))
	out.After = within(afterBudget, rank.Unranked(after...))
	return out, err
}

func page(text, cursor string) (part, next string, err error) {
	start, err := strconv.Atoi(cmp.Or(cursor, "0"))
	if err != nil || start < 0 || start > len(text) {
		return "", "", fmt.Errorf("cursor %.40q is not one that this record gave; start again without it", cursor)
	}
	stop := start + pageBytes
	if stop >= len(text) {
		return text[start:], "", nil
	}
	for !utf8.RuneStart(text[stop]) {
		stop--
	}
	return text[start:stop], strconv.Itoa(stop), nil
}
