// Package ui serves the page of `memorize ui`. Its routes are for that page alone.
package ui

import (
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"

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
	Store                view.Sharing // to filter by, or to move to
	Cursor, Through      string
	Limit                int

	First, On bool
	Draft     edit.Draft
	Edit      edit.Edit
	Reason    review.Reason
	Choice    review.Choice
	Change    int64 `json:",string"`

	Key     string
	Unsaved json.RawMessage
}

func routes(pool *workspace.Pool) http.Handler {
	mux := http.NewServeMux()
	for name, fn := range map[string]func(*workspace.Workspace, request) (any, error){
		"setting":  setting,
		"overview": overview,
		"list":     list,
		"get":      get,
		"explain":  explain,
		"review":   reviewQueue,
		"activity": activity,
		"latest":   latest,
		"drafts":   drafts,
		"draft":    keepDraft,
		"mute":     mute,
	} {
		mux.Handle("/api/"+name, api.Post(func(req *http.Request, r request) (any, error) {
			out, _, err := workspace.Call(req.Context(), pool, view.Caller{}, fn, r)
			return out, err
		}))
	}
	for name, fn := range changes {
		mux.Handle("/api/"+name, api.Post(func(req *http.Request, r request) (any, error) {
			return fn.run(context.WithoutCancel(req.Context()), pool, r) // a reload must not stop it
		}))
	}
	return mux
}

// setting says where the page is. As every call does, it also takes in what git has changed.
func setting(w *workspace.Workspace, _ request) (any, error) {
	snapshot := "" // the team's file, from the project's root
	if w.Stores[0].InProject {
		snapshot, _ = w.Config.Project.Rel(w.Stores[0].Snapshot) // it is inside
	}
	// The stamp changes whenever a store does, or an agent is given something.
	stamps := []string{files.Stamp(string(w.Spool()))}
	for _, s := range w.Stores {
		stamps = append(stamps, files.Stamp(s.Working()), files.Stamp(s.Working()+"-wal"))
	}
	return map[string]any{
		"project":      w.Here()[0],
		"snapshot":     snapshot,
		"has_personal": !w.Personal().InProject,
		"stamp":        record.Hash(stamps...),
	}, nil
}

func overview(w *workspace.Workspace, _ request) (any, error) {
	cells, err := browse.Tally(w)
	return browse.OverviewOf(cells), err
}

func explain(w *workspace.Workspace, r request) (any, error) {
	out, err := inject.Explain(w, r.Query, r.First)
	out.Notice = w.Notice()
	return out, err
}

func mute(w *workspace.Workspace, r request) (any, error) {
	return usage.Mute(w, []workspace.Ref{r.Ref}, r.On)
}

const deliveries = 100

func activity(w *workspace.Workspace, r request) (any, error) {
	limit := max(r.Limit, deliveries)
	log, err := usage.Log(w, workspace.Ref{}, "", limit+1)
	if err != nil {
		return nil, err
	}
	weeks, err := usage.Weeks(w)
	return map[string]any{"log": log[:min(len(log), limit)], "more": len(log) > limit, "weeks": weeks}, err
}
