package project

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/files"
	"memorize/internal/record"
)

// An identity is what this user's machine remembers of a repository's names.
// A token in git's own folder leads to it, wherever the repository has moved.
type identity struct {
	Folder string `json:"folder"`
	// Local is its name as a folder. That is Folder, unless a repository that has moved away still answers to that.
	Local string `json:"local"`
	// Origin is the remote as it is written, and Remote the names that it comes to.
	Origin string   `json:"origin"`
	Remote []string `json:"remote"`
	Names  []string `json:"names"`
}

func (p Project) tokenPath() string { return p.GitPath("memorize", "project") }

func (p Project) token() string {
	if !p.InGit() {
		return ""
	}
	return readSmall(p.tokenPath())
}

// Names lists what the project answers to, its earlier names included. New records take the first.
// They are remembered in stateDir. Where that fails, a later rename is left for `memorize doctor` to point out.
func (p Project) Names(stateDir string) []string {
	if !p.InGit() {
		return []string{p.Root}
	}
	token := p.token()
	saved := readSmall(filepath.Join(stateDir, record.Hash(token)))
	var id identity
	_ = json.Unmarshal([]byte(saved), &id) // without one, it starts anew
	isCopy := id.Folder != "" && id.Folder != p.Main() && Repository(id.Folder).token() == token
	if token == "" || isCopy {
		id = identity{}
		token = rand.Text()
		_ = files.Replace(p.tokenPath(), 0o644, strings.NewReader(token))
	}
	if id.Folder != p.Main() {
		id.Folder = p.Main()
		id.Local = id.freeName(stateDir)
	}
	origin := p.origin()
	if written := parseRemote(origin).name(id.Folder); written != id.Origin {
		id.Origin = written
		id.Remote = p.remoteNames(origin)
		id.Names = record.Union(id.Names, id.earlierRemotes(stateDir))
	}
	id.Names = record.Union(nil, slices.Concat(id.Remote, []string{id.Local}, id.Names))
	text, _ := json.Marshal(id) // strings always encode
	if string(text) != saved && p.token() == token {
		_ = files.Replace(filepath.Join(stateDir, record.Hash(token)), 0o600, bytes.NewReader(text))
	}
	return id.Names
}

func identities(stateDir string) (all []identity) {
	entries, _ := os.ReadDir(stateDir) // no folder, no projects
	for _, entry := range entries {
		var id identity
		if json.Unmarshal([]byte(readSmall(filepath.Join(stateDir, entry.Name()))), &id) == nil {
			all = append(all, id)
		}
	}
	return all
}

// CurrentNames has, for each name that a project on this machine has had, the one that new records take.
func CurrentNames(stateDir string) map[string]string {
	current := map[string]string{}
	for _, id := range identities(stateDir) {
		for _, name := range id.Names {
			current[name] = id.Names[0]
		}
	}
	return current
}

func (id identity) freeName(stateDir string) string {
	others := identities(stateDir)
	name := id.Folder
	isTaken := func(other identity) bool { return other.Folder != id.Folder && slices.Contains(other.Names, name) }
	for n := 2; !slices.Contains(id.Names, name) && slices.ContainsFunc(others, isTaken); n++ {
		name = fmt.Sprintf("%s (%d)", id.Folder, n)
	}
	return name
}

// earlierRemotes returns what the origin was called before, as other clones of it remember.
func (id identity) earlierRemotes(stateDir string) (names []string) {
	for _, other := range identities(stateDir) {
		if len(id.Remote) > 0 && slices.Contains(other.Remote, id.Remote[0]) {
			names = append(names, slices.DeleteFunc(other.Names, filepath.IsAbs)...)
		}
	}
	return names
}

// origin reads the two lines that git writes, since starting git would take a
// fifth of a prompt hook's time. Anything else that may name an origin is left to git.
func (p Project) origin() string {
	path := p.GitPath("config")
	config := readSmall(path)
	_, rest, _ := strings.Cut(config, "[remote \"origin\"]\n\turl = ")
	origin, _, _ := strings.Cut(rest, "\n")
	if origin != "" && !strings.ContainsAny(origin, "\"\\#;") {
		return origin
	}
	lower := strings.ToLower(config)
	if !strings.Contains(lower, "[remote") && !strings.Contains(lower, "[include") {
		return ""
	}
	origin, _ = p.Git("config", "--file", path, "--includes", "remote.origin.url")
	return strings.TrimSpace(origin)
}

// MayHaveBeen reports whether other, which is not among a project's names, could be an earlier one.
func MayHaveBeen(names []string, other string) bool {
	if filepath.IsAbs(other) && (!files.Exists(other) || isHome(other)) {
		return true
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.EqualFold(filepath.Base(name), filepath.Base(other))
	})
}
