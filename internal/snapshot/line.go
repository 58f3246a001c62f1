package snapshot

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"memorize/internal/record"
)

// maxRev leaves room to count on, on any platform.
const maxRev = 1 << 30

// Encode returns r's line. Its keys always come in one order, so equal records are equal bytes.
func Encode(r *record.Record) string { return string(appendLine(nil, r)) }

type object []byte

func (o object) key(name string) object {
	if o[len(o)-1] != '{' {
		o = append(o, ", "...)
	}
	return append(appendString(o, name), ": "...)
}

func (o object) raw(name, value string) object { return append(o.key(name), value...) }

func (o object) text(name, value string) object { return appendString(o.key(name), value) }

func (o object) optional(name, value string) object {
	if value == "" {
		return o
	}
	return o.text(name, value)
}

func (o object) list(name string, values []string) object {
	o = append(o.key(name), '[')
	for i, value := range values {
		if i > 0 {
			o = append(o, ", "...)
		}
		o = appendString(o, value)
	}
	return append(o, ']')
}

func appendLine(buf []byte, r *record.Record) []byte {
	o := object(append(buf, '{'))
	if r.Deleted() {
		r = &record.Record{Version: r.Version, Attrs: record.Attrs{Unknown: r.Unknown}}
	} else {
		if r.Kind == record.QA {
			o = o.text("question", r.Question).text("answer", r.Text).text("topic", r.Topic)
			o = o.raw("merged", strconv.FormatBool(r.Merged))
		} else {
			o = o.text("knowledge_text", r.Text).text("topic", r.Topic).list("source_questions", r.SourceQuestions)
		}
		if r.Created != "" {
			o = o.text("created_at", r.Created)
		} else if r.Unknown["created_at"] == "" {
			o = o.raw("created_at", "null")
		}
	}
	o = o.text("id", r.ID).raw("rev", strconv.Itoa(r.Rev))
	if r.AttrRev > 0 {
		o = o.raw("attr_rev", strconv.Itoa(r.AttrRev))
	}
	o = o.optional("project", r.Project).optional("author", r.Author).optional("replaces", r.Replaces)
	if r.Pinned {
		o = o.raw("pinned", "true")
	}
	if len(r.Metadata) > 0 {
		o = o.raw("metadata", oneLine(gjson.ParseBytes(r.Metadata)))
	}
	if len(r.Files) > 0 {
		o = append(o.key("files"), '[')
		for _, c := range r.Files {
			o = append(o, '{')
			o = o.text("path", c.Path).optional("lines", c.Lines).optional("hash", c.Hash)
			o = append(o, "}, "...)
		}
		o = append(o[:len(o)-len(", ")], ']')
	}
	if len(r.Sources) > 0 {
		o = o.list("sources", r.Sources)
	}
	if keys := r.OtherKeys(); keys != nil {
		for _, name := range slices.Sorted(maps.Keys(keys)) {
			o = o.raw(name, oneLine(gjson.Parse(keys[name])))
		}
	}
	return append(o, '}')
}

// appendString leaves "<" and Chinese readable in a diff, and escapes what a terminal would act on.
func appendString(buf []byte, s string) []byte {
	buf = append(buf, '"')
	done := 0
	for i, r := range s {
		if !needsEscape(r) {
			continue
		}
		buf = append(buf, s[done:i]...)
		done = i + utf8.RuneLen(r)
		if short := strings.IndexRune("\"\\\n\r\t", r); short >= 0 {
			buf = append(buf, '\\', `"\nrt`[short])
		} else {
			buf = fmt.Appendf(buf, `\u%04x`, r)
		}
	}
	return append(append(buf, s[done:]...), '"')
}

func needsEscape(r rune) bool {
	control := r < ' ' || r >= 0x7F && r <= 0x9F
	return control || r == '"' || r == '\\' || r == '\u2028' || r == '\u2029'
}

// oneLine spells any valid JSON value as our lines do. It goes by tokens, so that nesting costs nothing.
func oneLine(v gjson.Result) string {
	var line []byte
	for rest := v.Raw; rest != ""; {
		size := 1
		switch c := rest[0]; c {
		case ' ', '\t', '\r', '\n':
		case ',', ':':
			line = append(line, c, ' ')
		case '"':
			s := gjson.Parse(rest)
			line = appendString(line, s.Str)
			size = len(s.Raw)
		default:
			line = append(line, c)
		}
		rest = rest[size:]
	}
	return string(line)
}

