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
	"memorize/internal/memory"
	"memorize/internal/recall"
)

//go:embed page
var page embed.FS

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Handler returns the path to open too. That carries a token, without which
// neither another page nor another user of this machine can reach the records.
func Handler(m *memory.Memory) (handler http.Handler, path string) {
	token := rand.Text()
	static, _ := fs.Sub(page, "page") // it is embedded
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(static))
	mux.Handle("POST /api/", api.Guard(token, routes(m)))
	withPolicy := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Referrer-Policy", "no-referrer")
		mux.ServeHTTP(w, r)
	})
	return api.Guard("", withPolicy), "/#" + token
}

// A request has what any route may need.
type request struct {
	ID    string
	In    recall.Sharing // the store that ID is of
	IDs   []string
	Query string

	Topic, Kind, Project string
	Store                recall.Sharing // to filter by, or to move to
	Cursor, Through      string
	Limit                int

	First, On bool
	Draft     memory.Draft
	Edit      memory.Edit
	Change    int64 `json:",string"`
	Key       string
	Unsaved   json.RawMessage
}

type route func(context.Context, *memory.Memory, request) (any, error)

func routes(m *memory.Memory) http.Handler {
	mux := http.NewServeMux()
	for name, fn := range map[string]route{
		"setting":  setting,
		"overview": overview,
		"list":     list,
		"get":      get,
		"explain":  explain,
		"review":   review,
		"activity": activity,
		"latest":   latest,
		"drafts":   drafts,
		"draft":    keepDraft,
		"mute":     mute,
		"add":      changing(add),
		"update":   changing(update),
		"confirm":  changing(confirm),
		"delete":   changing(remove),
		"restore":  changing(restore),
		"move":     changing(move),
		"keep":     changing(keep),
		"combine":  changing(combine),
		"undo":     changing(undo),
	} {
		mux.Handle("/api/"+name, api.Post(func(req *http.Request, r request) (any, error) {
			return fn(req.Context(), m.Apart(r.In), r)
		}))
	}
	return mux
}

func setting(ctx context.Context, m *memory.Memory, _ request) (any, error) { return m.Setting(ctx) }

func overview(ctx context.Context, m *memory.Memory, _ request) (any, error) { return m.Overview(ctx) }

func explain(ctx context.Context, m *memory.Memory, r request) (any, error) {
	return m.Explain(ctx, r.Query, r.First)
}

func mute(ctx context.Context, m *memory.Memory, r request) (any, error) {
	return m.Mute(ctx, r.On, r.ID)
}

const deliveries = 100

func activity(ctx context.Context, m *memory.Memory, r request) (any, error) {
	limit := max(r.Limit, deliveries)
	log, err := m.Log(ctx, "", "", limit+1)
	if err != nil {
		return nil, err
	}
	weeks, err := m.Weeks(ctx)
	return map[string]any{"log": log[:min(len(log), limit)], "more": len(log) > limit, "weeks": weeks}, err
}
