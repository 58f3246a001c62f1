package exchange

import (
	"archive/zip"
	"bytes"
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
	// Encoding is that of the text files, if the user has named one.
	Encoding string

	folders markdown.Folders
	byPath  map[string]*File
}

// Add reads a file, the documents in a folder, or stdin for "-". See File.Scope.
func (b *Batch) Add(name, scope string) error {
	if b.folders == nil {
		b.folders = markdown.Folders{}
		b.byPath = map[string]*File{}
	}
	names := []string{name}
	folder := ""
	if info, err := os.Stat(name); err == nil && info.IsDir() { // reading it gives any error
		folder = project.Resolve(name)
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
		if err := b.add(f); err != nil {
			return err
		}
		if !f.IsDocument || f.InFolder {
			continue
		}
		for _, path := range b.folders.SupersededBy(f.Path) {
			if err := b.add(&File{Name: path, Path: path, Scope: scope, IfKnown: true}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *Batch) add(f *File) error {
	if known := b.byPath[f.Path]; known != nil { // CLAUDE.md is often a link to AGENTS.md
		known.IfKnown = known.IfKnown && f.IfKnown
		return nil
	}
	f.folders = b.folders
	if err := f.read(b.Encoding); err != nil {
		return err
	}
	b.byPath[f.Path] = f
	b.Files = append(b.Files, f)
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

// read makes no temporary file, which would have the private text and the secrets that a store does not get.
func (f *File) read(encoding string) (err error) {
	content, err := f.bytes()
	if err != nil {
		return err
	}
	if bytes.HasPrefix(content, []byte("PK\x03\x04")) {
		archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
		if err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
		if _, err := fs.Stat(archive, "xl/workbook.xml"); err == nil {
			return f.readWorkbook(archive)
		}
		if content, err = f.inZip(archive); err != nil {
			return err
		}
	}
	if bytes.HasPrefix(content, []byte("\x1f\x8b")) {
		if content, err = f.unpack(content); err != nil {
			return err
		}
	}
	decoded, taken, err := files.Text(content, encoding)
	if err != nil {
		return fmt.Errorf("%s: %w; save it as UTF-8, or name its encoding with --encoding, such as windows-1252 or gbk", f.Name, err)
	}
	if taken != "" {
		f.Notices = append(f.Notices, "read "+f.Name+" as "+taken+"; if its text looks wrong, undo this and name another --encoding")
	}
	return f.parse(decoded)
}

func (f *File) bytes() ([]byte, error) {
	switch {
	case f.Path == "":
		return f.readAll(os.Stdin)
	case isMarkdown(f.Name):
		return files.Read(f.Name, markdown.MaxBytes)
	}
	return files.Read(f.Name, snapshot.MaxBytes)
}

func (f *File) inZip(archive *zip.Reader) ([]byte, error) {
	for _, member := range archive.File {
		if path.Base(member.Name) != "memories.jsonl.gz" {
			continue
		}
		content, err := member.Open()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
		return f.readAll(content)
	}
	return nil, f.unknown()
}

func (f *File) unpack(packed []byte) ([]byte, error) {
	content, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	return f.readAll(content)
}

// readAll joins the parts only at the end, so that input over the limit is refused with no more than that in memory.
func (f *File) readAll(r io.Reader) ([]byte, error) {
	const partBytes = 1 << 20
	var parts [][]byte
	for len(parts) <= snapshot.MaxBytes/partBytes {
		part := bytes.NewBuffer(make([]byte, 0, partBytes+bytes.MinRead))
		size, err := part.ReadFrom(io.LimitReader(r, partBytes))
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read to its end: %w", f.Name, err)
		}
		if size == 0 {
			return bytes.Join(parts, nil), nil
		}
		parts = append(parts, part.Bytes())
	}
	return nil, fmt.Errorf("%s is over the limit of %d MB; split it", f.Name, snapshot.MaxBytes>>20)
}
