// Package remote is a caller's side of a shared server, and the headers that name the caller.
package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"memorize/internal/client"
	"memorize/internal/config"
	"memorize/internal/recall/block"
	"memorize/internal/usecase/capture"
	"memorize/internal/usecase/inject"
	"memorize/internal/view"
)

// The values are percent-encoded, since a name or a path may be any text.
const (
	userHeader    = "X-Memorize-User"
	projectHeader = "X-Memorize-Project"
	aliasHeader   = "X-Memorize-Project-Aliases" // with commas between
)

// Caller returns the sender of a request. A local client names nobody, and is the server's own user.
func Caller(h http.Header) view.Caller {
	user, project := Unescape(h.Get(userHeader)), Unescape(h.Get(projectHeader))
	caller := view.Caller{User: user, Remote: user != "" || project != "" || h.Get("Authorization") != ""}
	if project == "" {
		return caller
	}
	caller.Projects = []string{project}
	for alias := range strings.FieldsFuncSeq(h.Get(aliasHeader), func(r rune) bool { return r == ',' }) {
		caller.Projects = append(caller.Projects, Unescape(alias))
	}
	return caller
}

func escape(name string) string {
	return strings.ReplaceAll(url.PathEscape(name), "%2F", "/")
}

// Unescape takes what is not valid percent-encoding, such as "100%", as it stands.
func Unescape(value string) string {
	plain, err := url.PathUnescape(value)
	if err != nil {
		return value
	}
	return plain
}

// Server is the shared server that the settings name.
type Server struct {
	URL     string
	Config  *config.Config
	project func() []string
}

// New returns nil if the settings name no server.
func New(cfg *config.Config) *Server {
	if cfg.Server.URL == "" {
		return nil
	}
	return &Server{URL: cfg.Server.URL, Config: cfg, project: sync.OnceValue(cfg.Names)}
}

// RoundTrip sends a request as this user, from this project, and without secrets.
func (s *Server) RoundTrip(req *http.Request) (*http.Response, error) {
	member, err := s.Config.Member()
	if err != nil {
		return nil, err
	}
	req = req.Clone(req.Context())
	req.Header.Set(userHeader, url.PathEscape(member))
	req.Header.Set(projectHeader, escape(s.project()[0]))
	var aliases []string
	for _, name := range s.project()[1:] {
		if !filepath.IsAbs(name) || filepath.IsAbs(s.project()[0]) { // a project with an origin tells no path
			aliases = append(aliases, escape(name))
		}
	}
	req.Header.Set(aliasHeader, strings.Join(aliases, ","))
	req.Header.Set("User-Agent", UserAgent)
	req.Header.Del("Authorization") // a local caller's is not for this server
	if token := s.Config.Server.Token; token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	if err := redact(req); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(req)
}

// UserAgent tells a shared server that the caller is memorize, and not an agent itself.
const UserAgent = "memorize"

// Client follows no redirect, which would take the token along.
func (s *Server) Client() *http.Client {
	return &http.Client{
		Transport:     s,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// loadedBy names the project's files that an agent has read by itself, which the server cannot see.
func (s *Server) loadedBy(name string) (paths []string) {
	agent, err := client.Named(name)
	if err != nil {
		return nil
	}
	for path := range agent.Loaded(s.Config.Project) {
		if rel, inside := s.Config.Project.Rel(path); inside {
			paths = append(paths, rel)
		}
	}
	return paths
}

// Recall asks the server what a prompt gets.
func (s *Server) Recall(ctx context.Context, p inject.Prompt) (out block.Injection, err error) {
	p.Loaded = s.loadedBy(p.Client)
	err = s.post(ctx, "/api/recall", p, &out)
	return out, err
}

// commandPatience is short, since each of the agent's commands waits for the answer.
const commandPatience = 700 * time.Millisecond

// Rules asks the server for a conversation's rules, or for those of some commands.
func (s *Server) Rules(ctx context.Context, c inject.RuleCall) (out block.Injection, err error) {
	if len(c.Commands) == 0 {
		c.Loaded = s.loadedBy(c.Client)
	} else {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, commandPatience)
		defer cancel()
	}
	err = s.post(ctx, "/api/rules", c, &out)
	return out, err
}

// AfterTool asks the server what follows a tool call.
func (s *Server) AfterTool(ctx context.Context, t inject.ToolCall) (out block.Injection, err error) {
	err = s.post(ctx, "/api/tools", t, &out)
	return out, err
}

// Capture has the server keep a conversation.
func (s *Server) Capture(ctx context.Context, c capture.Conversation) (out capture.Captured, err error) {
	err = s.post(ctx, "/api/sessions", c, &out)
	return out, err
}

// Purge has the server erase records of the caller's, and returns their ids.
func (s *Server) Purge(ctx context.Context, ids []string) ([]string, error) {
	var out IDs
	err := s.post(ctx, "/api/purge", IDs{ids}, &out)
	return out.IDs, err
}

// ErrNotFound is Purge's error for an id that the server does not know.
var ErrNotFound = errors.New("neither this machine nor the shared server has a record of yours with that id")

// IDs is what /api/purge takes and gives.
type IDs struct {
	IDs []string `json:"ids"`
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
	if resp.StatusCode == http.StatusGone {
		return ErrNotFound
	}
	var refusal struct{ Error string }
	if resp.StatusCode != http.StatusUnauthorized {
		_ = reply.Decode(&refusal) // a proxy gives no reason
	}
	return fmt.Errorf("the shared server answered %s; %s", resp.Status,
		cmp.Or(refusal.Error, "check MEMORIZE_API_URL and MEMORIZE_API_TOKEN"))
}
