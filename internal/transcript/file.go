package transcript

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"

	"memorize/internal/files"
	"memorize/internal/record"
)

const (
	maxLineBytes     = 8 << 20   // a longer line is a tool's output or a picture
	maxDocumentBytes = 128 << 20 // of a transcript that is one JSON value
	checkedBytes     = 4096
)

// A Cursor is how far a transcript has been read. It holds no text. The zero Cursor is the start.
type Cursor struct {
	End   int64    `json:"end"`
	Check string   `json:"check"`          // a hash of the bytes before End, which tells a file that was rewritten
	Turn  int64    `json:"turn"`           // where the last turn starts
	Open  bool     `json:"open"`           // that turn is to be read again
	Asked []string `json:"asked"`          // for each turn: its request's hash, or after Since its id
	Leaf  string   `json:"leaf,omitempty"` // the id of the last line, where lines have one
	// Scripted and Named are the reader's flags of those names.
	Scripted bool `json:"scripted,omitempty"`
	Named    bool `json:"named,omitempty"`
	// HasPrivate has the file read from its start each time, since any later reply may repeat the private text.
	HasPrivate bool `json:"has_private,omitempty"`
}

// Read returns the turns that are new or have grown since the cursor, and the next cursor.
// lastReply is how the client says that the last turn ended, which the file may lack as yet, or "".
func Read(path string, from Cursor, lastReply string) (Conversation, Cursor, error) {
	f, size, err := open(path)
	if err != nil {
		return Conversation{}, from, err
	}
	defer f.Close()
	if read := wholeReader(path); read != nil {
		var r reader
		err := read(&r, f)
		r.finish(lastReply)
		return r.Conversation, Cursor{}, err
	}
	var replaced []string // the requests that the file had before it was rewritten
	if from.End > size || from.Check != check(f, from.End) {
		replaced = from.Asked
		from = Cursor{}
	}
	for {
		r := from.reader()
		if err := r.readLines(files.Decode(io.NewSectionReader(f, r.offset, size-r.offset))); err != nil {
			return Conversation{}, from, err
		}
		lags := r.finish(lastReply)
		switch {
		case !r.needsEarlier:
			next := r.cursor(f, from, size, lags)
			r.keepNews(from, replaced)
			return r.Conversation, next, nil
		case from.Open:
			from = Cursor{}
		default:
			from.Open = true
		}
	}
}

// keepNews leaves of the turns those that may have changed since a cursor, and adds those that a rewind has cut off the file.
func (r *reader) keepNews(since Cursor, replaced []string) {
	// A file with another start may be a compaction's, which has taken nothing back.
	if len(replaced) > 0 && (r.truncates || len(r.asked) > 0 && r.asked[0] == replaced[0]) {
		var ids []string
		for i, asked := range replaced {
			ids = append(ids, turnID(asked, replaced[:i]))
		}
		r.Turns = append(r.Turns, vanished(ids, r.Turns)...)
		return
	}
	if !r.hasRewound {
		isKnown := func(start int64) bool { return start < since.Turn }
		r.Turns = r.Turns[len(r.Turns)-len(slices.DeleteFunc(r.starts, isKnown)):]
	}
}

// finish adds the last reply if the transcript lacks it, and reports that.
func (r *reader) finish(lastReply string) (lags bool) {
	r.reply("", r.streamed) // of a step that was interrupted
	if lastReply != "" && !r.endsWith(lastReply) {
		r.admitCommand()
		lags = r.replyWithPlan(lastReply)
	}
	r.HasPrivate = r.screen.IsUsed()
	return lags
}

// endsWith reports whether the last turn has what a client gives as its last words. Those may be several replies in one.
func (r *reader) endsWith(said string) bool {
	turn := r.last()
	if turn == nil || len(turn.Replies) == 0 {
		return false
	}
	return strings.HasSuffix(strings.TrimSpace(r.screen.Hide(withoutClientText(said))), turn.Replies[len(turn.Replies)-1])
}

func (c Cursor) reader() *reader {
	if c.HasPrivate {
		return &reader{}
	}
	r := &reader{asked: slices.Clone(c.Asked), isScripted: c.Scripted, isNamed: c.Named}
	r.offset = c.End
	if c.Open && len(c.Asked) > 0 {
		r.offset = c.Turn
		r.asked = r.asked[:len(r.asked)-1]
	} else if c.Leaf != "" {
		r.turnOf = map[string]int{c.Leaf: len(r.asked)}
		r.isChained = true
	}
	r.tip = len(r.asked)
	r.isPartial = r.offset > 0 || len(r.asked) > 0
	return r
}

