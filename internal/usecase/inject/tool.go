package inject

import (
	"cmp"
	"context"
	"slices"

	"memorize/internal/cite"
	"memorize/internal/project"
	"memorize/internal/recall/block"
	"memorize/internal/recall/rank"
	"memorize/internal/replica"
	"memorize/internal/usecase/usage"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/store"
)

// ToolCall is what an agent's tool has just done, for which a hook asks what to inject.
type ToolCall struct {
	Files  []cite.Touch `json:"files,omitempty"`
	Errors []string     `json:"errors,omitempty"` // lines of a failed command
	// Shown has the IDs and the Quoted of this conversation's earlier injections.
	Shown        []string `json:"shown"`
	Client       string   `json:"client"`
	Conversation string   `json:"session_id"`
	Branch       string   `json:"branch,omitempty"`
	// Tree is the work tree that the files are in, which the agent may have entered since it started.
	Tree project.Project `json:"-"`
}

const (
	maxPerCall = 20   // files or lines of one call that are looked up
	maxFiles   = 1000 // of one call that bring their rules
	maxCiting  = 100  // records of one file, the newest
)

// AfterTool returns the records that have a call's error, those that cite its files, and the rules for those files.
// It needs no model. It opens a store only for a file that something is about, or whose last conversation is still to be told.
func AfterTool(ctx context.Context, pool *workspace.Pool, caller view.Caller, t ToolCall) (block.Injection, error) {
	t.Files = t.Files[:min(len(t.Files), maxFiles)]
	t.Errors = t.Errors[:min(len(t.Errors), maxPerCall)]
	mayCite := func(r *replica.Replica) bool {
		list := citedListOf(r)
		return slices.ContainsFunc(t.Files, func(file cite.Touch) bool { return list.mayConcern(file, t.Shown) }) || anyTrigger(r, t.bringsRule)
	}
	if len(t.Errors) == 0 && t.untoldFile() == "" && !slices.ContainsFunc(pool.Replicas(), mayCite) {
		return block.Injection{}, nil
	}
	out, _, err := workspace.Call(ctx, pool, caller, forTool, t)
	return out, err
}

func forTool(w *workspace.Workspace, t ToolCall) (out block.Injection, err error) {
	if t.Tree.InGit() {
		w.Checker().Enter(t.Tree)
	}
	g, err := newGate(w, t.Client, nil, t.Shown)
	if err != nil {
		return out, err
	}
	rules, err := rulesForFiles(w, g, t)
	if err != nil {
		return out, err
	}
	all, err := touchedBy(w, t)
	if err != nil {
		return out, err
	}
	all = slices.DeleteFunc(all, func(k block.Touched) bool {
		return g.keepsOut(&k.Item) || g.instructions.isOwnRule(&k.Item) || k.Rule != nil && len(k.Rule.On) > 0
	})
	for _, k := range all {
		if err := w.Mark(&k.Item); err != nil {
			return out, err
		}
	}
	changer, err := lastChanger(w, g, t)
	if err != nil {
		return out, err
	}
	out = block.ForTool(rules, all, changer, t.Branch)
	if file := t.untoldFile(); file != "" {
		out.Quoted = append(out.Quoted, askedKey(file))
	}
	var given []usage.Given
	for _, e := range out.Entries {
		if e.Part == block.Pointer {
			out.Quoted = append(out.Quoted, changerPrefix+e.ID)
			given = append(given, usage.Given{ID: e.ID, Why: "It was the last to change " + t.untoldFile() + ".", Bytes: e.Bytes})
		}
		if e.Part == block.Rule {
			out.Quoted = append(out.Quoted, fileKey(e.ID))
			given = append(given, usage.Given{ID: e.ID, Why: "The agent read or changed a file that it is about.", Bytes: e.Bytes})
		}
	}
	for _, k := range all {
		at := slices.Index(out.IDs, k.ID)
		if at >= 0 {
			given = append(given, usage.Given{ID: k.ID, Why: toolReason(k), Bytes: out.Entries[at].Bytes})
		}
		switch {
		case at >= 0 && k.Outdated:
			out.Quoted = append(out.Quoted, outdatedKey(&k.Item))
		case at < 0 && k.Place != "":
			out.Quoted = append(out.Quoted, countedKey(k.ID))
		}
	}
	usage.Gave(w, usage.Recipient{Client: t.Client, Session: t.Conversation}, usage.Injected, given)
	return out, nil
}

// outdatedKey changes when a record is confirmed, so that the next edit is told again.
func outdatedKey(it *view.Item) string { return "stale:" + it.Seen() }

// countedKey marks a record that had no room. It comes only when its own lines are touched.
func countedKey(id string) string { return "counted:" + id }

// touchedBy returns each record once: those with the call's error, and then those whose lines are nearest to it.
func touchedBy(w *workspace.Workspace, t ToolCall) (all []block.Touched, err error) {
	quoting, err := quotingErrors(w, t.Errors)
	if err != nil {
		return nil, err
	}
	for _, m := range quoting {
		if !slices.Contains(t.Shown, m.ID) {
			all = append(all, block.Touched{Match: m})
		}
	}
	citing, err := citingFiles(w, t)
	if err != nil {
		return nil, err
	}
	for _, k := range citing {
		all = append(all, k.Touched)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(k block.Touched) bool {
		isRepeat := seen[k.ID]
		seen[k.ID] = true
		return isRepeat
	}), nil
}

type nearby struct {
	block.Touched
	nearness cite.Nearness
}

func citingFiles(w *workspace.Workspace, t ToolCall) (all []nearby, err error) {
	if len(t.Files) == 0 {
		return nil, nil
	}
	for _, s := range w.Stores {
		if err := citedListOf(s.Replica).renew(s); err != nil {
			return nil, err
		}
	}
	for _, file := range t.Files[:min(len(t.Files), maxPerCall)] {
		rows, err := w.Rows(func(db *store.Store) ([]*store.Row, error) { return db.Search().Citing(file.Path, maxCiting) })
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if k, isNews := near(w, w.Item(row), file, t); isNews {
				all = append(all, k)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b nearby) int {
		return cmp.Or(cmp.Compare(b.nearness, a.nearness), view.NewestFirst(&a.Item, &b.Item))
	})
	return all, nil
}

// near says where a call has touched what a record cites, and whether the conversation has yet to hear of that.
func near(w *workspace.Workspace, it *view.Item, file cite.Touch, t ToolCall) (k nearby, isNews bool) {
	isShown := slices.Contains(t.Shown, it.ID)
	if it.Foreign != "" || isShown && !file.Changed {
		return k, false
	}
	k.Match = &rank.Match{Item: *it}
	k.Place, k.nearness = w.Checker().Near(&it.Record, file)
	k.Outdated = k.nearness == cite.Outdated && !slices.Contains(t.Shown, outdatedKey(it))
	wasCounted := slices.Contains(t.Shown, countedKey(it.ID)) && k.nearness < cite.SameLines
	return k, k.Outdated || !isShown && !wasCounted
}
