// Package edit has every change that a user or an agent makes to records, and the history that takes one back.
package edit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"memorize/embed"
	"memorize/internal/clean"
	"memorize/internal/privacy"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/text"
	"memorize/internal/workspace"
	"memorize/store"
)

const maxSimilar = 3

// Draft is a record to be stored: a pair if it has a Question, else a rule or a note.
type Draft struct {
	Question, Text, Topic string
	Scope                 string // "project", which is the default, "personal" or "global"
	Private               bool   `json:"-"` // it is this project's, but stays out of its store
	Pinned                bool
	Metadata              json.RawMessage
	Files                 []string
	RuleEdit
	Replaces string // the id of the record that it corrects
}

// Saved is the outcome of a write.
type Saved struct {
	Status    string    `json:"status"`
	ID        string    `json:"id"`
	Topic     string    `json:"topic"`
	Replaced  string    `json:"replaced,omitempty"`
	Duplicate bool      `json:"duplicate,omitempty"` // the same text was there already
	Redacted  []string  `json:"redacted,omitempty"`
	Similar   []Similar `json:"similar,omitzero"`
	MergeHint string    `json:"merge_hint,omitempty"`
	Notice    string    `json:"notice,omitempty"` // for the front end to fill in
}

// Similar is a close record, which the new one may repeat or contradict.
type Similar struct {
	ID         string   `json:"id"`
	Question   string   `json:"question,omitempty"`
	Text       string   `json:"text"`
	Similarity float64  `json:"similarity"`
	Disputed   []string `json:"disputed,omitempty"`
}

// Add stores a record. Only identical text is a duplicate.
func Add(w *workspace.Workspace, d Draft) (Saved, error) {
	r, err := recordOf(w, d)
	if err != nil {
		return Saved{}, err
	}
	// The vectors and the topic must be those of the text as it will be stored.
	redacted, err := clean.Screened(&r, privacy.Screen(w.Config))
	if err != nil {
		return Saved{}, err
	}
	place, err := w.Place(d.Scope)
	if err != nil {
		return Saved{}, err
	}
	if d.Private && place.Store.InProject {
		place = w.Private()
	}
	var replaced []workspace.Row
	if d.Replaces != "" {
		replaced, err = toReplace(w, d.Replaces)
		if err != nil {
			return Saved{}, fmt.Errorf("replaces: %w", err)
		}
		if d.Scope == "" {
			place = replaced[0].Place()
		}
		takeOver(w, &r, d, replaced[0], place)
	}
	if err := checkLength(&r); err != nil {
		return Saved{}, err
	}
	r.Project = place.Project
	saved, err := put(w, place.Store, r, replaced)
	saved.Redacted = redacted
	return saved, err
}

func recordOf(w *workspace.Workspace, d Draft) (r record.Record, err error) {
	r = record.Record{
		Kind:     record.Note,
		Question: text.Tidy(d.Question),
		Text:     text.Tidy(d.Text),
		Topic:    cmp.Or(text.OneLine(d.Topic), record.DefaultTopic),
		Attrs: record.Attrs{
			Created:  record.Stamp(time.Now()),
			Author:   w.Author(),
			Pinned:   d.Pinned,
			Metadata: d.Metadata,
		},
	}
	required := []string{"text", r.Text}
	if d.Question != "" {
		r.Kind = record.QA
		required = []string{"question", r.Question, "answer", r.Text}
	}
	if err := clean.Required(required...); err != nil {
		return r, err
	}
	if err := d.apply(&r); err != nil {
		return r, err
	}
	cited, err := citations(w, d.Files)
	r.Cite(cited)
	return r, err
}

func toReplace(w *workspace.Workspace, id string) ([]workspace.Row, error) {
	rows, err := w.Current(workspace.Ref{ID: id})
	switch {
	case err != nil:
		return nil, err
	case !rows[0].Kind.Traits().Shareable:
		return nil, errors.New("a conversation cannot be replaced; store the correction by itself")
	case !w.IsOurs(rows[0]):
		return nil, fmt.Errorf("%s belongs to %s; correct it there, or store this by itself", rows[0].ID, rows[0].Project)
	}
	return rows, nil
}

