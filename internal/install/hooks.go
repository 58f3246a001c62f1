package install

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"memorize/internal/client"
)

// A hook is one of ours in a settings file.
type hook struct {
	event, matcher string
	client.Handler
}

func (h hook) command() string { return cmp.Or(h.Command, h.Bash, h.PowerShell) }

// An item is a handler in the flat layout, and a group of them in the other.
type item struct {
	Matcher string `json:"matcher,omitempty"`
	client.Handler
	Hooks []client.Handler `json:"hooks,omitempty"`
}

// placed is a hook, and where it is in a document.
type placed struct {
	hook
	path []string
}

func findHooks(d *document) (all []placed) {
	var events map[string][]item
	_ = d.decode(&events, "hooks") // what has another shape is not ours, and the rest is still read
	for _, event := range slices.Sorted(maps.Keys(events)) {
		for i, g := range events[event] {
			path := []string{"hooks", event, strconv.Itoa(i)}
			if g.Hooks == nil {
				g.Hooks = []client.Handler{g.Handler}
			}
			for j, handler := range g.Hooks {
				found := placed{hook{event, g.Matcher, handler}, path}
				if len(g.Hooks) > 1 {
					found.path = slices.Concat(path, []string{"hooks", strconv.Itoa(j)})
				}
				if hookWords(found.command()) != nil {
					all = append(all, found)
				}
			}
		}
	}
	return all
}

func readJSONHooks(text string) (all []hook, err error) {
	d, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	for _, found := range findHooks(d) {
		all = append(all, found.hook)
	}
	return all, nil
}

func removeHooks(d *document) {
	for {
		found := findHooks(d)
		if len(found) == 0 || d.find(found[0].path...) == nil {
			break
		}
		d.remove(found[0].path...)
	}
	dropLoneVersion(d)
}

// dropLoneVersion lets a file go that we made for the flat layout.
func dropLoneVersion(d *document) {
	var rest map[string]any
	if d.edited && d.decode(&rest) == nil && len(rest) == 1 {
		d.remove("version")
	}
}

// writeJSONHooks appends, and leaves alone what is right already: Codex ties an approval to a hook's place and bytes.
func writeJSONHooks(text string, layout client.Layout, wanted []hook) (string, error) {
	d, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	missing := slices.Clone(wanted)
	for _, old := range slices.Backward(findHooks(d)) {
		if i := slices.Index(missing, old.hook); i >= 0 {
			missing = slices.Delete(missing, i, i+1)
		} else {
			d.remove(old.path...)
		}
	}
	if layout == client.Flat && len(wanted) > 0 && d.find("version") == nil {
		_ = d.add(1, "version") // the root is an object
	}
	for _, h := range missing {
		added := item{Matcher: h.matcher, Hooks: []client.Handler{h.Handler}}
		if layout == client.Flat {
			added = item{Matcher: h.matcher, Handler: h.Handler}
		}
		if err := d.add(added, "hooks", h.event, arrayEnd); err != nil {
			return "", err
		}
	}
	dropLoneVersion(d)
	if !d.edited {
		return text, nil
	}
	return d.String(), nil
}
