// Package usage notes what agents are given, counts it, and keeps muted records from them.
package usage

import (
	"context"
	"slices"
	"strings"
	"time"

	"memorize/internal/record"
	"memorize/internal/text"
	"memorize/internal/workspace"
	"memorize/store"
)

// Injected is the How of what an agent got without asking.
const Injected = "injected"

// Held is the How of a rule that has held up a command.
const Held = store.Held

// Recipient is who is given records.
type Recipient struct{ Client, Session string }

// Delivery is one injection, or one tool's reply.
type Delivery struct {
	Time    time.Time `json:"time"`
	How     string    `json:"how"`
	Client  string    `json:"client,omitempty"`
	Session string    `json:"session_id,omitempty"`
	// Title is that of the conversation, if it was captured.
	Title   string  `json:"conversation_title,omitempty"`
	Bytes   int     `json:"bytes"`
	Records []Given `json:"records"`
}

// Given is a record in a Delivery.
type Given struct {
	ID    string `json:"id"`
	Now   string `json:"now,omitempty"` // its id today, if it has been edited
	Title string `json:"title"`
	Why   string `json:"why,omitempty"`
	Bytes int    `json:"bytes"`
	Muted bool   `json:"muted,omitempty"`
	Turn  bool   `json:"turn,omitempty"` // it is one, and shares its conversation's mute
}

// drainPatience keeps an agent from waiting long for another process's write.
const drainPatience = 200 * time.Millisecond

// Gave notes that an agent was given records, of which the ID, Why and Bytes count. how is Injected or a tool's name.
func Gave(w *workspace.Workspace, to Recipient, how string, given []Given) {
	if len(given) == 0 {
		return
	}
	var uses []store.Use
	now := time.Now().UnixMicro()
	for _, g := range given {
		uses = append(uses, store.Use{
			At:      now,
			Client:  text.Clip(to.Client, 40),
			Session: text.Clip(to.Session, 100),
			How:     how,
			ID:      g.ID,
			Why:     g.Why,
			Bytes:   g.Bytes,
		})
	}
	w.Spool().Add(uses)
	if w.Spool().IsFull() && !w.Personal().ReadOnly() {
		ctx, cancel := context.WithTimeout(w.Ctx, drainPatience)
		defer cancel()
		_ = w.Spool().Drain(ctx, w.Personal().DB) // the uses wait for the next call
	}
}

func uses(w *workspace.Workspace) ([]store.Use, error) {
	if err := w.TakeUses(); err != nil {
		return nil, err
	}
	return w.Personal().DB.Uses()
}

// Log returns the latest deliveries: all, those of one record and its other versions, or those to one conversation.
func Log(w *workspace.Workspace, ref workspace.Ref, session string, limit int) ([]Delivery, error) {
	versions, err := w.Versions(ref)
	if err != nil {
		return nil, err
	}
	ids := workspace.IDs(versions)
	logged, err := uses(w)
	if err != nil {
		return nil, err
	}
	all := []Delivery{}
	for _, u := range logged {
		if ids != nil && !slices.Contains(ids, u.ID) || !strings.HasPrefix(u.Session, session) {
			continue
		}
		at := time.UnixMicro(u.At).UTC()
		if len(all) == 0 || !all[len(all)-1].Time.Equal(at) {
			if len(all) == limit {
				break
			}
			title := titleOf(w, record.SessionID(u.Client, u.Session))
			all = append(all, Delivery{Time: at, How: u.How, Client: u.Client, Session: u.Session, Title: title})
		}
		if err := all[len(all)-1].add(w, u); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (d *Delivery) add(w *workspace.Workspace, u store.Use) error {
	now, err := w.MutedBy(store.Mute{ID: u.ID})
	if err != nil {
		return err
	}
	muted, err := w.Muted()
	given := Given{ID: u.ID, Title: titleOf(w, u.ID), Why: u.Why, Bytes: u.Bytes}
	given.Muted = len(now) > 0 && muted[now[0]]
	if row, _ := w.Personal().DB.Get(u.ID); row != nil { // MutedBy has met any error
		given.Turn = row.Kind == record.Session
	}
	if successors, _ := w.Successors(u.ID); len(successors) > 0 && successors[0] != u.ID { // MutedBy has met any error
		given.Now = successors[0]
	}
	d.Bytes += u.Bytes
	d.Records = append(d.Records, given)
	return err
}

// titleOf is "" for what the stores no longer have.
func titleOf(w *workspace.Workspace, id string) string {
	rows, err := w.Turns(id)
	if err != nil || len(rows) == 0 {
		rows, _ = w.Stored(id)
	}
	switch {
	case len(rows) == 0:
		return ""
	case rows[0].Kind == record.Session:
		return record.GistOf(&rows[0].Record).Title
	}
	return rows[0].Title()
}
