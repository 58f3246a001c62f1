package ui

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"memorize/internal/passage"
	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/internal/usecase/edit"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// This file words the effects of a change: as warnings before it commits, and as its message afterwards.

// A group is the records that one sentence is about.
type group struct {
	sentence string
	items    []*view.Item
}

type groups []group

func (all *groups) add(sentence string, it *view.Item) {
	at := slices.IndexFunc(*all, func(g group) bool { return g.sentence == sentence })
	if at < 0 {
		at = len(*all)
		*all = append(*all, group{sentence: sentence})
	}
	(*all)[at].items = append((*all)[at].items, it)
}

// A warning names what a change would do besides what its button says.
type warning struct {
	Text    string   `json:"text"`
	Records []string `json:"records"`
}

// warnings returns those for the effects of a request. An undo has named what it deletes.
func warnings(w *workspace.Workspace, r request, effects []edit.Effect) (all []warning) {
	var found groups
	for _, e := range effects {
		if e.Before == nil {
			continue
		}
		isNamed := slices.ContainsFunc(append(r.Refs, r.Ref), func(ref workspace.Ref) bool {
			return ref.ID == e.Before.ID && ref.In == e.Before.In
		})
		isUndo := r.Change != 0
		if e.Before.IsGlobal() && !isUndo && (e.After == nil || !e.After.IsGlobal()) {
			found.add("This is for all your projects, and the others will no longer have it:", e.Before)
		}
		switch {
		case isNamed:
		case e.After != nil && e.After.In == view.Team && e.Before.In != view.Team:
			found.add("This is only yours, and goes into "+teamFile(w)+" for the team:", e.Before)
		case isUndo:
		case e.After != nil && e.After.In != e.Before.In:
			found.add("This leaves "+teamFile(w)+" too:", e.Before)
		case e.After == nil && e.Before.Kind == record.Session && len(effects) > 1:
			found.add(fmt.Sprintf("The whole conversation is deleted, with its %d turns:", len(effects)), e.Before)
		case e.After == nil && e.Before.Kind != record.Session:
			found.add("This is deleted too:", e.Before)
		}
	}
	for _, g := range found {
		next := warning{Text: g.sentence}
		for _, it := range g.items {
			next.Records = append(next.Records, titleOf(it))
		}
		all = append(all, next)
	}
	return all
}

func titleOf(it *view.Item) string {
	if it.Kind == record.Session {
		return fmt.Sprintf("Turn %d: %s", max(it.Origin.Turn, 1), text.Clip(text.OneLine(strings.TrimPrefix(it.Text, passage.UserLabel)), 100))
	}
	return text.Clip(text.OneLine(it.Body()), 300)
}

// account says what an action has done.
func account(w *workspace.Workspace, action string, effects []edit.Effect) (string, error) {
	var found groups
	var takenBack []*view.Item
	for _, e := range effects {
		for _, sentence := range sentencesFor(w, action, e) {
			found.add(sentence, cmp.Or(e.After, e.Before))
		}
		if e.Before != nil && e.After != nil && e.Before.In == view.Team && e.After.In != view.Team {
			takenBack = append(takenBack, e.Before)
		}
	}
	var said []string
	for _, g := range found {
		said = append(said, strings.Replace(g.sentence, "%s", listOf(g.items), 1)+".")
	}
	isCommitted, err := anyCommitted(w, takenBack)
	if isCommitted {
		said = append(said, "It has been committed, so git's history keeps it, and teammates have it until they pull this change.")
	}
	return cmp.Or(strings.Join(said, " "), "Nothing was changed."), err
}

// anyCommitted reports whether a branch has one of the team's records, in this version or an earlier one.
func anyCommitted(w *workspace.Workspace, items []*view.Item) (bool, error) {
	for _, it := range items {
		versions, err := w.Versions(workspace.Ref{ID: it.ID})
		if err != nil {
			return false, err
		}
		isCommitted, err := w.Stores[it.Store].EverCommitted(w.Ctx, workspace.IDs(versions))
		if err != nil || isCommitted {
			return isCommitted, err
		}
	}
	return false, nil
}

