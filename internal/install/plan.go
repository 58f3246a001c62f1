package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"memorize/internal/config"
	"memorize/internal/files"
	"memorize/internal/markdown"
	"memorize/internal/project"
	"memorize/internal/record"
	texts "memorize/internal/text"
)

const bom = "\uFEFF"

// maxFileBytes has room for a ~/.claude.json that has grown for years.
const maxFileBytes = 64 << 20

// A file is a user's file, with the edits that are planned for it. Its text has no BOM, and no CRLF.
type file struct {
	path      string
	exists    bool
	raw       string // as on disk
	was, text string
	strip     func(text string) string // removes all that is ours
}

// A plan holds the edits until all of them are known to work.
type plan struct {
	project project.Project
	global  bool
	files   []*file
}

func (p *plan) open(path string, strip func(string) string) (*file, error) {
	for _, f := range p.files {
		if f.path == path {
			return f, nil
		}
	}
	if _, inside := p.project.Rel(project.Resolve(path)); !p.global && !inside {
		return nil, fmt.Errorf("%s is a symlink that leads out of the project, so it is left alone; use --global", path)
	}
	raw, err := files.Read(path, maxFileBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err != nil && files.Exists(path) {
		return nil, fmt.Errorf("%s is a symlink to nothing, so it is left alone; repair or remove it", path)
	}
	if line := texts.TooDeep(string(raw), texts.MaxDepth); line > 0 {
		return nil, fmt.Errorf("%s:%d is nested deeper than the limit of 10,000 levels, so it is left alone",
			path, line)
	}
	if !utf8.Valid(raw) {
		return nil, fmt.Errorf("%s is left alone, since it is not UTF-8; save it as UTF-8", path)
	}
	f := &file{
		path:   path,
		exists: err == nil,
		raw:    string(raw),
		was:    strings.TrimPrefix(string(raw), bom),
		strip:  strip,
	}
	if f.hasCRLF() {
		f.was = strings.ReplaceAll(f.was, "\r\n", "\n")
	}
	f.text = f.was
	p.files = append(p.files, f)
	return f, nil
}

func (f *file) hasCRLF() bool {
	return strings.Contains(f.raw, "\n") && strings.Count(f.raw, "\r\n") == strings.Count(f.raw, "\n")
}

// original is where the file is kept as it was, if taking our part out again would not give the same bytes.
func (f *file) original() string {
	return filepath.Join(config.StateDir("originals"), record.Hash(f.path, f.strip(f.text)))
}

// apply returns the action that it took or would take, or "" for none.
func (f *file) apply(dryRun bool) (string, error) {
	if f.text == f.was {
		return "", nil
	}
	text := f.text
	bare := f.strip(f.text)
	saved, err := os.ReadFile(f.original())
	hasOriginal := err == nil
	action := actionChanged
	switch {
	case text == bare && hasOriginal:
		text = string(saved)
	case text == "":
		action = actionRemoved
	case !f.exists:
		action = actionCreated
	}
	if dryRun {
		return action, nil
	}
	if f.exists && f.strip(f.was) == f.was && (bare != f.was || bare == "") {
		if err := files.Replace(f.original(), 0o600, strings.NewReader(f.was)); err != nil {
			return "", err
		}
	}
	if f.text == bare {
		defer os.Remove(f.original())
	}
	if action == actionRemoved {
		return action, os.Remove(f.path)
	}
	if f.hasCRLF() {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if strings.HasPrefix(f.raw, bom) {
		text = bom + text
	}
	return action, files.Replace(f.path, 0o644, strings.NewReader(text))
}

// A section is our lines in a text file, between two marks.
type section struct{ start, end string }

var (
	markdownSection = section{markdown.OwnStart + "\n", markdown.OwnEnd + "\n"}
	commentSection  = section{"# memorize:start\n", "# memorize:end\n"}
)

func (s section) strip(text string) string {
	start := strings.Index(text, s.start)
	_, after, found := strings.Cut((text + "\n")[max(start, 0):], s.end)
	if start < 0 || !found {
		return text
	}
	before := text[:start]
	after = strings.TrimSuffix(after, "\n")
	if strings.HasSuffix(before, "\n\n") {
		before = before[:len(before)-1]
	}
	return before + after
}

// set removes the section if body is empty.
func (s section) set(p *plan, path, body string) error {
	f, err := p.open(path, s.strip)
	if err != nil {
		return err
	}
	if body != "" && strings.Contains(f.text, s.start+body+s.end) {
		return nil
	}
	f.text = s.strip(f.text)
	if body != "" {
		f.text = appendParagraph(f.text, s.start+body+s.end)
	}
	return nil
}

func appendParagraph(text, paragraph string) string {
	if text == "" {
		return paragraph
	}
	return strings.TrimSuffix(text, "\n") + "\n\n" + paragraph
}
