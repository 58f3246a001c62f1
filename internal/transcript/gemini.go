package transcript

import (
	"bytes"
	"cmp"
	"io"
	"slices"

	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/secret"
)

// Only this reply shows that the last message was a compaction's summary.
const afterCompaction = "Got it. Thanks for the additional context!"

// readGemini reads a log of changes, in which a message comes again each time that it grows.
func (r *reader) readGemini(f fields) {
	said := cmp.Or(textOf(f["displayContent"]), textOf(f["content"]))
	switch kind := f["type"].Str; {
	case f["projectHash"].Exists():
		r.ID = f["sessionId"].Str
		r.Subagent = f["kind"].Str == "subagent"
	case f["$patch"].Exists():
		r.replaying = false
		r.isRepeat = false
	case kind == "user" && secret.IsAllPrivate(typed(said)):
		r.isRepeat = false
		r.request(said)
	case kind == "user" && Spoken(said) != "":
		r.replaying = r.replaying && slices.Contains(r.asked, record.Hash(Spoken(said)))
		r.isRepeat = r.replaying
		if !r.isRepeat {
			r.request(said)
		}
	case kind != "gemini" || r.isRepeat:
	case said == afterCompaction:
		r.takeBack()
		r.replaying = true
	default:
		r.reply(f["id"].Str, said)
		for _, call := range f["toolCalls"].ForEach {
			name := call.Get("name").Str
			if (name == "write_file" || name == "replace") && call.Get("status").Str == "success" {
				r.changed(call.Get("args.file_path").Str)
			}
		}
	}
}

// Compacted reports whether Gemini has dropped messages after an offset, and returns the file's size.
func Compacted(path string, after int64) (compacted bool, size int64) {
	f, size, err := open(path)
	if err != nil {
		return false, 0
	}
	defer f.Close()
	after = min(after, size)
	// At worst nothing is shown again.
	_ = files.EachLine(io.NewSectionReader(f, after, size-after), maxLineBytes, func(line files.Line) {
		isPatch := bytes.HasPrefix(line.Text, []byte(`{"$patch"`))
		compacted = compacted || isPatch && bytes.Contains(line.Text, []byte(`"removeIds"`))
	})
	return compacted, size
}
