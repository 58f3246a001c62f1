package hooks

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/memory"
	"memorize/internal/project"
	"memorize/internal/transcript"
)

// Transcript is an earlier conversation on this machine.
type Transcript struct {
	client  *client.Client
	path    string
	updated time.Time
	session *transcript.Session // if path is OpenCode's database
	err     error
}

// Transcripts lists those of every client, the newest first.
func Transcripts() (all []Transcript) {
	for _, c := range client.All {
		for _, pattern := range c.Transcripts {
			for _, path := range c.Glob(pattern) {
				t := Transcript{client: c, path: path}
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
			all = append(all, Transcript{path: path, err: err})
		}
		for _, s := range sessions {
			all = append(all, Transcript{client: client.OpenCode, path: path, updated: s.Updated, session: &s})
		}
	}
	slices.SortStableFunc(all, func(a, b Transcript) int { return b.updated.Compare(a.updated) })
	return all
}

// Take is Import, but says why it changed nothing, if it did not.
func (t Transcript) Take(ctx context.Context, m *memory.Memory) (skipped string, err error) {
	c, err := t.read()
	switch {
	case err != nil:
		return "", fmt.Errorf("%s: %w", t.path, err)
	case c.Subagent:
		return "of a subagent", nil
	case len(c.Turns) == 0:
		return "empty, or in a format that is not known", nil
	}
	if t.client.Origin != nil {
		id, dir := t.client.Origin(t.client, t.path)
		c.ID = cmp.Or(c.ID, id)
		c.Dir = cmp.Or(c.Dir, dir)
	}
	// An unknown project gets a name of its own: without one, the records would belong to all.
	cfg, err := config.Load(cmp.Or(c.Dir, filepath.Dir(t.path)), config.Flags{})
	if err != nil {
		return "", fmt.Errorf("%s: %w", t.path, err)
	}
	names := cfg.Names()
	if c.Remote != "" && !files.Exists(c.Dir) {
		names = project.NamesOf(c.Remote)
	}
	if !cfg.Capture || m.KeepsOut(names) {
		return "kept out by MEMORIZE_CAPTURE=off", nil
	}
	relate(c.Turns, cfg.Project, c.Dir)
	name, _, _ := strings.Cut(filepath.Base(t.path), ".json")
	said := memory.Conversation{Client: t.client.Name, ID: cmp.Or(c.ID, name), Turns: c.Turns, Written: t.updated}
	out, err := keep(ctx, m.In(names), said)
	switch {
	case err != nil:
		return "", fmt.Errorf("%s: %w", t.path, err)
	case out.Forgotten:
		return "deleted earlier", nil
	case !out.Changed:
		return "with nothing new", nil
	}
	return "", nil
}

func (t Transcript) read() (transcript.Conversation, error) {
	if t.err != nil {
		return transcript.Conversation{}, t.err
	}
	if t.session != nil {
		return t.session.Read(t.path)
	}
	c, _, err := transcript.Read(t.path, transcript.Cursor{}, "")
	return c, err
}
