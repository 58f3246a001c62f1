// Package transcript reads the turns of a conversation from what a client wrote of it.
package transcript

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"memorize/internal/clean"
	"memorize/internal/record"
	"memorize/internal/secret"
)

// Of a longer message, the two ends are kept.
const (
	maxRequest = 16 << 10
	maxReply   = 40 << 10
)

// Conversation is what a transcript says. Only Turns is complete after a read from a Cursor.
type Conversation struct {
	ID       string
	Dir      string   // that the client ran in
	Entered  []string // the other folders that the agent went to
	Remote   string   // the repository's address
	Subagent bool
	// HasPrivate means that some message has a private part, which a reply from any other source may repeat.
	HasPrivate bool
	Turns      []record.Turn
}

// A reader makes turns of messages, which the function for each format gives it in order.
type reader struct {
	Conversation
	asked []string // a hash of each turn's request, those before the cursor too
	// These describe the line that is being read.
	offset int64
	at     time.Time
	branch string

	starts  []int64 // of the turns' first lines
	replyID string  // of the latest reply, which a later one with that id replaces
	shorter string  // the turn's request, before a message was added to it
	screen  secret.Screen
	// isPrivate is set while the agent answers a message of which nothing may be kept, and isAnswered once it has spoken.
	isPrivate, isAnswered bool
	// needsEarlier is set by a line that belongs to a turn before the cursor.
	needsEarlier bool

	calls     map[string]call // until their results come
	streamed  string          // the parts of a reply of Kimi's so far
	isAtWork  bool            // Kimi has not ended its turn
	replaying bool            // Gemini is repeating the turns that a compaction kept
	isRepeat  bool            // this is one of them
}

func (r *reader) last() *record.Turn {
	if len(r.Turns) == 0 {
		return nil
	}
	return &r.Turns[len(r.Turns)-1]
}

// request takes a message of the user. One that follows another with no answer between is part of that turn.
func (r *reader) request(message string) {
	r.isAnswered = r.isAnswered || strings.HasPrefix(message, interrupted)
	message = typed(message)
	r.screen.Allow(secret.Public(message))
	r.screen.Note(message)
	if secret.IsAllPrivate(message) {
		r.isPrivate = true
		r.isAnswered = false
		r.isAtWork = true
		return
	}
	spoken := strings.TrimSpace(secret.Public(message))
	if spoken == "" {
		return
	}
	r.isPrivate = r.isPrivate && !r.isAnswered // or one reply answers both
	said := clean.Shorten(r.screen.Hide(spoken), maxRequest)
	switch turn := r.last(); {
	case turn == nil || len(turn.Replies) > 0:
		r.begin(Asked(spoken), said)
	case !strings.HasSuffix(turn.Request, said): // some versions log a message in two forms
		r.shorter = turn.Request
		turn.Request = clean.Shorten(turn.Request+"\n\n"+said, maxRequest)
	}
}

// interject takes a message that the user typed while the agent was at work.
func (r *reader) interject(message string) {
	if r.isPrivate {
		r.screen.Note(message)
		return
	}
	if turn := r.last(); turn != nil && Spoken(message) != "" {
		turn.Replies = slices.DeleteFunc(turn.Replies, isLeadIn)
	}
	r.request(message)
}

// Asked returns the record.Turn.Asked of the turn that a message begins.
func Asked(spoken string) string { return record.Hash(clean.Shorten(spoken, maxRequest)) }

func (r *reader) begin(hash, request string) {
	repeats := 0
	for _, earlier := range r.asked {
		if earlier == hash {
			repeats++
		}
	}
	r.asked = append(r.asked, hash)
	r.starts = append(r.starts, r.offset)
	r.replyID = ""
	r.shorter = ""
	r.Turns = append(r.Turns, record.Turn{
		// Not its number, which a rewind changes, and not a client's id, which not every source has.
		ID:      record.Hash(hash, fmt.Sprint(repeats)),
		Number:  len(r.asked),
		Asked:   hash,
		Request: request,
		At:      r.at,
		Branch:  r.branch,
	})
}

