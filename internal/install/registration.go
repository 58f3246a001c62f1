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

	"github.com/tailscale/hujson"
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
	// Predecessor is the file that still has an entry of qa-memorize-mcp, or "".
	Predecessor string

	client               *client.Client
	entry, former        entry // ours, and the predecessor's
	hookCommand          string
	serverFile, hookFile *file // nil where the client has none
	formerFile           *file
	inherited            string   // the store to use if none is named
	settings             []string // the paths of all its JSON settings, those that win first
}

// Inspect reads a client's registration.
func Inspect(c *client.Client, in project.Project, global bool) (*Registration, error) {
	return (&plan{project: in, global: global}).inspect(c)
}

// pathsOf returns a client's files for the user or for a project, with "" for one that it does not have.
func pathsOf(c *client.Client, in project.Project, global bool) (paths client.Settings) {
	names := c.Project
	place := func(name string) string { return filepath.Join(in.Root, name) }
	if global {
		names = c.User
		place = c.Path
	}
	if names.Server != "" {
		paths.Server = place(names.Server)
	}
	if names.Hooks != "" {
		paths.Hooks = place(names.Hooks)
	}
	return paths
}

func (p *plan) inspect(c *client.Client) (*Registration, error) {
	paths := pathsOf(c, p.project, p.global)
	r := &Registration{client: c}
	r.settings = []string{pathsOf(c, p.project, false).Hooks, pathsOf(c, p.project, true).Hooks}
	if paths.Server == "" {
		return r, nil
	}
	candidates := []string{paths.Server}
	if c.Servers.AlsoJSONC && files.Exists(paths.Server+"c") {
		candidates = []string{paths.Server + "c", paths.Server}
	}
	for _, path := range candidates {
		if err := r.readServers(p, path); err != nil {
			return nil, err
		}
	}
	r.Server = r.entry.words()
	r.ServerEnv = r.envOf(r.entry)
	if paths.Hooks == "" {
		return r, nil
	}
	return r, r.readHooks(p, paths.Hooks)
}

func (r *Registration) readServers(p *plan, path string) error {
	f, err := p.open(path, stripperOf(path))
	if err != nil {
		return err
	}
	ours, err := f.readServer(r.client.Servers.Key, serverName)
	if err != nil {
		return unparsed(path, err)
	}
	if r.serverFile == nil || r.entry == nil && ours != nil {
		r.serverFile = f
		r.entry = ours
	}
	former, _ := f.readServer(r.client.Servers.Key, predecessorName) // one of another shape is left alone
	if former != nil && !former.atURL() {
		r.Predecessor = path
		r.formerFile = f
		r.former = former
	}
	return nil
}

func (r *Registration) envOf(e entry) map[string]string {
	all := map[string]string{}
	env, _ := e[r.client.Servers.EnvKey].(map[string]any)
	for key, value := range env {
		all[key] = fmt.Sprint(value)
	}
	return all
}

func unparsed(path string, err error) error {
	return fmt.Errorf("%s is left alone: %w; correct it, and try again", path, err)
}

func (r *Registration) readHooks(p *plan, path string) (err error) {
	r.hookFile, err = p.open(path, stripperOf(path))
	if err != nil {
		return err
	}
	read := readJSONHooks
	switch r.client.Hooks.Layout {
	case client.Plugin:
		settings, _ := readPlugin(r.hookFile.text)
		r.Hook = settings.Command
		r.Jobs = settings.Jobs
		return nil
	case client.Tables:
		read = readTOMLHooks
	}
	found, err := read(r.hookFile.text)
	if err != nil {
		return unparsed(path, err)
	}
	for _, e := range r.client.Hooks.Events {
		i := slices.IndexFunc(found, func(h hook) bool { return h.event == e.Name })
		if i < 0 {
			continue
		}
		r.hookCommand = found[i].command()
		r.Hook = hookWords(r.hookCommand)
		if !slices.Contains(r.Jobs, e.Moment.Job()) {
			r.Jobs = append(r.Jobs, e.Moment.Job())
		}
	}
	return nil
}

// HasHooks reports whether the client can have any here.
func (r *Registration) HasHooks() bool { return r.hookFile != nil }

// ServerFlags are the store and model that the server's entry names.
func (r *Registration) ServerFlags() config.Flags { return r.flagsIn(r.entry) }

func (r *Registration) flagsIn(e entry) config.Flags {
	flags := flagsOf(e.words())
	env := r.envOf(e)
	return config.Flags{
		DBPath:   expand(cmp.Or(flags.DBPath, env["MEMORIZE_DB_PATH"])),
		ModelDir: expand(cmp.Or(flags.ModelDir, env["MEMORIZE_MODEL_DIR"])),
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
	if r.client.Hooks.Layout == client.NoHooks && !r.entry.atURL() {
		return nil
	}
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
	if err := r.turnedOff(); err != nil {
		return err
	}
	switch {
	case r.client.Hooks.PlainJSON && r.hookFile.text != "" && !json.Valid([]byte(r.hookFile.text)):
		return fmt.Errorf("%s has a comment or a trailing comma, so %s ignores it; remove that",
			r.hookFile.path, r.client.Title)
	case r.entry["enabled"] == false || r.entry["disabled"] == true:
		return fmt.Errorf("%s has the memorize server turned off; turn it on", r.serverFile.path)
	case r.client.HidesTokens && os.Getenv("MEMORIZE_API_TOKEN") != "" && r.ServerEnv["MEMORIZE_API_TOKEN"] == "":
		return fmt.Errorf("%s gives a server no token from the environment; "+
			"move MEMORIZE_API_TOKEN to ~/.memorize-mcp/memorize.conf", r.client.Title)
	}
	return nil
}

// turnedOff reads a project's settings and the user's, since a switch in either holds for the hooks of both.
func (r *Registration) turnedOff() error {
	if r.client.TurnedOff == nil {
		return nil
	}
	var from string
	what := r.client.TurnedOff(func(key string) gjson.Result {
		for _, path := range r.settings {
			text, _ := files.ReadText(path, maxFileBytes) // a file that the client cannot read turns nothing off
			plain, _ := hujson.Standardize([]byte(text))
			if value := gjson.GetBytes(plain, key); value.Exists() {
				from = path
				return value
			}
		}
		return gjson.Result{}
	})
	if what == "" {
		return nil
	}
	return fmt.Errorf("%s has %s; remove that", from, what)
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
