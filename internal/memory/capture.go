package memory

import (
	"cmp"
	"encoding/json"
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
func (m *Memory) Capture(c Conversation) (changed bool, err error) {
	if err := Required("client", c.Client, "session_id", c.ID, "summary", c.Summary); err != nil {
		return false, err
	}
	asker := m.asker()
	r := record.Record{Kind: record.Session, Topic: "sessions", Text: recall.Strip(c.Summary),
		Attrs: record.Attrs{Author: asker.User, Created: record.Stamp(cmp.Or(c.At, time.Now()))}}
	r.Metadata, _ = json.Marshal(map[string]string{"type": "session_summary", "client": c.Client, "session_id": c.ID}) // strings always encode
	r.ID = m.sessionID(c.Client, c.ID)
	if _, err := clean(&r); err != nil {
		return false, err
	}
	err = m.with(func(sites []*site) error {
		s, project, _ := m.place(sites[len(sites)-1:], "project")
		r.Project = project
		err := s.Write(store.Event{}, func(change *replica.Change) error {
			old, err := change.Get(r.ID)
			if err != nil || old != nil && (!old.Live || old.Text == r.Text) {
				return err
			}
			if old != nil {
				r.Pinned = old.Pinned
			}
			changed, err = change.Save(&r)
			return err
		})
		if changed && m.role == Server {
			m.afterChange([]*site{s})
		}
		return err
	})
	return changed, err
}

// In returns the view from another project's folder, for importing its conversations.
func (m *Memory) In(projects []string) *Memory {
	return &Memory{m.engine, func() recall.Asker { return recall.Asker{User: m.cfg.User, Projects: projects} }}
}
