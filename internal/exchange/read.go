package exchange

import (
	"archive/zip"
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"memorize/internal/files"
	"memorize/internal/markdown"
	"memorize/internal/project"
	"memorize/internal/snapshot"
)

// Batch is all that one import takes.
type Batch struct {
	Files []*File
	// Covered are files and folders, with links resolved. The notes of documents that have gone from there are removed.
	Covered []string
}

// Add reads a file, the documents in a folder, or stdin for "-". See File.Scope.
func (b *Batch) Add(name, scope string) error {
	names := []string{name}
	folder := ""
	if info, err := os.Stat(name); err == nil && info.IsDir() { // reading it gives any error
		folder = project.Resolve(name)
		b.Covered = append(b.Covered, folder)
		names, err = filesIn(name)
		if err != nil {
			return err
		}
	}
	for _, name := range names {
		f := &File{Name: name, Path: project.Resolve(name), Scope: scope, InFolder: folder != ""}
		f.Strays = f.InFolder && !files.IsWithin(folder, f.Path)
		if name == "-" {
			f = &File{Name: "stdin"}
		}
		// CLAUDE.md is often a link to AGENTS.md.
		if slices.ContainsFunc(b.Files, func(other *File) bool { return other.Path == f.Path }) {
			continue
		}
		if err := f.read(); err != nil {
			return err
		}
		b.Files = append(b.Files, f)
	}
	return nil
}

func filesIn(dir string) (paths []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		full := filepath.Join(dir, name)
		target := full
		if isMarkdown(name) || strings.HasSuffix(name, ".gz") {
			target = project.Resolve(full) // a stranger's link may lead to any file of the user's
		}
		switch {
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules"}, entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && (isMarkdown(name) && isMarkdown(target) || isChunk(target)):
			paths = append(paths, full)
		}
		return nil
	})
	return paths, err
}

func isChunk(path string) bool {
	return strings.HasSuffix(path, ".jsonl.gz") && filepath.Base(filepath.Dir(path)) == "chunks"
}

// Refusal says why a batch that would change nothing is of no use, or is nil if it is merely empty.
func (b *Batch) Refusal() error {
	isUseless := func(f *File) bool { return len(f.Items) == 0 && f.IsDocument }
	switch {
	case len(b.Files) == 0:
		return errors.New("the folder has no Markdown files and no chunks of engram; " +
			"name any other file itself: " + accepted)
	case slices.ContainsFunc(b.Files, func(f *File) bool { return !isUseless(f) }):
		return nil
	}
	return fmt.Errorf("%s has no text but headings, links and dates; if it is an index, import its folder: %s",
		b.Files[0].Name, accepted)
}

func (f *File) read() error {
	limit := int64(snapshot.MaxBytes)
	if isMarkdown(f.Name) {
		limit = markdown.MaxBytes
	}
	name := f.Name
	if f.Path == "" {
		var err error
		name, err = spool(f.Name, os.Stdin)
		defer os.Remove(name)
		if err != nil {
			return err
		}
	}
	unpacked, err := f.unpack(name, limit)
	if unpacked != name {
		defer os.Remove(unpacked)
	}
	if err != nil {
		return err
	}
	content, err := files.ReadText(unpacked, limit)
	if err != nil {
		return err
	}
	return f.parse(content)
}

// unpack returns name, or for a zip or a gzip a temporary file with its content.
func (f *File) unpack(name string, limit int64) (string, error) {
	file, size, err := files.Open(name, limit)
	if err != nil {
		return name, err
	}
	defer file.Close()
	var packed io.Reader
	start := bufio.NewReader(file)
	switch magic, _ := start.Peek(4); { // a shorter file is neither
	case strings.HasPrefix(string(magic), "\x1f\x8b"):
		packed = start
	case string(magic) == "PK\x03\x04":
		packed, err = f.inZip(file, size)
		if err != nil {
			return name, err
		}
	default:
		return name, nil
	}
	content, err := gzip.NewReader(packed)
	if err != nil {
		return name, fmt.Errorf("%s: %w", f.Name, err)
	}
	return spool(f.Name, content)
}

func (f *File) inZip(file io.ReaderAt, size int64) (io.Reader, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	for _, member := range archive.File {
		if path.Base(member.Name) == "memories.jsonl.gz" {
			return member.Open()
		}
	}
	return nil, f.unknown()
}

// spool copies r into a file, so that input over the limit is refused without being held in memory.
func spool(name string, r io.Reader) (path string, err error) {
	f, err := os.CreateTemp("", "memorize")
	if err != nil {
		return "", err
	}
	size, err := io.Copy(f, io.LimitReader(r, snapshot.MaxBytes+1))
	if err != nil {
		err = fmt.Errorf("%s cannot be read to its end: %w", name, err)
	}
	if size > snapshot.MaxBytes {
		err = fmt.Errorf("%s is over the limit of %d MB; split it", name, snapshot.MaxBytes>>20)
	}
	return f.Name(), errors.Join(err, f.Close())
}
