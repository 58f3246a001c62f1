// Package client describes the coding agents that memorize supports. Each has one file, which registers it.
package client

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/files"
	"memorize/internal/shell"
)

// Client is one agent. Its paths have slashes.
type Client struct {
	Name, Title, Command string
	// ServerName starts what it calls itself to an MCP server, if that does not have its Name.
	ServerName string
	Approval   string // what the user must still do after an install
	place      int    // in lists
	// Successor is the same product under a new name. Naming this client names that one too, if it is here.
	Successor *Client

	// Folder is its own, from the home folder, unless FolderVariable names another, or locate does.
	Folder, FolderVariable string
	locate                 func() string

	User, Project Settings
	Servers       Servers
	Hooks         Hooks
	// TurnedOff names what keeps it from running our entries, or is "". It is given a lookup in the settings.
	TurnedOff   func(setting func(path string) gjson.Result) string
	HidesTokens bool // it keeps variables with such names from a server

	ProjectVariable string // holds the folder that it was launched in
	Tools           Tools
	// sent recognises its events, for a client that runs the plugin, or with runsClaudes also Claude's own hooks.
	sent        func(event gjson.Result) bool
	runsClaudes bool
	// adapt corrects an event that was read as Claude's.
	adapt func(c *Client, raw gjson.Result, e *Event)
	// word makes an object or plain text of a reply.
	word func(Reply) any
	// LogsCompaction marks a client that has no event for it, but a line in its transcript.
	LogsCompaction bool

	// Headless is for a client that can answer a prompt on stdin with no user.
	Headless func(c *Client, dir string, query Query) (Call, error)

	Transcripts []string // patterns, from its folder
	// Ending is for a client that writes its transcript late.
	Ending Ending
	// Origin tells from a transcript's path what its lines leave out.
	Origin func(c *Client, path string) (id, dir string)
	Memory []string
	// Instructions are the files that it loads by itself, in each folder from the root down to its own.
	// It takes the first list of which there is any. UserInstructions and Index are in its folder.
	Instructions     [][]string
	UserInstructions []string
	Rules, Index     string
	UserFolders      []string // in its folder, with more of the user's instructions and memory
	Includes         bool     // its instructions can name more files, as @path
}

// Settings are a client's files: from its folder for the user, and from the root for a project. "" is none.
type Settings struct{ Server, Hooks string }

// Ending tells a transcript that has its last turn whole: Closed follows the last Open.
type Ending struct{ Open, Closed string }

// Servers says how a settings file lists MCP servers.
type Servers struct {
	Key, EnvKey string
	Fill        func(entry map[string]any, command []string)
	AlsoJSONC   bool // a file of that extension is loaded too
}

var usualServers = Servers{Key: "mcpServers", EnvKey: "env", Fill: fillCommand}

func fillCommand(entry map[string]any, command []string) {
	entry["command"] = command[0]
	entry["args"] = command[1:]
}

// A Layout is a way to list hooks.
type Layout int

// The layouts.
const (
	NoHooks Layout = iota
	Grouped        // JSON, in which each event has groups of handlers
	Flat           // JSON with a version, in which each event has handlers
	Tables         // TOML, with a table for each handler
	Plugin         // JavaScript
)

// Hooks says how hooks are registered.
type Hooks struct {
	Layout  Layout
	Events  []Hook
	Handler func(command string) Handler
	// EndSeconds is the longest timeout that the client takes for End without a warning, or 0 for any.
	EndSeconds float64
	Windows    shell.Dialect // of the shell that runs them there
	PlainJSON  bool          // it drops a file that has a comment
}

// Hook is an event to register for.
type Hook struct {
	Moment        Moment
	Name, Matcher string
}

