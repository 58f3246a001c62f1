package record

import (
	"cmp"
	"encoding/json"
	"time"

	"memorize/internal/passage"
)

// SessionTopic is the topic of every conversation.
const SessionTopic = "sessions"

// The types of a session record.
const (
	TurnType    = "session_turn"
	SummaryType = "session_summary" // it stands for a whole conversation
)

// Origin says which conversation a session record is part of, and where.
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
	// LearnedIn is the change in which a model has read the turn. After an undo it is minus that undo.
	LearnedIn int64 `json:"learned_in,omitempty"`
	// Gist is on the last of the turns that were read together, until any turn is deleted.
	Gist Gist `json:"gist,omitzero"`
	// Forks are the other conversations that have this turn. It is stored only once.
	Forks []string `json:"forks,omitempty"`
	// Title is the conversation's. Only its first turn has it, until any turn is deleted.
	Title    string `json:"title,omitempty"`
	Rewound  bool   `json:"rewound,omitempty"`  // the user took the turn back
	Scripted bool   `json:"scripted,omitempty"` // a program asked, and no user
}

func (o *Origin) keys() (keys map[string]json.RawMessage) {
	_ = json.Unmarshal(o.JSON(), &keys) // it is an object
	return keys
}

func (o *Origin) size() int {
	size := len(o.Type) + len(o.Client) + len(o.Session) + len(o.TurnID) + len(o.Branch) + len(o.Title)
	for _, path := range o.Files {
		size += len(path)
	}
	return size
}

// Brief leaves out what only one turn has.
func (o *Origin) Brief() Origin {
	return Origin{Type: o.Type, Client: o.Client, Session: o.Session, Branch: o.Branch}
}

// JSON returns o as commands and tools print it.
func (o *Origin) JSON() []byte {
	metadata, _ := json.Marshal(o) // plain values always encode
	return metadata
}

// Conversation returns the id of the conversation that a session record is part of.
func (r *Record) Conversation() string { return cmp.Or(r.Origin.Conversation, r.ID) }

// GistOf returns the title of a conversation, and its outcome if a model has read it.
func GistOf(turns ...*Record) (gist Gist) {
	for _, turn := range turns {
		if turn.Origin.LearnedIn > 0 && !turn.Origin.Rewound {
			gist = cmp.Or(turn.Origin.Gist, gist)
		}
	}
	gist.Title = cmp.Or(turns[0].Origin.Title, gist.Title, passage.ParseTurn(turns[0].Text).Title())
	return gist
}

// WasCaptured reports whether a session record came from a hook of this machine, and not through a shared server.
func (r *Record) WasCaptured() bool {
	return r.Conversation() == SessionID(r.Origin.Client, r.Origin.Session)
}

// IsSuperseded tells the tombstone of a summary that turns have replaced from that of a deleted conversation.
func (r *Record) IsSuperseded() bool { return r.Text == "" && r.Origin.Type == SummaryType }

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
	// Asked is a hash of its first message, which a prompt hook knows too.
	Asked string `json:"-"`
	// Number counts from 1. It is 0 for a turn that no transcript has placed.
	Number  int       `json:"turn,omitempty"`
	Request string    `json:"request"`
	Replies []string  `json:"replies"`
	At      time.Time `json:"created_at,omitzero"`
	Branch  string    `json:"branch,omitempty"`
	Files   []string  `json:"files,omitempty"`
	// Rewound with no request and no replies only says that of the stored turn with this ID.
	Rewound  bool `json:"rewound,omitempty"`
	Scripted bool `json:"scripted,omitempty"`
	// Restamped means that the turn may be a fork's copy, with another time than the original.
	Restamped bool `json:"restamped,omitempty"`
	// Continues marks a turn that may be stored as a part of the one before: it follows a bare plan, or begins
	// with a tag, a command or an interjection. What is deleted or kept out with that one covers this one.
	Continues bool `json:"-"`
}