// takeBack drops the latest message of the user, which was the client's own after all.
func (r *reader) takeBack() {
	turn := r.last()
	if turn == nil || len(turn.Replies) > 0 {
		return
	}
	if r.shorter != "" {
		turn.Request = r.shorter
		return
	}
	r.Turns = r.Turns[:len(r.Turns)-1]
	r.starts = r.starts[:len(r.starts)-1]
	r.asked = r.asked[:len(r.asked)-1]
}

// current returns the turn that the agent is working on, or nil if that began before the cursor.
func (r *reader) current() *record.Turn {
	if r.last() == nil && len(r.asked) > 0 {
		r.needsEarlier = true
		return nil
	}
	if r.last() == nil {
		r.begin(Asked(""), "")
	}
	turn := r.last()
	turn.Branch = cmp.Or(r.branch, turn.Branch)
	return turn
}

// reply takes a message of the agent, and reports whether it was new. Its id may be "".
func (r *reader) reply(id, message string) bool {
	said := clean.Shorten(strings.TrimSpace(r.screen.Hide(withoutClientText(message))), maxReply)
	r.isAnswered = r.isAnswered || said != ""
	if r.isPrivate {
		r.screen.NoteReply(message)
	}
	if said == "" || r.isPrivate {
		return false
	}
	turn := r.current()
	if turn == nil {
		return true
	}
	if slices.Contains(turn.Replies, said) {
		return false
	}
	if last := len(turn.Replies) - 1; last >= 0 && (id != "" && id == r.replyID || isLeadIn(turn.Replies[last])) {
		turn.Replies = turn.Replies[:last]
	}
	turn.Replies = append(turn.Replies, said)
	r.replyID = id
	return true
}

func (r *reader) changed(path string) {
	if r.isPrivate {
		return
	}
	path = r.screen.Hide(path)
	if turn := r.current(); turn != nil && path != "" && !slices.Contains(turn.Files, path) {
		turn.Files = append(turn.Files, strings.Clone(path))
	}
}

const maxLeadIn = 120

// announcement is a single sentence about the next step, perhaps after a word of approval.
var announcement = sync.OnceValue(func() *regexp.Regexp {
	const (
		approval = `(?:(?:good|great|perfect|excellent|ok|okay|done|i see)[.!,] )?`
		intent   = `(?:(?:now|first|next),? )?(?:let me|let's|i'll|i will|i need to) `
		sentence = `(?:[^.!\n。]|\.\S)*`
	)
	return regexp.MustCompile(`(?i)^` + approval + `(?:` + intent + sentence + `[.:]?|` + sentence + `[:：])$`)
})

// isLeadIn reports whether a short reply only says what the agent does next.
func isLeadIn(reply string) bool {
	return len(reply) < maxLeadIn && announcement().MatchString(reply)
}

// Message is one of a conversation that a client hands over itself.
type Message struct {
	Role  string    `json:"role"`
	Text  string    `json:"text"`
	At    time.Time `json:"at"`
	Files []string  `json:"files"` // that it changed
}

// FromMessages returns the turns of a whole conversation.
func FromMessages(messages []Message) []record.Turn {
	var r reader
	for _, m := range messages {
		r.at = m.At
		switch m.Role {
		case "user":
			r.request(m.Text)
		case "assistant":
			r.reply("", m.Text)
		}
		for _, path := range m.Files {
			r.changed(path)
		}
	}
	return r.Turns
}

// Since returns those of a conversation's turns that are new after the cursor, or may have grown.
func Since(from Cursor, turns []record.Turn) (rest []record.Turn, next Cursor) {
	for i, turn := range turns {
		if i >= len(from.Asked)-1 || from.Asked[i] != turn.ID {
			rest = append(rest, turn)
		}
		next.Asked = append(next.Asked, turn.ID)
	}
	return rest, next
}

// Unplaced returns the turn, if any, of a client that gives no transcript.
func Unplaced(request, reply string) []record.Turn {
	turns := FromMessages([]Message{{Role: "user", Text: request}, {Role: "assistant", Text: reply}})
	if len(turns) == 0 || turns[0].Replies == nil {
		return nil
	}
	turns[0].ID = record.UnplacedPrefix + record.Hash(turns[0].ID, turns[0].Replies[0])
	turns[0].Number = 0
	return turns
}
