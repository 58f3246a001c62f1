package install

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/project"
)

// Registration is what one client's settings have of ours, for the user or for a project.
type Registration struct {
	Jobs []client.Job
	// Server and Hook are the command lines, from the binary on, or nil.
	Server, Hook []string
	ServerEnv    map[string]string

	client               *client.Client
	format               serverFormat
	entry                entry
	serverFile, hookFile *file
	inherited            string // the store to use if none is named
}

// Inspect reads a client's registration.
func Inspect(c *client.Client, in project.Project, global bool) (*Registration, error) {
	return (&plan{project: in, global: global}).inspect(c)
}

func (p *plan) inspect(c *client.Client) (*Registration, error) {
	server := filepath.Join(p.project.Root, c.Project.Server)
	hooks := filepath.Join(p.project.Root, c.Project.Hooks)
	if p.global {
		server = c.Path(c.User.Server)
		hooks = c.Path(c.User.Hooks)
	}
	r := &Registration{client: c, format: formatOf(server), ServerEnv: map[string]string{}}
	candidates := []string{server}
	if c.Events == nil && files.Exists(server+"c") { // OpenCode loads a .jsonc too
		candidates = []string{server + "c", server}
	}
	for _, path := range candidates {
		f, err := p.open(path, r.format.strip)
		if err != nil {
			return nil, err
		}
		e, err := r.format.read(f.text)
		if err != nil {
			return nil, unparsed(path, err)
		}
		if r.serverFile == nil || r.entry == nil && e != nil {
			r.serverFile, r.entry = f, e
		}
	}
	r.Server = r.entry.words()
	if i := slices.Index(r.Server, "exec"); i >= 0 {
		r.Server = r.Server[i+1:]
	}
	env, _ := r.entry[r.format.env].(map[string]any)
	for key, value := range env {
		r.ServerEnv[key] = fmt.Sprint(value)
	}
	return r, r.readHooks(p, hooks)
}

func unparsed(path string, err error) error {
	return fmt.Errorf("%s is left alone: %w; correct it, and try again", path, err)
}

func (r *Registration) readHooks(p *plan, path string) (err error) {
	if r.client.Events == nil {
		r.hookFile, err = p.open(path, stripPlugin)
		if err != nil {
			return err
		}
		settings, _ := readPlugin(r.hookFile.text)
		r.Hook = settings.Command
		r.Jobs = settings.Jobs
		return nil
	}
	r.hookFile, err = p.open(path, stripJSON)
	if err != nil {
		return err
	}
	d, err := parseJSON(r.hookFile.text)
	if err != nil {
		return unparsed(path, err)
	}
	found := findHooks(d)
	for _, e := range r.client.Events {
		i := slices.IndexFunc(found, func(h registered) bool { return h.event == e.Name })
		if i < 0 {
			continue
		}
		r.Hook = ourWords(found[i].Command)
		if !slices.Contains(r.Jobs, e.Job) {
			r.Jobs = append(r.Jobs, e.Job)
		}
	}
	return nil
}

// ServerFlags are the store and model that the server's entry names.
func (r *Registration) ServerFlags() config.Flags {
	flags := flagsOf(r.Server)
	return config.Flags{
		DBPath:   expand(cmp.Or(flags.DBPath, r.ServerEnv["MEMORIZE_DB_PATH"])),
		ModelDir: expand(cmp.Or(flags.ModelDir, r.ServerEnv["MEMORIZE_MODEL_DIR"])),
	}
}

// expand does what clients do to a server's entry, and no shell does to a
// hook's quoted words. An unknown variable stays.
func expand(value string) string {
	return os.Expand(strings.ReplaceAll(value, "{env:", "${"), func(name string) string {
		return cmp.Or(os.Getenv(name), "${"+name+"}")
	})
}

// Split says why the entry would lead the server to another store than the hooks, whatever an install writes.
func (r *Registration) Split() error {
	const move = "; set MEMORIZE_API_URL and its token in ~/.memorize-mcp/memorize.conf, which hooks read too, " +
		"and remove that"
	if r.entry.atURL() {
		return errors.New(r.serverFile.path + " has a memorize server at a URL" + move)
	}
	for _, key := range []string{"MEMORIZE_API_URL", "MEMORIZE_CONFIG_DIR"} {
		if value := r.ServerEnv[key]; value != "" && !strings.Contains(value, key) {
			return errors.New(r.serverFile.path + " sets " + key + " for the server alone" + move)
		}
	}
	return nil
}

// Obstacle says why the client would not run what is registered, if it would not.
func (r *Registration) Obstacle() error {
	switch hooks := r.hookFile.text; {
	case r.client.PlainJSON && hooks != "" && !json.Valid([]byte(hooks)):
		return fmt.Errorf("%s has a comment or a trailing comma, so %s ignores it; remove that",
			r.hookFile.path, r.client.Title)
	case gjson.Get(hooks, "disableAllHooks").Bool():
		return fmt.Errorf("%s has disableAllHooks; remove that", r.hookFile.path)
	case r.entry["enabled"] == false || r.entry["disabled"] == true:
		return fmt.Errorf("%s has the memorize server turned off; turn it on", r.serverFile.path)
	case r.client.HidesTokens && os.Getenv("MEMORIZE_API_TOKEN") != "" && r.ServerEnv["MEMORIZE_API_TOKEN"] == "":
		return fmt.Errorf("%s gives a server no token from the environment; "+
			"move MEMORIZE_API_TOKEN to ~/.memorize-mcp/memorize.conf", r.client.Title)
	}
	return nil
}

// HookFlags are the store and model that the hooks name.
func (r *Registration) HookFlags() config.Flags { return flagsOf(r.Hook) }

func flagsOf(words []string) config.Flags {
	return config.Flags{DBPath: valueOf(words, "db-path"), ModelDir: valueOf(words, "model-dir")}
}

func valueOf(words []string, flag string) string {
	for i, word := range words {
		name, value, joined := strings.Cut(word, "=")
		if name != "--"+flag && name != "-"+flag {
			continue
		}
		if joined {
			return value
		}
		if i+1 < len(words) {
			return words[i+1]
		}
	}
	return ""
}

// set makes the hooks do exactly jobs, and registers the server or removes it.
func (r *Registration) set(l launcher, flags config.Flags, jobs []client.Job, server bool) (err error) {
	words := l.words(flags, "hook", r.client.Name)
	hooks := r.hookFile.text
	switch {
	case r.client.Events != nil:
		hooks, err = setHooks(hooks, r.client, jobs, l.hookCommand(words))
	case stripPlugin(hooks) == "":
		hooks = writePlugin(pluginSettings{words, jobs})
	case len(jobs) > 0:
		return fmt.Errorf("%s is not ours, so it is left alone; rename it", r.hookFile.path)
	}
	if err != nil {
		return unparsed(r.hookFile.path, err)
	}
	before := r.hookFile.text
	r.hookFile.text = hooks
	var want entry
	if server {
		words = l.words(flags)
		if port := valueOf(r.Server, "hook-port"); port != "" {
			words = append(words, "--hook-port", port)
		}
		want = r.format.renew(r.entry, l.serverCommand(words))
	}
	if sameJSON(want, r.entry) || r.entry.atURL() { // one at a URL is not ours
		return nil
	}
	text, err := r.format.write(r.serverFile.text, want)
	if err != nil {
		r.hookFile.text = before
		return unparsed(r.serverFile.path, err)
	}
	r.serverFile.text = text
	return nil
}

func sameJSON(a, b any) bool {
	x, _ := json.Marshal(a) // both came from JSON or TOML
	y, _ := json.Marshal(b)
	return string(x) == string(y)
}
