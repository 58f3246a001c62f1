package exchange

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/snapshot"
	"memorize/internal/text"
)

func note(place, part, topic, body string, created gjson.Result) Item {
	item := Item{Place: place, Part: record.Hash(part)}
	item.Kind = record.Note
	item.Topic = text.Clip(topic, 200)
	item.Text = body
	if t := timeOf(created); !t.IsZero() {
		item.Created = record.Stamp(t)
	}
	return item
}

// timeOf takes ISO 8601, and seconds or milliseconds since 1970. Anything else is the zero time.
func timeOf(v gjson.Result) (t time.Time) {
	switch {
	case v.Type != gjson.Number:
		t, _ = time.Parse(time.RFC3339, snapshot.ParseDate(v.Str))
	case v.Num > 1e11 && v.Num < 1e14:
		t = time.UnixMilli(int64(v.Num))
	case v.Num > 0 && v.Num <= 1e11:
		t = time.UnixMilli(int64(v.Num * 1000))
	}
	return t
}

// metadataOf has the keys of an entry's own metadata, and those of the named ones that are not empty.
func metadataOf(entry gjson.Result, keys ...string) []byte {
	all := map[string]json.RawMessage{}
	_ = json.Unmarshal([]byte(entry.Get("metadata").Raw), &all) // it may have none
	if all == nil {
		all = map[string]json.RawMessage{}
	}
	// They may be committed, and these tell of the user's machine.
	maps.DeleteFunc(all, func(key string, value json.RawMessage) bool {
		return strings.Contains(key, "host") || files.IsPath(gjson.ParseBytes(value).Str)
	})
	for _, key := range keys {
		if value := entry.Get(key); value.String() != "" && value.Raw != "[]" {
			all[key] = []byte(value.Raw)
		}
	}
	return []byte(text.JSON(all, ""))
}

// readEngram takes a chunk or an export. An observation can come again in a later chunk, or in its mutations.
func (f *File) readEngram(top gjson.Result) {
	f.Tool = "engram"
	f.Partial = true
	for i, o := range top.Get("observations").Array() {
		f.Items = append(f.Items, observation(f.entry(i), o, ""))
	}
	for i, m := range top.Get(`mutations.#(entity=="observation")#`).Array() {
		item := observation(f.entry(i), gjson.Parse(m.Get("payload").String()), m.Get("entity_key").Str)
		item.Removed = item.Removed || m.Get("op").Str == "delete"
		item.Updated = cmp.Or(item.Updated, timeOf(m.Get("occurred_at")))
		if item.Removed || item.Text != "" {
			f.Items = append(f.Items, item)
		}
	}
	relations := top.Get("relations").Array()
	for _, payload := range top.Get(`mutations.#(entity=="relation")#.payload`).Array() {
		relations = append(relations, gjson.Parse(payload.String()))
	}
	for _, r := range relations {
		f.Relations = append(f.Relations, Relation{
			Old:        record.Hash(r.Get("target_id").Str),
			New:        record.Hash(r.Get("source_id").Str),
			Supersedes: r.Get("relation").Str == "supersedes" && cmp.Or(r.Get("judgment_status").Str, "judged") == "judged",
			At:         cmp.Or(timeOf(r.Get("updated_at")), timeOf(r.Get("created_at"))),
		})
	}
}

func observation(place string, o gjson.Result, key string) Item {
	// The number is only that of one person's database.
	numbered := o.Get("session_id").Str + " " + o.Get("id").String() + " " + o.Get("created_at").Str
	item := note(place,
		cmp.Or(o.Get("sync_id").Str, key, numbered),
		cmp.Or(o.Get("topic_key").Str, o.Get("type").Str),
		strings.TrimSpace(o.Get("title").Str+"\n\n"+o.Get("content").Str),
		o.Get("created_at"))
	item.Metadata = metadataOf(o, "type")
	item.Updated = cmp.Or(timeOf(o.Get("deleted_at")), timeOf(o.Get("updated_at")))
	item.Removed = o.Get("deleted_at").Str != "" || o.Get("deleted").Bool()
	item.Personal = cmp.Or(strings.ToLower(strings.TrimSpace(o.Get("scope").Str)), "project") != "project"
	item.Of = o.Get("project").Str
	return item
}

// readMemories takes mcp-memory-service's two exports, or the memories.json in OpenMemory's.
func (f *File) readMemories(top gjson.Result) {
	f.Partial = true
	f.Tool = "mcp-memory-service"
	if top.Get("export_meta").Exists() {
		f.Tool = "OpenMemory"
	}
	categories := map[string]string{}
	for _, c := range top.Get("categories").Array() {
		categories[c.Get("id").Str] = c.Get("name").Str
	}
	for i, m := range top.Get("memories").Array() {
		f.addMemory(f.entry(i), m, categories[m.Get("category_ids.0").Str])
	}
}

func (f *File) readOpenMemory(content string) error {
	f.Partial = true
	f.Tool = "OpenMemory"
	return eachLine(f.Name, content, func(place, line string) error {
		if !gjson.Valid(line) || !gjson.Get(line, "content").Exists() {
			return errNoLine
		}
		f.addMemory(place, gjson.Parse(line), gjson.Get(line, "categories.0").Str)
		return nil
	})
}

func (f *File) addMemory(place string, m gjson.Result, category string) {
	tag, _, _ := strings.Cut(cmp.Or(m.Get("tags.0").Str, m.Get("tags").Str), ",")
	content := m.Get("content").Str
	item := note(place,
		cmp.Or(m.Get("id").String(), m.Get("content_hash").Str, content),
		cmp.Or(category, tag, m.Get("memory_type").Str),
		content,
		m.Get("created_at"))
	item.Metadata = metadataOf(m, "tags", "categories", "memory_type", "app")
	item.Updated = timeOf(m.Get("updated_at"))
	if m.Get("superseded_by").Str+m.Get("metadata.superseded_by").Str != "" {
		item.SupersededBy = "a later entry"
	}
	state := m.Get("state").Str
	item.Removed = state == "deleted" || m.Get("deleted_at").Type != gjson.Null
	if state == "archived" || state == "paused" { // its owner kept it from their agents
		item.Text = "(" + state + ") " + item.Text
	}
	f.Items = append(f.Items, item)
}
