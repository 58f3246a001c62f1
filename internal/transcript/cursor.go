package transcript

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// readCursor takes a write for done, since the file has no results.
func (r *reader) readCursor(role string, content gjson.Result) {
	said := textOf(content)
	if role == "user" {
		if _, query, isWrapped := strings.Cut(said, "<user_query>"); isWrapped {
			said = query[:max(strings.LastIndex(query, "</user_query>"), 0)]
		}
		r.request(said)
	}
	if role != "assistant" {
		return
	}
	r.reply("", strings.TrimSuffix(said, "[REDACTED]")) // that stands for its thoughts
	for _, use := range content.Get(`#(type=="tool_use")#`).ForEach {
		if name := use.Get("name").Str; name == "Write" || name == "StrReplace" {
			r.changed(cmp.Or(use.Get("input.path").Str, use.Get("input.file_path").Str))
		}
	}
}
