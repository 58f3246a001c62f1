package install

import (
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"memorize/internal/shell"
)

const serverName = "memorize"

// entry is our MCP server in a client's settings.
type entry map[string]any

// A serverFormat is one of the three ways in which clients list their servers.
type serverFormat struct {
	read  func(text string) (entry, error)
	write func(text string, e entry) (string, error) // a nil entry removes it
	strip func(text string) string
	env   string // the key of the entry's variables
	fill  func(e entry, command []string)
}

func formatOf(path string) serverFormat {
	switch name := filepath.Base(path); {
	case filepath.Ext(name) == ".toml":
		return serverFormat{read: readTOML, write: writeTOML, strip: stripTOML, env: "env", fill: fillCodex}
	case strings.HasPrefix(name, "opencode."):
		return jsonFormat("mcp", "environment", fillOpenCode)
	}
	return jsonFormat("mcpServers", "env", fillCommand)
}

func fillCommand(e entry, command []string) {
	e["command"] = command[0]
	e["args"] = command[1:]
}

func fillOpenCode(e entry, command []string) {
	e["type"] = "local"
	e["command"] = command
}

func fillCodex(e entry, command []string) {
	fillCommand(e, command)
	// Codex gives hooks the whole environment, and a server only what is named.
	names := stringsOf(e["env_vars"])
	for _, name := range sharedVariables {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	e["env_vars"] = names
}

var sharedVariables = []string{
	"MEMORIZE_CONFIG_DIR", "MEMORIZE_DB_PATH", "MEMORIZE_MODEL_DIR", "MEMORIZE_API_URL", "MEMORIZE_API_TOKEN",
	"MEMORIZE_USER_ID", "ORT_DYLIB_PATH", "XDG_CACHE_HOME",
}

func stringsOf(value any) (all []string) {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	for _, item := range list {
		if s, ok := item.(string); ok {
			all = append(all, s)
		}
	}
	return all
}

func (e entry) atURL() bool { return e != nil && e["command"] == nil }

// words returns the entry's command line, seen through `sh -c`.
func (e entry) words() []string {
	words := append(stringsOf(e["command"]), stringsOf(e["args"])...)
	if len(words) == 3 && words[1] == "-c" {
		return shell.Split(words[2])
	}
	return words
}

// renew keeps the keys that the user added, but for those that would lead the server away from the hooks.
func (f serverFormat) renew(old entry, command []string) entry {
	e := entry{}
	maps.Copy(e, old)
	if env, ok := e[f.env].(map[string]any); ok {
		env = maps.Clone(env)
		delete(env, "MEMORIZE_DB_PATH")
		delete(env, "MEMORIZE_MODEL_DIR")
		e[f.env] = env
	}
	f.fill(e, command)
	return e
}

func jsonFormat(key, env string, fill func(entry, []string)) serverFormat {
	return serverFormat{
		env:   env,
		fill:  fill,
		strip: stripJSON,
		read: func(text string) (entry, error) {
			d, err := parseJSON(text)
			if err != nil {
				return nil, err
			}
			var e entry
			err = d.decode(&e, key, serverName)
			return e, err
		},
		write: func(text string, e entry) (string, error) {
			d, err := parseJSON(text)
			if err != nil {
				return "", err
			}
			d.remove(key, serverName)
			if e != nil {
				if err := d.add(e, key, serverName); err != nil {
					return "", err
				}
			}
			return d.String(), nil
		},
	}
}

// stripJSON covers hooks too, which one file may hold beside the server.
func stripJSON(text string) string {
	d, err := parseJSON(text)
	if err != nil {
		return text
	}
	d.remove("mcpServers", serverName)
	d.remove("mcp", serverName)
	removeHooks(d)
	if !d.edited {
		return text
	}
	return d.String()
}

func readTOML(text string) (entry, error) {
	var settings struct {
		Servers map[string]entry `toml:"mcp_servers"`
	}
	err := toml.Unmarshal([]byte(text), &settings)
	return settings.Servers[serverName], err
}

// stripTOML goes by lines, since no TOML library keeps comments.
func stripTOML(text string) string {
	header := regexp.MustCompile(`^\s*\[\[?[\w\s."':/\\@-].*\]\s*(#.*)?$`)
	ours := regexp.MustCompile(`^\s*\[\s*mcp_servers\s*\.\s*["']?` + serverName + `["']?\s*[.\]]`)
	var kept, held string // held are the comments and blank lines that may lead the next table
	inside := false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		if header.MatchString(trimmed) {
			inside = ours.MatchString(line)
		}
		switch {
		case trimmed == "" || trimmed[0] == '#':
			held += line
		case inside && strings.TrimSpace(held) == "":
			held = ""
		case inside:
			kept += held
			held = ""
		default:
			kept += held + line
			held = ""
		}
	}
	return kept + held
}

func writeTOML(text string, e entry) (string, error) {
	text = stripTOML(text)
	if left, err := readTOML(text); left != nil || err != nil {
		return "", errors.New("its memorize server is not a table of its own; remove that by hand")
	}
	if e == nil {
		return text, nil
	}
	table, err := toml.Marshal(map[string]any{"mcp_servers": map[string]entry{serverName: e}})
	if err != nil {
		return "", err
	}
	text = appendParagraph(text, strings.TrimPrefix(string(table), "[mcp_servers]\n"))
	_, err = readTOML(text)
	return text, err
}
