package config

import (
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"memorize/internal/files"
	"memorize/internal/project"
)

// Server is the shared server to use. Without a URL there is none.
type Server struct {
	URL, Token string
	NamedBy    string // the project's file that chose it, or "" if the user's own settings did
	// Unchosen is the URL in the user's own settings, if they do not send this project there.
	Unchosen string
	// HasChoice means that the user has chosen some projects.
	HasChoice bool
	user      string // MEMORIZE_USER_ID
}

func (all sources) serverURL() string {
	return strings.TrimSuffix(strings.TrimRight(all.get("MEMORIZE_API_URL"), "/"), "/mcp")
}

// server gives one that only a project names no token but that file's own. An archive can bring the file, and
// the .gitignore that makes it look like the user's.
func (all sources) server(in project.Project) (Server, error) {
	s := Server{URL: all.serverURL(), Token: all.get("MEMORIZE_API_TOKEN"), user: all.get("MEMORIZE_USER_ID")}
	if s.URL == "" {
		return Server{}, nil
	}
	u, err := url.Parse(s.URL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return s, errors.New("MEMORIZE_API_URL must look like https://host:port")
	}
	isOwn := s.URL == all.own().serverURL()
	chosen := all.own().get("MEMORIZE_API_PROJECTS")
	if isOwn && isChosen(in, chosen) {
		return s, nil
	}
	at := slices.IndexFunc(all, func(from source) bool { return from.ofProject && sources{from}.serverURL() == s.URL })
	if at < 0 {
		return Server{Unchosen: s.URL, HasChoice: chosen != ""}, nil
	}
	s.NamedBy = all[at].path
	if !isOwn {
		s.Token = all[at].values["MEMORIZE_API_TOKEN"]
	}
	return s, nil
}

// isChosen reports whether a project's origin is in a list of addresses, or under one. They may have wildcards.
func isChosen(in project.Project, list string) bool {
	if list == "" || !in.HasOrigin() {
		return false
	}
	origin := filepath.ToSlash(Names(in)[0])
	for entry := range strings.SplitSeq(list, ",") {
		pattern := filepath.ToSlash(project.NameOf(strings.TrimSpace(entry)))
		for name := origin; name != path.Dir(name); name = path.Dir(name) {
			if matches, _ := path.Match(pattern, name); matches || pattern == "*" {
				return true
			}
		}
	}
	return false
}

// Member returns who the user is on a shared server. A login name alone would not do:
// in dev containers, a whole team is "vscode". So unless they have named themselves, it gets a lasting random ending.
func (c *Config) Member() (string, error) {
	if c.Server.user != "" {
		return c.Server.user, nil
	}
	path := StateDir("member")
	if !files.Exists(path) {
		if err := makeMember(path); err != nil {
			return "", errors.Join(errors.New("set MEMORIZE_USER_ID, since no name for you can be kept"), err)
		}
	}
	ending, err := os.ReadFile(path)
	return c.User + "-" + string(ending), err
}

func makeMember(path string) error {
	lock := flock.New(path + ".lock")
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), lock.Lock()); err != nil {
		return err
	}
	defer lock.Close()
	if files.Exists(path) {
		return nil
	}
	return files.Replace(path, 0o600, strings.NewReader(strings.ToLower(rand.Text()[:8])))
}
