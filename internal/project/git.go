package project

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"memorize/internal/files"
)

// Git runs git in the project's root and returns what it printed.
func (p Project) Git(args ...string) (string, error) { return p.run(context.Background(), "", args...) }

// UserName returns git's user.name here, or "" without one or without git.
func (p Project) UserName() string {
	name, _ := p.Git("config", "user.name")
	return strings.TrimSpace(name)
}

func (p Project) run(ctx context.Context, stdin string, args ...string) (string, error) {
	var out strings.Builder
	if err := p.pipe(ctx, stdin, &out, args...); err != nil {
		return "", err
	}
	return out.String(), nil
}

func (p Project) pipe(ctx context.Context, stdin string, out io.Writer, args ...string) error {
	// An archive can bring a .git/config, whose fsmonitor is a command.
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor="}, args...)...)
	cmd.Dir = p.Root
	// Inside a git hook these point at whichever repository ran the hook.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_DIR=") || strings.HasPrefix(v, "GIT_WORK_TREE=")
	})
	var complaint strings.Builder
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = out
	cmd.Stderr = &complaint
	cmd.WaitDelay = time.Second
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		line, _, _ := strings.Cut(complaint.String(), "\n")
		return fmt.Errorf("git %s: %w %s", args[0], err, line)
	}
	return nil
}

// Ignores reports whether git ignores path. A tracked file is never ignored.
func (p Project) Ignores(path string) bool { return p.InGit() && p.checkIgnore(path) == nil }

// Ignored returns those of the paths from the root that git ignores.
func (p Project) Ignored(paths []string) map[string]bool {
	ignored := map[string]bool{}
	if !p.InGit() || len(paths) == 0 {
		return ignored
	}
	list := "./" + strings.Join(paths, "\x00./") + "\x00"
	out, _ := p.run(context.Background(), list, "check-ignore", "-z", "--stdin") // it fails if there is none
	for path := range strings.SplitSeq(out, "\x00") {
		ignored[strings.TrimPrefix(path, "./")] = true
	}
	return ignored
}

// FirstCommits are the same in every clone.
func (p Project) FirstCommits() []string {
	if !p.InGit() {
		return nil
	}
	out, _ := p.Git("rev-list", "--max-parents=0", "HEAD", "--") // it fails if there is none
	return strings.Fields(out)
}

// Sees reports whether a repository would commit the file that path leads to.
// If git cannot tell, it is neither seen nor ignored.
func Sees(path string) bool {
	path = Resolve(path)
	p := Repository(filepath.Dir(path))
	return p.InGit() && !p.InGitDir(path) && FoundNothing(p.checkIgnore(path))
}

func (p Project) checkIgnore(path string) error {
	_, err := p.Git("check-ignore", "--quiet", "--", path)
	return err
}

// HeadFiles are the files of which at least one changes whenever HEAD moves.
func (p Project) HeadFiles() []string {
	if !p.InGit() {
		return nil
	}
	head := filepath.Join(p.gitDir, "HEAD")
	branch := strings.TrimSpace(strings.TrimPrefix(readSmall(head), "ref:"))
	return []string{
		head,
		filepath.Join(p.gitDir, "logs", "HEAD"),
		filepath.Join(p.gitDir, "reftable", "tables.list"),
		p.GitPath(filepath.FromSlash(branch)),
		p.GitPath("reftable", "tables.list"),
	}
}

// Busy reports whether a git command may be changing the work tree.
func (p Project) Busy() bool { return p.hasAny("index.lock", "HEAD.lock") }

