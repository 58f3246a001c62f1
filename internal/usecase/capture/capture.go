// Package capture keeps conversations as private records: from a hook, or from the transcripts on this machine.
package capture

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"memorize/internal/clean"
	"memorize/internal/config"
	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/workspace"
)

// Conversation is some turns for Keep, or else a summary of all.
type Conversation struct {
	Client  string        `json:"client"`
	ID      string        `json:"session_id"`
	Summary string        `json:"summary"`
	Turns   []record.Turn `json:"turns,omitempty"`
	Title   string        `json:"title,omitempty"`
	// Written dates the new turns that have no time of their own. By default, that is now.
	Written time.Time `json:"-"`
	// Untraced means that its folder has gone, and nothing tells which project that was of.
	Untraced bool `json:"-"`
	// Thorough redacts again the turns that are stored as they were said. A hook skips those,
	// so that one which runs out of time on a long transcript leaves the next one less to do.
	Thorough bool `json:"-"`
}

// Captured is what Keep did.
type Captured struct {
	Changed bool `json:"changed"`
	Turns   int  `json:"turns,omitempty"` // how many it was given
	// Copied has the ids of other conversations' turns, which this one has too, as their fork.
	Copied    []string `json:"copied,omitempty"`
	Forgotten bool     `json:"-"` // the user has deleted the conversation
}

func (said Conversation) check() error {
	if len(said.Turns) == 0 && said.Title == "" {
		return clean.Required("client", said.Client, "session_id", said.ID, "summary", said.Summary)
	}
	if slices.ContainsFunc(said.Turns, func(t record.Turn) bool { return t.ID == "" || t.Number < 0 }) {
		return errors.New("each turn needs a turn_id, and its number cannot be negative")
	}
	return clean.Required("client", said.Client, "session_id", said.ID)
}

// Keep stores each turn in place of its earlier state. A turn or a conversation that the user deleted stays deleted.
func Keep(w *workspace.Workspace, said Conversation) (out Captured, err error) {
	err = w.WriteTo(w.Personal(), "", func(change *replica.Change) error {
		p, err := planFor(w, change.Reader, said)
		if err != nil {
			return err
		}
		for _, row := range p.discarded {
			change.Discard(row)
		}
		out, err = p.run(change.Put)
		return err
	})
	return out, err
}

// Preview returns what Keep would.
func Preview(w *workspace.Workspace, said Conversation) (Captured, error) {
	db := w.Personal().DB.Reader
	p, err := planFor(w, db, said)
	if err != nil {
		return Captured{}, err
	}
	return p.run(func(r *record.Record, how replica.Arrival) (replica.Outcome, error) {
		return replica.Settle(db, r, how)
	})
}

// Relate makes the paths of the files that turns changed start at the project's root. A relative one is from dir.
func Relate(turns []record.Turn, p project.Project, dir string) {
	for i, turn := range turns {
		turns[i].Files = nil
		for _, path := range turn.Files {
			path = project.Resolve(config.Absolute(dir, path))
			if rel, inside := p.File(path); inside {
				path = rel
			}
			turns[i].Files = record.Union(turns[i].Files, []string{filepath.ToSlash(path)})
		}
	}
}
