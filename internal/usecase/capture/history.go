package capture

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/privacy"
	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/transcript"
	"memorize/internal/view"
)

// Transcript is an earlier conversation on this machine.
type Transcript struct {
	client  *client.Client
	Path    string
	updated time.Time
	session *transcript.Session // if Path is OpenCode's database
	err     error
}

// Transcripts lists those of every client, the oldest first, so that a conversation comes before its forks.
func Transcripts() (all []Transcript) {
	for _, c := range client.All {
		for _, pattern := range c.Transcripts {
			for _, path := range c.Glob(pattern) {
				t := Transcript{client: c, Path: path}
				if info, err := os.Stat(path); err == nil { // reading it gives the error
					t.updated = info.ModTime()
				}
				all = append(all, t)
			}
		}
	}
	for _, path := range client.OpenCodeDatabases() {
		sessions, err := transcript.Sessions(path)
		if err != nil {
			all = append(all, Transcript{Path: path, err: err})
		}
		for _, s := range sessions {
			all = append(all, Transcript{client: client.OpenCode, Path: path, updated: s.Updated, session: &s})
		}
	}
	slices.SortStableFunc(all, func(a, b Transcript) int { return a.updated.Compare(b.updated) })
	// Reading a conversation's last segment takes in the others.
	lastOf := map[string]string{}
	for _, t := range all {
		thread := transcript.Thread(t.Path)
		if filepath.Base(t.Path) > filepath.Base(lastOf[thread]) || lastOf[thread] == "" {
			lastOf[thread] = t.Path
		}
	}
	return slices.DeleteFunc(all, func(t Transcript) bool { return lastOf[transcript.Thread(t.Path)] != t.Path })
}

// Skip says why a transcript is not taken in. It is no failure.
type Skip string

func (s Skip) Error() string { return string(s) }

// Skipped returns the Skip of a conversation that Keep has left as it was, or nil.
func (c Captured) Skipped() error {
	switch {
	case c.Forgotten:
		return Skip("deleted earlier")
	case !c.Changed:
		return Skip("with nothing new")
	}
	return nil
}

// Load reads t as its hook would have, and returns the caller that the hook would have had. here is the importing process's.
func (t Transcript) Load(here *config.Config) (said Conversation, caller view.Caller, err error) {
	c, err := t.read()
	switch {
	case err != nil:
		return said, caller, err
	case c.Subagent:
		return said, caller, Skip("of a subagent")
	case len(c.Turns) == 0:
		return said, caller, Skip("empty, or in a format that is not known")
	}
	if t.client.Origin != nil {
		id, dir := t.client.Origin(t.client, t.Path)
		c.ID = cmp.Or(c.ID, id)
		c.Dir = cmp.Or(c.Dir, dir)
	}
	if project.Resolve(c.Dir) == project.Resolve(config.ReaderDir()) {
		return said, caller, Skip("of `memorize learn`")
	}
	// An unknown project gets a name of its own: without one, the records would belong to all.
	cfg, err := config.Load(cmp.Or(c.Dir, filepath.Dir(t.Path)), config.Flags{})
	if err != nil {
		return said, caller, err
	}
	caller.Projects = cfg.Names()
	if c.Remote != "" && !files.Exists(c.Dir) {
		caller.Projects = project.NamesOf(c.Remote)
	}
	name, _, _ := strings.Cut(filepath.Base(t.Path), ".json")
	said = Conversation{Client: t.client.Name, ID: cmp.Or(c.ID, name), Written: t.updated, Thorough: true}
	isKeptOut, err := privacy.KeptOutEarlier(cfg, caller.Projects, c.Entered)
	if err != nil {
		return said, caller, err
	}
	said.Turns, err = privacy.TurnsOf(here, said.Client, said.ID).Allowed(c.Turns)
	if err != nil {
		return said, caller, err
	}
	if isKeptOut || len(said.Turns) == 0 || !here.Capture && record.Intersect(caller.Projects, here.Names()) {
		return said, caller, Skip("kept out by MEMORIZE_CAPTURE=off")
	}
	if !c.HasPrivate && len(said.Turns) == len(c.Turns) { // or it may tell what is not to be kept
		said.Title = c.Title
	}
	Relate(said.Turns, cfg.Project, c.Dir)
	said.Untraced = c.Remote == "" && !here.CaptureOverrides && !isTraceable(c.Dir, cfg.Project)
	return said, caller, nil
}

// isTraceable reports whether it is known which project a folder was of.
func isTraceable(dir string, in project.Project) bool {
	return dir != "" && (files.Exists(dir) || in.InGit() || project.CurrentNames(config.StateDir("projects"))[in.Root] != "")
}

// MayBeKeptOut skips a conversation whose project is not known, if any project is kept out.
// Ask it last, since loading the other transcripts finds such projects.
func MayBeKeptOut() error {
	if !privacy.AnyKeptOut() {
		return nil
	}
	return Skip("from a folder that has gone, and may be of a project that is kept out; " +
		"`MEMORIZE_CAPTURE=on memorize import --history` takes them")
}

func (t Transcript) read() (transcript.Conversation, error) {
	if t.err != nil {
		return transcript.Conversation{}, t.err
	}
	if t.session != nil {
		return t.session.Read(t.Path)
	}
	c, _, err := transcript.Read(t.Path, transcript.Cursor{}, "")
	return c, err
}