// Midway reports whether git is waiting to go on or to be aborted, which takes a work tree as it left that.
func (p Project) Midway() bool {
	return p.hasAny("rebase-merge", "rebase-apply", "sequencer", "BISECT_LOG",
		"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
}

// Reverting reports whether a revert is waiting for its commit.
func (p Project) Reverting() bool { return p.hasAny("REVERT_HEAD") }

func (p Project) hasAny(names ...string) bool {
	exists := func(name string) bool { return files.Exists(filepath.Join(p.gitDir, name)) }
	return p.InGit() && slices.ContainsFunc(names, exists)
}

// Branch is the ref that HEAD names, or its commit when it is detached.
// It asks git, since in a reftable repository HEAD's file names no branch.
func (p Project) Branch() string {
	if !p.InGit() {
		return ""
	}
	name, err := p.Git("symbolic-ref", "--quiet", "HEAD")
	if err != nil {
		name, _ = p.Git("rev-parse", "HEAD")
	}
	return strings.TrimSpace(name)
}

// Commit is HEAD's, or "".
func (p Project) Commit() string {
	if !p.InGit() {
		return ""
	}
	id, _ := p.Git("rev-parse", "--verify", "--quiet", "HEAD") // it fails if there is none
	return strings.TrimSpace(id)
}

// HasCommit reports whether id is that of a commit in the repository.
func (p Project) HasCommit(id string) bool {
	if _, err := hex.DecodeString(id); err != nil || id == "" || !p.InGit() {
		return false
	}
	_, err := p.Git("cat-file", "-e", id+"^{commit}")
	return err == nil
}

// BranchName is the short name of the current branch, or "". It starts no process unless the repository is a reftable.
func (p Project) BranchName() string {
	if !p.InGit() {
		return ""
	}
	ref := strings.TrimSpace(strings.TrimPrefix(readSmall(filepath.Join(p.gitDir, "HEAD")), "ref:"))
	if ref == "refs/heads/.invalid" {
		ref = p.Branch()
	}
	if name, isBranch := strings.CutPrefix(ref, "refs/heads/"); isBranch {
		return name
	}
	return ""
}

// Branches lists the refs of the local and the remote branches, the latest first.
func (p Project) Branches(ctx context.Context) ([]string, error) {
	out, err := p.run(ctx, "", "for-each-ref", "--sort=-committerdate", "--format=%(refname)",
		"refs/heads", "refs/remotes")
	return strings.Fields(out), err
}

// Stashes lists the commits that hold stashed files, the untracked ones too.
func (p Project) Stashes(ctx context.Context) (commits []string) {
	out, _ := p.run(ctx, "", "rev-list", "--walk-reflogs", "refs/stash", "--") // it fails if there is none
	for stash := range strings.FieldsSeq(out) {
		commits = append(commits, stash, stash+"^3")
	}
	return commits
}

// Abandoned lists the last commits of deleted branches, as far as git finds them in a second.
func (p Project) Abandoned(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	out, _ := p.run(ctx, "", "fsck", "--connectivity-only", "--no-reflogs", "--no-progress")
	var dangling strings.Builder
	for line := range strings.Lines(out) {
		if fields := strings.Fields(line); len(fields) == 3 && len(fields[2]) >= 40 {
			dangling.WriteString(fields[2] + "\n")
		}
	}
	out, _ = p.run(ctx, dangling.String(), "rev-list", "--no-walk", "--no-merges", "--stdin") // a stash is a merge
	return strings.Fields(out)
}

// Adding lists some commits that have added a text to the file at path, or removed it.
func (p Project) Adding(ctx context.Context, text, path string) []string {
	out, _ := p.run(ctx, "", "log", "--all", "--no-show-signature", "-n10", "--format=%H", "-S"+text, "--", path)
	return strings.Fields(out)
}

// Base returns the last commit that HEAD has in common with a revision, or else that revision's own.
func (p Project) Base(ctx context.Context, revision string) (string, error) {
	commit, err := p.run(ctx, "", "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("git knows no commit %.80q", revision)
	}
	base, _ := p.run(ctx, "", "merge-base", "HEAD", strings.TrimSpace(commit)) // it fails if there is none
	return strings.TrimSpace(cmp.Or(base, commit)), nil
}

// Blob is a file's content in git. Its ID is empty if there is none.
type Blob struct {
	ID   string
	Size int64
}

// Holds reports whether b is exactly this text. Hashing it is several times faster than having git unpack b.
func (b Blob) Holds(text string) bool {
	if b.Size != int64(len(text)) {
		return false
	}
	h := sha1.New()
	if len(b.ID) == 2*sha256.Size {
		h = sha256.New()
	}
	fmt.Fprintf(h, "blob %d\x00", len(text))
	_, _ = io.Copy(h, io.LimitReader(strings.NewReader(text), b.Size)) // in pieces, or all would be copied first
	return hex.EncodeToString(h.Sum(nil)) == b.ID
}

// Blobs looks up names such as "HEAD:path", in order.
func (p Project) Blobs(ctx context.Context, names ...string) ([]Blob, error) {
	if len(names) == 0 {
		return nil, nil
	}
	out, err := p.run(ctx, strings.Join(names, "\n")+"\n", "cat-file", "--batch-check")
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

// ReadBlob returns a blob as a checkout would write it to path, through any filter, unless it is over limit bytes.
func (p Project) ReadBlob(ctx context.Context, b Blob, path string, limit int64) (string, error) {
	tooLarge := fmt.Errorf("git's copy of %s is larger than the limit of %d MB", path, limit>>20)
	if b.Size > limit {
		return "", tooLarge
	}
	var out strings.Builder
	out.Grow(int(b.Size))
	if err := p.pipe(ctx, "", &out, "cat-file", "--filters", "--path="+path, b.ID); err != nil {
		return "", err
	}
	if int64(out.Len()) > limit {
		return "", tooLarge
	}
	return out.String(), nil
}
