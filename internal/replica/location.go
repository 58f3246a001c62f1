package replica

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/files"
	"memorize/internal/project"
)

const defaultName = "memorize"

// Location is where a store's two files are.
type Location struct {
	Database, Snapshot string
	// InProject marks a store inside the current work tree. Its records belong
	// to that project without naming it, and its files may not be symlinks.
	InProject bool
}

// Locate reads a --db-path: a folder, or the database itself.
func Locate(path string) Location {
	isFile := hasDatabaseName(path)
	if info, err := os.Stat(path); err == nil {
		isFile = !info.IsDir()
	}
	if !isFile {
		path = filepath.Join(path, defaultName+".db")
	}
	return Location{Database: path, Snapshot: strings.TrimSuffix(path, filepath.Ext(path)) + "_data.json"}
}

func hasDatabaseName(path string) bool {
	return slices.Contains([]string{".db", ".sqlite", ".sqlite3"}, filepath.Ext(path))
}

// Dir is the store's folder.
func (l Location) Dir() string { return filepath.Dir(l.Database) }

func (l Location) gitignore() string { return filepath.Join(l.Dir(), ".gitignore") }

func (l Location) refuseLinks() error {
	if !l.InProject {
		return nil
	}
	paths := []string{l.Dir(), l.gitignore(), l.Snapshot}
	for _, suffix := range []string{"", "-wal", "-shm", "-journal", ".lock", ".embedding"} {
		paths = append(paths, l.Database+suffix)
	}
	return files.RefuseLinks(paths...)
}

// inGit returns the snapshot's path as git names it, or "" if it lies in no work tree.
func (l Location) inGit(git project.Project) string {
	path, inside := git.Rel(filepath.Join(project.Resolve(l.Dir()), filepath.Base(l.Snapshot)))
	if !git.InGit() || !inside || git.InGitDir(l.Dir()) {
		return ""
	}
	return path
}

var escapePattern = strings.NewReplacer(`\`, `\\`, "[", `\[`, "*", `\*`, "?", `\?`, "#", `\#`, "!", `\!`)

// ignoreFiles keeps the database out of git.
func (r *Replica) ignoreFiles() error {
	patterns := []string{
		escapePattern.Replace(filepath.Base(r.Database)) + "*",
		escapePattern.Replace(filepath.Base(r.Snapshot)) + ".tmp*",
	}
	// A checkout or a clean can take .gitignore away between two calls. A sandbox may refuse git's own list.
	excluded := r.InProject && r.gitPath != "" && r.exclude(patterns) == nil
	switch {
	case !files.Exists(r.gitignore()):
		patterns = append(patterns, ".gitignore") // so that opening a store leaves `git status` clean
	case excluded && filepath.Base(r.Dir()) != project.StoreDir:
		return nil // the file is the project's, not ours
	}
	return files.AddLines(r.gitignore(), patterns...)
}

func (r *Replica) exclude(patterns []string) error {
	folder := "/" + escapePattern.Replace(strings.TrimSuffix(r.gitPath, filepath.Base(r.Snapshot)))
	var lines []string
	for _, pattern := range patterns {
		lines = append(lines, folder+pattern)
	}
	return files.AddLines(r.git.GitPath("info", "exclude"), lines...)
}

// InOtherTrees returns the same store in each other work tree that has a database of it.
func (l Location) InOtherTrees() (all []Location) {
	git := project.Repository(l.Dir())
	path := l.inGit(git)
	if path == "" {
		return nil
	}
	for _, root := range git.OtherTrees() {
		other := Locate(filepath.Join(root, filepath.Dir(path), filepath.Base(l.Database)))
		other.InProject = l.InProject
		if files.Exists(other.Database) {
			all = append(all, other)
		}
	}
	return all
}
