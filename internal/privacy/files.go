package privacy

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/client"
	"memorize/internal/files"
	"memorize/internal/project"
)

// The scopes of a file that is the user's own.
const (
	Personal  = "personal" // about this project
	Global    = "global"
	Elsewhere = "elsewhere" // about another project
)

// LocalInstructions is the user's own in any folder.
const LocalInstructions = "CLAUDE.local.md"

// inHome are the user's own besides those in the clients' folders.
var inHome = []string{"CLAUDE.md", "basic-memory", "Documents/Cline/Rules"}

// Own is a file or a folder that is the user's, and not the team's.
type Own struct{ Path, Scope string }

// OwnFiles lists where agents keep the user's instructions and memory, and the files that those include.
// What git ignores is the user's too.
func OwnFiles(in project.Project) (all []Own) {
	add := func(scope string, paths ...string) {
		for _, path := range paths {
			if files.Exists(path) {
				all = append(all, Own{path, scope})
			}
		}
	}
	for _, name := range []string{LocalInstructions, ".claude/agent-memory-local"} {
		if path := filepath.Join(in.Root, name); in.Has(path) {
			add(Personal, path)
			add(Personal, client.Included(path)...)
		}
	}
	for _, c := range client.All {
		for _, name := range slices.Concat(c.UserInstructions, c.UserFolders) {
			add(Global, c.Path(name))
			if c.Includes {
				add(Global, client.Included(c.Path(name))...)
			}
		}
		for _, pattern := range c.Memory {
			for _, dir := range c.Glob(pattern) {
				add(scopeOfMemory(in, pattern, dir), dir)
			}
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		for _, name := range inHome {
			add(Global, filepath.Join(home, name))
		}
	}
	for _, name := range []string{"CLAUDE.md", ".claude/CLAUDE.md"} {
		add(Personal, slices.DeleteFunc(client.Included(filepath.Join(in.Root, name)), in.Has)...)
	}
	return all
}

func scopeOfMemory(in project.Project, pattern, memory string) string {
	switch {
	case !strings.Contains(pattern, "*"):
		return Global
	case client.IsOfProject(filepath.Dir(memory), in.Root, in.Main()):
		return Personal
	}
	return Elsewhere
}

// resolved follows the links to the user's files, and those in their folders, as managers of dotfiles make them.
func resolved(own []Own) (all []Own) {
	for _, o := range own {
		root := project.Resolve(o.Path)
		all = append(all, Own{root, o.Scope})
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, unreadable error) error { // such are not imported
			if unreadable == nil && entry.Type()&fs.ModeSymlink != 0 {
				all = append(all, Own{project.Resolve(path), o.Scope})
			}
			return nil
		})
	}
	return all
}

// ScopesOf returns the scope of each of the paths that is the user's own, however it was come by. Their links must be resolved.
func ScopesOf(in project.Project, paths []string) map[string]string {
	var inside []string
	for _, path := range paths {
		if rel, isInside := in.Rel(path); isInside {
			inside = append(inside, rel)
		}
	}
	ignored := in.Ignored(inside)
	own := resolved(OwnFiles(in))
	scopes := map[string]string{}
	for _, path := range paths {
		rel, isInside := in.Rel(path)
		if at := slices.IndexFunc(own, func(o Own) bool { return files.IsWithin(o.Path, path) }); at >= 0 {
			scopes[path] = own[at].Scope
		} else if isInside && ignored[rel] || filepath.Base(path) == LocalInstructions {
			scopes[path] = Personal
		}
	}
	return scopes
}
