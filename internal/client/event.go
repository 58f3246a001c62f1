package client

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Job is one thing that hooks do.
type Job string

// The jobs.
const (
	Recall     Job = "recall"
	ToolRecall Job = "tools"
	Capture    Job = "capture"
	Guard      Job = "guard"
)

// Jobs lists them all.
var Jobs = []Job{Recall, ToolRecall, Capture, Guard}

// A Moment is what an event means. The zero Moment needs no answer.
type Moment int

// The moments.
const (
	Prompt Moment = iota + 1
	Compaction
	BeforeTool
	AfterTool
	TurnEnd
	Start    // of a conversation, for a client that is sure to take context only then
	Subagent // has started
	End      // of a conversation, whose last turn may have had no TurnEnd
)

// Job is the one that an event is registered for.
func (m Moment) Job() Job {
	return [...]Job{
		Start: Recall, Subagent: Recall, Prompt: Recall, Compaction: Recall, BeforeTool: Guard, AfterTool: ToolRecall, TurnEnd: Capture, End: Capture,
	}[m]
}

// Event is what a client tells a hook.
type Event struct {
	Name   string
	Moment Moment
	// TakesContext marks the event after a compaction whose reply reaches the model.
	TakesContext bool
	Session      string
	Agent        string // a subagent's id
	Transcript   string
	Dir          string
	Prompt       string
	PromptID     string
	Tool         string
	Input        gjson.Result
	Failure      string // what a tool said, if it failed
	// MayHaveWorked marks a Failure that is only the output of a command whose status is not known.
	MayHaveWorked bool

	// What a turn's end can offer in place of a transcript.
	Summary, Reply, Title string
	Messages              gjson.Result
}

// pluginName is what the plugin calls its client, since several run it.
const pluginName = "plugin"

// Sender returns the client that an event comes from. name is that of the one for which the hook was installed.
func Sender(name string, event gjson.Result) (*Client, error) {
	if isFromVSCode(name, event) {
		return vscode, nil
	}
	if name != pluginName && name != claude.Name {
		return Named(name)
	}
	for _, c := range All {
		if c.runsClaudes && c.sent(event) {
			return c, nil
		}
	}
	for _, c := range All {
		if name == pluginName && c.sent != nil && c.sent(event) {
			return c, nil
		}
	}
	return claude, nil
}

// Read takes an event. Most clients have Claude's keys.
func (c *Client) Read(raw gjson.Result) Event {
	f := raw.Map()
	e := Event{
		Name:       f["hook_event_name"].Str,
		Session:    f["session_id"].Str,
		Agent:      f["agent_id"].Str,
		Transcript: f["transcript_path"].Str,
		Dir:        f["cwd"].Str,
		Prompt:     f["prompt"].Str,
		PromptID:   cmp.Or(f["prompt_id"].Str, f["turn_id"].Str),
		Tool:       f["tool_name"].Str,
		Input:      f["tool_input"],
		Failure:    f["error"].Str,
		Summary:    f["conversation_summary"].Str,
		Reply:      cmp.Or(f["last_assistant_message"].Str, f["prompt_response"].Str),
		Title:      f["title"].Str,
		Messages:   f["messages"],
	}
	e.Moment = momentOf(e.Name, f)
	e.TakesContext = e.Name == "SessionStart" && f["source"].Str == "compact"
	if e.Moment == Subagent && !slices.Contains(c.Hooks.Events, Hook{Subagent, e.Name, ""}) {
		e.Moment = 0 // the plugin's hook has run in a client that drops its context
	}
	if c.adapt != nil {
		c.adapt(c, raw, &e)
	}
	return e
}

// momentOf knows every client's names, and some that users register by hand.
func momentOf(name string, f map[string]gjson.Result) Moment {
	switch {
	case name == "SessionStart" && f["source"].Str != "compact" && f["source"].Str != "clear":
		return 0
	case name == "PreCompress" && f["trigger"].Str != "manual": // the other comes before every request
		return 0
	case f["is_interrupt"].Bool():
		return 0
	}
	for _, c := range All {
		if i := slices.IndexFunc(c.Hooks.Events, func(h Hook) bool { return h.Name == name }); i >= 0 {
			return c.Hooks.Events[i].Moment
		}
	}
	return 0
}

// Reply is what a hook has to say to an event.
type Reply struct {
	Event   string
	Context string // for the model
	Denial  string // why the tool may not run
	Notice  string // for the user
}

// Word returns a hook's output, which is empty if it has nothing to say.
func (c *Client) Word(r Reply) []byte {
	if r == (Reply{Event: r.Event}) {
		return nil
	}
	worded := c.word(r)
	if plain, isText := worded.(string); isText {
		return []byte(plain + "\n")
	}
	line, _ := json.Marshal(worded) // it has only strings and booleans
	return append(line, '\n')
}

type object = map[string]any

// wordAsClaude has no other key, since Codex drops a reply with one that it does not know.
func wordAsClaude(r Reply) any {
	reply := object{}
	if r.Notice != "" {
		reply["systemMessage"] = r.Notice
	}
	if r.Context != "" {
		reply["hookSpecificOutput"] = object{"hookEventName": r.Event, "additionalContext": r.Context}
	}
	if r.Denial != "" {
		reply["hookSpecificOutput"] = object{
			"hookEventName":            "PreToolUse",
			"permissionDecision":       "deny",
			"permissionDecisionReason": r.Denial,
		}
	}
	return reply
}

// wordAsGemini denies with a key that would make Claude and Codex allow.
func wordAsGemini(r Reply) any {
	if r.Denial != "" {
		return object{"decision": "deny", "reason": r.Denial}
	}
	return wordAsClaude(r)
}

// forModel is for a client that shows the user nothing of a hook's.
func (r Reply) forModel() string {
	if r.Notice == "" {
		return r.Context
	}
	return strings.TrimSpace("Tell the user: " + r.Notice + "\n" + r.Context)
}
