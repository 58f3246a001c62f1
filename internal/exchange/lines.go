package exchange

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/record"
	"memorize/internal/snapshot"
	"memorize/internal/text"
)

const maxLineBytes = 8 << 20

// line is one record in JSON Lines.
type line struct {
	Kind            record.Kind       `json:"kind,omitempty"` // only a conversation's or a rule's, since the keys tell the others
	Question        string            `json:"question,omitempty"`
	Answer          *string           `json:"answer,omitempty"`
	Text            string            `json:"text,omitempty"`
	Topic           string            `json:"topic"`
	Project         *string           `json:"project,omitempty"`
	Created         string            `json:"created_at,omitempty"`
	Undated         bool              `json:"undated,omitempty"` // otherwise one with no date gets the import's
	Author          string            `json:"author,omitempty"`
	Pinned          bool              `json:"pinned,omitempty"`
	Merged          bool              `json:"merged,omitempty"`
	SourceQuestions []string          `json:"source_questions,omitempty"`
	Files           []record.Citation `json:"files,omitempty"`
	Metadata        json.RawMessage   `json:"metadata,omitempty"`
	record.Triggers
	Others map[string]json.RawMessage `json:"other_keys,omitempty"`
}

// eachLine calls fn for the lines that are not blank. It fails as a whole, so that a wrong file imports nothing.
func eachLine(name, content string, fn func(place, line string) error) error {
	number := 0
	for raw := range strings.Lines(content) {
		number++
		if strings.TrimSpace(raw) == "" {
			continue
		}
		place := fmt.Sprint(name, ":", number)
		if len(raw) > maxLineBytes {
			return errors.New(place + ": the line is over the limit of 8 MB")
		}
		if err := fn(place, raw); err != nil {
			return fmt.Errorf("%s: %w", place, err)
		}
	}
	return nil
}

var errNoLine = errors.New("not valid JSON Lines: each line must be one JSON object")

func (f *File) readLines(content string) error {
	return eachLine(f.Name, content, func(place, raw string) error {
		item, err := fromLine(raw)
		item.Place = place
		f.Items = append(f.Items, item)
		return err
	})
}

func fromLine(raw string) (Item, error) {
	var l line
	if err := json.Unmarshal([]byte(raw), &l); err != nil {
		var wrongType *json.UnmarshalTypeError
		if errors.As(err, &wrongType) && wrongType.Field != "" {
			return Item{}, fmt.Errorf("%q cannot be a JSON %s", wrongType.Field, wrongType.Value)
		}
		return Item{}, errNoLine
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
	r.Unknown = map[string]string{}
	for key, value := range l.Others {
		r.Unknown[key] = string(value)
		if !snapshot.IsOtherKey(key) {
			return Item{}, fmt.Errorf("other_keys cannot have %.40q", key)
		}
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
		return Item{}, errors.New(`it needs "question" and "answer", or "text"; ` + accepted)
	case len(l.SourceQuestions) > 0:
		r.Kind = record.Knowledge
		r.SourceQuestions = l.SourceQuestions
	}
	if l.Kind == record.Rule || !l.IsEmpty() {
		r.Rule = &l.Triggers
		r.FitKind()
	}
	// An export of 0.1 has nothing but a conversation's metadata to tell it from a note.
	typed := gjson.GetBytes(l.Metadata, "type").Str
	if l.Kind == record.Session || typed == record.SummaryType || typed == record.TurnType {
		r.Kind = record.Session
	}
	if metadata := gjson.ParseBytes(l.Metadata); metadata.Type != gjson.Null && !metadata.IsObject() {
		r.Metadata = []byte(`{"value":` + metadata.Raw + "}")
	}
	if l.Project != nil {
		r.Project = *l.Project
	}
	r.Lift()
	return Item{Record: r, Placed: l.Project != nil, Undated: l.Undated}, nil
}

// Line returns r as a line of JSON Lines. A record of a project's store names no project, and takes the importer's.
func Line(r *record.Record, inProjectStore bool) string {
	l := line{
		Topic:           r.Topic,
		Created:         r.Created,
		Author:          r.Author,
		Pinned:          r.Pinned,
		Merged:          r.Merged,
		SourceQuestions: r.SourceQuestions,
		Files:           r.Files,
		Metadata:        r.Public().Metadata,
		Undated:         r.Created == "",
	}
	alone := r.Attrs
	alone.FirstID = "" // its ids mean nothing elsewhere
	alone.DerivedFrom = nil
	alone.Rule = nil
	l.Others = map[string]json.RawMessage{}
	for key, value := range alone.OtherKeys() {
		l.Others[key] = json.RawMessage(value)
	}
	if r.Kind == record.QA {
		l.Question, l.Answer = r.Question, &r.Text
	} else {
		l.Text = r.Text
	}
	if r.Kind == record.Session {
		l.Kind = r.Kind
	}
	if r.Rule != nil {
		l.Kind = record.Rule
		l.Triggers = *r.Rule
	}
	if !inProjectStore || r.Project != "" {
		l.Project = &r.Project
	}
	return text.JSON(l, "")
}
