package transcript

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"memorize/internal/text"
)

// readCursor takes a write for done, since the file has no results.
func (r *reader) readCursor(role string, content gjson.Result) {
	said := textOf(content)
	if role == "user" {
		if context, query, isWrapped := strings.Cut(said, "<user_query>"); isWrapped {
			said = query
			if end := strings.LastIndex(query, "</user_query>"); end >= 0 {
				said = query[:end]
			}
			r.at = cmp.Or(r.at, cursorTime(element(context, "timestamp")))
		}
		r.request(said)
	}
	if role != "assistant" {
		return
	}
	r.reply("", strings.TrimSuffix(said, "[REDACTED]")) // that stands for its thoughts
	for _, use := range content.Get(`#(type=="tool_use")#`).ForEach {
		r.notePlan(use.Get("name").Str, use.Get("input"))
		if name := use.Get("name").Str; name == "Write" || name == "StrReplace" {
			r.changed(cmp.Or(use.Get("input.path").Str, use.Get("input.file_path").Str))
		}
	}
}

// cursorTime reads a time such as "Saturday, May 23, 2026, 10:15 AM (UTC+5:30)". It returns zero for any other.
func cursorTime(stamp string) time.Time {
	clock, zone, _ := strings.Cut(strings.TrimSuffix(text.OneLine(stamp), ")"), " (UTC")
	hours, minutes, _ := strings.Cut(zone, ":")
	offset, err := time.ParseDuration(cmp.Or(hours, "0") + "h" + cmp.Or(minutes, "0") + "m")
	if err != nil {
		return time.Time{}
	}
	for _, layout := range []string{"Monday, Jan 2, 2006, 3:04 PM", "Monday, January 2, 2006, 3:04 PM"} {
		if at, err := time.Parse(layout, clock); err == nil {
			return at.Add(-offset)
		}
	}
	return time.Time{}
}
