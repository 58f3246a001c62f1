package api

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"

	"memorize/internal/record"
	"memorize/internal/remote"
	"memorize/internal/usecase/browse"
	"memorize/internal/usecase/capture"
	"memorize/internal/usecase/edit"
	"memorize/internal/usecase/inject"
	"memorize/internal/view"
	"memorize/internal/workspace"
)

// Routes serves /api/ from a pool.
func Routes(pool *workspace.Pool) *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/recall", func(w http.ResponseWriter, r *http.Request) { list(w, r, pool) })
	mux.Handle("POST /api/recall", Post(func(r *http.Request, p inject.Prompt) (any, error) {
		return inject.Recall(r.Context(), pool, remote.Caller(r.Header), p)
	}))
	mux.Handle("POST /api/tools", Post(func(r *http.Request, t inject.ToolCall) (any, error) {
		return inject.AfterTool(r.Context(), pool, remote.Caller(r.Header), t)
	}))
	mux.Handle("POST /api/rules", Post(func(r *http.Request, c inject.RuleCall) (any, error) {
		return inject.Rules(r.Context(), pool, remote.Caller(r.Header), c)
	}))
	mux.Handle("POST /api/sessions", Post(func(r *http.Request, c capture.Conversation) (any, error) {
		out, _, err := workspace.Call(r.Context(), pool, remote.Caller(r.Header), capture.Keep, c)
		return out, err
	}))
	mux.Handle("POST /api/purge", Post(func(r *http.Request, in remote.IDs) (any, error) {
		ids, _, err := workspace.Call(r.Context(), pool, remote.Caller(r.Header), edit.Purge, workspace.Refs(in.IDs...))
		return remote.IDs{IDs: ids}, err
	}))
	return mux
}

// Forward serves /api/ from a shared server.
func Forward(to *remote.Server) http.Handler {
	target, _ := url.Parse(to.URL) // config has checked it
	mux := http.NewServeMux()
	mux.Handle("/api/", &httputil.ReverseProxy{
		Transport: to,
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(target) },
	})
	return mux
}

type item struct {
	Type     string  `json:"type"`
	Question string  `json:"question,omitempty"`
	Answer   string  `json:"answer,omitempty"`
	Text     string  `json:"text,omitempty"`
	Topic    string  `json:"topic"`
	Score    float64 `json:"score"`
	ID       string  `json:"id"`
	view.Marks
}

// list always answers with an array, as the predecessor's callers expect. A limit that makes no sense is the default.
func list(w http.ResponseWriter, r *http.Request, pool *workspace.Pool) {
	items := []item{}
	prompt := r.URL.Query().Get("context")
	if strings.TrimSpace(prompt) == "" {
		reply(w, http.StatusBadRequest, items)
		return
	}
	limit, _ := strconv.Atoi(r.URL.Query().Get("limit")) // one too large comes back as the largest int
	if limit <= 0 {
		limit = browse.DefaultLimit
	}
	found, err := inject.Recall(r.Context(), pool, remote.Caller(r.Header), inject.Prompt{
		Text:  prompt,
		Limit: &limit,
		Kinds: record.Shareable,
	})
	if err != nil {
		slog.Error("recall failed", "error", err)
		reply(w, http.StatusInternalServerError, items)
		return
	}
	for _, h := range found.Judged {
		it := item{Topic: h.Topic, Score: h.Distance(), ID: h.ID, Marks: h.Marks(h.Text)}
		if h.Kind == record.QA {
			it.Type = "qa"
			it.Question, it.Answer = h.Question, h.Text
		} else {
			it.Type = "knowledge"
			it.Text = h.Text
		}
		items = append(items, it)
	}
	reply(w, http.StatusOK, items)
}

// Post serves fn with JSON in and out. An error is {"error": …}.
func Post[In any](fn func(*http.Request, In) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			refuseFor(w, err)
			return
		}
		out, err := fn(r, in)
		if err != nil {
			refuseFor(w, err)
			return
		}
		reply(w, http.StatusOK, out)
	}
}

func refuseFor(w http.ResponseWriter, err error) {
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		refuse(w, http.StatusRequestEntityTooLarge, tooLarge)
	case errors.As(err, new(workspace.NotFound)):
		refuse(w, http.StatusGone, err.Error()) // 404 is a route that an older server lacks
	case errors.As(err, new(workspace.Failure)):
		refuse(w, http.StatusInternalServerError, err.Error())
	default:
		refuse(w, http.StatusBadRequest, err.Error())
	}
}

func refuse(w http.ResponseWriter, status int, why string) {
	reply(w, status, map[string]string{"error": why})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the caller has gone
}