// decode reads one record or tombstone. Its ID and Rev are as written, and may be missing or wrong.
func decode(v gjson.Result) (record.Record, error) {
	var r record.Record
	if !v.IsObject() {
		return r, errors.New("it is not an object")
	}
	var hasQuestion, hasAnswer, hasText bool
	var firstInvalid error // the keys after it are still read
	for key, value := range v.ForEach {
		if value.Type == gjson.Null && key.Str == "created_at" {
			continue
		}
		ok := true
		switch key.Str {
		case "question":
			hasQuestion = true
			r.Question, ok = value.Str, value.Type == gjson.String
		case "answer":
			hasAnswer = true
			r.Text, ok = value.Str, value.Type == gjson.String
		case "knowledge_text":
			hasText = true
			r.Text, ok = value.Str, value.Type == gjson.String
		case "topic":
			r.Topic, ok = asString(value)
		case "id":
			r.ID = value.Str
		case "project":
			r.Project, ok = asString(value)
		case "author":
			r.Author, ok = asString(value)
		case "replaces":
			r.Replaces, ok = asString(value)
		case "rev":
			r.Rev, ok = asCount(value)
		case "attr_rev":
			r.AttrRev, ok = asCount(value)
		case "merged":
			r.Merged, ok = asBool(value)
		case "pinned":
			r.Pinned, ok = asBool(value)
		case "sources":
			r.Sources, ok = asStrings(value)
		case "source_questions":
			r.SourceQuestions, ok = asStrings(value)
		case "files":
			for _, c := range value.Array() {
				r.Files = append(r.Files, record.Citation{
					Path:  c.Get("path").Str,
					Lines: c.Get("lines").String(),
					Hash:  c.Get("hash").Str,
				})
				ok = ok && c.Get("path").Str != ""
			}
		case "metadata":
			if text := oneLine(value); text != "{}" && text != "null" {
				r.Metadata = []byte(text)
			}
		case "created_at":
			r.Created = ParseDate(value.Str)
			if r.Created != "" {
				delete(r.Unknown, key.Str) // of two such keys, the last counts
				break
			}
			fallthrough
		default:
			if r.Unknown == nil {
				r.Unknown = map[string]string{}
			}
			r.Unknown[key.Str] = oneLine(value)
		}
		if !ok && firstInvalid == nil {
			firstInvalid = fmt.Errorf("%q cannot be %.40s", key.Str, oneLine(value))
		}
	}
	if firstInvalid != nil {
		return r, firstInvalid
	}
	switch {
	case hasQuestion && hasAnswer && !hasText && len(r.SourceQuestions) == 0:
		r.Kind = record.QA
	case hasText && !hasQuestion && !hasAnswer && len(r.SourceQuestions) > 0:
		r.Kind = record.Knowledge
	case hasText && !hasQuestion && !hasAnswer:
		r.Kind = record.Note
	case hasQuestion || hasAnswer || hasText || r.ID == "" || r.Rev == 0 || !r.Deleted():
		return r, errors.New(`it needs "question" and "answer", or "knowledge_text", or "id" and an even "rev"`)
	}
	r.Lift()
	if r.Kind != "" && strings.TrimSpace(r.Question) == "" && strings.TrimSpace(r.Text) == "" {
		return r, errors.New("its text is empty")
	}
	if r.Size() > record.MaxBytes {
		return r, fmt.Errorf("it has %d bytes, and the limit is 64 KB", r.Size())
	}
	return r, nil
}

func asBool(v gjson.Result) (value, ok bool) {
	return v.Bool(), v.IsBool() || v.Type == gjson.Null
}

func asString(v gjson.Result) (string, bool) {
	return v.Str, v.Type == gjson.String || v.Type == gjson.Null
}

func asCount(v gjson.Result) (int, bool) {
	if n, err := strconv.Atoi(v.Str); err == nil { // a tool has quoted it
		return n, n >= 0 && n < maxRev
	}
	return int(v.Num), v.Type == gjson.Null || v.Type == gjson.Number && v.Num >= 0 && v.Num < maxRev
}

func asStrings(v gjson.Result) (values []string, ok bool) {
	for _, item := range v.Array() {
		if item.Type != gjson.String {
			return nil, false
		}
		values = append(values, item.Str)
	}
	return values, true
}

// ParseDate respells an ISO 8601 time as Attrs.Created has it, or returns "". No zone means UTC.
func ParseDate(s string) string {
	if t, err := time.Parse(time.RFC3339, s); err == nil {
		return t.UTC().Format(time.RFC3339Nano)
	}
	s = strings.Replace(strings.ToUpper(strings.TrimSpace(s)), " ", "T", 1)
	clocks := []string{
		"2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02",
		"20060102T150405", "20060102T1504", "20060102",
	}
	for _, clock := range clocks {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC"} {
			if t, err := time.Parse(clock+zone, s); err == nil {
				return t.UTC().Format(time.RFC3339Nano)
			}
		}
	}
	return ""
}

// IsOtherKey reports whether a line keeps the key among a record's Unknown ones.
func IsOtherKey(key string) bool {
	r, _ := decode(gjson.Parse(string(append(object{'{'}.raw(key, "0"), '}')))) // it is no whole record
	return r.Unknown[key] != ""
}
