package memory

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"memorize/internal/cite"
	"memorize/internal/record"
	"memorize/internal/secret"
)

const (
	maxTopicRunes = 200
	maxFiles      = 20
)

// clean checks a record's size and encoding, redacts it, and gives it its id.
// It returns the kinds of secret that it replaced.
func clean(r *record.Record) ([]string, error) {
	if size := r.Size(); size > record.MaxBytes {
		field := "text"
		if r.Kind == record.QA {
			field = "question and answer"
		}
		return nil, fmt.Errorf("%s: the record has %d bytes, and the limit is 64 KB; store a summary, or split it", field, size)
	}
	if utf8.RuneCountInString(r.Topic) > maxTopicRunes {
		return nil, fmt.Errorf("topic is longer than %d characters; use a short name", maxTopicRunes)
	}
	var found redactions
	fields := []*string{&r.Topic, &r.Question, &r.Text}
	for i := range r.SourceQuestions {
		fields = append(fields, &r.SourceQuestions[i])
	}
	for _, field := range fields {
		if !utf8.ValidString(*field) {
			return nil, errors.New("the text is not UTF-8; convert it, or leave out the binary part")
		}
		*field = found.note(secret.Redact(*field))
	}
	if len(r.Metadata) > 0 {
		var metadata any
		decoder := json.NewDecoder(bytes.NewReader(r.Metadata))
		decoder.UseNumber()
		if err := decoder.Decode(&metadata); err != nil {
			return nil, fmt.Errorf("metadata is not JSON: %w", err)
		}
		before := found.count
		if metadata = found.inJSON("", metadata); found.count > before {
			r.Metadata, _ = json.Marshal(metadata) // it was JSON
		}
		if object, isObject := metadata.(map[string]any); metadata == nil || isObject && len(object) == 0 {
			r.Metadata = nil
		}
	}
	if r.Size() > record.MaxBytes {
		return nil, errors.New("text: with its secrets replaced, the record is over the limit of 64 KB; split it")
	}
	if r.Kind != record.Session {
		r.ID = r.TrueID()
	}
	return found.kinds, nil
}

type redactions struct {
	kinds []string
	count int
}

func (f *redactions) note(s string, kinds []string) string {
	for _, kind := range kinds {
		if f.count++; !slices.Contains(f.kinds, kind) {
			f.kinds = append(f.kinds, kind)
		}
	}
	return s
}

func (f *redactions) inJSON(key string, value any) any {
	switch v := value.(type) {
	case map[string]any:
		object := map[string]any{}
		for key, member := range v {
			object[f.note(secret.Redact(key))] = f.inJSON(key, member)
		}
		return object
	case []any:
		for i, item := range v {
			v[i] = f.inJSON(key, item)
		}
	case string:
		return f.note(secret.RedactValue(key, v))
	}
	return value
}

// tidy drops what an editor or a pipe adds around a text. A first line keeps its indent.
func tidy(s string) string {
	s = strings.TrimRight(strings.ReplaceAll(s, "\r\n", "\n"), " \t\r\n")
	if !strings.Contains(s, "\n") {
		return strings.TrimSpace(s)
	}
	return strings.TrimLeft(s, "\r\n")
}

// Required fails on the first blank argument. It takes pairs of an argument's name and value.
func Required(namesAndValues ...string) error {
	for pair := range slices.Chunk(namesAndValues, 2) {
		if strings.TrimSpace(pair[1]) == "" {
			return fmt.Errorf("%s is missing or blank; give it some text", pair[0])
		}
	}
	return nil
}

// citations pins files of the local project. A shared server cannot see its callers' files, and keeps only their names.
func (m *Memory) citations(specs []string) ([]record.Citation, error) {
	if len(specs) > maxFiles {
		return nil, fmt.Errorf("files has %d entries, and the limit is %d", len(specs), maxFiles)
	}
	var all []record.Citation
	for _, spec := range specs {
		c, err := cite.Parse(spec)
		if err == nil && m.asker().Remote {
			err = cite.CheckName(c)
		} else if err == nil {
			c, err = cite.Pin(m.cfg.Project, c)
		}
		if err != nil {
			return nil, fmt.Errorf("files: %w", err)
		}
		if !slices.Contains(all, c) {
			all = append(all, c)
		}
	}
	return all, nil
}
