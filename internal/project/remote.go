package project

import (
	"context"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"memorize/internal/files"
)

// A remote is an origin's address. Without a host it is a folder.
type remote struct {
	host, path string
	ssh        bool
}

func parseRemote(address string) remote {
	u, err := url.Parse(address)
	if err == nil && strings.Contains(address, "://") {
		return remote{host: u.Hostname(), path: u.Path, ssh: strings.Contains(u.Scheme, "ssh")}
	}
	host, path, _ := strings.Cut(address, ":")
	isDrive := len(host) == 1
	if path == "" || isDrive || strings.Contains(host, "/") {
		return remote{path: address}
	}
	return remote{host: host[strings.LastIndex(host, "@")+1:], path: path, ssh: true}
}

// name spells r as host/owner/name, whatever its protocol. A folder is read from root.
func (r remote) name(root string) string {
	switch {
	case r == remote{}:
		return ""
	case r.host == "":
		return strings.TrimSuffix(under(root, r.path), string(filepath.Separator)+".git")
	}
	return strings.ToLower(r.host + "/" + strings.TrimSuffix(strings.Trim(r.path, "/"), ".git"))
}

// NamesOf returns what a repository is called that is known only by its remote's address.
func NamesOf(address string) []string { return spellings(parseRemote(address).name("")) }

// remoteNames returns what an origin is called as it is written, and after insteadOf and SSH's aliases.
func (p Project) remoteNames(origin string) []string {
	if origin == "" {
		return nil
	}
	written := parseRemote(origin)
	reached := written
	if address, err := p.Git("remote", "get-url", "origin"); err == nil {
		reached = parseRemote(strings.TrimSpace(address))
	}
	if reached.ssh {
		reached.host = sshHost(reached.host)
	}
	writtenNames := spellings(written.name(p.Main()))
	reachedNames := spellings(reached.name(p.Main()))
	if isShorthand(written.host, reached.host) {
		return append(reachedNames, writtenNames...)
	}
	return append(writtenNames, reachedNames...)
}

// isShorthand tells "gh" or "github.com-work" from a real host that is reached through a mirror or by its address.
func isShorthand(written, reached string) bool {
	if reached == "" || net.ParseIP(reached) != nil {
		return false
	}
	first, _, dotted := strings.Cut(written, ".")
	return !dotted || strings.Contains(written, reached) || strings.HasPrefix(reached, first+".")
}

// sshHost asks ssh what a host stands for. It makes no connection.
func sshHost(host string) string {
	home, _ := os.UserHomeDir() // then there is no such file
	config := filepath.Join(home, ".ssh", "config")
	if !filepath.IsAbs(config) || !files.Exists(config) {
		return host
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	settings, _ := exec.CommandContext(ctx, "ssh", "-G", "-F", config, "--", host).Output() // no ssh, no aliases
	for line := range strings.Lines(string(settings)) {
		if name, ok := strings.CutPrefix(strings.TrimSpace(line), "hostname "); ok {
			return strings.TrimPrefix(name, "ssh.") // the forges' hosts for port 443
		}
	}
	return host
}

// spellings returns a remote's name with its equals, the usual one first. Azure has other paths for SSH than for HTTPS.
func spellings(name string) []string {
	host, path, _ := strings.Cut(name, "/")
	owner, isOldHost := strings.CutSuffix(host, ".visualstudio.com")
	if !isOldHost && !strings.HasSuffix(host, "dev.azure.com") {
		return []string{name}
	}
	path = strings.NewReplacer("%20", " ", "/_git/", "/", "defaultcollection/", "").Replace(path)
	path, isSSH := strings.CutPrefix(path, "v3/")
	if isOldHost && !isSSH {
		path = owner + "/" + path
	}
	parts := strings.Split(path, "/")
	if len(parts) == 2 { // a repository that is named as its project
		parts = append(parts, parts[1])
	}
	if len(parts) != 3 {
		return []string{name}
	}
	return []string{
		"dev.azure.com/" + parts[0] + "/" + parts[1] + "/_git/" + parts[2],
		"ssh.dev.azure.com/v3/" + strings.ReplaceAll(strings.Join(parts, "/"), " ", "%20"),
		name,
	}
}

// NameOf returns the name of a repository that a user has given by its address or by that name.
func NameOf(address string) string {
	if parseRemote(address).host != "" || filepath.IsAbs(address) {
		return NamesOf(address)[0]
	}
	return strings.ToLower(strings.TrimSuffix(strings.TrimRight(address, "/"), ".git"))
}

// HasOrigin reports whether the project has a remote of that name.
func (p Project) HasOrigin() bool { return p.InGit() && p.origin() != "" }
