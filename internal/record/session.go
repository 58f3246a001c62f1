package record

import "encoding/json"

// SessionTopic is the topic of every conversation.
const SessionTopic = "sessions"

// SummaryType marks a record that stands for a whole conversation.
const SummaryType = "session_summary"

// Origin is the metadata of a conversation's record.
type Origin struct {
	Type    string `json:"type"`
	Client  string `json:"client"`
	Session string `json:"session_id"`
}

// OriginOf reads what it can of a record's metadata.
func OriginOf(metadata []byte) (o Origin) {
	_ = json.Unmarshal(metadata, &o)
	return o
}

// SessionID is the id of a conversation that was captured on this machine.
func SessionID(client, conversation string) string {
	return Hash(string(Session), client, conversation)
}
