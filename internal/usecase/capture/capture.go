// Package capture keeps conversations as private records: from a hook, or from the transcripts on this machine.
package capture

import (
	"cmp"
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"memorize/internal/clean"
	"memorize/internal/config"
	"memorize/internal/fence"
	"memorize/internal/passage"
	"memorize/internal/privacy"
	"memorize/internal/project"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/secret"
	"memorize/internal/terms"
	"memorize/internal/workspace"
	"memorize/store"
)

// These leave a record room for the rest of its metadata, and for what redaction adds.
const (
	maxTurnBytes = 56 << 10
	maxFileBytes = 4 << 10 // of the paths of a turn
)

// Conversation is some turns for Keep, or else a summary of all.
type Conversation struct {
	Client  string        `json:"client"`
	ID      string        `json:"session_id"`
	Summary string        `json:"summary"`
	Turns   []record.Turn `json:"turns,omitempty"`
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
	Changed   bool `json:"changed"`
	Turns     int  `json:"turns,omitempty"` // how many it was given
	Forgotten bool `json:"-"`               // the user has deleted the conversation
}

func (said Conversation) check() error {
	if len(said.Turns) == 0 {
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

// A plan is what one conversation changes in a store.
type plan struct {
	Captured
	records   []record.Record
	discarded []*store.Row

	db         store.Reader
	screen     secret.Screen
	isThorough bool
	isShared   bool          // other users have turns in the store
	blank      record.Record // what all its records have
	last       int           // the highest number of a turn
}

func (p *plan) run(put func(*record.Record, replica.Arrival) (replica.Outcome, error)) (Captured, error) {
	for _, r := range p.records {
		out, err := put(&r, replica.Revised)
		if err != nil {
			return p.Captured, err
		}
		p.Changed = p.Changed || out.Changed
	}
	return p.Captured, nil
}

func planFor(w *workspace.Workspace, db store.Reader, said Conversation) (*plan, error) {
	if err := said.check(); err != nil {
		return nil, err
	}
	id := w.ConversationID(said.Client, said.ID)
	summary, err := db.Get(id)
	if err != nil {
		return nil, err
	}
	last, err := db.LastTurn(id)
	if err != nil {
		return nil, err
	}
	p := &plan{db: db, isShared: w.Caller.Remote, screen: privacy.ScreenForTurns(w.Config), Captured: Captured{Turns: len(said.Turns)}}
	p.isThorough = said.Thorough
	if summary != nil && !summary.Live && !summary.IsSuperseded() && last == nil {
		p.Forgotten = true
		return p, nil
	}
	p.blank = record.Record{Kind: record.Session, Topic: record.SessionTopic, Project: w.Private().Project}
	p.blank.Author = w.Caller.User
	p.blank.Created = record.Stamp(cmp.Or(said.Written, time.Now()))
	p.blank.Origin = record.Origin{Type: record.SummaryType, Client: said.Client, Session: said.ID}
	if last != nil {
		p.blank.Project = last.Project // its folder may have gone since
		p.last = last.Origin.Turn
	}
	if len(said.Turns) == 0 {
		return p, p.add(id, said.Summary, record.Turn{At: time.Now()}, false)
	}
	p.blank.Origin.Type = record.TurnType
	p.blank.Origin.Conversation = id
	return p, p.addTurns(said.Turns)
}

func (p *plan) addTurns(turns []record.Turn) error {
	if turns[0].Number == 1 {
		if err := p.discardStandIns(turns); err != nil {
			return err
		}
	}
	wasPinned := slices.ContainsFunc(p.discarded, func(row *store.Row) bool { return row.Pinned })
	for i, turn := range turns {
		turn = p.screened(turn)
		if terms.IsFiller(turn.Request + " " + strings.Join(turn.Replies, " ")) {
			continue
		}
		id := record.Hash(p.blank.Origin.Conversation, turn.ID)
		said := clean.Shorten(passage.JoinTurn(turn.Request, turn.Replies), maxTurnBytes)
		if err := p.add(id, said, turn, wasPinned && i == len(turns)-1); err != nil {
			return err
		}
	}
	return nil
}

// screened takes the private text out of a turn that a client has sent as it was said.
func (p *plan) screened(turn record.Turn) record.Turn {
	isAllPrivate := secret.IsAllPrivate(turn.Request)
	turn.Request = p.screen.Hide(turn.Request)
	if isAllPrivate {
		return record.Turn{}
	}
	turn.Replies = slices.Clone(turn.Replies)
	for i, reply := range turn.Replies {
		turn.Replies[i] = p.screen.Hide(reply)
	}
	return turn
}

// discardStandIns drops what a transcript, read from its start, says better: the summary, and the turns that came without it.
func (p *plan) discardStandIns(turns []record.Turn) error {
	rows, err := p.db.Conversation(p.blank.Origin.Conversation)
	for _, row := range rows {
		isRepeated := func(t record.Turn) bool {
			return len(t.Replies) > 0 && strings.HasSuffix(row.Text, passage.JoinTurn("", t.Replies[len(t.Replies)-1:]))
		}
		isUnplaced := strings.HasPrefix(row.Origin.TurnID, record.UnplacedPrefix)
		if row.Live && (row.ID == row.Conversation() || isUnplaced && slices.ContainsFunc(turns, isRepeated)) {
			p.discarded = append(p.discarded, row)
		}
	}
	return err
}

func (p *plan) add(id, said string, turn record.Turn, pinned bool) error {
	old, err := p.db.Get(id)
	if err != nil || old != nil && !old.Live {
		return err
	}
	old = cmp.Or(old, &store.Row{})
	r := p.blank
	r.ID = id
	r.Text = p.screen.Hide(fence.Strip(said))
	r.Pinned = pinned || old.Pinned
	r.Created = cmp.Or(old.Created, r.Created)
	if !turn.At.IsZero() && (turn.ID != "" || r.Text != old.Text) {
		r.Created = record.Stamp(turn.At)
	}
	if turn.ID != "" {
		r.Origin.TurnID = turn.ID
		r.Origin.Turn = cmp.Or(turn.Number, old.Origin.Turn, p.last+1)
		r.Origin.Branch = cmp.Or(old.Origin.Branch, turn.Branch)
		r.Origin.Files = firstPaths(record.Union(old.Origin.Files, turn.Files))
		r.Origin.Distilled = old.Origin.Distilled && len(r.Text) <= len(old.Text)
		p.last = max(p.last, r.Origin.Turn)
	}
	if !old.Live {
		if isBarred, err := p.isBarred(r); isBarred || err != nil {
			return err
		}
	}
	isStored := old.Live && r.Text == old.Text && r.Created == old.Created && r.Pinned == old.Pinned && reflect.DeepEqual(r.Origin, old.Origin)
	if strings.TrimSpace(r.Text) != "" && (p.isThorough || !isStored) {
		p.records = append(p.records, r)
	}
	return nil
}

// isBarred reports whether a turn is a fork's copy of one that the user has deleted.
func (p *plan) isBarred(turn record.Record) (bool, error) {
	authors, err := p.db.Barring(clean.AsStored(turn).CopyIDs())
	return len(authors) > 0 && (!p.isShared || slices.Contains(authors, turn.Author)), err
}

func firstPaths(paths []string) []string {
	size := 0
	for i, path := range paths {
		size += len(path) + len(`"",`)
		if size > maxFileBytes {
			return paths[:i]
		}
	}
	return paths
}

// Relate makes the paths of the files that turns changed start at the project's root. A relative one is from dir.
func Relate(turns []record.Turn, p project.Project, dir string) {
	for i, turn := range turns {
		turns[i].Files = nil
		for _, path := range turn.Files {
			path = project.Resolve(config.Absolute(dir, path))
			if rel, inside := p.Rel(path); inside {
				path = rel
			}
			turns[i].Files = record.Union(turns[i].Files, []string{filepath.ToSlash(path)})
		}
	}
}
