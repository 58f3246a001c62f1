// Package clean holds what every record must pass before it is written: the limits, redaction, and the private tag.
package clean

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"memorize/internal/record"
	"memorize/internal/secret"
)

const maxTopicRunes = 200

// Refusal says why a record cannot be taken.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// ErrPrivate refuses a record of which nothing is left to store.
const ErrPrivate = Refusal("all of its question or its text is between <private> tags, so it is not stored")

func refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// Record checks r, redacts it, and gives it its id. It returns the kinds of secret that it replaced.
func Record(r *record.Record) ([]string, error) { return Screened(r, secret.Screen{}) }

// Screened is Record, and also hides the private text that a screen has seen elsewhere.
func Screened(r *record.Record, screen secret.Screen) ([]string, error) {
	if err := check(r); err != nil {
		return nil, err
	}
	// Other records may share these.
	r.SourceQuestions = slices.Clone(r.SourceQuestions)
	r.Files = slices.Clone(r.Files)
	r.Origin.Files = slices.Clone(r.Origin.Files)
	r.Learned.Turns = slices.Clone(r.Learned.Turns)
	r.Learned.Corrects = slices.Clone(r.Learned.Corrects)
	r.FitKind()
	if r.Rule != nil {
		own := *r.Rule
		own.Before = slices.Clone(own.Before)
		own.Unless = slices.Clone(own.Unless)
		own.On = slices.Clone(own.On)
		r.Rule = &own
	}
	found := secret.Found{Screen: screen}
	for _, field := range texts(r) {
		if !utf8.ValidString(*field) {
			return nil, refuse("the text is not UTF-8; convert it, or leave out the binary part")
		}
		found.Note(*field)
	}
	given := *r
	for _, field := range texts(r) {
		*field = found.Text(*field)
	}
	if r.Text == "" && given.Text != "" || r.Question == "" && given.Question != "" {
		return nil, ErrPrivate
	}
	if r.Topic == "" && given.Topic != "" {
		r.Topic = record.DefaultTopic
	}
	if len(r.Metadata) > 0 {
		metadata, err := found.JSON("", string(r.Metadata))
		if err != nil {
			return nil, refuse("metadata is not JSON: %v", err)
		}
		r.Metadata = []byte(metadata)
		if compact := strings.Join(strings.Fields(metadata), ""); compact == "null" || compact == "{}" {
			r.Metadata = nil
		}
	}
	unknown := r.Unknown
	r.Unknown = maps.Clone(unknown)
	for key, value := range unknown {
		redacted, err := found.JSON(key, value)
		if err != nil {
			return nil, refuse("%.40q is not JSON: %v", key, err)
		}
		delete(r.Unknown, key)
		r.Unknown[found.Text(key)] = redacted
	}
	if r.Size() > record.MaxBytes {
		return nil, refuse("text: with its secrets replaced, the record is over the limit of 64 KB; split it")
	}
	if r.Kind.Traits().Shareable { // a conversation keeps its id, and a tombstone has nothing else
		r.ID = r.TrueID()
	}
	return found.Kinds, nil
}

func check(r *record.Record) error {
	if size := r.Size(); size > record.MaxBytes {
		field := "text"
		if r.Kind == record.QA {
			field = "question and answer"
		}
		return refuse("%s: the record has %d bytes, and the limit is 64 KB; store a summary, or split it", field, size)
	}
	if utf8.RuneCountInString(r.Topic) > maxTopicRunes {
		return refuse("topic is longer than %d characters; use a short name", maxTopicRunes)
	}
	return nil
}

func texts(r *record.Record) []*string {
	fields := []*string{&r.Topic, &r.Question, &r.Text, &r.Author, &r.EditedBy}
	if r.IsImported() {
		fields = append(fields, &r.From.Tool, &r.From.Path, &r.From.Part, &r.From.SupersededBy)
	}
	if r.Kind == record.Session {
		fields = append(fields, &r.Origin.Client, &r.Origin.Session, &r.Origin.TurnID, &r.Origin.Branch, &r.Origin.Title)
		fields = append(fields, &r.Origin.Gist.Title, &r.Origin.Gist.Outcome)
	}
	lists := [][]string{r.Origin.Files, r.SourceQuestions, r.Learned.Turns, r.Learned.Corrects}
	if r.Rule != nil {
		lists = append(lists, r.Rule.Before, r.Rule.Unless, r.Rule.On)
	}
	for _, list := range lists {
		for i := range list {
			fields = append(fields, &list[i])
		}
	}
	for i := range r.Files {
		fields = append(fields, &r.Files[i].Path)
	}
	return fields
}

// AsStored returns r with the text and the id that it would be stored with, for looking it up.
func AsStored(r record.Record) *record.Record {
	_, _ = Record(&r) // a write reports a refusal
	return &r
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