// takeOver makes r the successor of old, whose topic, pin and sound citations it has unless d gives its own.
func takeOver(w *workspace.Workspace, r *record.Record, d Draft, old workspace.Row, place workspace.Place) {
	if old.Kind == record.Knowledge && r.Rule == nil && place.Store == old.Store { // or the pairs behind it would come out again
		r.SourceQuestions = old.SourceQuestions
		if r.Question != "" {
			r.SourceQuestions = record.Union(r.SourceQuestions, []string{r.Question})
		}
		r.Kind = record.Knowledge
		r.Sources = old.Sources
		r.Question = ""
	}
	isUnruled := d.IsRule != nil && !*d.IsRule
	if !isUnruled && (r.Rule == nil || r.Rule.IsEmpty()) {
		r.Rule = r.Rule.With(old.Rule)
	}
	r.FitKind()
	if d.Files == nil {
		r.Cite(w.Checker().Sound(&old.Record))
	}
	if strings.TrimSpace(d.Topic) == "" {
		r.Topic = old.Topic
	}
	r.Pinned = r.Pinned || old.Pinned
	r.Succeed(&old.Record)
}

// put writes r with its vectors, and removes the rows that it replaces.
func put(w *workspace.Workspace, s *replica.Store, r record.Record, replaced []workspace.Row) (Saved, error) {
	w.EmbedLater() // r has its own vectors, and must not wait for others'
	loaded, passages, err := vectorsOf(w, s, &r)
	if err != nil {
		return Saved{}, err
	}
	topic, learned, err := resolveTopic(w, loaded, r.Topic)
	if err != nil {
		return Saved{}, err
	}
	r.Topic = topic
	r.ID = r.TrueID()
	saved := Saved{Status: "stored", ID: r.ID, Topic: r.Topic}
	what := workspace.Write{Action: "add", Stores: []*replica.Store{s}}
	if replaced != nil {
		what.Action = "edit"
		what.Rows = slices.DeleteFunc(replaced, func(row workspace.Row) bool { return row.Store == s && row.ID == r.ID })
	}
	if r.Replaces == r.ID {
		r.Replaces = ""
		r.FirstID = ""
	}
	saved.Replaced = r.Replaces

	// The search for close records runs while the commit waits for the disk.
	var search errgroup.Group
	asked := r
	search.Go(func() (err error) {
		saved.Similar, saved.MergeHint, err = findSimilar(w, s, &asked, loaded, passages)
		return err
	})
	err = w.Write(what, func(changes workspace.Changes) error {
		out, err := changes[s].Put(&r, replica.Stated)
		if err != nil {
			return err
		}
		saved.Duplicate = out.WasLive
		if loaded != nil {
			changes[s].SetPassages(loaded.ID, &r, passages)
			setTopicVectors(changes[s].Tx, loaded, learned)
		}
		return changes.Each(what.Rows, remove)
	})
	keepTopicVectors(w, s, loaded, learned)
	if failure := search.Wait(); failure != nil && err == nil {
		w.Tell("stored, but the search for similar records failed: " + failure.Error())
	}
	return saved, err
}

// vectorsOf returns no model, and tells the caller, if r has to go without vectors for now.
func vectorsOf(w *workspace.Workspace, s *replica.Store, r *record.Record) (*embed.Model, []store.Passage, error) {
	loaded, passages, err := w.Index.Passages(w.Ctx, s, r)
	switch {
	case w.Ctx.Err() != nil:
		return nil, nil, w.Ctx.Err()
	case store.Suspect(err):
		return nil, nil, err
	case err != nil:
		w.Tell("stored for keyword search alone, until there is a model: " + err.Error())
		return nil, nil, nil //nolint:nilerr // a record is worth more than its vectors
	case slices.ContainsFunc(passages, func(p store.Passage) bool { return p.Vector.Source == record.Waiting }):
		w.Tell(w.Index.WhyWaiting())
	}
	return loaded, passages, nil
}
