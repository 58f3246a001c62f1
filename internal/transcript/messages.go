package transcript

import (
	"encoding/json"
	"time"

	"github.com/tidwall/gjson"

	"memorize/internal/record"
)

// Message is one of a conversation that a client hands over itself.
type Message struct {
	Role  string    `json:"role"`
	Text  string    `json:"text"`
	At    time.Time `json:"at"`
	Files []string  `json:"files"` // that it changed
	// Edits has the arguments of its tool calls that wrote Markdown, which may be a plan.
	Edits    []json.RawMessage `json:"edits"`
	Rewound  bool              `json:"rewound"`
	Scripted bool              `json:"scripted"`
}

// FromMessages returns the turns of a whole conversation.
func FromMessages(messages []Message) Conversation {
	var r reader
	for _, m := range messages {
		r.at = m.At
		r.after = r.tip
		r.isScripted = m.Scripted
		if m.Role == "user" {
			r.request(m.Text)
		}
		if m.Role == "assistant" {
			r.reply("", m.Text)
		}
		for _, arguments := range m.Edits {
			r.notePlan("", gjson.ParseBytes(arguments))
		}
		for _, path := range m.Files {
			r.changed(path)
		}
		if turn := r.last(); turn != nil && m.Role == "user" && m.Rewound {
			turn.Rewound = true
		}
	}
	r.HasPrivate = r.screen.IsUsed()
	return r.Conversation
}

// Since returns those of a conversation's turns that are new after the cursor, may have grown, or have been taken back.
func Since(from Cursor, turns []record.Turn) (rest []record.Turn, next Cursor) {
	for i, turn := range turns {
		if i >= len(from.Asked)-1 || from.Asked[i] != turn.ID || turn.Rewound {
			rest = append(rest, turn)
		}
		if !turn.Rewound { // so it is new again if the user redoes it
			next.Asked = append(next.Asked, turn.ID)
		}
	}
	return append(rest, vanished(from.Asked, turns)...), next
}

// Unplaced returns the turn, if any, of a client that gives no transcript.
func Unplaced(request, reply string) []record.Turn {
	turns := FromMessages([]Message{{Role: "user", Text: request}, {Role: "assistant", Text: reply}}).Turns
	if len(turns) == 0 || turns[0].Replies == nil {
		return nil
	}
	turns[0].ID = record.UnplacedPrefix + record.Hash(turns[0].ID, turns[0].Replies[0])
	turns[0].Number = 0
	return turns
}
