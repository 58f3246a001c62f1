// Package ui serves the page of `memorize ui`. Its routes are for that page alone.
package ui

import (
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"strings"

	"memorize/internal/api"
	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/edit"
	"memorize/internal/usecase/inject"
	"memorize/internal/usecase/review"
	"memorize/internal/usecase/usage"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

//go:embed page
var page embed.FS

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Handler returns the path to open too. That carries a token, without which
// neither another page nor another user of this machine can reach the records.
func Handler(pool *workspace.Pool) (handler http.Handler, path string) {
	token := rand.Text()
	static, _ := fs.Sub(page, "page") // it is embedded
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(static))
	mux.Handle("POST /api/", api.Guard(token, routes(pool)))
	withPolicy := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Referrer-Policy", "no-referrer")
		mux.ServeHTTP(w, r)
	})
	return api.Guard("", withPolicy), "/#" + token
}

// A request has what any route may need.
type request struct {
	workspace.Ref
	Refs  []workspace.Ref
	Query string

	Topic, Kind, Project string
	Branch, Until        string
	Store                view.Sharing // to filter by, or to move to
	Cursor, Through      string
	Limit                int
	At                   int `json:",string"` // where in a text a search has matched, counted from 1

	First, On bool
	Draft     edit.Draft
	Edit      edit.Edit
	Start     edit.Edit // the lists that the editor began with
	Reason    review.Reason
	Choice    review.Choice
	Code      string // the edit.CodeState that was shown
	Step      string
	Change    int64 `json:",string"`
	Agreed    string

	Key     string
	Unsaved json.RawMessage
}

func routes(pool *workspace.Pool) http.Handler {
	mux := http.NewServeMux()
	for name, fn := range map[string]func(*workspace.Workspace, request) (any, error){
		"setting":  setting,
		"list":     list,
		"get":      get,
		"explain":  explain,
		"review":   reviewQueue,
		"learned":  learned,
		"rules":    rules,
		"timeline": timeline,
		"activity": activity,
		"latest":   latest,
		"drafts":   drafts,
		"draft":    keepDraft,
		"mute":     mute,
	} {
		mux.Handle("/api/"+name, api.Post(func(req *http.Request, r request) (any, error) {
			out, _, err := workspace.Call(req.Context(), pool, view.Caller{}, fn, r)
			return out, forThePage(err)
		}))
	}
	for name, fn := range changes {
		mux.Handle("/api/"+name, api.Post(func(req *http.Request, r request) (any, error) {
			out, err := fn.run(context.WithoutCancel(req.Context()), pool, r) // a reload must not stop it
			return out, forThePage(err)
		}))
	}
	return mux
}

// forThePage words anew the errors that tell an agent or a shell's user what to call.
func forThePage(err error) error {
	switch {
	case errors.As(err, new(workspace.NotFound)):
		return errors.New("no record has that id; it may have been purged, or belong to another project")
	case errors.As(err, new(workspace.Deleted)):
		return errors.New("that record has been deleted")
	case errors.As(err, new(workspace.Changed)):
		return errors.New("the record has changed since, so nothing was done")
	case err != nil && strings.HasPrefix(err.Error(), "the memory_id "):
		return errors.New(strings.Replace(err.Error(), "memory_id", "record", 1))
	}
	return err
}

// setting says where the page is. As every call does, it also takes in what git has changed.
func setting(w *workspace.Workspace, _ request) (any, error) {
	// The stamp changes whenever a store does, or an agent is given something.
	stamps := []string{files.Stamp(string(w.Spool()))}
	for _, s := range w.Stores {
		stamps = append(stamps, files.Stamp(s.Working()), files.Stamp(s.Working()+"-wal"))
	}
	return map[string]any{
		"project":      w.Here()[0],
		"snapshot":     teamFile(w),
		"has_personal": !w.Personal().InProject,
		"stamp":        record.Hash(stamps...),
	}, nil
}

// teamFile is the snapshot's path from the project's root, or "" if the project has no store.
func teamFile(w *workspace.Workspace) string {
	if !w.Stores[0].InProject {
		return ""
	}
	path, _ := w.Config.Project.Rel(w.Stores[0].Snapshot) // it is inside
	return path
}

func explain(w *workspace.Workspace, r request) (any, error) {
	out, err := inject.Explain(w, r.Query, r.First)
	out.Notice = w.Notice()
	return out, err
}

// mute returns what to say.
func mute(w *workspace.Workspace, r request) (any, error) {
	ids, err := usage.Mute(w, []workspace.Ref{r.Ref}, r.On)
	if err != nil {
		return nil, err
	}
	it, err := browse.Get(w, workspace.Ref{ID: ids[0]})
	if err != nil {
		return nil, err
	}
	name := quoted(it.Title())
	if it.Kind == record.Session {
		name = "the whole conversation " + name
	}
	if it.Muted {
		return "Muted " + name + ". A search finds it, but it is not injected for you.", nil
	}
	return "Unmuted " + name + ". It can be injected again.", nil
}
