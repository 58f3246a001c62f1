package removed

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"memorize/internal/files"
	"memorize/internal/project"
)

// The bound of one update: it reads the newest commits, for at most so long, and then the tree for as long again.
const (
	maxCommits = "2000"
	maxTime    = 4 * time.Second
	// maxLine leaves out minified code and data.
	maxLine = 2000
)

// code leaves out prose, which goes on naming what the code has lost, and the memory's own files.
var code = []string{"--", ".", ":!*.md", ":!*.mdx", ":!*.mdc", ":!*.rst", ":!*.jsonl", ":!*" + project.StoreDir + "/*"}

// Update brings the index up to HEAD, unless another process is doing so, and then is Read.
// A failure of git leaves an index with no names until the next commit.
func Update(ctx context.Context, p project.Project) *Index {
	if !p.InGit() {
		return nil
	}
	if x := load(pathOf(p)); x.stamp == stampOf(p) {
		return x.unlessEmpty()
	}
	lock := flock.New(folderOf(p) + ".lock")
	_ = os.MkdirAll(folderOf(p), 0o700) // or there is no lock
	if isFree, _ := lock.TryLock(); !isFree {
		return Read(p)
	}
	defer lock.Close()
	path := pathOf(p)
	x := &Index{stamp: stampOf(p), commit: p.Commit()}
	lines, err := linesAt(ctx, p, x.commit)
	x.lines = lines
	if err != nil {
		x.commit = ""
	}
	if ctx.Err() == nil && path == pathOf(p) {
		_ = x.save(p) // the next process tries again
	}
	return x.unlessEmpty()
}

func linesAt(ctx context.Context, p project.Project, commit string) (string, error) {
	if commit == "" {
		return "", nil
	}
	old := ancestor(p, commit)
	if old.commit == commit {
		return old.lines, nil
	}
	span := commit
	if old.commit != "" {
		span = old.commit + ".." + commit
	}
	names, err := removals(ctx, p, span)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(old.lines) {
		names.note(parseName(line))
	}
	if err := dropPresent(ctx, p, commit, names); err != nil {
		return "", err
	}
	var lines []string
	for _, n := range names {
		lines = append(lines, n.line())
	}
	slices.Sort(lines)
	return strings.Join(lines, ""), nil
}

// ancestor returns an index that only lacks the latest commits, or else an empty one.
func ancestor(p project.Project, commit string) *Index {
	for _, path := range append([]string{pathOf(p)}, pathsOf(p)...) {
		x := load(path)
		if x.commit == "" {
			continue
		}
		if _, err := p.Git("merge-base", "--is-ancestor", "--end-of-options", x.commit, commit); err == nil {
			return x
		}
	}
	return &Index{}
}

// A nameSet has each name with the latest commit that has removed it.
type nameSet map[string]Name

// note takes the latest removals first.
func (s nameSet) note(n Name) {
	if _, isKnown := s[n.Name]; !isKnown && !strings.ContainsAny(n.Name, "\t\"") {
		s[n.Name] = n
	}
}

// removals returns the files that some commits have deleted, and the names on the lines that they have removed.
func removals(ctx context.Context, p project.Project, span string) (nameSet, error) {
	reading, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	names := nameSet{}
	var at Name
	log := func(args []string, fn func(line []byte)) error {
		format := []string{"log", "--no-merges", "--no-color", "--no-show-signature", "--abbrev=12", "--format=%x00%x09%h%x09%at", "-n", maxCommits, span}
		return eachLine(reading, p, append(format, args...), func(line []byte) {
			if bytes.HasPrefix(line, []byte("\x00")) {
				at = parseName(string(line))
				return
			}
			fn(line)
		})
	}
	err := log([]string{"--no-renames", "--name-status"}, func(line []byte) {
		if file, isDeleted := strings.CutPrefix(string(line), "D\t"); isDeleted && !files.Exists(filepath.Join(p.Root, file)) { // it may only be untracked now
			for _, end := range endsOf(file) {
				names.note(Name{end, at.Commit, at.At, file})
			}
		}
	})
	inHunk := false
	err = cmp.Or(err, log(append([]string{"-p", "-U0", "-M", "--no-prefix", "--no-ext-diff", "--no-textconv"}, code...), func(line []byte) {
		switch {
		case bytes.HasPrefix(line, []byte("diff ")):
			inHunk = false
		case bytes.HasPrefix(line, []byte("@@")):
			inHunk = true
		case inHunk && bytes.HasPrefix(line, []byte("-")):
			for name := range namesInCode(line) {
				names.note(Name{string(name), at.Commit, at.At, at.File})
			}
		case !inHunk && bytes.HasPrefix(line, []byte("--- ")):
			at.File = strings.TrimSpace(string(line[len("--- "):]))
		}
	}))
	if reading.Err() != nil {
		return names, ctx.Err() // the older commits stay unread
	}
	return names, err
}

// dropPresent leaves the names that a commit's tree does not have.
func dropPresent(ctx context.Context, p project.Project, commit string, names nameSet) error {
	if len(names) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	err := eachLine(ctx, p, []string{"ls-tree", "-r", "--name-only", commit}, func(line []byte) {
		for _, name := range append(endsOf(string(line)), namesInProse(string(line))...) {
			delete(names, name)
		}
	})
	if err != nil {
		return err
	}
	err = eachLine(ctx, p, append([]string{"grep", "-I", "-h", "--no-color", "-e", "", commit}, code...), func(line []byte) {
		for name := range namesInCode(line) {
			delete(names, string(name))
		}
	})
	if ctx.Err() == nil && project.FoundNothing(err) {
		return nil
	}
	return err
}

func eachLine(ctx context.Context, p project.Project, args []string, fn func([]byte)) error {
	return p.Stream(ctx, args, func(out *bufio.Reader) {
		for isCut := false; ; {
			line, goesOn, err := out.ReadLine()
			if err != nil {
				return
			}
			if !isCut && !goesOn && len(line) <= maxLine {
				fn(line)
			}
			isCut = goesOn
		}
	})
}
