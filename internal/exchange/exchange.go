// Package exchange reads the files that `memorize import` takes, and writes those of `memorize export`.
package exchange

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/snapshot"
	"memorize/internal/text"
)

// Item is a record from a file.
type Item struct {
	record.Record
	Place     string // file and line
	Versioned bool   // it has an id and a rev, and may be a tombstone
	Placed    bool   // its Project counts, even if it is empty
}

// Limit is the size of the largest file of that name that is read.
func Limit(name string) int64 {
	if IsMarkdown(name) {
		return maxMarkdownBytes
	}
	return snapshot.MaxBytes
}

// Parse reads a snapshot, JSON Lines or Markdown. problems are the entries that it could not take.
func Parse(name, text string) (items []Item, problems []string, err error) {
	if !utf8.ValidString(text) {
		return nil, nil, fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", name)
	}
	text = files.Unix(text)
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	switch ext := strings.ToLower(filepath.Ext(name)); {
	case IsMarkdown(name):
		if err := checkMarkdown(name, text); err != nil {
			return nil, nil, err
		}
		return fromMarkdown(name, text), nil, nil
	case ext == ".jsonl" || ext == ".ndjson" || first == "" || isRecordLine(first):
		items, err = fromLines(name, text)
		return items, nil, err
	case ext != ".json" && first[0] != '{':
		return nil, nil, fmt.Errorf("%s is not a snapshot, JSON Lines or a .md file", name)
	}
	return fromSnapshot(name, text)
}

// isRecordLine tells a line of JSON Lines from a snapshot that is all on one line.
func isRecordLine(s string) bool {
	return json.Valid([]byte(s)) && !gjson.Get(s, "version").Exists() && !gjson.Get(s, "qa_records").Exists()
}

// fromSnapshot is Parse for what must be a snapshot.
func fromSnapshot(name, text string) (items []Item, problems []string, err error) {
	file, err := snapshot.Parse(name, text)
	if err != nil {
		return nil, nil, err
	}
	for e := range file.Entries() {
		items = append(items, Item{
			Record:    *e.Record(),
			Place:     fmt.Sprint(name, ":", e.Number),
			Versioned: true,
			Placed:    true,
		})
	}
	for _, problem := range file.Problems {
		problems = append(problems, problem.Error())
	}
	return items, problems, nil
}

const maxLineBytes = 8 << 20

// line is one record in JSON Lines.
type line struct {
	Kind            record.Kind       `json:"kind,omitempty"` // only a conversation's, since the keys tell the others
	Question        string            `json:"question,omitempty"`
	Answer          *string           `json:"answer,omitempty"`
	Text            string            `json:"text,omitempty"`
	Topic           string            `json:"topic"`
	Project         *string           `json:"project,omitempty"`
	Created         string            `json:"created_at,omitempty"`
	Author          string            `json:"author,omitempty"`
	Pinned          bool              `json:"pinned,omitempty"`
	Merged          bool              `json:"merged,omitempty"`
	SourceQuestions []string          `json:"source_questions,omitempty"`
	Files           []record.Citation `json:"files,omitempty"`
	Metadata        json.RawMessage   `json:"metadata,omitempty"`
}

// fromLines fails as a whole, so that a wrong file imports nothing.
func fromLines(name, text string) (items []Item, err error) {
	number := 0
	for raw := range strings.Lines(text) {
		number++
		if strings.TrimSpace(raw) == "" {
			continue
		}
		place := fmt.Sprint(name, ":", number)
		item, err := fromLine(raw)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
		item.Place = place
		items = append(items, item)
	}
	return items, nil
}

func fromLine(raw string) (Item, error) {
	if len(raw) > maxLineBytes {
		return Item{}, errors.New("the line is over the limit of 8 MB")
	}
	var l line
	if err := json.Unmarshal([]byte(raw), &l); err != nil {
		var wrongType *json.UnmarshalTypeError
		if errors.As(err, &wrongType) && wrongType.Field != "" {
			return Item{}, fmt.Errorf("%q cannot be a JSON %s", wrongType.Field, wrongType.Value)
		}
		return Item{}, errors.New("not valid JSON Lines: each line must be one JSON object")
	}
	r := record.Record{
		Kind:     record.Note,
		Question: l.Question,
		Text:     l.Text,
		Topic:    l.Topic,
		Attrs: record.Attrs{
			Created:  snapshot.ParseDate(l.Created),
			Author:   l.Author,
			Pinned:   l.Pinned,
			Files:    l.Files,
			Metadata: l.Metadata,
		},
	}
	if l.Answer != nil && l.Text == "" {
		r.Text = *l.Answer
	}
	hasQuestion := strings.TrimSpace(l.Question) != ""
	switch {
	case l.Created != "" && r.Created == "":
		return Item{}, fmt.Errorf("created_at %.40q is not an ISO 8601 date such as 2026-12-25", l.Created)
	case l.Answer != nil && *l.Answer != "" && l.Text != "":
		return Item{}, errors.New(`it has both "answer" and "text"; keep one`)
	case hasQuestion && (l.Answer != nil || l.Text != ""):
		r.Kind = record.QA
		r.Merged = l.Merged
	case hasQuestion || strings.TrimSpace(r.Text) == "":
		return Item{}, errors.New(`it needs "question" and "answer", or "text"`)
	case len(l.SourceQuestions) > 0:
		r.Kind = record.Knowledge
		r.SourceQuestions = l.SourceQuestions
	}
	// The first release exported a conversation with nothing but its metadata to show for it.
	origin := record.OriginOf(l.Metadata)
	if l.Kind == record.Session || origin.Type == record.SummaryType || origin.Type == record.TurnType {
		r.Kind = record.Session
	}
	if metadata := gjson.ParseBytes(l.Metadata); metadata.Type != gjson.Null && !metadata.IsObject() {
		r.Metadata = []byte(`{"value":` + metadata.Raw + "}")
	}
	if l.Project != nil {
		r.Project = *l.Project
	}
	return Item{Record: r, Placed: l.Project != nil}, nil
}

// WriteLine writes r as JSON Lines. A record of a project's store names no project, and takes the importer's.
func WriteLine(w io.Writer, r *record.Record, inProjectStore bool) error {
	l := line{
		Topic:           r.Topic,
		Created:         r.Created,
		Author:          r.Author,
		Pinned:          r.Pinned,
		Merged:          r.Merged,
		SourceQuestions: r.SourceQuestions,
		Files:           r.Files,
		Metadata:        r.Metadata,
	}
	if r.Kind == record.QA {
		l.Question, l.Answer = r.Question, &r.Text
	} else {
		l.Text = r.Text
	}
	if r.Kind == record.Session {
		l.Kind = r.Kind
	}
	if !inProjectStore || r.Project != "" {
		l.Project = &r.Project
	}
	_, err := fmt.Fprintln(w, text.JSON(l, ""))
	return err
}
