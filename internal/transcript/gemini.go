package transcript

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/files"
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
		r.name(f["summary"].Str, false)
	case f["$set"].Exists():
		r.name(f["$set"].Get("summary").Str, false)
	case f["$rewindTo"].Exists():
		r.undoFrom(slices.IndexFunc(r.prompts, func(p prompt) bool { return p.id == f["$rewindTo"].Str }))
	case f["$patch"].Exists():
		r.replaying = false
		r.isRepeat = false
	case kind == "user":
		r.readGeminiUser(said)
	case kind != "gemini" || r.isRepeat || r.id != "" && r.id == r.closedID:
	case said == afterCompaction:
		r.takeBack()
		r.replaying = true
	default:
		r.reply(f["id"].Str, said)
		for _, call := range f["toolCalls"].ForEach {
			r.readGeminiCall(call)
		}
	}
}

func (r *reader) readGeminiUser(said string) {
	asked, words := Asked(said), r.heard(said)
	if words == "" {
		return
	}
	if !secret.IsAllPrivate(words) {
		r.replaying = r.replaying && slices.Contains(r.asked, cmp.Or(r.opener, asked))
	}
	r.isRepeat = r.replaying && !secret.IsAllPrivate(words)
	if !r.isRepeat {
		r.prompted(asked, words)
		return
	}
	r.opener = ""
	for i, p := range slices.Backward(r.prompts) {
		if p.asked == asked {
			r.prompts[i].id = strings.Clone(r.id) // a rewind names the repeat
			break
		}
	}
}

func (r *reader) readGeminiCall(call gjson.Result) {
	name, status := call.Get("name").Str, call.Get("status").Str
	if (name == "write_file" || name == "replace") && status == "success" {
		r.changed(call.Get("args.file_path").Str)
	}
	if status != "success" && name != "exit_plan_mode" || !r.isFirstSight(call.Get("id").Str) {
		return
	}
	r.notePlan(name, call.Get("args"))
	if feedback, isRefused := strings.CutPrefix(call.Get("resultDisplay").Str, "Feedback: "); isRefused && name == "exit_plan_mode" {
		r.interject(Asked(feedback), typed(feedback))
		r.closedID = strings.Clone(r.id)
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
