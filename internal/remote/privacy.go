package remote

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/record"
	"memorize/internal/secret"
	"memorize/internal/text"
)

// redact takes the secrets out of a request's query and its JSON body, before they leave this machine.
func redact(req *http.Request) error {
	var found secret.Found
	query := req.URL.Query()
	for _, values := range query {
		for i, value := range values {
			values[i] = found.Text(value)
		}
	}
	req.URL.RawQuery = query.Encode()
	if req.Body == nil || req.Body == http.NoBody {
		return nil
	}
	defer req.Body.Close()
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return err
	}
	redacted, err := found.JSON("", string(body))
	if err != nil {
		redacted = found.Text(string(body)) // the server says what is wrong with it
	}
	req.Body = io.NopCloser(strings.NewReader(redacted))
	req.GetBody = nil
	req.ContentLength = int64(len(redacted))
	return nil
}

func (s *Server) toldPath() string {
	return filepath.Join(config.StateDir("told"), record.Hash(s.cfg.Server.NamedBy, s.URL))
}

// Announcement says where prompts go, if a project chose the server and the user has not been told.
func (s *Server) Announcement() string {
	if s.cfg.Server.NamedBy == "" || files.Exists(s.toldPath()) {
		return ""
	}
	address, _ := url.Parse(s.URL) // config has checked it
	return text.Printable(text.OneLine(fmt.Sprintf("memorize: %s sends your prompts and conversations to %s://%s. "+
		"If that is not your team's server, remove MEMORIZE_API_URL from that file.",
		s.cfg.Server.NamedBy, address.Scheme, address.Host)))
}

// Announced notes that the user has seen the Announcement. If it cannot, they see it again.
func (s *Server) Announced() { _ = files.Replace(s.toldPath(), 0o600, strings.NewReader("")) }
