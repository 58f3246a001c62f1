package memory

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"memorize/internal/recall"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/store"
)

// Conversation is a summary for Capture.
type Conversation struct {
	Client  string    `json:"client"`
	ID      string    `json:"session_id"`
	Summary string    `json:"summary"`
	At      time.Time `json:"-"` // of its latest message; zero is now
}

// Capture keeps one private record of a conversation, in place of any earlier
// one, and reports whether that changed anything. One that the user deleted stays deleted.
func (m *Memory) Capture(ctx context.Context, said Conversation) (changed bool, err error) {
	if err := Required("client", said.Client, "session_id", said.ID, "summary", said.Summary); err != nil {
		return false, err
	}
	r := record.Record{Kind: record.Session, Topic: record.SessionTopic, Text: recall.Strip(said.Summary)}
	r.ID = m.sessionID(said.Client, said.ID)
	r.Author = m.asker().User
	r.Created = record.Stamp(cmp.Or(said.At, time.Now()))
	metadata := map[string]string{"type": "session_summary", "client": said.Client, "session_id": said.ID}
	r.Metadata, _ = json.Marshal(metadata) // strings always encode
	err = m.do(ctx, func(c *call) error {
		c.embedsLater = !c.role.Background
		r.Project = c.privateProject()
		return c.write(c.personal(), store.Event{}, func(change *replica.Change) error {
			old, err := change.Get(r.ID)
			if err != nil || old != nil && (!old.Live || old.Text == r.Text) {
				return err
			}
			r.Pinned = old != nil && old.Pinned
			out, err := change.Put(&r, replica.Revised)
			changed = out.Changed
			return err
		})
	})
	return changed, err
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
