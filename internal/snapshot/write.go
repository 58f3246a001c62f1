package snapshot

import (
	"bufio"
	"cmp"
	"fmt"
	"hash/fnv"
	"io"
	"math"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"memorize/internal/record"
)

// Apply puts entries into f, in place of any that have their ids. A record's
// successor takes its place. Other new entries stay together, before one
// entry that depends on writer, so that two branches rarely touch one spot.
func (f *File) Apply(entries []*Entry, writer string) {
	var fresh [len(sectionNames)][]*Entry
	inPlace := map[*Entry]*Entry{}
	vacated := map[string]*Entry{}
	for _, e := range entries {
		if e.ID != "" && e.Deleted() {
			vacated[e.ID] = f.byID[e.ID]
		}
	}
	for _, e := range entries {
		old := f.byID[e.ID]
		if old == nil || old.section != e.section {
			old = vacated[gjson.Get(e.Line, "replaces").Str]
		}
		if name := gjson.Get(e.Line, "topic_name"); e.section == topics && name.Exists() {
			if f.topics[name.Str] {
				continue
			}
			f.topics[name.Str] = true
		}
		if old != nil && old.section == e.section && inPlace[old] == nil {
			inPlace[old] = e
		} else {
			fresh[e.section] = append(fresh[e.section], e)
		}
	}
	for _, e := range entries {
		if e.ID == "" {
			continue
		}
		f.byID[e.ID] = e
		if topic := gjson.Get(e.Line, "topic"); !e.Deleted() && !f.topics[topic.Str] {
			f.topics[topic.Str] = true
			fresh[topics] = append(fresh[topics], &Entry{Line: `{"topic_name": ` + oneLine(topic) + "}"})
		}
	}
	for _, section := range f.sections {
		for i, e := range section {
			section[i] = cmp.Or(inPlace[e], e)
		}
	}
	f.sweep()
	for s, section := range f.sections {
		if len(fresh[s]) > 0 {
			f.sections[s] = slices.Insert(section, anchor(section, writer), fresh[s]...)
		}
	}
}

// Remove takes out the entry for id, and leaves no tombstone. An Apply must follow.
func (f *File) Remove(id string) { delete(f.byID, id) }

// DropTopics removes those of the topics with these record.Hashes that no record has.
func (f *File) DropTopics(hashes []string) {
	if len(hashes) == 0 {
		return
	}
	unused := record.Set(hashes)
	for e := range f.Entries() {
		if topic := gjson.Get(e.Line, "topic"); topic.Exists() {
			delete(unused, record.Hash(topic.Str))
		}
	}
	f.sections[topics] = slices.DeleteFunc(f.sections[topics], func(e *Entry) bool {
		name := gjson.Get(e.Line, "topic_name").Str
		if unused[record.Hash(name)] {
			f.Untidy = true
			delete(f.topics, name)
		}
		return unused[record.Hash(name)]
	})
}

// anchor picks the entry with the least hash, which stays the same as others come and go.
func anchor(entries []*Entry, writer string) int {
	seed := []byte(record.Hash(writer))
	best, least := 0, uint64(math.MaxUint64)
	h := fnv.New64a()
	for i, e := range entries {
		h.Reset()
		h.Write(seed)
		h.Write([]byte(cmp.Or(e.ID, e.Line)))
		h.Write(seed)
		if sum := h.Sum64(); sum < least {
			best, least = i, sum
		}
	}
	return best
}

// Reader returns the file's bytes: one entry on a line, and a blank line
// between entries so that git sees changes to neighbours as separate.
func (f *File) Reader() io.ReadCloser {
	if f.exportedAt == "" {
		f.exportedAt = `"` + time.Now().UTC().Format(time.RFC3339) + `"`
	}
	r, pipe := io.Pipe()
	go func() {
		w := bufio.NewWriterSize(pipe, 256<<10)
		fmt.Fprintf(w, `{"version": %d, "exported_at": %s`, version, f.exportedAt)
		for _, member := range f.unknown {
			fmt.Fprint(w, ", ", member)
		}
		for s, entries := range f.sections {
			fmt.Fprintf(w, ",\n%q: [", sectionNames[s])
			separator := "\n"
			for _, e := range entries {
				fmt.Fprint(w, separator, e.Line)
				separator = ",\n\n"
			}
			fmt.Fprint(w, "\n]")
		}
		fmt.Fprint(w, "}\n")
		pipe.CloseWithError(w.Flush())
	}()
	return r
}
