// Package project answers questions about the folder that a client was
// launched in, mostly by asking git.
package project

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"memorize/internal/files"
)

// StoreDir is the folder in a project's root that holds its store.
const StoreDir = ".memorize"

// Project is a git work tree, or a plain folder.
type Project struct {
	Root      string
	gitDir    string // this work tree's; empty outside git
	commonDir string // shared by all work trees
}

// Find returns the project that holds dir. It starts no process, because the
// guard hook calls it before every write.
func Find(dir string) Project {
	dir = Resolve(dir)
	plain := ""
	for at := dir; ; at = filepath.Dir(at) {
		if gitDir := gitDirOf(at); gitDir != "" {
			p := Project{Root: at, gitDir: gitDir, commonDir: gitDir}
			if common, err := os.ReadFile(filepath.Join(gitDir, "commondir")); err == nil {
				p.commonDir = under(gitDir, string(common))
			}
			return p
		}
		if plain == "" && files.Exists(filepath.Join(at, StoreDir)) {
			plain = at
		}
		if at == filepath.Dir(at) {
			break
		}
	}
	if plain == "" {
		plain = dir
	}
	return Project{Root: plain}
}

func gitDirOf(root string) string {
	dir := filepath.Join(root, ".git")
	if link, err := os.ReadFile(dir); err == nil {
		dir = under(root, strings.TrimPrefix(string(link), "gitdir:"))
	}
	if !files.Exists(filepath.Join(dir, "HEAD")) {
		return ""
	}
	return dir
}

// under resolves a path that git wrote, which may be relative to dir.
func under(dir, path string) string {
	path = strings.TrimSpace(path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return Resolve(path)
}

// Resolve makes path absolute, and follows the symlinks in the part that exists.
func Resolve(path string) string {
	path, _ = filepath.Abs(path) // fails only if the working folder is gone
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

// InGit reports whether p is a git work tree.
func (p Project) InGit() bool { return p.gitDir != "" }

// Rel returns path as seen from the root, with slashes, if it lies inside.
func (p Project) Rel(path string) (string, bool) {
	rel, err := filepath.Rel(p.Root, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// Main is the root of the main work tree.
func (p Project) Main() string {
	switch {
	case p.commonDir == p.gitDir:
		return p.Root
	case filepath.Base(p.commonDir) == ".git":
		return filepath.Dir(p.commonDir)
	}
	return p.commonDir // a bare repository
}

// Names lists what the project answers to. New records take the first.
func (p Project) Names() []string {
	if origin := p.origin(); origin != "" {
		return []string{originName(origin, p.Main()), p.Main()}
	}
	return []string{p.Main()}
}

// origin reads the two lines that git writes, since starting git would take a
// fifth of a prompt hook's time. Anything else that may name an origin is left to git.
func (p Project) origin() string {
	if !p.InGit() {
		return ""
	}
	path := filepath.Join(p.commonDir, "config")
	config, _ := os.ReadFile(path) // no file, no origin
	_, rest, _ := strings.Cut(string(config), "[remote \"origin\"]\n\turl = ")
	if origin, _, _ := strings.Cut(rest, "\n"); origin != "" && !strings.ContainsAny(origin, "\"\\#;") {
		return origin
	}
	if lower := strings.ToLower(string(config)); !strings.Contains(lower, "[remote") && !strings.Contains(lower, "[include") {
		return ""
	}
	origin, _ := p.Git("config", "--file", path, "--includes", "remote.origin.url")
	return strings.TrimSpace(origin)
}

// originName spells a remote as host/owner/name, whatever its protocol.
func originName(origin, root string) string {
	host, path, _ := strings.Cut(origin, ":")
	if u, err := url.Parse(origin); err == nil && strings.Contains(origin, "://") {
		host, path = u.Hostname(), u.Path
	} else if path == "" || len(host) == 1 || strings.Contains(host, "/") {
		host, path = "", origin
	}
	if host == "" {
		return strings.TrimSuffix(under(root, path), string(filepath.Separator)+".git")
	}
	host = host[strings.LastIndex(host, "@")+1:]
	return strings.ToLower(host + "/" + strings.TrimSuffix(strings.Trim(path, "/"), ".git"))
}
