// Package config gathers settings from flags, the environment and memorize.conf.
package config

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"memorize/internal/project"
)

// Version is the program's version.
const Version = "0.3.0"

// MaxMessage is the size of the largest protocol message or HTTP body.
const MaxMessage = 8 << 20

// FileName is the name of a settings file.
const FileName = "memorize.conf"

// ProjectVariable names the project's folder, for a client that starts the server elsewhere.
const ProjectVariable = "MEMORIZE_PROJECT_DIR"

// ReaderVariable is set for a program that reads conversations for `memorize learn`, so that our hooks and servers in it keep still.
const ReaderVariable = "MEMORIZE_READER"

// ReaderDir is the folder in which such a program runs.
func ReaderDir() string { return StateDir("learn/reader") }

// HomeDir is the per-user folder, from the home folder.
const HomeDir = ".memorize-mcp"

// Flags are the settings that a command line can give.
type Flags struct{ DBPath, ModelDir string }

// Config is every setting, for one project.
type Config struct {
	Project     project.Project
	Home        string // the personal store's folder
	DBPath      string
	ModelDir    string
	EnglishOnly bool
	// User is whose conversations, mutes and imports these are. It is the login name, unless the user has set one.
	User        string
	Server      Server
	APIToken    string // what callers of this process's own HTTP server must give
	Recall      string // every, first or off
	RecallLimit int
	ToolRecall  bool
	// Capture is what the settings say. privacy.KeptOut knows of more, unless CaptureOverrides it,
	// as "on" in the environment does.
	Capture, CaptureOverrides bool
	Guard                     bool
	GuardAllow                []string
	Hold                      bool // rules hold up their commands
	// Learn is auto or off, or "" if the user has not said. LearnCommand, if set, reads every conversation.
	Learn, LearnCommand string
	// Ignored explains each setting that the project's file may not make.
	Ignored []string

	gitName func() string // nil if the user has set a name
}

// Author returns the name that the user's records carry. Unlike User, it may differ by project and change at any time.
func (c *Config) Author() string {
	if c.gitName == nil {
		return c.User
	}
	return cmp.Or(c.gitName(), c.User)
}

// Home returns the per-user folder.
func Home() (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, HomeDir), err
}

// StateDir returns a place among what hooks and servers keep besides memories.
// Without a home folder, nothing can be written there.
func StateDir(name string) string {
	home, err := Home()
	if err != nil {
		home = os.DevNull
	}
	return filepath.Join(home, "state", name)
}

// Names lists what a project answers to. New records take the first.
func Names(p project.Project) []string { return p.Names(StateDir("projects")) }

// Names is that function, for this project.
func (c *Config) Names() []string { return Names(c.Project) }

// Load returns the settings for a program launched in dir.
func Load(dir string, flags Flags) (*Config, error) {
	home, err := Home()
	if err != nil {
		return nil, err
	}
	c := &Config{Project: project.Find(dir), Home: home}
	all, err := c.readSources()
	if err != nil {
		return nil, err
	}
	c.DBPath = Absolute(dir, cmp.Or(flags.DBPath, all.get("MEMORIZE_DB_PATH")))
	c.ModelDir = Absolute(dir, cmp.Or(flags.ModelDir, all.get("MEMORIZE_MODEL_DIR")))
	c.APIToken = all.get("MEMORIZE_API_TOKEN")
	c.Server, err = all.server(c.Project)
	if err != nil {
		return nil, err
	}
	c.User = all.get("MEMORIZE_USER_ID")
	if c.User == "" {
		c.User = systemUser()
		c.gitName = sync.OnceValue(c.Project.UserName)
	}
	c.Recall, err = all.choice("MEMORIZE_RECALL", "every", "first", "off")
	if err != nil {
		return nil, err
	}
	limit := cmp.Or(all.get("MEMORIZE_RECALL_LIMIT"), "5")
	c.RecallLimit, err = strconv.Atoi(limit)
	if err != nil || c.RecallLimit < 0 {
		return nil, fmt.Errorf("MEMORIZE_RECALL_LIMIT is %q; use a whole number such as 5", limit)
	}
	languages, err := all.choice("MEMORIZE_LANGUAGES", "all", "english")
	if err != nil {
		return nil, err
	}
	c.EnglishOnly = languages == "english"
	tools, err := all.choice("MEMORIZE_TOOL_RECALL", "on", "off")
	if err != nil {
		return nil, err
	}
	c.ToolRecall = tools == "on" && c.Recall != "off"
	capture, err := all.choice("MEMORIZE_CAPTURE", "on", "off")
	if err != nil {
		return nil, err
	}
	c.Capture = capture == "on"
	from := all.find("MEMORIZE_CAPTURE")
	c.CaptureOverrides = c.Capture && from.values != nil && !from.ofProject && from.path != filepath.Join(home, FileName)
	if c.Capture { // an "on" that was ignored has made no difference
		c.Ignored = slices.DeleteFunc(c.Ignored, func(why string) bool { return strings.Contains(why, "MEMORIZE_CAPTURE") })
	}
	guard, err := all.choice("MEMORIZE_GUARD", "on", "off")
	if err != nil {
		return nil, err
	}
	c.Guard = guard == "on"
	hold, err := all.choice("MEMORIZE_HOLD", "on", "off")
	if err != nil {
		return nil, err
	}
	c.Hold = hold == "on"
	if all.get("MEMORIZE_LEARN") != "" {
		c.Learn, err = all.choice("MEMORIZE_LEARN", "off", "auto")
		if err != nil {
			return nil, err
		}
	}
	c.LearnCommand = all.get("MEMORIZE_LEARN_COMMAND")
	c.GuardAllow = strings.FieldsFunc(all.get("MEMORIZE_GUARD_ALLOW"), func(r rune) bool { return r == ',' })
	return c, nil
}

func systemUser() string {
	u, err := user.Current()
	if err != nil {
		return ""
	}
	return u.Username
}

// choice reads a setting that is one of some words, of which the first is the default.
func (all sources) choice(key string, words ...string) (string, error) {
	value := strings.ToLower(cmp.Or(all.get(key), words[0]))
	if !slices.Contains(words, value) {
		last := len(words) - 1
		return "", fmt.Errorf("%s is %q; use %s or %s", key, value, strings.Join(words[:last], ", "), words[last])
	}
	return value, nil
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
