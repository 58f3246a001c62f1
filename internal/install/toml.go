package install

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"memorize/internal/client"
)

// tables cuts a file before each header. Edits go by lines, since no TOML library keeps comments.
func tables(text string) []string {
	header := regexp.MustCompile(`^\s*\[\[?[\w\s."':/\\@-].*\]\s*(#.*)?$`)
	all := []string{""}
	for line := range strings.Lines(text) {
		if header.MatchString(strings.TrimSpace(line)) {
			all = append(all, "")
		}
		all[len(all)-1] += line
	}
	return all
}

// withoutTables keeps the comments, which may lead the next table.
func withoutTables(text string, isGone func(table string) bool) string {
	var kept, pending string // pending are the comments and blank lines since the last other line
	for _, table := range tables(text) {
		goes := isGone(table)
		for line := range strings.Lines(table) {
			trimmed := strings.TrimSpace(line)
			switch {
			case trimmed == "" || trimmed[0] == '#':
				pending += line
				continue
			case !goes:
				kept += pending + line
			case strings.TrimSpace(pending) != "":
				kept += pending
			}
			pending = ""
		}
	}
	return kept + pending
}

func stripTOML(text string) string { return withoutHookTables(withoutServerTables(text, serverName)) }

func withoutServerTables(text, name string) string {
	return withoutTables(text, regexp.MustCompile(`^\s*\[\s*mcp_servers\s*\.\s*["']?`+name+`["']?\s*[.\]]`).MatchString)
}

func readTOMLServer(text, name string) (entry, error) {
	var settings struct {
		Servers map[string]entry `toml:"mcp_servers"`
	}
	err := toml.Unmarshal([]byte(text), &settings)
	return settings.Servers[name], err
}

func writeTOMLServer(text, name string, e entry) (string, error) {
	text = withoutServerTables(text, name)
	if left, err := readTOMLServer(text, name); left != nil || err != nil {
		return "", errors.New("its " + name + " server is not a table of its own; remove that by hand")
	}
	if e == nil {
		return text, nil
	}
	table, err := toml.Marshal(map[string]any{"mcp_servers": map[string]entry{name: e}})
	if err != nil {
		return "", err
	}
	text = appendParagraph(text, strings.TrimPrefix(string(table), "[mcp_servers]\n"))
	_, err = readTOMLServer(text, name)
	return text, err
}

type hookTables struct {
	Hooks []hookTable `toml:"hooks"`
}

type hookTable struct {
	Event   string `toml:"event"`
	Matcher string `toml:"matcher,omitempty"`
	Command string `toml:"command"`
	Timeout int    `toml:"timeout"`
}

func readTOMLHooks(text string) (all []hook, err error) {
	var found hookTables
	err = toml.Unmarshal([]byte(text), &found)
	for _, t := range found.Hooks {
		if hookWords(t.Command) != nil {
			all = append(all, hook{t.Event, t.Matcher, client.Handler{Command: t.Command, Timeout: float64(t.Timeout)}})
		}
	}
	return all, err
}

func withoutHookTables(text string) string {
	return withoutTables(text, func(table string) bool {
		ours, _ := readTOMLHooks(table) // another table has none
		return len(ours) > 0 && strings.HasPrefix(strings.TrimSpace(table), "[[")
	})
}

func writeTOMLHooks(text string, wanted []hook) (string, error) {
	if old, _ := readTOMLHooks(text); slices.Equal(old, wanted) {
		return text, nil
	}
	text = withoutHookTables(text)
	if len(wanted) == 0 {
		return text, nil
	}
	var added hookTables
	for _, h := range wanted {
		added.Hooks = append(added.Hooks, hookTable{h.event, h.matcher, h.Command, int(h.Timeout)})
	}
	encoded, err := toml.Marshal(added)
	if err != nil {
		return "", err
	}
	text = regexp.MustCompile(`(?m)^hooks\s*=\s*\[\s*\][ \t]*$\n?`).ReplaceAllString(text, "") // no table can join it
	text = appendParagraph(text, string(encoded))
	_, err = readTOMLHooks(text)
	return text, err
}
