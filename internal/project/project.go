// Package project answers questions about the folder that a client was
// launched in, mostly by asking git.
package project

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/files"
	"memorize/internal/record"
)

// StoreDir is the folder in a project that holds its store.
const StoreDir = ".memorize"

// Project is a git work tree, or a plain folder.
type Project struct {
	Root      string
	dir       string // where the search began
	gitDir    string // this work tree's; empty outside git
	commonDir string // shared by all work trees
}

// Find returns the project that holds dir. It starts no process, because the
// guard hook calls it before every write.
func Find(dir string) Project {
	repository := Repository(dir)
	// A repository of dotfiles does not make the folders under home one project.
	if repository.InGit() && (repository.Root == repository.dir || !isHome(repository.Root)) {
		return repository
	}
	for _, folder := range upwards(repository.dir, repository.Root) {
		if !files.Exists(filepath.Join(folder, StoreDir)) {
			continue
		}
		if repository.InGit() && folder == repository.Root {
			return repository
		}
		return Project{Root: folder, dir: repository.dir}
	}
	return Project{Root: repository.dir, dir: repository.dir}
}

// Repository returns the work tree that git would find from dir. If there is none, it has no Root.
func Repository(dir string) Project {
	dir = Resolve(dir)
	for _, folder := range upwards(dir, "") {
		gitDir := gitDirOf(folder)
		if gitDir == "" {
			continue
		}
		p := Project{Root: folder, dir: dir, gitDir: gitDir, commonDir: gitDir}
		if common := readSmall(filepath.Join(gitDir, "commondir")); common != "" {
			p.commonDir = under(gitDir, common)
		}
		return p
	}
	return Project{dir: dir}
}

// upwards lists dir and its parents, as far as top if that is among them.
func upwards(dir, top string) []string {
	folders := []string{dir}
	for dir != top && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}

// Folders lists those that may hold a StoreDir, from the launch folder up to the root.
func (p Project) Folders() []string { return upwards(p.dir, p.Root) }

// IsHome reports whether the project is the user's home folder, where a project's settings are the user's.
func (p Project) IsHome() bool { return isHome(p.Root) }

func isHome(dir string) bool {
	home, err := os.UserHomeDir()
	return err == nil && Resolve(home) == dir
}

// readSmall returns "" for a file that cannot be read.
func readSmall(path string) string {
	text, _ := files.Read(path, files.MaxSettings)
	return string(text)
}

func gitDirOf(root string) string {
	dir := filepath.Join(root, ".git")
	if link := readSmall(dir); link != "" {
		dir = under(root, strings.TrimPrefix(link, "gitdir:"))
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

// TreeOf returns the work tree of p's repository that a resolved path is in, or else p.
func (p Project) TreeOf(path string) Project {
	if !p.InGit() {
		return p
	}
	if tree := Repository(path); tree.commonDir == p.commonDir {
		return tree
	}
	return p
}

// File is Rel for a path in any work tree of the repository, so that a file has one name in all of them.
// It also knows the trees that agents make in a folder of their own, once those have been removed.
func (p Project) File(path string) (string, bool) {
	path = Resolve(path)
	rel, inside := p.TreeOf(path).Rel(path)
	parts := strings.SplitN(rel, "/", 4)
	if inside && len(parts) == 4 && strings.HasPrefix(parts[0], ".") && parts[1] == "worktrees" {
		return parts[3], true
	}
	return rel, inside
}

// Has reports whether path lies inside, wherever its links lead. A stranger's repository can link to any file of the user's.
func (p Project) Has(path string) bool {
	_, inside := p.Rel(Resolve(path))
	return inside
}

// InGitDir reports whether path lies in a repository's own folder, where even a new file can stop git.
func (p Project) InGitDir(path string) bool {
	for _, folder := range upwards(Resolve(path), "") {
		if folder == p.commonDir || strings.EqualFold(filepath.Base(folder), ".git") {
			return true
		}
	}
	return false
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

// GitPath returns a place in the folder that all work trees share.
func (p Project) GitPath(elem ...string) string {
	return filepath.Join(append([]string{p.commonDir}, elem...)...)
}

// Tree names this work tree, or is "" for the main one.
func (p Project) Tree() string {
	if p.gitDir == p.commonDir {
		return ""
	}
	return treeName(p.gitDir)
}

// HasTree reports whether the work tree with that name is still there.
func (p Project) HasTree(tree string) bool {
	folder, _, _ := strings.Cut(tree, "@{")
	return treeName(p.GitPath("worktrees", folder)) == tree
}

// treeName adds to git's name the time when the work tree was made, since git gives a removed one's name to the next.
func treeName(gitDir string) string {
	info, err := os.Stat(filepath.Join(gitDir, "commondir"))
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%s@{%d}", filepath.Base(gitDir), info.ModTime().UnixMilli())
}

// Inherits reports whether what a removed work tree left falls to this one.
func (p Project) Inherits() bool { return p.Tree() == "" || p.Main() == p.commonDir }

// Surroundings lists every folder that the launch folder is in, the nearest first.
// In a linked work tree, each is followed by the same folder of the main one, and that one's surroundings count too.
func (p Project) Surroundings() (all []string) {
	for _, folder := range upwards(p.dir, "") {
		all = append(all, folder)
		tree := Repository(folder)
		if tree.InGit() && tree.Main() != tree.Root {
			rel, _ := tree.Rel(folder) // it is inside
			all = append(all, filepath.Join(tree.Main(), rel))
		}
	}
	return record.Union(all, upwards(cmp.Or(p.Main(), p.dir), ""))
}

// OtherTrees lists the roots of the repository's other work trees.
func (p Project) OtherTrees() []string {
	roots := []string{p.Main()}
	linked, _ := os.ReadDir(p.GitPath("worktrees")) // no folder, no work trees
	for _, tree := range linked {
		dir := p.GitPath("worktrees", tree.Name())
		roots = append(roots, filepath.Dir(under(dir, readSmall(filepath.Join(dir, "gitdir")))))
	}
	return slices.DeleteFunc(roots, func(root string) bool { return root == p.Root })
}
