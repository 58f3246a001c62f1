// Package remote is a caller's side of a shared server, and the headers that name the caller.
package remote

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"memorize/internal/config"
	"memorize/internal/memory"
)

// The values are percent-encoded, since a name or a path may be any text.
const (
	userHeader    = "X-Memorize-User"
	projectHeader = "X-Memorize-Project"
)

// Caller returns m as the sender of a request sees it. A local client names nobody, and has the server's own view.
func Caller(m *memory.Memory, h http.Header) *memory.Memory {
	user, project := unescape(h.Get(userHeader)), unescape(h.Get(projectHeader))
	if user == "" && project == "" && h.Get("Authorization") == "" {
		return m
	}
	return m.As(user, project)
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
	if cfg.APIURL == "" {
		return nil
	}
	return &Server{URL: cfg.APIURL, cfg: cfg, project: sync.OnceValue(cfg.Project.Names)}
}

// RoundTrip sends a request as this user, from this project.
func (s *Server) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set(userHeader, url.PathEscape(s.cfg.User))
	req.Header.Set(projectHeader, strings.ReplaceAll(url.PathEscape(s.project()[0]), "%2F", "/"))
	if s.cfg.APIToken != "" {
		req.Header.Set("Authorization", "Bearer "+s.cfg.APIToken)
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
func (s *Server) Recall(p memory.Prompt) (out memory.Recalled, err error) {
	err = s.post("/api/recall", p, &out)
	return out, err
}

// Capture is Memory.Capture on the server.
func (s *Server) Capture(c memory.Conversation) error {
	return s.post("/api/sessions", c, new(any))
}

func (s *Server) post(route string, in, out any) error {
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	resp, err := s.Client().Post(s.URL+route, "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("the shared server answered %s; check MEMORIZE_API_URL and MEMORIZE_API_TOKEN", resp.Status)
	}
	return json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(out)
}
