package workspace

import (
	"slices"

	"memorize/internal/record"
	"memorize/internal/view"
	"memorize/store"
)

// Item returns a row as the caller sees it, but without its marks.
func (w *Workspace) Item(row Row) *view.Item {
	return &view.Item{
		Record:   row.Record,
		Store:    slices.Index(w.Stores, row.Store),
		In:       w.View(row.Store).Sharing(),
		Foreign:  w.Caller.Foreign(w.View(row.Store), row.Project),
		NoBranch: !row.Present,
	}
}

// IsOurs reports whether a row is the caller's project's, or global.
func (w *Workspace) IsOurs(row Row) bool {
	return w.Caller.Foreign(w.View(row.Store), row.Project) == ""
}

// Mark says which items are muted, disputed or stale. It judges only this project's as stale: no other's files are at hand.
func (w *Workspace) Mark(items ...*view.Item) error {
	muted, err := w.Muted()
	if err != nil {
		return err
	}
	for _, it := range items {
		it.Muted = muted[it.Conversation()]
		it.Disputed = nil
		if it.Foreign == "" && !it.IsGlobal() {
			it.Gone = w.Removed()
		}
		if it.Foreign == "" && !w.Caller.Remote && (len(it.Files) > 0 || it.IsImported()) {
			it.Stale = w.Checker().Stale(&it.Record)
		}
		if !it.NoBranch {
			it.Disputed, err = w.Stores[it.Store].DB.Disputing(&it.Record)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Mutes returns the caller's. In their own home folder that is all, whatever their user id was at the time.
func (w *Workspace) Mutes() ([]store.Mute, error) {
	all, err := w.Personal().DB.Mutes()
	isAlone := w.View(w.Personal()).AtHome && !w.Caller.Remote
	return slices.DeleteFunc(all, func(m store.Mute) bool { return m.User != w.Caller.User && !isAlone }), err
}

// MutedBy returns the ids that a mute stands for today. A turn's is its conversation's.
func (w *Workspace) MutedBy(m store.Mute) ([]string, error) {
	if turn, err := w.Personal().DB.Get(m.ID); err == nil && turn != nil && turn.Kind == record.Session {
		return []string{turn.Conversation()}, nil
	}
	return w.Successors(m.ID)
}

// Muted returns the ids of the caller's muted records and conversations. Look a turn up by its Conversation.
func (w *Workspace) Muted() (map[string]bool, error) {
	if w.muted != nil {
		return w.muted, nil
	}
	mutes, err := w.Mutes()
	if err != nil {
		return nil, err
	}
	muted := map[string]bool{}
	for _, m := range mutes {
		ids, err := w.MutedBy(m)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			muted[id] = true
		}
	}
	w.muted = muted
	return muted, nil
}

// Author returns the name for the caller's records and changes. Conversations go by Caller.User, which says whose they are.
func (w *Workspace) Author() string {
	if w.Caller.Remote || w.Caller.User != w.Config.User {
		return w.Caller.User
	}
	return w.Config.Author()
}

// ConversationID returns the id that a client's conversation has for the caller.
func (w *Workspace) ConversationID(client, session string) string {
	id := record.SessionID(client, session)
	if w.Caller.Remote {
		return record.Hash(id, w.Caller.User) // so that one user cannot replace another's
	}
	return id
}
