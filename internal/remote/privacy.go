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

// redact takes the secrets and the private text out of a request's query and its JSON body, before they leave this machine.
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

// Announcement is what the user has yet to hear about where this project's prompts go, or "".
func Announcement(cfg *config.Config) string {
	if news := announcement(cfg); news != "" && !files.Exists(toldPath(cfg)) {
		return "memorize: " + text.Printable(text.OneLine(news))
	}
	return ""
}

func announcement(cfg *config.Config) string {
	if cfg.Server.Unchosen != "" && !cfg.Server.HasChoice && cfg.Project.HasOrigin() {
		return WhyLocal(cfg)
	}
	if cfg.Server.NamedBy == "" {
		return ""
	}
	address, _ := url.Parse(cfg.Server.URL) // config has checked it
	return fmt.Sprintf("%s sends your prompts and conversations to %s://%s. "+
		"If that is not your team's server, remove MEMORIZE_API_URL from that file.",
		cfg.Server.NamedBy, address.Scheme, address.Host)
}

// WhyLocal explains a project that the user's shared server does not get.
func WhyLocal(cfg *config.Config) string {
	if !cfg.Project.HasOrigin() {
		return "this folder has no origin, so its memory stays on this machine"
	}
	return fmt.Sprintf("this project's memory stays on this machine; to use the shared server, add %s to MEMORIZE_API_PROJECTS in %s",
		cfg.Names()[0], filepath.Join(cfg.Home, config.FileName))
}

func toldPath(cfg *config.Config) string {
	about := record.Hash(cfg.Server.NamedBy, cfg.Server.URL)
	if cfg.Server.Unchosen != "" {
		about = record.Hash(cfg.Project.Main(), cfg.Server.Unchosen)
	}
	return filepath.Join(config.StateDir("told"), about)
}

// Announced notes that the user has seen the Announcement. If it cannot, they see it again.
func Announced(cfg *config.Config) { _ = files.Replace(toldPath(cfg), 0o600, strings.NewReader("")) }