// sentencesFor leaves a %s for the record's name.
func sentencesFor(w *workspace.Workspace, action string, e edit.Effect) (all []string) {
	switch {
	case e.Before == nil && action == "add":
		return []string{"Stored %s" + whose(w, e.After)}
	case e.Before == nil:
		return []string{"Restored %s" + whose(w, e.After)}
	case e.After == nil && action == "move":
		return []string{"Both stores had %s, and now one has"}
	case e.After == nil && e.Before.IsGlobal():
		return []string{"Deleted %s from all your projects"}
	case e.After == nil && e.Before.In == view.Team && !e.Before.NoBranch:
		return []string{"Deleted %s from " + teamFile(w)}
	case e.After == nil:
		return []string{"Deleted %s"}
	case e.After.In == view.Team && e.Before.In != view.Team:
		return []string{"Shared %s in " + teamFile(w)}
	case e.After.IsGlobal() && !e.Before.IsGlobal():
		return []string{"Took %s back out of " + teamFile(w) + ", for all your projects"}
	case e.After.In != e.Before.In:
		return []string{"Took %s back out of " + teamFile(w)}
	case e.Before.Merged && !e.After.Merged && e.Before.ID == e.After.ID:
		return []string{"Brought %s out from behind it"}
	case action == "merge" && e.After.Rule != nil && !e.After.Rule.IsEmpty():
		return []string{"Merged into %s" + whose(w, e.After) + "; it comes " + e.After.Rule.String()}
	case action == "merge":
		return []string{"Merged into %s" + whose(w, e.After)}
	case action == "confirm":
		return []string{"Confirmed %s"}
	}
	if fields := changedFields(&e.Before.Record, &e.After.Record); fields != nil {
		all = append(all, "Changed the "+inWords(fields)+" of %s")
	}
	switch {
	case e.After.Rule != nil && e.Before.Rule == nil:
		all = append(all, "Made a rule of %s")
	case e.After.Rule == nil && e.Before.Rule != nil:
		all = append(all, "%s is no longer a rule")
	}
	switch {
	case e.After.Pinned && !e.Before.Pinned:
		all = append(all, "Pinned %s")
	case e.Before.Pinned && !e.After.Pinned:
		all = append(all, "Unpinned %s")
	}
	if e.After.Learned.Confirmed && !e.Before.Learned.Confirmed {
		all = append(all, "Confirmed %s")
	}
	if all == nil {
		return []string{"Kept %s"}
	}
	return all
}

func changedFields(before, after *record.Record) (names []string) {
	for _, field := range []struct {
		name   string
		isSame bool
	}{
		{"question", before.Question == after.Question},
		{"text", before.Text == after.Text},
		{"topic", before.Topic == after.Topic},
		{"citations", slices.Equal(before.Files, after.Files)},
		{"triggers", before.Rule == nil || after.Rule == nil || reflect.DeepEqual(before.Rule, after.Rule)},
		{"metadata", slices.Equal(before.Metadata, after.Metadata)},
	} {
		if !field.isSame {
			names = append(names, field.name)
		}
	}
	return names
}

func whose(w *workspace.Workspace, it *view.Item) string {
	switch {
	case it.In == view.Team:
		return " in " + teamFile(w) + ", for the team"
	case it.IsGlobal():
		return ", for you alone, in all your projects"
	}
	return ", for you alone"
}

const maxListed = 3

func listOf(items []*view.Item) string {
	switch {
	case items[0].Kind == record.Session && len(items) == 1:
		return fmt.Sprint("turn ", max(items[0].Origin.Turn, 1))
	case items[0].Kind == record.Session:
		return fmt.Sprint(len(items), " turns")
	}
	var titles []string
	for _, it := range items[:min(len(items), maxListed)] {
		titles = append(titles, quoted(it.Title()))
	}
	if len(items) > maxListed {
		titles = append(titles, fmt.Sprint(len(items)-maxListed, " more"))
	}
	return inWords(titles)
}

func quoted(title string) string { return "“" + text.Clip(title, 60) + "”" }

func inWords(all []string) string {
	last := len(all) - 1
	if last == 0 {
		return all[0]
	}
	return strings.Join(all[:last], ", ") + " and " + all[last]
}
