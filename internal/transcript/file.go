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
	Check string   `json:"check"` // a hash of the bytes before End, which tells a file that was rewritten
	Turn  int64    `json:"turn"`  // where the last turn starts
	Open  bool     `json:"open"`  // that turn is to be read again
	Asked []string `json:"asked"`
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
	if read := wholeReaders[filepath.Ext(path)]; read != nil {
		var r reader
		err := read(&r, f)
		r.finish(lastReply)
		return r.Conversation, Cursor{}, err
	}
	if from.End > size || from.Check != check(f, from.End) {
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
			next.HasPrivate = r.HasPrivate
			isKnown := func(start int64) bool { return start < from.Turn }
			r.Turns = r.Turns[len(r.Turns)-len(slices.DeleteFunc(r.starts, isKnown)):]
			return r.Conversation, next, nil
		case from.Open:
			from = Cursor{}
		default:
			from.Open = true
		}
	}
}

// finish adds the last reply if the transcript lacks it, and reports that. A client may have joined several into it.
func (r *reader) finish(lastReply string) (lags bool) {
	r.HasPrivate = r.screen.IsUsed()
	if turn := r.last(); turn != nil && len(turn.Replies) > 0 {
		known := turn.Replies[len(turn.Replies)-1]
		if strings.HasSuffix(strings.TrimSpace(r.screen.Hide(withoutClientText(lastReply))), known) {
			return false
		}
	}
	return r.reply("", lastReply)
}

func (c Cursor) reader() *reader {
	if c.HasPrivate {
		return &reader{}
	}
	if c.Open && len(c.Asked) > 0 {
		return &reader{offset: c.Turn, asked: slices.Clone(c.Asked[:len(c.Asked)-1])}
	}
	return &reader{offset: c.End, asked: slices.Clone(c.Asked)}
}

func (r *reader) cursor(f *os.File, from Cursor, size int64, lags bool) Cursor {
	turn := r.last()
	if turn == nil {
		return from
	}
	if r.offset != size || turn.Request == "" { // decoding has moved the offsets, or no line starts the turn
		return Cursor{}
	}
	isUnanswered := len(turn.Replies) == 0 || isLeadIn(turn.Replies[len(turn.Replies)-1])
	var lastByte [1]byte
	_, _ = f.ReadAt(lastByte[:], size-1) // without it, the turn is read again
	return Cursor{
		End:   size,
		Check: check(f, size),
		Turn:  r.starts[len(r.starts)-1],
		Open:  lags || r.replaying || isUnanswered || lastByte[0] != '\n',
		Asked: r.asked,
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

// wholeReaders are for the files that do not grow line by line.
var wholeReaders = map[string]func(*reader, *os.File) error{
	".zst":  (*reader).readPacked,
	".json": (*reader).readDocument,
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
	switch {
	case f["payload"].Exists():
		r.readCodex(f["type"].Str, f["payload"])
	case f["data"].IsObject():
		r.readCopilot(f)
	case f["time"].Type == gjson.Number:
		r.readKimi(f)
	case f["role"].Exists() && !f["type"].Exists():
		r.readCursor(f["role"].Str, f["message"].Get("content"))
	case f["version"].Exists() && f["message"].Get("parts").IsArray():
		r.readQwen(f)
	case f["message"].IsObject() || f["attachment"].Exists():
		r.readClaude(f)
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
