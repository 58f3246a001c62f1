package record

import (
	"cmp"
	"encoding/json"

	"time"

	"github.com/tidwall/gjson"
)

// SessionTopic is the topic of every conversation.
const SessionTopic = "sessions"

// The types of a session record.
const (
	TurnType    = "session_turn"
	SummaryType = "session_summary" // it stands for a whole conversation
)

// Origin is the metadata of a session record.
type Origin struct {
	Type    string `json:"type"`
	Client  string `json:"client"`
	Session string `json:"session_id"` // the client's own
	// Conversation is the id under which all its turns are shown, or forgotten.
	Conversation string   `json:"conversation,omitempty"`
	Turn         int      `json:"turn,omitempty"`
	TurnID       string   `json:"turn_id,omitempty"`
	Branch       string   `json:"branch,omitempty"`
	Files        []string `json:"files,omitempty"` // that the turn changed
	Distilled    bool     `json:"distilled,omitempty"`
}

// OriginOf reads what it can of a record's metadata.
func OriginOf(metadata []byte) (o Origin) {
	_ = json.Unmarshal(metadata, &o)
	return o
}

// JSON is o as a record's metadata.
func (o Origin) JSON() []byte {
	metadata, _ := json.Marshal(o) // plain values always encode
	return metadata
}

// Conversation returns the id of the conversation that a session record is part of.
func (r *Record) Conversation() string { return cmp.Or(OriginOf(r.Metadata).Conversation, r.ID) }

// SessionID is the id of a conversation that was captured on this machine.
func SessionID(client, conversation string) string {
	return Hash(string(Session), client, conversation)
}

// UnplacedPrefix starts the ID of a turn that came without a transcript.
const UnplacedPrefix = "event-"

// A Turn is what the user said, and what the agent said to that.
type Turn struct {
	// ID tells it from the conversation's other turns, however often it is read.
	ID string `json:"turn_id"`
	// Number counts from 1. It is 0 for a turn that no transcript has placed.
	Number  int       `json:"turn,omitempty"`
	Request string    `json:"request"`
	Replies []string  `json:"replies"`
	At      time.Time `json:"created_at,omitzero"`
	Branch  string    `json:"branch,omitempty"`
	Files   []string  `json:"files,omitempty"`
}

// TurnNumber is its Origin's Turn, which sorting asks for too often to read all of that.
func (r *Record) TurnNumber() int { return int(gjson.GetBytes(r.Metadata, "turn").Int()) }
