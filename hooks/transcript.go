package hooks

import (
	"cmp"
	"io"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"memorize/internal/files"
)

// A longer line is a tool's output or a picture.
const maxLineBytes = 8 << 20

func eachRecord(r io.Reader, fn func(line []byte)) error {
	return files.EachLine(r, maxLineBytes, func(line []byte, whole bool) {
		if whole {
			fn(line)
		}
	})
}

// readTranscript returns a conversation even with an error.
func readTranscript(path string) (*conversation, error) {
	c := &conversation{}
	f, err := openTranscript(path)
	if err != nil {
		return c, err
	}
	defer f.Close()
	return c, eachRecord(files.Decode(f), c.read)
}

// read goes by a line's shape, since one plugin serves three clients. What it does not know, it skips.
func (c *conversation) read(line []byte) {
	r := gjson.ParseBytes(line)
	before := c.count
	switch kind := r.Get("type").Str; kind {
	case "session_meta", "event_msg":
		c.readCodex(kind, r.Get("payload"))
	case "gemini":
		c.readGemini(assistant, r)
	case user, assistant:
		if content := r.Get("message.content"); content.Exists() {
			c.readClaude(kind, r, content)
		} else {
			c.readGemini(kind, r)
		}
	case "":
		if r.Get("projectHash").Exists() { // Gemini's header
			c.id, c.subagent = r.Get("sessionId").Str, r.Get("kind").Str == "subagent"
		}
	}
	if c.count == before {
		return
	}
	if at, err := time.Parse(time.RFC3339, r.Get("timestamp").Str); err == nil {
		c.at = at
	}
}

// readClaude also reads Qoder.
func (c *conversation) readClaude(role string, r, content gjson.Result) {
	if c.dir == "" {
		c.dir = strings.Clone(r.Get("cwd").Str)
	}
	said := textOf(content)
	if said == "" || r.Get("message.model").Str == "<synthetic>" {
		return
	}
	for _, flag := range []string{"isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage"} {
		if r.Get(flag).Bool() {
			return
		}
	}
	c.id = cmp.Or(strings.Clone(r.Get("sessionId").Str), c.id)
	c.add(message{Role: role, Text: said})
}

func (c *conversation) readGemini(role string, r gjson.Result) {
	said := cmp.Or(textOf(r.Get("displayContent")), textOf(r.Get("content")))
	if role == assistant && said == "Got it. Thanks for the additional context!" {
		c.dropLast() // only this reply shows that the last message was a compaction's summary
		return
	}
	c.add(message{Role: role, Text: said, id: strings.Clone(r.Get("id").Str)})
}

func (c *conversation) readCodex(kind string, payload gjson.Result) {
	if kind == "session_meta" && c.id == "" {
		c.id, c.dir, c.subagent = payload.Get("id").Str, payload.Get("cwd").Str, payload.Get("source.subagent").Exists()
	}
	roles := map[string]string{"UserMessage": user, "AgentMessage": assistant, "user_message": user, "agent_message": assistant}
	if event := payload.Get("type").Str; event != "item_completed" && roles[event] != "" {
		c.add(message{Role: roles[event], Text: payload.Get("message").Str}) // as older versions wrote it
	} else if role := roles[payload.Get("item.type").Str]; event == "item_completed" && role != "" {
		c.add(message{Role: role, Text: textOf(payload.Get("item.content"))})
	}
}

// textOf reads a string, or the text parts of a list.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var parts []string
	for _, part := range content.ForEach {
		if kind := part.Get("type").Str; (kind == "" || strings.EqualFold(kind, "text")) && !part.Get("thought").Bool() {
			parts = append(parts, part.Get("text").Str)
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}
