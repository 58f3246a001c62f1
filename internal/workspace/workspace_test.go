package workspace_test

import (
	"context"
	"errors"
	"testing"

	"memorize/internal/record"
	"memorize/internal/replica"
	"memorize/internal/view"
	"memorize/internal/workspace"
	"memorize/internal/workspace/workspacetest"
)

func note(text string) *record.Record { return &record.Record{Kind: record.Note, Text: text} }

func TestAWriteChangesAllItsStoresOrNone(t *testing.T) {
	s := workspacetest.New(t)
	write := func(last string) error {
		return s.Try(func(w *workspace.Workspace) error {
			return w.Write(workspace.Write{Action: "add", Stores: w.Stores}, func(changes workspace.Changes) error {
				_, first := changes[w.Stores[0]].Put(note("shared"), replica.Stated)
				_, second := changes[w.Personal()].Put(note(last), replica.Stated)
				return errors.Join(first, second)
			})
		})
	}
	if write("\xff") == nil {
		t.Error("it took text that is not UTF-8")
	}
	s.Holds()
	if err := write("personal"); err != nil {
		t.Error(err)
	}
	s.Holds("shared", "personal")
}

func TestARowIsCheckedInsideTheWrite(t *testing.T) {
	s := workspacetest.New(t)
	r := note("text")
	put := func() error {
		return s.Try(func(w *workspace.Workspace) error {
			return w.WriteTo(w.Personal(), "add", func(change *replica.Change) error {
				_, err := change.Put(r, replica.Stated)
				return err
			})
		})
	}
	err := errors.Join(put(), s.Try(func(w *workspace.Workspace) error {
		rows, err := w.Current(workspace.Ref{ID: r.ID, Seen: r.Seen()})
		r.Pinned = true // by another call, after this one has looked
		return errors.Join(err, put(), w.WriteEach("delete", rows, func(change *replica.Change, row workspace.Row) error {
			return change.Delete(row.ID, record.Forgotten)
		}))
	}))
	if changed, ok := errors.AsType[workspace.Changed](err); !ok || !changed.Now.Pinned {
		t.Errorf("the error is %v", err)
	}
	s.Holds("text")
}

func TestNoticesReachOnlyTheirCaller(t *testing.T) {
	s := workspacetest.New(t) // its snapshot has no database, which is news
	notice := func(caller view.Caller, own string) (said string) {
		s.Caller = caller
		_ = s.Try(func(w *workspace.Workspace) error {
			w.Tell(own)
			said = w.Notice()
			return nil
		})
		return said
	}
	_ = s.Try(func(w *workspace.Workspace) error {
		w.Tell("for a call whose reply has no notice")
		return nil
	})
	for _, user := range []string{"first", "second"} {
		if got := notice(view.Caller{User: user, Remote: true}, "for "+user); got != "for "+user {
			t.Errorf("%s is told %q", user, got)
		}
	}
}

func TestACancelledCallWritesNothing(t *testing.T) {
	s := workspacetest.New(t)
	s.Holds()
	ctx, cancel := context.WithCancel(t.Context())
	_, err := s.Do(ctx, view.Caller{}, func(w *workspace.Workspace) error {
		return w.WriteTo(w.Personal(), "add", func(change *replica.Change) error {
			defer cancel()
			_, err := change.Put(note("late"), replica.Stated)
			return err
		})
	})
	if !errors.Is(err, context.Canceled) || !errors.As(err, new(workspace.Failure)) {
		t.Errorf("the error is %v", err)
	}
	s.Holds()
}
