package removed

import (
	"bufio"
	"bytes"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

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
var code = []string{"--", ".", ":!*.md", ":!*.mdx", ":!*.mdc", ":!*.rst", ":!*.txt", ":!*.jsonl", ":!*" + project.StoreDir + "/*"}

// Update brings the index up to HEAD, unless another process is doing so, and then is Read.
// A failure of git leaves an index with no names until the next commit.
func Update(ctx context.Context, p project.Project) *Index {
	if !p.InGit() || load(p).stamp == stampOf(p) {
		return Read(p)
	}
	lock := flock.New(pathOf(p) + ".lock")
	_ = os.MkdirAll(filepath.Dir(pathOf(p)), 0o700) // or there is no lock
	if isFree, _ := lock.TryLock(); !isFree {
		return Read(p)
	}
	defer lock.Close()
	old := load(p)
	x := &Index{stamp: stampOf(p), branch: p.BranchName(), commit: p.Commit(), lines: old.lines}
	if x.commit != old.commit {
		var err error
		x.lines, err = linesAt(ctx, p, x.commit, old)
		if err != nil {
			x.commit = ""
		}
	}
	if ctx.Err() == nil {
		_ = x.save(p) // the next process tries again
	}
	return Read(p)
}

func linesAt(ctx context.Context, p project.Project, commit string, old *Index) (string, error) {
	if commit == "" {
		return "", nil
	}
	names, base := inherited(p, commit, old)
	span := commit
	if base != "" {
		span = base + ".." + commit
	}
	newer, err := removals(ctx, p, span)
	if err != nil {
		return "", err
	}
	maps.Copy(names, newer)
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

// inherited returns what of an old index holds for a commit, and the commit up to which that is.
func inherited(p project.Project, commit string, old *Index) (names map[string]Name, base string) {
	names = map[string]Name{}
	if old.commit == "" {
		return names, ""
	}
	base, err := p.Git("merge-base", "--end-of-options", old.commit, commit)
	if err != nil {
		return names, "" // it has been pruned, or a shallow clone does not reach it
	}
	base = strings.TrimSpace(base)
	left := ""
	if base != old.commit {
		left, _ = p.Git("rev-list", base+".."+old.commit, "--") // merge-base has read both
	}
	for line := range strings.Lines(old.lines) {
		if n := parseName(line); !strings.Contains(left, n.Commit) {
			names[n.Name] = n
		}
	}
	return names, base
}

// removals returns the names on the removed lines of some commits, and their deleted files, each with the latest such commit.
func removals(ctx context.Context, p project.Project, span string) (map[string]Name, error) {
	reading, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	names := map[string]Name{}
	var at Name
	note := func(name string) {
		if _, isKnown := names[name]; !isKnown && !strings.ContainsAny(name, "\t\"") {
			at.Name = name
			names[name] = at
		}
	}
	noteFile := func() {
		note(at.File)
		note(path.Base(at.File))
	}
	inHunk := false
	args := []string{
		"log", "--first-parent", "-m", "-p", "-U0", "-M", "--relative", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv",
		"--no-show-signature", "-n", maxCommits, "--abbrev=12", "--format=%x00%x09%h%x09%ct", span,
	}
	err := eachLine(reading, p, append(args, code...), func(line []byte) {
		switch {
		case bytes.HasPrefix(line, []byte("\x00")):
			at = parseName(string(line))
		case bytes.HasPrefix(line, []byte("diff ")):
			inHunk = false
		case bytes.HasPrefix(line, []byte("@@")):
			inHunk = true
		case inHunk && bytes.HasPrefix(line, []byte("-")):
			for name := range namesInCode(line) {
				note(string(name))
			}
		case inHunk:
		case bytes.HasPrefix(line, []byte("--- ")):
			at.File = strings.TrimSpace(string(line[len("--- "):]))
		case bytes.HasPrefix(line, []byte("+++ /dev/null")):
			noteFile()
		case bytes.HasPrefix(line, []byte("rename from ")):
			at.File = string(line[len("rename from "):])
			noteFile()
		}
	})
	if reading.Err() != nil {
		return names, ctx.Err() // the older commits stay unread
	}
	return names, err
}

// dropPresent leaves the names that a commit's tree does not have.
func dropPresent(ctx context.Context, p project.Project, commit string, names map[string]Name) error {
	if len(names) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	err := eachLine(ctx, p, []string{"ls-tree", "-r", "--name-only", commit}, func(line []byte) {
		for _, name := range namesInProse(string(line)) {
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
