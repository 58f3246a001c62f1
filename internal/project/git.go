package project

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/files"
)

// Git runs git in the project's root and returns what it printed.
func (p Project) Git(args ...string) (string, error) { return p.run("", 0, args...) }

func (p Project) run(stdin string, outputSize int64, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir = p.Root
	// Inside a git hook these point at whichever repository ran the hook.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_DIR=") || strings.HasPrefix(v, "GIT_WORK_TREE=")
	})
	var out, complaint strings.Builder
	out.Grow(int(outputSize))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &complaint
	if err := cmd.Run(); err != nil {
		line, _, _ := strings.Cut(complaint.String(), "\n")
		return "", fmt.Errorf("git %s: %w %s", args[0], err, line)
	}
	return out.String(), nil
}

// Ignores reports whether git ignores path. A tracked file is never ignored.
func (p Project) Ignores(path string) bool {
	_, err := p.Git("check-ignore", "--quiet", "--", path)
	return p.InGit() && err == nil
}

// HeadFiles are the files of which at least one changes whenever HEAD moves.
func (p Project) HeadFiles() []string {
	if !p.InGit() {
		return nil
	}
	return []string{
		filepath.Join(p.gitDir, "HEAD"),
		filepath.Join(p.gitDir, "logs", "HEAD"),
		filepath.Join(p.commonDir, filepath.FromSlash(p.Branch())),
		filepath.Join(p.commonDir, "reftable", "tables.list"),
	}
}

// Busy reports whether a git command may be changing the work tree.
func (p Project) Busy() bool {
	return p.InGit() && (files.Exists(filepath.Join(p.gitDir, "index.lock")) || files.Exists(filepath.Join(p.gitDir, "HEAD.lock")))
}

// Branch is the ref that HEAD names, or its commit when it is detached.
func (p Project) Branch() string {
	if !p.InGit() {
		return ""
	}
	head, _ := os.ReadFile(filepath.Join(p.gitDir, "HEAD")) // Find saw it
	return strings.TrimSpace(strings.TrimPrefix(string(head), "ref:"))
}

// Blob is a file's content in git. Its ID is empty if there is none.
type Blob struct {
	ID   string
	Size int64
}

// Blobs looks up names such as "HEAD:path", in order.
func (p Project) Blobs(names ...string) ([]Blob, error) {
	out, err := p.run(strings.Join(names, "\n")+"\n", 0, "cat-file", "--batch-check")
	if err != nil {
		return nil, err
	}
	blobs := make([]Blob, len(names))
	for i, line := range strings.SplitN(out, "\n", len(names)) {
		var b Blob
		if _, err := fmt.Sscanf(line, "%s blob %d", &b.ID, &b.Size); err == nil {
			blobs[i] = b
		}
	}
	return blobs, nil
}

// ReadBlob returns a blob's content.
func (p Project) ReadBlob(b Blob) (string, error) { return p.run("", b.Size, "cat-file", "blob", b.ID) }

// Visited lists the commits that HEAD has been at since an earlier call
// returned mark, and returns the mark for now.
func (p Project) Visited(mark string) (commits []string, now string) {
	out, _ := p.Git("rev-list", "--walk-reflogs", "HEAD", "--") // an unborn branch has no reflog
	commits = strings.Fields(out)
	if len(commits) == 0 {
		return nil, ""
	}
	now = fmt.Sprint(len(commits), " ", commits[0])
	var count int
	var last string
	if _, err := fmt.Sscan(mark, &count, &last); err == nil && count > 0 && count <= len(commits) && commits[len(commits)-count] == last {
		return commits[:len(commits)-count], now
	}
	// There was no mark, or old entries have expired since.
	return commits[:min(len(commits), 100)], now
}
