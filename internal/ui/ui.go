// Package ui serves the page of `memorize ui`.
package ui

import (
	"cmp"
	"context"
	"crypto/rand"
	"embed"
	"io/fs"
	"net/http"
	"strings"

	"memorize/internal/api"
	"memorize/internal/memory"
	"memorize/internal/recall"
	"memorize/internal/text"
)

//go:embed page
var page embed.FS

const (
	pageSize = 50
	policy   = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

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

type request struct {
	ID, Query, Topic, Kind, Project, Cursor string
	First                                   bool
	Draft                                   memory.Draft
	Edit                                    memory.Edit
}

func routes(m *memory.Memory) http.Handler {
	mux := http.NewServeMux()
	for name, fn := range map[string]func(context.Context, request) (any, error){
		"overview": func(ctx context.Context, _ request) (any, error) { return m.Overview(ctx) },
		"list":     func(ctx context.Context, r request) (any, error) { return list(ctx, m, r) },
		"get":      func(ctx context.Context, r request) (any, error) { return get(ctx, m, r.ID) },
		"explain":  func(ctx context.Context, r request) (any, error) { return m.Explain(ctx, r.Query, r.First) },
		"add":      func(ctx context.Context, r request) (any, error) { return m.Add(ctx, r.Draft) },
		"update":   func(ctx context.Context, r request) (any, error) { return m.Update(ctx, r.ID, r.Edit) },
		"confirm":  func(ctx context.Context, r request) (any, error) { return m.Confirm(ctx, r.ID) },
		"delete":   func(ctx context.Context, r request) (any, error) { return m.Delete(ctx, r.ID) },
		"undo":     func(ctx context.Context, r request) (any, error) { return m.Undo(ctx, r.ID) },
	} {
		mux.Handle("/api/"+name, api.Post(func(req *http.Request, r request) (any, error) {
			return fn(req.Context(), r)
		}))
	}
	return mux
}

type row struct {
	ID      string `json:"id"`
	Kind    string `json:"kind"`
	Topic   string `json:"topic"`
	Date    string `json:"date"`
	Title   string `json:"title"`
	Excerpt string `json:"excerpt"`
	memory.Marks
}

var unmarked = strings.NewReplacer("`", "", "**", "")

func rowOf(h *recall.Hit) row {
	return row{
		ID:      h.ID,
		Kind:    string(h.Kind),
		Topic:   h.Topic,
		Date:    h.Date(),
		Title:   text.Clip(text.OneLine(cmp.Or(h.Title, h.Question)), 200),
		Excerpt: unmarked.Replace(text.OneLine(h.Excerpt(260))),
		Marks:   memory.MarksOf(h),
	}
}

func list(ctx context.Context, m *memory.Memory, r request) (any, error) {
	kinds, err := memory.ParseKind(r.Kind)
	if err != nil {
		return nil, err
	}
	filter := recall.Filter{Kinds: kinds, Project: r.Project}
	filter.Topic = r.Topic
	var found memory.Found
	next := ""
	if strings.TrimSpace(r.Query) == "" {
		found.Hits, next, err = m.List(ctx, memory.Listing{Filter: filter, Limit: pageSize, Cursor: r.Cursor})
	} else {
		found, err = m.Search(ctx, memory.Search{Filter: filter, Text: r.Query, Limit: pageSize / 2})
	}
	if err != nil {
		return nil, err
	}
	rows := []row{}
	for _, h := range found.Hits {
		rows = append(rows, rowOf(h))
	}
	return map[string]any{"rows": rows, "next": next, "notice": m.Notice(found.Notice)}, nil
}

func get(ctx context.Context, m *memory.Memory, id string) (any, error) {
	h, err := m.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	sources := []row{}
	for _, id := range h.Sources {
		source, err := m.Get(ctx, id)
		if err != nil {
			continue // it may have been deleted
		}
		sources = append(sources, rowOf(source))
	}
	where := cmp.Or(h.Project, "all projects")
	if h.Shared {
		where = "this project, shared through git"
	}
	history, err := m.History(ctx, h.ID, 20)
	if err != nil {
		return nil, err
	}
	return map[string]any{
		"record":  memory.WholeOf(h),
		"html":    render(memory.Transcript(h)),
		"where":   where,
		"sources": sources,
		"history": history,
	}, nil
}
