package transcript

import (
	"slices"
	"strings"

	"memorize/internal/record"
)

// unknownTurn stands for the turn of a line before the cursor.
const unknownTurn = -1

// A lineage knows which turn follows which. Turns go by their numbers, and 0 is the conversation's start.
type lineage struct {
	tip     int      // the turn that the conversation is at
	links   []link   // for each of Turns
	prompts []prompt // those that have not been taken back
	// hasRewound means that turns before the cursor may have changed.
	hasRewound bool
	truncates  bool // the client cuts its file short in a rewind, and for no other reason

	// Claude and Qwen give each line an id, and name the line that it follows.
	turnOf    map[string]int
	leaf      string // the id of the last line
	isChained bool   // some line has named another
}

type link struct {
	parent        int
	isInterjected bool
}

// A prompt is a message to which the user can rewind.
type prompt struct {
	id, asked string
	index     int64
	before    int // the turn that is left as the last
}

func (r *reader) notePrompt(asked string) {
	before := r.tip
	if len(r.links) > 0 && !r.isPrivate {
		before = r.links[len(r.links)-1].parent
	}
	r.prompts = append(r.prompts, prompt{strings.Clone(r.id), asked, r.index, before})
}

// undo takes back the latest prompts.
func (r *reader) undo(count int) { r.undoFrom(max(len(r.prompts)-count, 0)) }

// undoFrom takes back the prompt that has this place, and all later ones. There may be no such prompt.
func (r *reader) undoFrom(at int) {
	r.needsEarlier = r.needsEarlier || r.isPartial
	if at < 0 || at >= len(r.prompts) {
		return
	}
	r.rewindTo(r.prompts[at].before)
	r.prompts = r.prompts[:at]
}

// rewindTo marks the turns that descend from one. That turn and its ancestors stand, even if an earlier rewind
// had left them: then two terminals are going on with one conversation.
func (r *reader) rewindTo(number int) {
	if r.isPartial {
		r.needsEarlier = true
		return
	}
	isLeft := map[int]bool{number: true}
	for i := number; i < len(r.Turns); i++ {
		if isLeft[r.links[i].parent] {
			isLeft[i+1] = true
			r.Turns[i].Rewound = true
		}
	}
	for n := number; n > 0; n = r.links[n-1].parent {
		r.Turns[n-1].Rewound = false
	}
	r.tip = number
	r.hasRewound = true
}

// branchOff rewinds if the line does not follow the turn that the conversation is at.
func (r *reader) branchOff() {
	number := min(r.after, len(r.asked))
	// Tools that run side by side fork the chain of lines, and a message that was typed meanwhile may be on either fork.
	for !r.isPartial && number < len(r.links) && r.links[number] == (link{parent: number, isInterjected: true}) {
		number++
	}
	if number != r.tip {
		r.rewindTo(number)
	}
}

// turnBefore returns the turn that a line follows.
func (r *reader) turnBefore(f fields) int {
	parent := f["parentUuid"]
	number, isKnown := r.turnOf[parent.Str]
	_, isCopy := r.turnOf[f["uuid"].Str]
	switch {
	case !parent.Exists() || isCopy:
		return r.tip
	case isKnown:
		r.isChained = true
		return number
	case parent.Str == "" && r.isChained && !f["isCompactSummary"].Bool():
		return 0
	case parent.Str != "" && r.isPartial && len(r.turnOf) > 0:
		return unknownTurn
	}
	return r.tip
}

// noteLine files a line under its turn. tip is where the conversation was before the line.
func (r *reader) noteLine(f fields, tip int) {
	if r.turnOf == nil || f["subtype"].Str == "compact_boundary" {
		r.turnOf = map[string]int{} // the chain starts anew
		r.isChained = false
		r.after = r.tip
	}
	if f["uuid"].Str == "" || f["isSidechain"].Bool() {
		return
	}
	if r.tip != tip || f["type"].Str == "assistant" || f["parentUuid"].Str == "" && r.command == nil {
		r.after = r.tip
	}
	r.leaf = strings.Clone(f["uuid"].Str)
	r.turnOf[r.leaf] = r.after
}

// vanished returns a rewound turn without text for each id that turns lack. Some clients delete what is taken back.
func vanished(ids []string, turns []record.Turn) (gone []record.Turn) {
	for _, id := range ids {
		if !slices.ContainsFunc(turns, func(t record.Turn) bool { return t.ID == id }) {
			gone = append(gone, record.Turn{ID: id, Rewound: true})
		}
	}
	return gone
}
