package project

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"memorize/internal/files"
)

// Stream runs git, and has read take all that it prints. A partial clone fetches nothing for it.
func (p Project) Stream(ctx context.Context, args []string, read func(*bufio.Reader)) error {
	out, in := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- p.pipe(ctx, "", in, append([]string{"-c", "protocol.allow=never", "-c", "core.quotePath=false"}, args...)...)
		in.Close()
	}()
	read(bufio.NewReaderSize(out, 64<<10))
	return <-ended
}

// FoundNothing reports whether git has only said no, as grep does when no line matches.
func FoundNothing(err error) bool {
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	return hasExited && exit.ExitCode() == 1
}

// Blame says where a line comes from.
type Blame struct {
	Commit  string    `json:"commit,omitempty"` // "" if the line is not committed
	Author  string    `json:"author,omitempty"`
	At      time.Time `json:"at,omitzero"`
	Subject string    `json:"subject,omitempty"`
	Text    string    `json:"line"`
	File    string    `json:"-"` // its path in that commit
}

func (b Blame) String() string {
	return fmt.Sprintf("%s, by %s on %s: %s", b.Commit[:7], b.Author, b.At.Local().Format(time.DateOnly), b.Subject)
}

// Blame ignores changes of white space. A file that git does not track is in no commit.
func (p Project) Blame(ctx context.Context, file string, line int) (b Blame, err error) {
	if !p.InGit() || !p.hasAtHead(file) {
		return Blame{File: file}, nil
	}
	out, err := p.run(ctx, "", "-c", "core.quotePath=false", "blame", "--porcelain", "-w", "--no-textconv", "--no-ignore-revs-file",
		fmt.Sprintf("-L%d,%[1]d", line), "--", file)
	if err != nil {
		return b, err
	}
	b.Commit, _, _ = strings.Cut(out, " ")
	for text := range strings.SplitSeq(out, "\n") {
		switch key, value, _ := strings.Cut(text, " "); {
		case strings.HasPrefix(text, "\t"):
			b.Text = strings.TrimSpace(text)
		case key == "author":
			b.Author = value
		case key == "author-time":
			seconds, _ := strconv.ParseInt(value, 10, 64)
			b.At = time.Unix(seconds, 0).UTC()
		case key == "summary":
			b.Subject = value
		case key == "filename":
			b.File = value
		case key == "boundary" && files.Exists(p.GitPath("shallow")):
			return b, errors.New("that line is older than this shallow clone's history; `git fetch --unshallow` gets the rest")
		}
	}
	if strings.Trim(b.Commit, "0") == "" {
		return Blame{Text: b.Text, File: file}, nil
	}
	return b, nil
}

func (p Project) hasAtHead(file string) bool {
	_, err := p.Git("cat-file", "-e", "HEAD:"+file)
	return err == nil
}

// LastByOthers returns when someone else than its author had last changed the file before b's commit, or the zero time.
func (p Project) LastByOthers(b Blame, since time.Time) time.Time {
	out, _ := p.Git("--literal-pathspecs", "log", "--no-merges", "--no-show-signature", "--format=%aI %aN", // then there is no such bound
		"--since", since.Format(time.RFC3339), b.Commit, "--", b.File)
	for line := range strings.Lines(out) {
		if stamp, author, _ := strings.Cut(strings.TrimSpace(line), " "); author != b.Author {
			at, _ := time.Parse(time.RFC3339, stamp)
			return at
		}
	}
	return time.Time{}
}

// LastChanged returns when a file was last committed, if it is as that commit has it, and otherwise when it was last written.
func LastChanged(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return time.Time{}
	}
	p := Repository(filepath.Dir(Resolve(path)))
	if !p.InGit() {
		return info.ModTime()
	}
	rel, _ := p.Rel(Resolve(path)) // it is inside
	stamp, _ := p.Git("--literal-pathspecs", "log", "-1", "--no-show-signature", "--format=%aI", "--", rel)
	committed, err := time.Parse(time.RFC3339, strings.TrimSpace(stamp))
	if err != nil {
		return info.ModTime()
	}
	if _, differs := p.Git("--literal-pathspecs", "--no-optional-locks", "diff", "--quiet", "--no-ext-diff", "HEAD", "--", rel); differs != nil {
		return info.ModTime()
	}
	return committed
}
