package memory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"memorize/internal/clean"
	"memorize/internal/passage"
	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/terms"
	"memorize/store"
)

// These leave a record room for the rest of its metadata, and for what redaction adds.
const (
	maxTurnBytes = 56 << 10
	maxFileBytes = 4 << 10 // of the paths of a turn
)

// Conversation is some turns for Capture, or else a summary of all.
type Conversation struct {
	Client  string        `json:"client"`
	ID      string        `json:"session_id"`
	Summary string        `json:"summary"`
	Turns   []record.Turn `json:"turns,omitempty"`
	// Written dates the new turns that have no time of their own. By default, that is now.
	Written time.Time `json:"-"`
}

// Captured is what Capture did.
type Captured struct {
	Changed bool `json:"changed"`
	// Turns is how many it was given. A server of the first release answers with none.
	Turns     int  `json:"turns,omitempty"`
	Forgotten bool `json:"-"`
}

// Capture keeps private records of a conversation, each in place of its earlier state.
// A turn or a conversation that the user deleted stays deleted.
func (m *Memory) Capture(ctx context.Context, said Conversation) (out Captured, err error) {
	if err := said.check(); err != nil {
		return out, err
	}
	err = m.do(ctx, func(c *call) error {
		c.embedsLater = !c.role.Background
		if c.spool().IsFull() {
			_ = c.takeUses() // the turn matters more
		}
		return c.write(c.personal(), store.Event{}, func(change *replica.Change) (err error) {
			out, err = c.capture(change, said)
			return err
		})
	})
	out.Turns = len(said.Turns)
	return out, err
}

// KeepsOut reports whether a project is this one, and its settings turn capture off.
func (m *Memory) KeepsOut(names []string) bool {
	isOurs := func(name string) bool { return slices.Contains(m.project(), name) }
	return !m.cfg.Capture && slices.ContainsFunc(names, isOurs)
}

func (said Conversation) check() error {
	if len(said.Turns) == 0 {
		return Required("client", said.Client, "session_id", said.ID, "summary", said.Summary)
	}
	if slices.ContainsFunc(said.Turns, func(t record.Turn) bool { return t.ID == "" || t.Number < 0 }) {
		return errors.New("each turn needs a turn_id, and its number cannot be negative")
	}
	return Required("client", said.Client, "session_id", said.ID)
}

// A capture is one conversation on its way into a store.
type capture struct {
	*replica.Change
	blank  record.Record // what all its records have
	origin record.Origin
	last   int // the highest number of a turn
	Captured
}

func (c *call) capture(change *replica.Change, said Conversation) (Captured, error) {
	id := c.sessionID(said.Client, said.ID)
	summary, err := change.Get(id)
	if err != nil {
		return Captured{}, err
	}
	last, err := change.LastTurn(id)
	if err != nil {
		return Captured{}, err
	}
	if summary != nil && !summary.Live && !isReplaced(summary) && last == nil {
		return Captured{Forgotten: true}, nil
	}
	in := &capture{Change: change, origin: record.Origin{Client: said.Client, Session: said.ID}}
	in.blank = record.Record{Kind: record.Session, Topic: record.SessionTopic, Project: c.privateProject()}
	in.blank.Author = c.asker().User
	in.blank.Created = record.Stamp(cmp.Or(said.Written, time.Now()))
	if last != nil {
		in.blank.Project = last.Project // its folder may have gone since
		in.last = last.Origin.Turn
	}
	if len(said.Turns) == 0 {
		in.origin.Type = record.SummaryType
		err = in.put(id, said.Summary, record.Turn{At: time.Now()}, false)
		return in.Captured, err
	}
	in.origin.Type = record.TurnType
	in.origin.Conversation = id
	err = in.putTurns(said.Turns)
	return in.Captured, err
}

// isReplaced tells the tombstone of a summary that turns have replaced from that of a deleted conversation.
func isReplaced(tombstone *store.Row) bool {
	return tombstone.Text == "" && tombstone.Origin.Type == record.SummaryType
}

func (in *capture) putTurns(turns []record.Turn) error {
	pinned := false
	if turns[0].Number == 1 {
		var err error
		if pinned, err = in.discardStandIns(turns); err != nil {
			return err
		}
	}
	for i, turn := range turns {
		said := passage.JoinTurn(turn.Request, turn.Replies)
		if terms.IsFiller(turn.Request + " " + strings.Join(turn.Replies, " ")) {
			continue
		}
		id := record.Hash(in.origin.Conversation, turn.ID)
		if err := in.put(id, clean.Shorten(said, maxTurnBytes), turn, pinned && i == len(turns)-1); err != nil {
			return err
		}
	}
	return nil
}

// discardStandIns drops what a transcript, read from its start, says better: the summary,
// and the turns that came without it. It reports whether one of them was pinned.
func (in *capture) discardStandIns(turns []record.Turn) (pinned bool, err error) {
	rows, err := in.Conversation(in.origin.Conversation)
	if err != nil {
		return false, err
	}
	for _, row := range rows {
		isRepeated := func(t record.Turn) bool {
			return len(t.Replies) > 0 && strings.HasSuffix(row.Text, passage.JoinTurn("", t.Replies[len(t.Replies)-1:]))
		}
		isUnplaced := strings.HasPrefix(row.Origin.TurnID, record.UnplacedPrefix)
		if row.Live && (row.ID == in.origin.Conversation || isUnplaced && slices.ContainsFunc(turns, isRepeated)) {
			pinned = pinned || row.Pinned
			in.Discard(row)
		}
	}
	return pinned, nil
}

func (in *capture) put(id, said string, turn record.Turn, pinned bool) error {
	old, err := in.Get(id)
	if err != nil || old != nil && !old.Live {
		return err
	}
	old = cmp.Or(old, &store.Row{})
	was := old.Origin
	r := in.blank
	r.ID = id
	r.Text = clean.Public(recall.Strip(said))
	r.Pinned = pinned || old.Pinned
	r.Created = cmp.Or(old.Created, r.Created)
	if !turn.At.IsZero() && (turn.ID != "" || r.Text != old.Text) {
		r.Created = record.Stamp(turn.At)
	}
	origin := in.origin
	if turn.ID != "" {
		origin.TurnID = turn.ID
		origin.Turn = cmp.Or(turn.Number, was.Turn, in.last+1)
		origin.Branch = cmp.Or(was.Branch, turn.Branch)
		origin.Files = firstPaths(record.Union(was.Files, turn.Files))
		origin.Distilled = was.Distilled && len(r.Text) <= len(old.Text)
		in.last = max(in.last, origin.Turn)
	}
	r.Origin = origin
	if strings.TrimSpace(r.Text) == "" {
		return nil
	}
	out, err := in.Put(&r, replica.Revised)
	in.Changed = in.Changed || out.Changed
	return err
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

// privateProject is what the asker's records name in the personal store.
func (c *call) privateProject() string {
	names := c.asker().Projects
	if c.personal().InProject && slices.Contains(names, c.project()[0]) {
		return ""
	}
	return names[0]
}

func (m *Memory) sessionID(client, conversation string) string {
	id := record.SessionID(client, conversation)
	if asker := m.asker(); asker.Remote {
		return record.Hash(id, asker.User) // so that one user cannot replace another's
	}
	return id
}
