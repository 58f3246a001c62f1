package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"memorize/internal/clean"
	"memorize/internal/record"
	"memorize/internal/secret"
	"memorize/internal/text"
)

// Of a longer message, the two ends are kept.
const (
	maxRequest = 16 << 10
	maxReply   = 40 << 10
)

// Conversation is what a transcript says. Only Turns is complete after a read from a Cursor.
type Conversation struct {
	ID       string
	Title    string   // that the client or the user gave it
	Dir      string   // that the client ran in
	Entered  []string // the other folders that the agent went to
	Remote   string   // the repository's address
	Subagent bool
	// HasPrivate means that some message has a private part, which a reply from any other source may repeat.
	HasPrivate bool
	Turns      []record.Turn
}

// A place is what is known of the line that is being read.
type place struct {
	offset int64
	at     time.Time
	branch string
	id     string // by which the client names a message that it rewinds to
	index  int64  // Codex's number for the line
	after  int    // the number of the turn that the line follows, or unknownTurn
}

// A reader makes turns of messages, which the function for each format gives it in order.
type reader struct {
	Conversation
	place
	lineage
	asked []string // a hash of each turn's request, those before the cursor too

	starts  []int64 // of the turns' first lines
	replyID string  // of the latest reply, which a later one with that id replaces
	shorter string  // the turn's request, before a message was added to it
	screen  secret.Screen
	// isPrivate is set while the agent answers a message of which nothing may be kept, and isAnswered once it has spoken.
	isPrivate, isAnswered bool
	// isPartial is set if the reading began at a cursor, and needsEarlier by a line that concerns a turn before that.
	isPartial, needsEarlier bool
	isScripted              bool // no user is there
	isRestamped             bool // the file may start with copied lines that have new times
	isNamed                 bool // the user chose the Title
	// opener is the Asked of a shell command's output, which gives the next turn its id and its start.
	opener   string
	openedAt int64

	calls     map[string]call // until their results come
	seenCalls map[string]bool
	plan      string // the reply that is the turn's plan
	draft     draft
	summaries map[string]string // Claude's older titles, by the line that each is for
	command   *command          // until Claude shows whether it went to the model
	streamed  string            // the parts of a reply of Kimi's so far
	isAtWork  bool              // Kimi has not ended its turn
	closedID  string            // a message of Gemini's that the user has answered, and that may be logged again
	replaying bool              // Gemini is repeating the turns that a compaction kept
	isRepeat  bool              // this is one of them
}

func (r *reader) last() *record.Turn {
	if len(r.Turns) == 0 {
		return nil
	}
	return &r.Turns[len(r.Turns)-1]
}

// request takes a message with which the user has prompted the agent.
func (r *reader) request(message string) { r.prompted(Asked(message), r.heard(message)) }

// heard returns what the user typed of a message in their role.
func (r *reader) heard(message string) string {
	r.isAnswered = r.isAnswered || strings.HasPrefix(message, interrupted)
	if strings.HasPrefix(message, shellOutput) && r.opener == "" {
		r.opener = Asked(message)
		r.openedAt = r.offset
	}
	return typed(message)
}

// prompted takes the words of a message to which the user can rewind.
func (r *reader) prompted(asked, words string) {
	if words == "" {
		return
	}
	r.branchOff()
	isLoggedTwice := !r.isAnswered && len(r.prompts) > 0 && r.prompts[len(r.prompts)-1].asked == asked
	r.take(asked, words)
	if !isLoggedTwice {
		r.notePrompt(asked)
	}
}

// interject takes the words of a message that the user typed while the agent was at work.
func (r *reader) interject(asked, words string) {
	if r.isPrivate {
		r.screen.Note(words)
		return
	}
	r.dropLeadIns(words)
	before := len(r.Turns)
	r.take(asked, words)
	if len(r.Turns) > before {
		r.links[before].isInterjected = true
		r.Turns[before].Continues = true
	}
}

// dropLeadIns takes out what the agent announced before the user spoke up.
func (r *reader) dropLeadIns(words string) {
	if turn := r.last(); turn != nil && strings.TrimSpace(secret.Public(words)) != "" {
		turn.Replies = slices.DeleteFunc(turn.Replies, isLeadIn)
	}
}