func (r *reader) cursor(f *os.File, from Cursor, size int64, lags bool) Cursor {
	turn := r.last()
	if turn == nil {
		from.HasPrivate = r.HasPrivate
		return from
	}
	if r.offset != size || turn.Request == "" { // decoding has moved the offsets, or no line starts the turn
		return Cursor{HasPrivate: r.HasPrivate}
	}
	isMidway := r.replaying || r.command != nil || r.opener != "" || len(r.calls) > 0 || r.streamed != "" || r.tip != len(r.asked)
	isUnanswered := len(turn.Replies) == 0 || isLeadIn(turn.Replies[len(turn.Replies)-1])
	var lastByte [1]byte
	_, _ = f.ReadAt(lastByte[:], size-1) // without it, the turn is read again
	return Cursor{
		End:        size,
		Check:      check(f, size),
		Turn:       r.starts[len(r.starts)-1],
		Open:       lags || isMidway || isUnanswered || lastByte[0] != '\n' || r.leaf != "" && r.turnOf[r.leaf] != r.tip,
		Asked:      r.asked,
		Leaf:       r.leaf,
		Scripted:   r.isScripted,
		Named:      r.isNamed,
		HasPrivate: r.HasPrivate,
	}
}

func check(f *os.File, end int64) string {
	tail := make([]byte, min(max(end, 0), checkedBytes))
	_, _ = f.ReadAt(tail, end-int64(len(tail))) // what cannot be read does not match
	return record.Hash(string(tail))
}

// open does not wait for a pipe's writer, or read a device.
func open(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0, os.ErrNotExist
	}
	f, err := os.Open(path)
	return f, info.Size(), err
}

// wholeReader returns nil for a file that grows line by line.
func wholeReader(path string) func(*reader, *os.File) error {
	switch {
	case isReverted(path):
		return (*reader).readSegments
	case filepath.Ext(path) == ".zst":
		return (*reader).readPacked
	case filepath.Ext(path) == ".json":
		return (*reader).readDocument
	}
	return nil
}

func (r *reader) readPacked(f *os.File) error {
	unpacked, err := zstd.NewReader(f, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxDocumentBytes))
	if err != nil {
		return err
	}
	defer unpacked.Close()
	return r.readLines(unpacked)
}

// readDocument is for the older Gemini, which had its header and its messages in one object.
func (r *reader) readDocument(f *os.File) error {
	text, err := files.ReadText(f.Name(), maxDocumentBytes)
	if err != nil {
		return err
	}
	messages := gjson.Get(text, "messages")
	if !messages.IsArray() {
		return r.readLines(strings.NewReader(text))
	}
	r.read(gjson.Parse(text))
	for _, message := range messages.ForEach {
		r.read(message)
	}
	return nil
}

func (r *reader) readLines(lines io.Reader) error {
	return files.EachLine(lines, maxLineBytes, func(line files.Line) {
		if line.Whole {
			r.read(gjson.ParseBytes(line.Text))
		}
		r.offset += line.Size
	})
}

type fields = map[string]gjson.Result

// read goes by a line's shape, since one plugin serves several clients. What it does not know, it skips.
func (r *reader) read(line gjson.Result) {
	f := line.Map()
	r.at, _ = time.Parse(time.RFC3339, f["timestamp"].Str) // zero is unknown
	r.id = f["id"].Str
	r.index = f["ordinal"].Int()
	r.after = r.turnBefore(f)
	defer r.noteLine(f, r.tip)
	switch {
	case f["payload"].Exists():
		r.readCodex(f["type"].Str, f["payload"])
	case f["data"].IsObject():
		r.readCopilot(f)
	case f["time"].Type == gjson.Number:
		r.readKimi(f)
	case f["role"].Exists() && !f["type"].Exists():
		r.readCursor(f["role"].Str, f["message"].Get("content"))
	case f["version"].Exists() && (f["message"].Get("parts").IsArray() || f["systemPayload"].Exists()):
		r.readQwen(f)
	case f["message"].IsObject() || f["attachment"].Exists():
		r.readClaude(f)
	case slices.Contains(claudeNotes, f["type"].Str):
		r.readClaudeNote(f)
	default:
		r.readGemini(f)
	}
}

// textOf reads a string, or the text parts of a list.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var parts []string
	for _, part := range content.ForEach {
		kind := part.Get("type").Str
		if (kind == "" || strings.EqualFold(kind, "text")) && !part.Get("thought").Bool() {
			parts = append(parts, part.Get("text").Str)
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}