// Handler is a hook's command, with the keys that clients have for it.
type Handler struct {
	Type       string  `json:"type,omitempty"`
	Command    string  `json:"command,omitempty"`
	Bash       string  `json:"bash,omitempty"`
	PowerShell string  `json:"powershell,omitempty"`
	Timeout    float64 `json:"timeout,omitempty"`
	TimeoutSec float64 `json:"timeoutSec,omitempty"`
}

const hookSeconds = 10

func usualHandler(command string) Handler {
	return Handler{Type: "command", Command: command, Timeout: hookSeconds}
}

func disablesAllHooks(setting func(string) gjson.Result) string {
	if setting("disableAllHooks").Bool() {
		return "disableAllHooks"
	}
	return ""
}

// All lists the clients.
var All []*Client

func register(c *Client) *Client {
	All = append(All, c)
	slices.SortStableFunc(All, func(a, b *Client) int { return cmp.Compare(a.place, b.place) })
	return c
}

// Names lists what --platform takes.
func Names() string {
	var names []string
	for _, c := range All {
		names = append(names, c.Name)
	}
	return strings.Join(names, ", ")
}

// Named returns the client that has a name or a command.
func Named(name string) (*Client, error) {
	name = strings.ToLower(name)
	for _, c := range All {
		title := strings.ReplaceAll(strings.ToLower(c.Title), " ", "-")
		if name != "" && slices.Contains([]string{c.Name, c.Command, title}, name) {
			return c, nil
		}
	}
	return nil, fmt.Errorf("there is no client %.40q; use %s", name, Names())
}

// OfServer returns the name of the client that calls itself so to an MCP server, as in codex-mcp-client, or else that word.
func OfServer(told string) string {
	for _, c := range All {
		if c.ServerName != "" && strings.HasPrefix(told, c.ServerName) {
			return c.Name
		}
	}
	for word := range strings.SplitSeq(told, "-") {
		if c, err := Named(word); err == nil {
			return c.Name
		}
	}
	return told
}

// Path returns where a file of c's own folder is.
func (c *Client) Path(file string) string {
	if c.locate != nil {
		return filepath.Join(c.locate(), file)
	}
	variable, below, _ := strings.Cut(c.FolderVariable, "/")
	if dir := os.Getenv(variable); dir != "" {
		return filepath.Join(dir, below, strings.TrimPrefix(file, "../")) // what lay beside the folder moves into it
	}
	home, _ := os.UserHomeDir() // config has checked it
	return filepath.Join(home, c.Folder, file)
}

// inConfigDir locates a folder where the system has programs keep their settings.
func inConfigDir(folder string) func() string {
	return func() string {
		dir, _ := os.UserConfigDir() // config has checked the home folder
		return filepath.Join(dir, folder)
	}
}

// Glob returns the files in c's folder that a pattern matches.
func (c *Client) Glob(pattern string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(c.Path("")), pattern) // a bad pattern matches nothing
	for _, name := range names {
		paths = append(paths, c.Path(name))
	}
	return paths
}

// Found reports whether c seems to be on this machine.
func (c *Client) Found() bool {
	_, err := exec.LookPath(c.Command)
	return err == nil || files.Exists(c.Path(""))
}

// Present returns the clients that are Found.
func Present() []*Client {
	return slices.DeleteFunc(slices.Clone(All), func(c *Client) bool { return !c.Found() })
}

// Jobs returns those that c has hooks for.
func (c *Client) Jobs() (jobs []Job) {
	for _, hook := range c.Hooks.Events {
		if job := hook.Moment.Job(); !slices.Contains(jobs, job) {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// ProjectFolder returns the project that a client has named in this process's environment, or "".
func ProjectFolder() string {
	first, _, _ := strings.Cut(os.Getenv("WORKSPACE_FOLDER_PATHS"), ",") // Cursor's
	named := []string{first}
	for _, c := range All {
		named = append(named, os.Getenv(c.ProjectVariable))
	}
	for _, dir := range named {
		if filepath.IsAbs(dir) && files.Exists(dir) {
			return dir
		}
	}
	return ""
}
