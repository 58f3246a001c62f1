// Package config gathers settings from flags, the environment and memorize.conf.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"memorize/internal/files"
	"memorize/internal/project"
)

// Version is the program's version.
const Version = "0.1.0"

// MaxMessage is the size of the largest protocol message or HTTP body.
const MaxMessage = 8 << 20

// FileName is the name of a settings file.
const FileName = "memorize.conf"

// Flags are the settings that a command line can give.
type Flags struct{ DBPath, ModelDir string }

// Config is every setting, for one project.
type Config struct {
	Project     project.Project
	Home        string // the personal store's folder
	DBPath      string
	ModelDir    string
	User        string
	APIURL      string
	APIToken    string
	Recall      string // every, first or off
	RecallLimit int
	Guard       bool
	GuardAllow  []string
	// Ignored explains each setting that the project's file may not make.
	Ignored []string
}

// Home returns the per-user folder.
func Home() (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".memorize-mcp"), err
}

// StateDir returns a place among what hooks and servers keep besides memories. Without a home folder, nothing can be written there.
func StateDir(name string) string {
	home, err := Home()
	if err != nil {
		home = os.DevNull
	}
	return filepath.Join(home, "state", name)
}

// Load returns the settings for a program launched in dir.
func Load(dir string, flags Flags) (*Config, error) {
	home, err := Home()
	if err != nil {
		return nil, err
	}
	c := &Config{Project: project.Find(dir), Home: home}
	saved, err := c.readFiles()
	if err != nil {
		return nil, err
	}
	get := func(key string) string { return cmp.Or(os.Getenv(key), saved[key]) }
	c.DBPath = Absolute(dir, cmp.Or(flags.DBPath, get("MEMORIZE_DB_PATH")))
	c.ModelDir = Absolute(dir, cmp.Or(flags.ModelDir, get("MEMORIZE_MODEL_DIR")))
	c.APIURL, c.APIToken = strings.TrimSuffix(strings.TrimRight(get("MEMORIZE_API_URL"), "/"), "/mcp"), get("MEMORIZE_API_TOKEN")
	if u, err := url.Parse(c.APIURL); c.APIURL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("MEMORIZE_API_URL must look like https://host:port")
	}
	if c.User = get("MEMORIZE_USER_ID"); c.User == "" {
		if u, err := user.Current(); err == nil {
			c.User = u.Username
		}
	}
	if c.Recall = strings.ToLower(cmp.Or(get("MEMORIZE_RECALL"), "every")); !slices.Contains([]string{"every", "first", "off"}, c.Recall) {
		return nil, fmt.Errorf("MEMORIZE_RECALL is %q; use every, first or off", c.Recall)
	}
	limit := cmp.Or(get("MEMORIZE_RECALL_LIMIT"), "5")
	if c.RecallLimit, err = strconv.Atoi(limit); err != nil || c.RecallLimit < 0 {
		return nil, fmt.Errorf("MEMORIZE_RECALL_LIMIT is %q; use a whole number such as 5", limit)
	}
	guard := strings.ToLower(cmp.Or(get("MEMORIZE_GUARD"), "on"))
	if c.Guard = guard == "on"; !c.Guard && guard != "off" {
		return nil, fmt.Errorf("MEMORIZE_GUARD is %q; use on or off", guard)
	}
	c.GuardAllow = strings.FieldsFunc(get("MEMORIZE_GUARD_ALLOW"), func(r rune) bool { return r == ',' })
	return c, nil
}

// readFiles merges the settings files. The first to set a key wins.
func (c *Config) readFiles() (map[string]string, error) {
	saved := map[string]string{}
	inProject := filepath.Join(c.Project.Root, project.StoreDir)
	for _, dir := range []string{os.Getenv("MEMORIZE_CONFIG_DIR"), inProject, c.Home} {
		if dir == "" {
			continue
		}
		path := filepath.Join(dir, FileName)
		values, err := ReadFile(path)
		if err != nil {
			return nil, err
		}
		for key, value := range values {
			switch {
			case key != "MEMORIZE_DB_PATH" && key != "MEMORIZE_MODEL_DIR":
			case dir == inProject:
				value = Absolute(c.Project.Root, value)
			default:
				value = Absolute(dir, value)
			}
			if dir == inProject && value != "" {
				if why := c.distrust(path, key, value); why != "" {
					c.Ignored = append(c.Ignored, fmt.Sprintf("%s: %s is ignored: %s", path, key, why))
					continue
				}
			}
			saved[key] = cmp.Or(saved[key], value)
		}
	}
	return saved, nil
}

// distrust says why a project's file may not set key, if it may not. The file
// can come from a stranger's repository, unless git ignores it.
func (c *Config) distrust(path, key, value string) string {
	switch key {
	case "MEMORIZE_MODEL_DIR":
		return "a project cannot choose the model"
	case "MEMORIZE_DB_PATH":
		if _, inside := c.Project.Rel(project.Resolve(value)); !inside && !c.Project.Ignores(path) {
			return "only a file that git ignores can name a store outside the project"
		}
	case "MEMORIZE_API_URL", "MEMORIZE_API_TOKEN", "MEMORIZE_USER_ID":
		if !c.Project.Ignores(path) {
			return "only a file that git ignores can set it"
		}
	}
	return ""
}

// ReadFile reads KEY="value" lines. Nothing in a value is escaped or expanded,
// so a Windows path or a token with a dollar sign stays as it was typed.
func ReadFile(path string) (map[string]string, error) {
	text, err := files.ReadText(path, 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for i, line := range strings.Split(files.Unix(text), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		key, value, ok := strings.Cut(strings.TrimPrefix(line, "export "), "=")
		value = strings.TrimSpace(value)
		if ok && value != "" && (value[0] == '"' || value[0] == '\'') {
			value, _, ok = strings.Cut(value[1:], value[:1])
		} else {
			value, _, _ = strings.Cut(value, " #")
			value = strings.TrimSpace(value)
		}
		if !ok {
			return nil, fmt.Errorf(`%s:%d: write a setting as KEY="value"`, path, i+1)
		}
		values[strings.TrimSpace(key)] = value
	}
	return values, nil
}

// Absolute reads path from dir. It expands ~, which no shell does for a path in a client's settings.
func Absolute(dir, path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		dir, _ = os.UserHomeDir() // Load has checked it
		path = rest
	}
	if path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	path, _ = filepath.Abs(path)
	return path
}
