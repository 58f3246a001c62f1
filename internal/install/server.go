package install

import (
	"maps"
	"path/filepath"
	"slices"

	"memorize/internal/client"
)

const (
	serverName      = "memorize"
	predecessorName = "qa-memorize-mcp"
)

// entry is an MCP server in a client's settings.
type entry map[string]any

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

// words returns the entry's command line, from the binary on.
func (e entry) words() []string {
	return serverWords(slices.Concat(stringsOf(e["command"]), stringsOf(e["args"])))
}

// renew keeps the keys that the user added, but for those that would lead the server away from the hooks.
func renew(old entry, format client.Servers, command []string) entry {
	e := entry{}
	maps.Copy(e, old)
	if env, ok := e[format.EnvKey].(map[string]any); ok {
		env = maps.Clone(env)
		delete(env, "MEMORIZE_DB_PATH")
		delete(env, "MEMORIZE_MODEL_DIR")
		e[format.EnvKey] = env
	}
	format.Fill(e, command)
	return e
}

func isTOML(path string) bool { return filepath.Ext(path) == ".toml" }

func (f *file) readServer(key, name string) (e entry, err error) {
	if isTOML(f.path) {
		return readTOMLServer(f.text, name)
	}
	d, err := parseJSON(f.text)
	if err != nil {
		return nil, err
	}
	err = d.decode(&e, key, name)
	return e, err
}

// withServer returns the text with an entry, or without if that is nil.
func (f *file) withServer(key, name string, e entry) (string, error) {
	if isTOML(f.path) {
		return writeTOMLServer(f.text, name, e)
	}
	d, err := parseJSON(f.text)
	if err != nil {
		return "", err
	}
	d.remove(key, name)
	if e == nil {
		return d.String(), nil
	}
	err = d.add(e, key, name)
	return d.String(), err
}

// stripperOf returns what removes all that is ours from a settings file, which may hold both server and hooks.
func stripperOf(path string) func(string) string {
	switch filepath.Ext(path) {
	case ".toml":
		return stripTOML
	case ".js":
		return stripPlugin
	}
	return stripJSON
}

func stripJSON(text string) string {
	d, err := parseJSON(text)
	if err != nil {
		return text
	}
	for _, c := range client.All {
		d.remove(c.Servers.Key, serverName)
	}
	removeHooks(d)
	if !d.edited {
		return text
	}
	return d.String()
}
