package hooks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"memorize/internal/config"
	"memorize/internal/record"
	"memorize/internal/transcript"
)

const markerLife = 30 * 24 * time.Hour

// A marker is what hooks remember of one conversation. It holds no text.
type marker struct {
	Prompts  int  `json:"prompts"` // that were answered
	Briefed  bool `json:"briefed"`
	HasRules bool `json:"has_rules,omitempty"`
	// CompactedAt is the time of a compaction after which the conversation has been given nothing but its rules.
	CompactedAt time.Time `json:"compacted_at,omitzero"`
	Warned      bool      `json:"warned"`
	Shown       []string  `json:"shown"`
	// Last and LastAt identify the latest prompt, which a plugin and an install both report.
	Last    string    `json:"last"`
	LastAt  time.Time `json:"last_at"`
	Scanned int64     `json:"scanned"`        // bytes of the transcript that were searched for a compaction
	Lost    int       `json:"lost,omitempty"` // the turns that the conversation had at its last compaction

	Captured transcript.Cursor `json:"captured,omitzero"`
	// IsUntitled is set once a turn has been kept out, of which the title may tell.
	IsUntitled bool `json:"untitled,omitempty"`
	// HasPrivate is set once a prompt has had a private part, and LastHasPrivate while the latest has one.
	HasPrivate     bool `json:"has_private,omitempty"`
	LastHasPrivate bool `json:"last_has_private,omitempty"`

	path  string
	saved []byte
}

const captureMarker = "capture"

// compacted notes that the agent has lost what it was shown, and the turns so far.
func (h *hook) compacted(m *marker) error {
	m.Briefed = false
	m.HasRules = false
	m.Shown = nil
	m.Last = ""
	return h.withMarker(captureMarker, func(captured *marker) error {
		read, _, _ := transcript.Read(h.Transcript, captured.Captured, "") // without it, the counts have to do
		turns := len(captured.Captured.Asked)
		for _, turn := range read.Turns {
			turns = max(turns, turn.Number)
		}
		m.Lost = cmp.Or(turns, m.Prompts)
		return nil
	})
}

// inherit counts as shown the turns that a fork has from another conversation, while the agent still has them.
func (m *marker) inherit(ids []string) {
	if m.Lost == 0 {
		m.Shown = record.Union(m.Shown, ids)
	}
}

// save need not be durable: a lost marker costs one repeat.
func (m *marker) save() error {
	text, err := json.Marshal(m)
	if err != nil || m.path == "" || bytes.Equal(text, m.saved) {
		return err
	}
	m.saved = text
	return os.WriteFile(m.path, text, 0o600)
}

func markerDir() string { return config.StateDir("sessions") }

func (h *hook) conversation() string { return cmp.Or(h.Session, h.Transcript) }

// markerPath gives each owner a marker of its own: the agent, which is "", a subagent, and the capture.
func (h *hook) markerPath(owner string) string {
	store := ""
	if cfg, err := h.settings(); err == nil {
		store = cfg.DBPath
	}
	return filepath.Join(markerDir(), record.Hash(h.client.Name, h.conversation(), store+owner))
}

// readMarker takes no lock.
func (h *hook) readMarker(owner string) *marker {
	m := &marker{path: h.markerPath(owner)}
	m.saved, _ = os.ReadFile(m.path)
	_ = json.Unmarshal(m.saved, m) // a missing or torn one starts anew
	return m
}

// withMarker runs fn, and saves what it changed, while no other hook of this conversation does.
func (h *hook) withMarker(owner string, fn func(*marker) error) error {
	if h.conversation() == "" {
		return fn(&marker{})
	}
	lock := flock.New(h.markerPath(owner) + ".lock")
	if err := errors.Join(os.MkdirAll(markerDir(), 0o700), lock.Lock()); err != nil {
		return err
	}
	defer lock.Close()
	m := h.readMarker(owner)
	return errors.Join(fn(m), m.save())
}

func removeOldMarkers() {
	entries, _ := os.ReadDir(markerDir()) // no folder, no markers
	for _, entry := range entries {
		if age(entry) > markerLife {
			os.Remove(filepath.Join(markerDir(), entry.Name()))
		}
	}
}

// RemoveMarkers makes every conversation count as new, and forgets which hooks were failing. It touches no memory.
func RemoveMarkers() error { return errors.Join(os.RemoveAll(markerDir()), os.RemoveAll(failingDir())) }
