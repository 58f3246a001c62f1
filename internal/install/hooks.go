package install

import (
	_ "embed"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"memorize/internal/client"
	"memorize/internal/shell"
)

type handler struct {
	Type    string  `json:"type"`
	Command string  `json:"command"`
	Timeout float64 `json:"timeout"`
}

type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

// registered is one of our hooks in a settings file.
type registered struct {
	event, matcher string
	handler
	path []string
}

// ourWords returns a hook's command from the binary on, or nil if it is not
// ours. One that also runs something else is the user's.
func ourWords(command string) []string {
	words := shell.Split(strings.TrimSuffix(strings.TrimPrefix(command, lookUp), neverFail))
	if len(words) < 2 || words[1] != "hook" || slices.ContainsFunc(words, joinsCommands) {
		return nil
	}
	if strings.TrimSuffix(filepath.Base(words[0]), ".exe") != serverName {
		return nil
	}
	return words
}

func joinsCommands(word string) bool {
	return word == "&&" || word == "||" || word == "|" || strings.HasSuffix(word, ";")
}

func findHooks(d *document) (all []registered) {
	var events map[string][]group
	_ = d.decode(&events, "hooks") // what has another shape is not ours, and the rest is still read
	for _, event := range slices.Sorted(maps.Keys(events)) {
		for i, g := range events[event] {
			for j, h := range g.Hooks {
				if ourWords(h.Command) == nil {
					continue
				}
				path := []string{"hooks", event, strconv.Itoa(i), "hooks", strconv.Itoa(j)}
				if len(g.Hooks) == 1 {
					path = path[:3]
				}
				all = append(all, registered{event, g.Matcher, h, path})
			}
		}
	}
	return all
}

func removeHooks(d *document) {
	for {
		found := findHooks(d)
		if len(found) == 0 || d.find(found[0].path...) == nil {
			return
		}
		d.remove(found[0].path...)
	}
}

// setHooks appends, and leaves alone what is right already: Codex ties an approval to a hook's place and bytes.
func setHooks(text string, c *client.Client, jobs []client.Job, command string) (string, error) {
	d, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	h := handler{"command", command, float64(c.HookTimeout)}
	missing := slices.DeleteFunc(slices.Clone(c.Events), func(e client.Event) bool {
		return !slices.Contains(jobs, e.Job)
	})
	for _, old := range slices.Backward(findHooks(d)) {
		i := slices.IndexFunc(missing, func(e client.Event) bool {
			return e.Name == old.event && e.Matcher == old.matcher
		})
		if i >= 0 && old.handler == h {
			missing = slices.Delete(missing, i, i+1)
		} else {
			d.remove(old.path...)
		}
	}
	for _, e := range missing {
		if err := d.add(group{e.Matcher, []handler{h}}, "hooks", e.Name, arrayEnd); err != nil {
			return "", err
		}
	}
	if !d.edited {
		return text, nil
	}
	return d.String(), nil
}

//go:embed opencode.js
var pluginSource string

const pluginLine = "const installed = "

// pluginSettings is the line of the OpenCode plugin that an install fills in.
type pluginSettings struct {
	Command []string     `json:"command"`
	Jobs    []client.Job `json:"jobs"`
}

func writePlugin(s pluginSettings) string {
	if len(s.Jobs) == 0 {
		return ""
	}
	before, rest, _ := strings.Cut(pluginSource, pluginLine)
	_, after, _ := strings.Cut(rest, "\n")
	line, _ := json.Marshal(s) // strings always encode
	return before + pluginLine + string(line) + ";\n" + after
}

func readPlugin(text string) (s pluginSettings, ours bool) {
	_, rest, _ := strings.Cut(text, pluginLine)
	err := json.NewDecoder(strings.NewReader(rest)).Decode(&s)
	return s, err == nil && len(s.Command) > 0
}

func stripPlugin(text string) string {
	if _, ours := readPlugin(text); ours {
		return ""
	}
	return text
}
