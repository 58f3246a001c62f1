package record

// Learned marks a record that a model has made of a conversation.
type Learned struct {
	// Turns has the id of the turn that it quotes, and then those of the records whose place it took.
	Turns []string `json:"turns,omitempty"`
	// Corrects has the ids of records that it contradicts, and that only the user may remove.
	Corrects  []string `json:"corrects,omitempty"`
	Confirmed bool     `json:"confirmed,omitempty"` // the user has found it right
	Personal  bool     `json:"personal,omitempty"`  // the user has chosen not to share it
}

// IsLearned reports whether a model has made the record of a conversation.
func (a *Attrs) IsLearned() bool { return len(a.Learned.Turns) > 0 }

// IsUnconfirmed is true of a learned rule that may not hold up a command yet.
func (a *Attrs) IsUnconfirmed() bool { return a.Rule != nil && a.IsLearned() && !a.Learned.Confirmed }

// Gist is what a model has made of a conversation up to one of its turns.
type Gist struct {
	Title   string `json:"title"`
	Outcome string `json:"outcome"`
}
