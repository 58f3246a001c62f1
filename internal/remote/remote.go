// Package remote is a caller's side of a shared server, and the headers that name the caller.
package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"

	"memorize/internal/config"
	"memorize/internal/memory"
	"memorize/internal/recall"
)

// The values are percent-encoded, since a name or a path may be any text.
const (
	userHeader    = "X-Memorize-User"
	projectHeader = "X-Memorize-Project"
	aliasHeader   = "X-Memorize-Project-Aliases" // with commas between
)

// Caller returns m as the sender of a request sees it. A local client names nobody, and has the server's own view.
func Caller(m *memory.Memory, h http.Header) *memory.Memory {
	user, project := unescape(h.Get(userHeader)), unescape(h.Get(projectHeader))
	if user == "" && project == "" && h.Get("Authorization") == "" {
		return m
	}
	if project == "" {
		return m.As(user, nil)
	}
	names := []string{project}
	for alias := range strings.FieldsFuncSeq(h.Get(aliasHeader), func(r rune) bool { return r == ',' }) {
		names = append(names, unescape(alias))
	}
	return m.As(user, names)
}

func escape(name string) string {
	return strings.ReplaceAll(url.PathEscape(name), "%2F", "/")
}

func unescape(value string) string {
	plain, err := url.PathUnescape(value)
	if err != nil {
		return value
	}
	return plain
}

// Server is the shared server that the settings name.
type Server struct {
	URL     string
	cfg     *config.Config
	project func() []string
}

// New returns nil if the settings name no server.
func New(cfg *config.Config) *Server {
	if cfg.Server.URL == "" {
		return nil
	}
	return &Server{URL: cfg.Server.URL, cfg: cfg, project: sync.OnceValue(cfg.Names)}
}

// RoundTrip sends a request as this user, from this project, and without secrets.
func (s *Server) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set(userHeader, url.PathEscape(s.cfg.User))
	req.Header.Set(projectHeader, escape(s.project()[0]))
	var aliases []string
	for _, name := range s.project()[1:] {
		if !filepath.IsAbs(name) || filepath.IsAbs(s.project()[0]) { // a project with an origin tells no path
			aliases = append(aliases, escape(name))
		}
	}
	req.Header.Set(aliasHeader, strings.Join(aliases, ","))
	req.Header.Del("Authorization") // a local caller's is not for this server
	if token := s.cfg.Server.Token; token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	if err := redact(req); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(req)
}

// Client follows no redirect, which would take the token along.
func (s *Server) Client() *http.Client {
	return &http.Client{
		Transport:     s,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Recall is Memory.Recall on the server.
func (s *Server) Recall(ctx context.Context, p memory.Prompt) (out memory.Recalled, err error) {
	err = s.post(ctx, "/api/recall", p, &out)
	return out, err
}

// AfterTool is Memory.AfterTool on the server.
func (s *Server) AfterTool(ctx context.Context, t memory.ToolCall) (out recall.Injection, err error) {
	err = s.post(ctx, "/api/tools", t, &out)
	return out, err
}

// Capture is Memory.Capture on the server.
func (s *Server) Capture(ctx context.Context, c memory.Conversation) (out memory.Captured, err error) {
	err = s.post(ctx, "/api/sessions", c, &out)
	return out, err
}

func (s *Server) post(ctx context.Context, route string, in, out any) error {
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+route, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := s.Client().Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	reply := json.NewDecoder(io.LimitReader(resp.Body, 1<<20))
	if resp.StatusCode == http.StatusOK {
		return reply.Decode(out)
	}
	var refusal struct{ Error string }
	if resp.StatusCode != http.StatusUnauthorized {
		_ = reply.Decode(&refusal) // a proxy gives no reason
	}
	return fmt.Errorf("the shared server answered %s; %s", resp.Status,
		cmp.Or(refusal.Error, "check MEMORIZE_API_URL and MEMORIZE_API_TOKEN"))
}
