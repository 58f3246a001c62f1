package inject

import (
	"os"
	"path/filepath"
	"strings"

	"memorize/internal/config"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/text"
	"memorize/internal/usecase/browse"
	"memorize/internal/workspace"
	"memorize/store"
)

// A digest is a file that says enough of a store for most tool hooks not to open it.
// Its lines stand between two copies of the store's state.
type digest struct {
	path, state string
	lines       string
	isCurrent   bool
}

func digestOf(r *replica.Replica, name string) digest {
	d := digest{path: config.StateDir("cited/" + record.Hash(r.Database) + name), state: record.Hash(r.State())}
	text, _ := os.ReadFile(d.path) // without it, the store is asked
	d.lines = string(text)
	d.isCurrent = strings.HasPrefix(d.lines, d.state+"\n") && strings.HasSuffix(d.lines, "\n"+d.state)
	return d
}

// write takes lines that each start with a line break. It only saves time, so it ignores a failure.
func (d digest) write(lines string) {
	_ = os.MkdirAll(filepath.Dir(d.path), 0o700)
	_ = os.WriteFile(d.path, []byte(d.state+lines+"\n"+d.state), 0o600)
}

// The digest of triggers has a line for each rule: its id, and its three lists.
const (
	triggersDigest = ".rules"
	listEnd        = "\t"
	itemEnd        = "\x1f"
)

// anyTrigger reports whether fn holds for some rule of a store, or may do so.
func anyTrigger(r *replica.Replica, fn func(id string, t *record.Triggers) bool) bool {
	d := digestOf(r, triggersDigest)
	if !d.isCurrent {
		return true
	}
	list := func(s string) []string { return strings.Split(s, itemEnd)[:strings.Count(s, itemEnd)] }
	for line := range strings.SplitSeq(d.lines, "\n") {
		f := strings.Split(line, listEnd)
		if len(f) == 4 && fn(f[0], &record.Triggers{Before: list(f[1]), Unless: list(f[2]), On: list(f[3])}) {
			return true
		}
	}
	return false
}

func renewTriggers(w *workspace.Workspace) error {
	for _, s := range w.Stores {
		d := digestOf(s.Replica, triggersDigest)
		if d.isCurrent {
			continue
		}
		scopes, err := s.DB.Scopes()
		if err != nil {
			return err
		}
		filter := store.Filter{Scopes: []int64{}}
		for _, scope := range scopes {
			if scope.Kind == record.Rule {
				filter.Scopes = append(filter.Scopes, scope.N)
			}
		}
		rows, err := s.DB.List(filter, store.Position{}, browse.Everything)
		if err != nil {
			return err
		}
		var lines strings.Builder
		for _, row := range rows {
			if row.IsUnconfirmed() {
				row.Rule.Before = nil
			}
			lines.WriteString(triggerLine(row.ID, row.Rule))
		}
		d.write(lines.String())
	}
	return nil
}

func triggerLine(id string, t *record.Triggers) string {
	line := "\n" + id
	for _, list := range [][]string{t.Before, t.Unless, t.On} {
		line += listEnd
		for _, item := range list {
			line += text.OneLine(item) + itemEnd
		}
	}
	return line
}