// take begins a turn. Words that follow others with no answer between are part of that turn.
func (r *reader) take(asked, words string) {
	r.screen.Allow(secret.Public(words))
	r.screen.Note(words)
	if secret.IsAllPrivate(words) {
		r.isPrivate = true
		r.isAnswered = false
		r.isAtWork = true
		return
	}
	spoken, plan := cutPlan(strings.TrimSpace(secret.Public(words)))
	if spoken == "" {
		return
	}
	r.isPrivate = r.isPrivate && !r.isAnswered // or one reply answers both
	r.isAnswered = false
	said := clean.Shorten(r.screen.Hide(spoken), maxRequest)
	switch turn := r.last(); {
	case turn == nil || r.tip != len(r.asked):
		r.begin(asked, said)
	case plan != "" && asked == turn.Asked && !r.hasAnswer(turn): // it was handed over twice
	case len(turn.Replies) > 0:
		r.begin(asked, said)
	case !strings.HasSuffix(turn.Request, said): // some versions log a message in two forms
		r.shorter = turn.Request
		turn.Request = clean.Shorten(turn.Request+"\n\n"+said, maxRequest)
	}
	r.opener = ""
	r.present(plan)
}

// hasAnswer reports whether the last turn has a reply besides its plan.
func (r *reader) hasAnswer(last *record.Turn) bool {
	return slices.ContainsFunc(last.Replies, func(reply string) bool { return reply != r.plan })
}

// turnID is not made of the turn's number, which a rewind changes, nor of a client's id, which not every source has.
func turnID(asked string, earlier []string) string {
	repeats := 0
	for _, other := range earlier {
		if other == asked {
			repeats++
		}
	}
	return record.Hash(asked, fmt.Sprint(repeats))
}

func (r *reader) begin(asked, request string) {
	previous := r.last()
	hash, start := asked, r.offset
	if r.opener != "" {
		hash, start = r.opener, r.openedAt
	}
	r.Turns = append(r.Turns, record.Turn{
		ID:        turnID(hash, r.asked),
		Number:    len(r.asked) + 1,
		Asked:     asked,
		Request:   request,
		At:        r.at,
		Branch:    r.branch,
		Scripted:  r.isScripted,
		Restamped: r.isRestamped,
		Continues: previous != nil && (!r.hasAnswer(previous) || strings.IndexAny(request, "</") == 0),
	})
	r.asked = append(r.asked, hash)
	r.starts = append(r.starts, start)
	r.links = append(r.links, link{parent: r.tip})
	r.tip = len(r.asked)
	r.replyID = ""
	r.shorter = ""
	r.plan = ""
}

// takeBack drops the latest message of the user, which was the client's own after all.
func (r *reader) takeBack() {
	turn := r.last()
	if turn == nil || len(turn.Replies) > 0 {
		return
	}
	r.prompts = r.prompts[:max(len(r.prompts)-1, 0)]
	if r.shorter != "" {
		turn.Request = r.shorter
		return
	}
	r.tip = r.links[len(r.links)-1].parent
	r.links = r.links[:len(r.links)-1]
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
var announcement = text.Pattern(`(?i)^` + approval + `(?:` + intent + sentence + `[.:]?|` + sentence + `[:：])$`)

const (
	approval = `(?:(?:good|great|perfect|excellent|ok|okay|done|i see)[.!,] )?`
	intent   = `(?:(?:now|first|next),? )?(?:let me|let's|i'll|i will|i need to) `
	sentence = `(?:[^.!\n。]|\.\S)*`
)

// isLeadIn reports whether a short reply only says what the agent does next.
func isLeadIn(reply string) bool {
	return len(reply) < maxLeadIn && announcement().MatchString(reply)
}

// name takes a title for the conversation. One that the user chose outlasts the client's.
func (r *reader) name(title string, isUsers bool) {
	if title != "" && (isUsers || !r.isNamed) {
		r.Title = strings.Clone(title)
		r.isNamed = isUsers
	}
}
