package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"memorize/internal/cite"
	"memorize/internal/client"
	"memorize/internal/recall"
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
}

const (
	maxPerCall = 20  // files or lines of one call
	maxCiting  = 100 // records of one file, the newest
)

// AfterTool returns the records that have a call's error, and those that cite its files. It needs no model.
func (m *Memory) AfterTool(ctx context.Context, t ToolCall) (out recall.Injection, err error) {
	t.Files = t.Files[:min(len(t.Files), maxPerCall)]
	t.Errors = t.Errors[:min(len(t.Errors), maxPerCall)]
	locations := Locations(m.cfg)
	var lists []citedList
	isWorthAsking := len(t.Errors) > 0
	for _, loc := range locations {
		list := citedListOf(m.replicaAt(loc))
		concerns := func(file cite.Touch) bool { return list.mayConcern(file, t.Shown) }
		isWorthAsking = isWorthAsking || slices.ContainsFunc(t.Files, concerns)
		lists = append(lists, list)
	}
	if !isWorthAsking {
		return out, nil
	}
	err = m.doAt(ctx, locations, func(c *call) (err error) {
		for i, list := range lists {
			if list.isCurrent || len(t.Files) == 0 {
				continue
			}
			if err := list.renew(c.stores[i]); err != nil {
				return err
			}
		}
		out, err = c.afterTool(t)
		return err
	})
	m.Gave(Recipient{t.Client, t.Conversation}, Injected, out.Entries)
	return out, err
}

func (c *call) afterTool(t ToolCall) (out recall.Injection, err error) {
	all, err := c.touchedBy(t)
	if err != nil {
		return out, err
	}
	for _, touched := range all {
		if err := c.mark(touched.Hit); err != nil {
			return out, err
		}
	}
	isLoaded := c.loadedBy(Prompt{Client: t.Client})
	all = slices.DeleteFunc(all, func(k recall.Touched) bool { return k.Muted || isLoaded(k.Hit) })
	out = recall.ToolBlock(all)
	for _, k := range all {
		switch isIn := slices.Contains(out.IDs, k.ID); {
		case isIn && k.Outdated:
			out.Quoted = append(out.Quoted, outdatedKey(k.Hit))
		case !isIn && k.Place != "":
			out.Quoted = append(out.Quoted, countedKey(k.ID))
		}
	}
	return out, nil
}

// outdatedKey changes when a record is confirmed, so that the next edit is told again.
func outdatedKey(h *recall.Hit) string { return "stale:" + h.Seen() }

// countedKey marks a record that had no room. It comes only when its own lines are touched.
func countedKey(id string) string { return "counted:" + id }

func (c *call) touchedBy(t ToolCall) (all []recall.Touched, err error) {
	quoting, err := recall.Quoting(c.views(), c.asker, t.Errors)
	if err != nil {
		return nil, err
	}
	for _, h := range quoting {
		if !slices.Contains(t.Shown, h.ID) {
			all = append(all, recall.Touched{Hit: h})
		}
	}
	var citing []nearby
	for _, file := range t.Files {
		more, err := c.citing(file, t)
		if err != nil {
			return nil, err
		}
		citing = append(citing, more...)
	}
	slices.SortStableFunc(citing, func(a, b nearby) int {
		return cmp.Or(cmp.Compare(b.nearness, a.nearness), recall.NewestFirst(a.Hit, b.Hit))
	})
	for _, k := range citing {
		all = append(all, k.Touched)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(k recall.Touched) bool {
		isRepeat := seen[k.ID]
		seen[k.ID] = true
		return isRepeat
	}), nil
}

type nearby struct {
	recall.Touched
	nearness cite.Nearness
}

// citing returns those of a file's records that the conversation has yet to hear of.
func (c *call) citing(file cite.Touch, t ToolCall) (all []nearby, err error) {
	rows, err := c.rowsOf(func(db *store.Store) ([]*store.Row, error) { return db.Citing(file.Path, maxCiting) })
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		h := c.hit(row)
		isShown := slices.Contains(t.Shown, h.ID)
		if h.Foreign != "" || isShown && !file.Changed || isOwnRule(t.Client, h) {
			continue
		}
		place, nearness := c.checker.Near(&h.Record, file)
		isOutdated := nearness == cite.Outdated && !slices.Contains(t.Shown, outdatedKey(h))
		wasCounted := slices.Contains(t.Shown, countedKey(h.ID)) && nearness < cite.SameLines
		if isOutdated || !isShown && !wasCounted {
			all = append(all, nearby{recall.Touched{Hit: h, Place: place, Outdated: isOutdated}, nearness})
		}
	}
	return all, nil
}

// isOwnRule reports whether h came from a rule that the client brings in by itself when it touches such a file.
func isOwnRule(name string, h *recall.Hit) bool {
	agent, err := client.Named(name)
	return err == nil && agent.Rules != "" && h.IsAsImported() && strings.HasPrefix(h.From.Path, agent.Rules+"/")
}
