package learn

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"memorize/internal/clean"
	"memorize/internal/privacy"
	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/text"
	"memorize/internal/workspace"
	"memorize/store"
)

// Lesson is what one reply has brought.
type Lesson struct {
	Conversation string `json:"conversation,omitempty"`
	record.Gist
	Records  []record.Record `json:"records"`
	Replaced []string        `json:"replaced,omitempty"`
	// Dropped says for each other entry of the reply why it was not kept.
	Dropped []string `json:"dropped,omitempty"`
}

// A draft is a record that has passed every check, with those that it takes the place of.
type draft struct {
	record.Record
	replaced []workspace.Row
}

// keep stores what can be trusted of a reply, and marks the request's turns, in one write.
func keep(w *workspace.Workspace, r request, reply string) (lesson Lesson, err error) {
	object, err := objectIn(reply)
	if err != nil {
		return lesson, err
	}
	lesson.Records = []record.Record{}
	if !r.isHabits {
		screen := privacy.ScreenForTurns(w.Config)
		gist := gistIn(object)
		lesson.Conversation = r.turns[0].Conversation()
		lesson.Title = text.Clip(hidden(screen, gist.Title), maxTitle)
		lesson.Outcome = text.Clip(hidden(screen, gist.Outcome), maxOutcome)
		if lesson.Title == "" {
			return lesson, Useless{"the reply has no title", reply}
		}
	}
	drafts, err := r.draftsIn(w, object, &lesson)
	if err != nil {
		return lesson, err
	}
	return lesson, r.write(w, drafts, &lesson)
}

func (r request) draftsIn(w *workspace.Workspace, reply gjson.Result, lesson *Lesson) (drafts []draft, err error) {
	known, err := r.known(w)
	if err != nil {
		return nil, err
	}
	entries := reply.Get("records").Array()
	entries = entries[:min(len(entries), maxRecords)]
	untrusted := 0
	for _, entry := range entries {
		learned, err := r.recordOf(entry)
		learned.Project = w.Private().Project
		learned.Author = w.Author()
		if err == nil {
			_, err = clean.Screened(&learned, privacy.ScreenForTurns(w.Config))
		}
		if err != nil {
			untrusted++
			lesson.Dropped = append(lesson.Dropped, err.Error())
			continue
		}
		d, err := draftOf(w, learned, stringsAt(entry, "replaces"))
		switch {
		case errors.Is(err, errOutdated):
			lesson.Dropped = append(lesson.Dropped, err.Error())
		case err != nil:
			return nil, err
		case known.repeats(&d.Record, slices.Concat(workspace.IDs(d.replaced), d.Learned.Corrects)):
			lesson.Dropped = append(lesson.Dropped, "it is stored already, or was turned down")
		default:
			drafts = append(drafts, d)
			known.add(&d.Record, false)
		}
	}
	if untrusted > 0 && untrusted == len(entries) {
		return nil, Useless{Why: "no record of the reply can be kept, since " + lesson.Dropped[0]}
	}
	return drafts, nil
}

var errOutdated = errors.New("it would overturn a later record")

// draftOf lets a record take the place only of others that a model has made, and that the user has not touched.
func draftOf(w *workspace.Workspace, r record.Record, replaces []string) (d draft, err error) {
	d.Record = r
	for _, id := range replaces {
		rows, err := w.Stored(strings.ToLower(id))
		if err != nil {
			return d, err
		}
		rows = workspace.Live(rows)
		if len(id) < 8 || len(rows) == 0 || !w.IsOurs(rows[0]) || !rows[0].Kind.Traits().Shareable || rows[0].ID == r.ID {
			continue
		}
		old := rows[0]
		withheld, err := isWithheld(w, w.Item(old))
		isUsers := !old.IsLearned() || old.Learned.Confirmed || old.Pinned || old.EditedAt != "" || old.Merged
		switch {
		case err != nil:
			return d, err
		case withheld:
		case old.When().After(r.When()):
			return d, errOutdated
		case isUsers || old.Place() != w.Private() || old.Kind != r.Kind:
			d.Learned.Corrects = record.Union(d.Learned.Corrects, []string{old.ID})
		default:
			d.replaced = append(d.replaced, old)
			d.Learned.Turns = record.Union(d.Learned.Turns, old.Learned.Turns)
			d.Learned.Corrects = record.Union(d.Learned.Corrects, old.Learned.Corrects)
		}
	}
	return d, nil
}

// write fails if a turn has changed or gone since the request was made, so that a purge leaves nothing to be stored after it.
func (r request) write(w *workspace.Workspace, drafts []draft, lesson *Lesson) error {
	s := w.Personal()
	action := "learn"
	if r.isAuto {
		action = store.AutoLearn
	}
	return w.WriteTo(s, action, func(change *replica.Change) error {
		for i, sent := range r.turns {
			isQuoted := slices.ContainsFunc(drafts, func(d draft) bool { return d.Learned.Turns[0] == sent.ID })
			if r.isHabits && !isQuoted {
				continue
			}
			now, err := change.Get(sent.ID)
			if err != nil {
				return err
			}
			if now == nil || !now.Live || now.Origin.Rewound || !strings.HasPrefix(now.Text, sent.Text) {
				return Useless{Why: "the conversation has changed meanwhile"}
			}
			if r.isHabits || now.Text != sent.Text { // it has grown, and goes on waiting
				continue
			}
			var gist record.Gist
			if i == len(r.turns)-1 {
				gist = lesson.Gist
			}
			if err := change.MarkLearned(&now.Record, gist); err != nil {
				return err
			}
		}
		for _, d := range drafts {
			if err := d.put(change, lesson); err != nil {
				return err
			}
		}
		if r.isHabits {
			return nil
		}
		return change.LogTurns()
	})
}

func (d draft) put(change *replica.Change, lesson *Lesson) error {
	// Two entries may name one record, and two successors would be a dispute.
	d.replaced = slices.DeleteFunc(d.replaced, func(old workspace.Row) bool { return slices.Contains(lesson.Replaced, old.ID) })
	if len(d.replaced) > 0 {
		d.Succeed(&d.replaced[0].Record)
	}
	d.Rev = 1
	out, err := change.Put(&d.Record, replica.Imported) // so that it does not undo a deletion
	if err != nil {
		return err
	}
	if !out.Changed {
		lesson.Dropped = append(lesson.Dropped, "it is stored already, or was deleted")
		return nil
	}
	lesson.Records = append(lesson.Records, d.Public())
	for _, old := range d.replaced {
		lesson.Replaced = append(lesson.Replaced, old.ID)
		if err := change.Delete(old.ID, record.Edited); err != nil {
			return err
		}
	}
	return nil
}
